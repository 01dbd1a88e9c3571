"""Finds the table in a grid of cells, under a title and with or without a header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .cells import as_string
from .columns import LABEL_NAMES, TEXT_NAMES, numbered, plain
from .settings import DataSettings
from .source import MALFORMED, REPEATED_HEADER, Record, no_rows

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 20
_NAME = re.compile(r"(?![-+\d.,\s]+\Z)\S+( \S+){0,3}(?<![.!?])")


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
            where = f"{name}:{line}"
            if row is not None and len(row) != width:
                if len(row) <= 1 < width and not "".join(map(as_string, row)).strip():
                    continue  # An empty line is no row of a table with several columns.
                spills = any(as_string(cell).strip() for cell in row[width:])
                row = None if spills else row + [""] * (width - len(row))
            if row is None:
                yield where, MALFORMED
            elif row == header and width > 1:
                yield where, REPEATED_HEADER
            else:
                yield where, [row[at] for at in wanted]


def _given_names(settings: DataSettings) -> set[str]:
    """The column names in the settings. A number is a position, not a name."""
    names = (*settings.text, *settings.slices, settings.label or "")
    return {plain(name) for name in names if name and not name.isdecimal()}


def header_names(settings: DataSettings) -> set[str]:
    """The cells that mark a row as the header."""
    return {*_given_names(settings), *TEXT_NAMES, *LABEL_NAMES}


def has_columns(head: list[list[Any]], settings: DataSettings) -> bool:
    """Whether an early row has all the columns that are named, or else a usual text column."""
    given = _given_names(settings)
    rows = ({plain(as_string(cell)) for cell in row} for row in head[:_MAX_TITLE_ROWS])
    return any(given <= names if given else names.intersection(TEXT_NAMES) for names in rows)


def find_layout(name: str, head: list[list[Any]], settings: DataSettings) -> Layout:
    rows = {at: [as_string(cell).strip() for cell in row] for at, row in enumerate(head)}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        raise no_rows(name)
    named = None if settings.header is False else _named_row(rows, settings)
    start = _first_table_row(rows, settings) if named is None else named
    first, below = rows[start], [row for at, row in rows.items() if at > start]
    notes = []
    if start > min(rows):
        title = " ".join(rows[min(rows)]).strip()[:40]
        notes.append(f"{name}: `{title}` is taken for a title above the table")
    if settings.header is None and named is None:
        has_header = _has_unknown_header(first, below, settings)
        if has_header:
            notes.append(f"{name}: the first row is taken for a header; else set data.header=false")
    else:
        has_header = settings.header is not False
    if not has_header:
        width = _commonest(len(row) for row in (first, *below))
        return Layout(numbered(width), start, None, tuple(notes))
    if not below and len(head) < HEAD_ROWS:
        raise no_rows(name)
    if _has_row_names(first, below):
        first = ["", *first]
    return Layout(tuple(first), start + 1, head[start], tuple(notes))


def _commonest(counts: Iterable[int]) -> int:
    return max(Counter(counts).items(), key=lambda item: item[::-1])[0]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _named_row(rows: dict[int, list[str]], settings: DataSettings) -> int | None:
    """The early row with the most column names in it, if any has one."""
    given, known = _given_names(settings), header_names(settings)
    first_full = _first_table_row(rows, settings)
    best, best_score = None, 0
    for at, row in list(rows.items())[:_MAX_TITLE_ROWS]:
        names = {plain(cell) for cell in row if len(cell) < 200}
        below = [other for later, other in rows.items() if later > at]
        if at > first_full and not (given & names or len(known & names) > 1):
            continue  # A text or a class can be the word `review`.
        if not given & names and _recurs(row, below) and len(known & names) < 2:
            continue
        score = 2 * len(given & names) + len(known & names)
        if score > best_score:
            best, best_score = at, score
    return best


def _first_table_row(rows: dict[int, list[str]], settings: DataSettings) -> int:
    """Rows of one cell are a title if a header follows them; otherwise they are short records."""
    early = list(rows)[:_MAX_TITLE_ROWS]
    if _commonest(map(_filled, rows.values())) > 1 and settings.header is not False:
        full = next((at for at in early if _filled(rows[at]) > 1), early[0])
        if _looks_like_names(rows[full], [row for at, row in rows.items() if at > full]):
            return full
    return early[0]


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    return any(
        cell and cell == other
        for later in below
        if later != row
        for cell, other in zip(row, later, strict=False)
    )


def _looks_like_names(row: list[str], below: list[list[str]]) -> bool:
    return all(len(cell) <= 40 and _NAME.fullmatch(cell) for cell in row if cell) and not _recurs(
        row, below
    )


def _has_unknown_header(first: list[str], below: list[list[str]], settings: DataSettings) -> bool:
    if len(first) > 1 and first == [str(at) for at in range(len(first))]:
        return True  # pandas numbers unnamed columns from 0.
    if len(first) == 1 and " " in first[0]:
        return False
    # Numbers in the settings say that there is no header, and a few rows cannot prove otherwise.
    by_number = any(name.isdecimal() for name in settings.text)
    return _looks_like_names(first, below) and not (by_number and len(below) < 20)


def _has_row_names(header: list[str], below: list[list[str]]) -> bool:
    """R's `write.table` numbers the rows in a first column that the header leaves out."""
    return len(below) > 1 and all(
        len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(below, 1)
    )
