"""CSV, TSV and their kin."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ...errors import InputError
from ..cells import unescape_formula
from ..settings import DataSettings
from ..source import MAX_TEXT_LENGTH, Advance, Record, Source, too_long
from .decoding import TextFile
from .dialect import Dialect, find_dialect
from .header import HEAD_ROWS
from .layout import find_layout


class Delimited(Source):
    def __init__(self, text: TextFile, settings: DataSettings) -> None:
        self.name, self.size = text.file.name, text.file.size
        lines = text.head_lines()
        self._text, self._dialect = text, find_dialect(lines, settings)
        rows = split_rows(self.name, lines, self._dialect, None)
        head = [row or [] for _, row in islice(rows, HEAD_ROWS)]
        self._layout = find_layout(self.name, head, settings)
        self.columns = tuple(map(unescape_formula, self._layout.columns))
        self.notes = text.notes + self._layout.notes

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            rows = split_rows(self.name, lines, self._dialect, len(self.columns))
            rows = islice(rows, self._layout.skipped, None)
            for where, cells in self._layout.records(self.name, rows, wanted):
                yield where, cells if isinstance(cells, str) else [*map(unescape_formula, cells)]


def split_rows(
    name: str, lines: Iterable[str], dialect: Dialect, width: int | None
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line's number, or None for one that does not fit `width`.

    A stray quote never swallows later rows: where a row does not parse, its first line is split
    as it stands, and parsing starts again on the next.
    """
    feed = _Feed(lines)
    reader = dialect.reader(feed)
    number = 1
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        line_count = len(feed.taken)
        if row is not None and line_count > 1:
            _refuse_joined_rows(f"{name}:{number}", feed.taken, row, dialect)
        # With one column there is nothing to delimit, so people leave out the quotes.
        elif row is None or (width == 1 and len(row) > 1):
            row = _split_as_it_stands(f"{name}:{number}", feed.keep_first(), dialect, width)
            reader, line_count = dialect.reader(feed), 1
        yield number, row
        number += line_count
        feed.taken.clear()


def _split_as_it_stands(
    where: str, line: str, dialect: Dialect, width: int | None
) -> list[str] | None:
    if len(line) > MAX_TEXT_LENGTH:
        raise too_long(where)
    line = line.rstrip("\r\n")
    row = [line] if width == 1 else line.split(dialect.delimiter)
    return row if width in (None, len(row)) else None


def _refuse_joined_rows(where: str, lines: list[str], row: list[str], dialect: Dialect) -> None:
    """Many TSV files quote nothing, and there two stray quotes can join whole rows."""
    if dialect.surely_quoted or dialect.delimiter != "\t" or len(row) == 1:
        return
    same_ends = len({line.endswith("\r\n") for line in lines if line.endswith("\n")}) == 1
    if same_ends and all(line.count("\t") == len(row) - 1 for line in lines):
        raise InputError(
            f"{where} starts either one quoted text of {len(lines)} lines, or that many rows "
            'with stray quotes. Set data.quote to `"` for the first, or to `none` for the second.'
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
        """Gives the current row's first line, and puts the others back."""
        first, *others = self.taken
        self._again.extendleft(reversed(others))
        self.taken.clear()
        return first
