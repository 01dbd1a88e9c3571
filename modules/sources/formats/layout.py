"""Where the table lies among the rows of a CSV file or a sheet, and its records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..cells import as_string
from ..columns import numbered
from ..settings import DataSettings
from ..source import ABOVE_HEADER, MALFORMED, REPEATED_HEADER, Record, no_rows
from .header import HEAD_ROWS, Head, commonest, filled

# A row at the top is a `record`, or as full as one but `unlike` those below, or else it is a
# `title` or the header, and passed over.
Kind = Literal["record", "unlike", "title"]


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    # What each row is, up to the header.
    top: tuple[Kind, ...]
    header: list[Any] | None
    notes: tuple[str, ...]

    def records(
        self, name: str, rows: Iterable[tuple[int, list[Any] | None]], wanted: Sequence[int]
    ) -> Iterator[Record]:
        """The records among all the file's `rows`, which come with their line."""
        rows = iter(rows)
        for kind, (line, row) in zip(self.top, rows, strict=False):
            if kind == "record":
                yield from self._records(name, [(line, row)], wanted)
            elif kind == "unlike":
                yield f"{name}:{line}", ABOVE_HEADER
        yield from self._records(name, rows, wanted)

    def _records(
        self, name: str, rows: Iterable[tuple[int, list[Any] | None]], wanted: Sequence[int]
    ) -> Iterator[Record]:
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
    top = _kinds_above(head, start)
    if titles := [head.rows[at] for at in head.rows if at < start and top[at] != "record"]:
        title = " ".join(titles[0]).strip()[:40]
        more = f", with {len(titles) - 1} more lines" if titles[1:] else ""
        notes.insert(0, f"{name}: `{title}` is taken for a title above the table{more}")

    first, below = head.rows[start], head.below(start)
    if not has_header:
        width = commonest(len(row) for row in (first, *below))
        return Layout(numbered(width), top, None, tuple(notes))
    if not below and "record" not in top and len(first_rows) < HEAD_ROWS:
        raise no_rows(name)
    columns = ("", *first) if _has_row_numbers(first, below) else tuple(first)
    return Layout(columns, (*top, "title"), first_rows[start], tuple(notes))


def _kinds_above(head: Head, start: int) -> tuple[Kind, ...]:
    wide = [at for at in head.rows if at < start and filled(head.rows[at]) > 1]
    full = [at for at in wide if filled(head.rows[at]) >= filled(head.rows[start])]
    if any(head.recurs(at) for at in full):
        # A file that was sorted with its header has records above it.
        return tuple("record" if at in wide else "title" for at in range(start))
    return tuple("unlike" if at in full else "title" for at in range(start))


def _has_row_numbers(header: list[str], below: list[list[str]]) -> bool:
    """R's `write.table` numbers the rows in a first column that the header leaves out."""
    return len(below) > 1 and all(
        len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(below, 1)
    )
