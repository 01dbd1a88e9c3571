"""CSV, TSV and their kin."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ..errors import InputError
from .cells import unescape_formula
from .decoding import TextFile
from .dialect import find_dialect
from .grid import HEAD_ROWS, find_layout
from .settings import DataSettings
from .source import MAX_TEXT_LENGTH, Advance, Record, Source, too_long


class Delimited(Source):
    def __init__(self, text: TextFile, settings: DataSettings) -> None:
        self.name, self.size = text.file.name, text.file.size
        lines = text.head_lines()
        self._text, self._dialect = text, find_dialect(lines, settings)
        head = [row or [] for _, row in islice(self._rows(lines, None), HEAD_ROWS)]
        self._layout = find_layout(self.name, head, settings)
        self.columns = tuple(map(unescape_formula, self._layout.columns))
        self.notes = text.notes + self._layout.notes

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            rows = islice(self._rows(lines, len(self.columns)), self._layout.skipped, None)
            for where, cells in self._layout.records(self.name, rows, wanted):
                yield where, cells if isinstance(cells, str) else [*map(unescape_formula, cells)]

    def _rows(
        self, lines: Iterable[str], width: int | None
    ) -> Iterator[tuple[int, list[str] | None]]:
        """Each row with its first line's number. A stray quote never swallows later rows."""
        feed = _Feed(lines)
        number = 1
        while True:
            with suppress(csv.Error):
                for row in self._dialect.reader(feed):
                    if len(feed.taken) > 1:
                        self._refuse_joined_rows(feed.taken, row, number)
                    elif width == 1 and len(row) > 1:
                        break  # With one column there is nothing to delimit, so people omit quotes.
                    yield number, row
                    number += len(feed.taken)
                    feed.taken.clear()
                else:
                    return
            # The row's first line is taken as it stands, and the others are read again.
            line = feed.keep_first()
            if len(line) > MAX_TEXT_LENGTH:
                raise too_long(f"{self.name}:{number}")
            row = line.rstrip("\r\n").split(self._dialect.delimiter, 0 if width == 1 else -1)
            yield number, row if width in (None, len(row)) else None
            number += 1

    def _refuse_joined_rows(self, lines: list[str], row: list[str], number: int) -> None:
        """Many TSV files quote nothing, and there two stray quotes can join whole rows."""
        if self._dialect.surely_quoted or self._dialect.delimiter != "\t" or len(row) == 1:
            return
        same_ends = len({line.endswith("\r\n") for line in lines if line.endswith("\n")}) == 1
        if same_ends and all(line.count("\t") == len(row) - 1 for line in lines):
            raise InputError(
                f"{self.name}:{number} starts either one quoted text of {len(lines)} lines, or "
                'that many rows with stray quotes. Set data.quote to `"` for the first, or to '
                "`none` for the second."
            )


class _Feed:
    """Lines for `csv.reader`. Those of the current row are kept, to be offered again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self.taken: list[str] = []

    def __iter__(self) -> Iterator[str]:
        while self._again:
            self.taken.append(self._again.popleft())
            yield self.taken[-1]
        for line in self._lines:
            self.taken.append(line)
            yield line

    def keep_first(self) -> str:
        first, *others = self.taken
        self._again.extendleft(reversed(others))
        self.taken.clear()
        return first
