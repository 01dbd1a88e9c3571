"""Tells a table's header from a title above it, and from its records."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..cells import as_string
from ..columns import LABEL_NAMES, TEXT_NAMES, plain
from ..settings import DataSettings

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 20
_NUMBER = re.compile(r"[-+\d.,\s]+")
_FEW_WORDS = re.compile(r"\S+( \S+){0,3}")


def given_names(settings: DataSettings) -> set[str]:
    """The column names in the settings. A number is a position, not a name."""
    names = (*settings.text, *settings.slices, *settings.label_columns)
    return {plain(name) for name in names if not name.isdecimal()}


def header_names(settings: DataSettings) -> set[str]:
    """The cells that mark a row as the header."""
    return {*given_names(settings), *TEXT_NAMES, *LABEL_NAMES}


def has_columns(rows: list[list[Any]], settings: DataSettings) -> bool:
    """Whether an early row has all the columns that are named, or else a usual text column."""
    given = given_names(settings)
    for row in rows[:_MAX_TITLE_ROWS]:
        names = {plain(as_string(cell)) for cell in row}
        if given <= names if given else names.intersection(TEXT_NAMES):
            return True
    return False


class Head:
    """A file's first rows, and what they suggest. A row is known by its position in the file."""

    def __init__(self, first_rows: list[list[Any]], settings: DataSettings) -> None:
        self._settings = settings
        tidy = ([as_string(cell).strip() for cell in row] for row in first_rows)
        self.rows = {at: row for at, row in enumerate(tidy) if any(row)}
        # Numbers in the settings suggest that there is no header.
        self._by_number = any(name.isdecimal() for name in settings.text)
        self._early = list(self.rows)[:_MAX_TITLE_ROWS]

    def below(self, at: int) -> list[list[str]]:
        return [row for later, row in self.rows.items() if later > at]

    def table_start(self) -> int:
        """Rows of one cell are a title if a header follows them; otherwise they are records."""
        top = self._early[0]
        has_one_column = commonest(map(filled, self.rows.values())) == 1
        if has_one_column or self._settings.header is False:
            return top
        first_wide = next((at for at in self._early if filled(self.rows[at]) > 1), top)
        return first_wide if self._looks_like_names(first_wide) else top

    def row_with_known_names(self) -> int | None:
        """The early row with the most column names in it, if any has one."""
        start = self.table_start()
        scores = {at: self._header_score(at, start) for at in self._early}
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] else None

    def _header_score(self, at: int, table_start: int) -> int:
        names = {plain(cell) for cell in self.rows[at] if len(cell) < 200}
        given = given_names(self._settings)
        known = len(names & header_names(self._settings))
        # One usual name proves little: a text or a class can be the word `review`.
        is_weak = given.isdisjoint(names) and known < 2
        if is_weak and (at > table_start or self.recurs(at)):
            return 0
        if is_weak and self._by_number and not self._has_short_names(at):
            return 0
        return known + (2 * len(given) if given <= names else 0)

    def is_unknown_header(self, at: int) -> bool:
        """Whether a row without a known name is a header all the same."""
        row = self.rows[at]
        if len(row) > 1 and row == [str(number) for number in range(len(row))]:
            return True  # pandas numbers unnamed columns from 0.
        if len(row) == 1 and " " in row[0]:
            return False
        if self._by_number and not (self._has_short_names(at) and len(self.below(at)) >= 20):
            return False
        return self._looks_like_names(at)

    def _has_short_names(self, at: int) -> bool:
        cells = filter(None, self.rows[at])
        return all(_could_be_name(cell) and cell.count(" ") < 2 for cell in cells)

    def _looks_like_names(self, at: int) -> bool:
        return all(_could_be_name(cell) for cell in self.rows[at] if cell) and not self.recurs(at)

    def recurs(self, at: int) -> bool:
        """Whether a cell comes again further down its column, as a class does and a name not."""
        row = self.rows[at]
        others = [other for other in self.below(at) if other != row]
        pairs = (pair for other in others for pair in zip(row, other, strict=False))
        return any(cell and cell == lower for cell, lower in pairs)


def _could_be_name(cell: str) -> bool:
    """A few words, and neither a number nor a sentence."""
    is_short = len(cell) <= 40 and bool(_FEW_WORDS.fullmatch(cell))
    return is_short and not _NUMBER.fullmatch(cell) and not cell.endswith((".", "!", "?"))


def filled(row: list[str]) -> int:
    return sum(map(bool, row))


def commonest(counts: Iterable[int]) -> int:
    """The largest, among equally common ones."""
    times = Counter(counts)
    return max(times, key=lambda count: (times[count], count))
