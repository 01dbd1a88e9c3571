"""How the cells of a delimited file are set apart."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..settings import DataSettings
from ..source import MAX_TEXT_LENGTH
from .header import HEAD_ROWS, has_columns

_DELIMITERS = "\t,;|"
_SAMPLE_SIZE = 30_000
# No decoded text holds a lone surrogate.
HIDDEN_CR = "\ud800"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    # Whether a quote inside quotes is `\"` rather than `""`.
    backslashed: bool = False
    # Whether a space follows each delimiter, as in a file that was typed.
    spaced: bool = False
    # False if the start of the file shows no quoted cell, so that a quote may be ordinary text.
    surely_quoted: bool = True
    # False if the settings leave the escapes to a guess, which a later row may disprove.
    surely_escaped: bool = True

    def reader(self, lines: Any, *, strict: bool = True) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH + 1))
        return csv.reader(
            _without_backslashes(lines, self.quote) if self.backslashed and self.quote else lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )

    def needs_backslashes(self, lines: list[str]) -> bool:
        """Texts are full of backslashes, so one is an escape only where standard quoting fails."""
        if not any(f"\\{self.quote}" in line for line in lines):
            return False
        lines = [*map(hide_carriage_returns, lines)]
        standard = replace(self, backslashed=False)._first_error(lines)
        escaped = replace(self, backslashed=True)._first_error(lines)
        # The lines may end inside a cell.
        return escaped != standard and (not escaped or "end of data" in escaped) and bool(standard)

    def _first_error(self, lines: list[str]) -> str | None:
        try:
            deque(self.reader(lines), maxlen=0)
        except csv.Error as error:
            return str(error)
        return None


def _without_backslashes(lines: Iterable[str], quote: str) -> Iterator[str]:
    """Rewrites escapes as standard CSV. `csv`'s own `escapechar` would drop every backslash, but
    Spark escapes only quotes and backslashes, and only inside quotes."""
    inside = False

    def rewritten(found: re.Match[str]) -> str:
        nonlocal inside
        if found[0] == quote:
            inside = not inside
        elif found[1] == quote:
            return quote * 2 if inside else quote
        return found[0][-1] if inside else found[0]

    marks = re.compile(rf"\\([\\{quote}])|{quote}")
    return (marks.sub(rewritten, line) for line in lines)


def hide_carriage_returns(line: str) -> str:
    """`csv` refuses a CR inside a cell without quotes."""
    return re.sub(r"\r(?!\r*\n?\Z)", HIDDEN_CR, line) if "\r" in line else line


def find_dialect(lines: list[str], settings: DataSettings) -> Dialect:
    import clevercsv

    first_lines = [*map(hide_carriage_returns, lines[: 20 * HEAD_ROWS])]

    # CleverCSV refuses null characters, and takes quadratic time on long words, as in Chinese.
    sample = "".join(first_lines[:HEAD_ROWS])[:_SAMPLE_SIZE]
    sample = re.sub(rf"[\0{HIDDEN_CR}]|\w{{40,}}", "x", sample)
    possible = [settings.delimiter] if settings.delimiter else _likeliest(first_lines, settings)
    found = clevercsv.Detector().detect(sample, delimiters=possible)
    dialect = Dialect(
        (found and found.delimiter) or possible[0],
        surely_quoted=bool(settings.quote or (found and found.quotechar)),
        surely_escaped=bool(settings.escape),
    )
    if settings.quote:
        dialect = replace(dialect, quote=None if settings.quote == "none" else settings.quote)
    elif found and found.quotechar == "'" and _has_single_quotes(sample, dialect.delimiter):
        dialect = replace(dialect, quote="'")
    if settings.escape == "backslash" or (not settings.escape and dialect.needs_backslashes(lines)):
        dialect = replace(dialect, backslashed=True)
    names = lines[0].split(dialect.delimiter)
    spaced = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    return replace(dialect, spaced=spaced and has_columns([names], settings))


def _likeliest(lines: list[str], settings: DataSettings) -> list[str]:
    """The delimiters to offer CleverCSV, which prose and code in the cells easily mislead."""

    def fit(delimiter: str) -> tuple[bool, float]:
        rows = [*filter(any, islice(Dialect(delimiter).reader(lines, strict=False), HEAD_ROWS))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return has_columns(rows, settings), max(widths.values(), default=0) / max(len(rows), 1)

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    best = [delimiter for delimiter in _DELIMITERS if fits[delimiter] == max(fits.values())]
    # Every row of some files has a comma in its text, but a tab in every row is no accident.
    return ["\t"] if "\t" in best else best


def _has_single_quotes(sample: str, delimiter: str) -> bool:
    """Apostrophes inside texts can pass for quotes, but only real ones start cells."""
    cells = ("\n" + sample).replace(delimiter, "\n")
    return cells.count("\n'") > 2 * cells.count('\n"')
