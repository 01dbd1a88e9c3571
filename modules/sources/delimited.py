"""CSV, TSV and their kin."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..errors import InputError
from .cells import unescape_formula
from .decoding import TextFile
from .grid import HEAD_ROWS, find_layout
from .settings import DataSettings
from .source import MAX_TEXT_LENGTH, Advance, Record, Source, too_long

_DELIMITERS = ",;\t|"
_SAMPLE_SIZE = 30_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None
    escape: str | None = None
    # False if the start of the file shows no quoted cell, so that a quote may be ordinary text.
    surely_quoted: bool = True


def find_dialect(text: TextFile, settings: DataSettings) -> Dialect:
    import clevercsv

    sample = text.head[: text.head.find("\n", _SAMPLE_SIZE) + 1 or None][: 10 * _SAMPLE_SIZE]
    delimiters = [settings.delimiter] if settings.delimiter else list(_DELIMITERS)
    found = clevercsv.Detector().detect(sample, delimiters=delimiters)
    delimiter = settings.delimiter or (found and found.delimiter) or ","
    quote = settings.quote or (found and found.quotechar)
    return Dialect(
        delimiter,
        quote=None if quote == "none" else quote if quote == "'" else '"',
        escape="\\" if found and found.escapechar == "\\" else None,
        surely_quoted=bool(quote),
    )


class Delimited(Source):
    def __init__(self, text: TextFile, settings: DataSettings) -> None:
        self.name, self.size = text.file.name, text.file.size
        self._text, self._dialect = text, find_dialect(text, settings)
        head = [row or [] for _, row in islice(self._rows(text.head_lines(), None), HEAD_ROWS)]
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
        dialect = self._dialect
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH + 1))
        feed = _Feed(lines)
        number = 1
        while True:
            try:
                for row in csv.reader(
                    feed,
                    delimiter=dialect.delimiter,
                    quotechar=dialect.quote,
                    quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
                    escapechar=dialect.escape,
                    strict=True,
                ):
                    if len(feed.taken) > 1 and self._are_separate_rows(feed.taken, row, number):
                        break
                    if width == 1 and any(row[1:]) and len(feed.taken) == 1:
                        break  # With one column there is nothing to delimit, so people omit quotes.
                    yield number, row
                    number += len(feed.taken)
                    feed.taken.clear()
                else:
                    return
            except csv.Error:
                pass
            # The row's first line is taken as it stands, and the others are read again.
            line = feed.keep_first()
            if len(line) > MAX_TEXT_LENGTH:
                raise too_long(f"{self.name}:{number}")
            row = line.rstrip("\r\n").split(dialect.delimiter, 0 if width == 1 else -1)
            yield number, row if width in (None, len(row)) else None
            number += 1

    def _are_separate_rows(self, lines: list[str], row: list[str], number: int) -> bool:
        """Whether two stray quotes, in a file that quotes nothing, have joined whole rows."""
        delimiter = self._dialect.delimiter
        if self._dialect.surely_quoted or len(row) == 1:
            return False
        if any(line.count(delimiter) != len(row) - 1 for line in lines):
            return False
        if delimiter == "\t":
            return True
        raise InputError(
            f"{self.name}:{number} starts either one quoted text of {len(lines)} lines, or as many "
            """rows with stray quotes. Set data.quote to `"` for one text, or to `none` for rows."""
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
