"""Where the table lies among the rows of a CSV file or a sheet, and its records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..cells import as_string
from ..columns import numbered
from ..settings import DataSettings
from ..source import MALFORMED, REPEATED_HEADER, Record, no_rows
from .header import HEAD_ROWS, Head, commonest


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    # The rows before the first record: a title and the header.
    skipped: int
    header: list[Any] | None
    notes: tuple[str, ...]

    def records(
        self, name: str, rows: Iterable[tuple[int, list[Any] | None]], wanted: Sequence[int]
    ) -> Iterator[Record]:
        """The records among `rows`, which come with their line and start after `skipped`."""
        width, header = len(self.columns), self.header
        for line, row in rows:
            if row is not None and len(row) != width:
                if width > 1 and len(row) <= 1 and _is_blank(row):
                    continue  # An empty line is no row of a table with several columns.
                row = _fitted(row, width)
            if row is None:
                yield f"{name}:{line}", MALFORMED
            elif row == header and width > 1:
                yield f"{name}:{line}", REPEATED_HEADER
            else:
                yield f"{name}:{line}", [row[at] for at in wanted]


def _is_blank(cells: list[Any]) -> bool:
    return not any(as_string(cell).strip() for cell in cells)


def _fitted(row: list[Any], width: int) -> list[Any] | None:
    """A short row is padded. A long one is malformed, unless what spills over is blank."""
    if not _is_blank(row[width:]):
        return None
    return row + [""] * (width - len(row))


def find_layout(name: str, first_rows: list[list[Any]], settings: DataSettings) -> Layout:
    head = Head(first_rows, settings)
    if not head.rows:
        raise no_rows(name)
    notes = []
    if settings.header is not False and (named := head.row_with_known_names()) is not None:
        start, has_header = named, True
    elif settings.header is not None:
        start, has_header = head.table_start(), settings.header
    else:
        start = head.table_start()
        has_header = head.is_unknown_header(start)
        if has_header:
            notes.append(f"{name}: the first row is taken for a header; else set data.header=false")
    if start > min(head.rows):
        title = " ".join(head.rows[min(head.rows)]).strip()[:40]
        notes.insert(0, f"{name}: `{title}` is taken for a title above the table")

    first, below = head.rows[start], head.below(start)
    if not has_header:
        width = commonest(len(row) for row in (first, *below))
        return Layout(numbered(width), start, None, tuple(notes))
    if not below and len(first_rows) < HEAD_ROWS:
        raise no_rows(name)
    columns = ("", *first) if _has_row_numbers(first, below) else tuple(first)
    return Layout(columns, start + 1, first_rows[start], tuple(notes))


def _has_row_numbers(header: list[str], below: list[list[str]]) -> bool:
    """R's `write.table` numbers the rows in a first column that the header leaves out."""
    return len(below) > 1 and all(
        len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(below, 1)
    )
