"""CSV, TSV and their kin."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...errors import InputError
from ..cells import unescape_formula
from ..settings import DataSettings
from ..source import MAX_TEXT_LENGTH, Advance, Record, Source, too_long
from .decoding import TextFile
from .dialect import HIDDEN_CR, Dialect, find_dialect, hide_carriage_returns
from .header import HEAD_ROWS
from .layout import find_layout

NumberedRow = tuple[int, list[str] | None]


class Delimited(Source):
    def __init__(self, text: TextFile, settings: DataSettings) -> None:
        self.name, self.size = text.file.name, text.file.size
        lines = text.head_lines()
        # Excel's way to name the delimiter.
        declared = re.fullmatch(r'"?sep=([^"\r\n])"?\1*[\r\n]+', lines[0], re.IGNORECASE)
        self._skipped = 1 if declared and lines[1:] else 0
        if declared and not settings.delimiter:
            settings = settings.model_copy(update={"delimiter": declared[1]})
        self._text, self._dialect = text, find_dialect(lines[self._skipped :], settings)
        head = [row or [] for _, row in islice(self._rows(lines, None), HEAD_ROWS)]
        self._layout = find_layout(self.name, head, settings)
        self.columns = tuple(map(unescape_formula, self._layout.columns))
        self.notes = text.notes + self._layout.notes
        self._refuse_cut_texts(head)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            rows = self._rows(lines, len(self.columns))
            for where, cells in self._layout.records(self.name, rows, wanted):
                yield where, cells if isinstance(cells, str) else [*map(unescape_formula, cells)]

    def _rows(self, lines: Iterable[str], width: int | None) -> Iterator[NumberedRow]:
        rows = split_rows(self.name, lines, self._dialect, width)
        return islice(rows, self._skipped, None)

    def _refuse_cut_texts(self, head: list[list[str]]) -> None:
        """Without a header, only the rows can show that the delimiter is in the texts too."""
        width, delimiter = len(self.columns), self._dialect.delimiter
        if width <= 2:
            return
        widths = [len(row) for row in head if len(row) > 1]
        has_header = self._layout.header is not None
        is_ragged = widths.count(width) < 0.75 * len(widths)
        splits_words = delimiter == " " and not self._dialect.surely_quoted
        if (is_ragged and not has_header) or (splits_words and (is_ragged or not has_header)):
            raise InputError(
                f"The texts of {self.name} seem to hold its delimiter, {delimiter!r}, and would be "
                f"cut there: its rows have {min(widths)} to {max(widths)} cells. Put quotes around "
                "the texts, or a tab between the columns, or start each line with `__label__` and "
                "the class."
            )


def split_rows(
    name: str, lines: Iterable[str], dialect: Dialect, width: int | None
) -> Iterator[NumberedRow]:
    """Each row with its first line's number, or None for one that does not fit `width`.

    A stray quote never swallows later rows: where a row does not parse, its first line is split
    alone, and parsing starts again on the next.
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
            _refuse_late_backslashes(f"{name}:{number}", feed.taken, dialect)
            row = _split_alone(f"{name}:{number}", feed.keep_first(), dialect, width)
            reader, line_count = dialect.reader(feed), 1
        yield number, row
        number += line_count
        feed.taken.clear()


def _split_alone(where: str, line: str, dialect: Dialect, width: int | None) -> list[str] | None:
    if len(line) > MAX_TEXT_LENGTH:
        raise too_long(where)
    line = line.rstrip("\r\n")
    if "\r" in line and width != 1:
        with suppress(csv.Error):
            cells = next(dialect.reader([hide_carriage_returns(line)]))
            return [cell.replace(HIDDEN_CR, "\r") for cell in cells]
    row = [line] if width == 1 else line.split(dialect.delimiter)
    return row if width in (None, len(row)) else None


def _refuse_late_backslashes(where: str, lines: list[str], dialect: Dialect) -> None:
    """The rows before this one have been read without escapes, so it is too late to change."""
    if not (dialect.surely_escaped or dialect.backslashed) and dialect.needs_backslashes(lines):
        raise InputError(
            f"{where} has a backslash before a quote, as Spark writes one inside a text. Set "
            "data.escape to `backslash` if so, or to `double` if it is an ordinary character."
        )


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
