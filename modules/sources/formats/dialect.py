"""How the cells of a delimited file are set apart."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..settings import DataSettings
from ..source import MAX_TEXT_LENGTH
from .header import HEAD_ROWS, has_columns

_DELIMITERS = "\t,;|"
_SAMPLE_SIZE = 30_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    # Whether a space follows each delimiter, as in a file that was typed.
    spaced: bool = False
    # False if the start of the file shows no quoted cell, so that a quote may be ordinary text.
    surely_quoted: bool = True

    def reader(self, lines: Any, *, strict: bool = True) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH + 1))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def find_dialect(lines: list[str], settings: DataSettings) -> Dialect:
    import clevercsv

    # CleverCSV refuses null characters, and takes quadratic time on long words, as in Chinese.
    sample = re.sub(r"\0|\w{40,}", "x", "".join(lines[:HEAD_ROWS])[:_SAMPLE_SIZE])
    possible = [settings.delimiter] if settings.delimiter else _likeliest(lines, settings)
    found = clevercsv.Detector().detect(sample, delimiters=possible)
    dialect = Dialect(
        (found and found.delimiter) or possible[0],
        surely_quoted=bool(settings.quote or (found and found.quotechar)),
    )
    if settings.quote:
        dialect = replace(dialect, quote=None if settings.quote == "none" else settings.quote)
    elif found and found.quotechar == "'" and _has_single_quotes(sample, dialect.delimiter):
        dialect = replace(dialect, quote="'")
    # Texts are full of backslashes, so one is an escape only where standard quoting fails.
    if found and found.escapechar == "\\" and not _parses(lines, dialect):
        dialect = replace(dialect, escape="\\")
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


def _parses(lines: list[str], dialect: Dialect) -> bool:
    try:
        list(islice(dialect.reader(lines), HEAD_ROWS))
    except csv.Error as error:
        return "end of data" in str(error)  # The head can end inside a cell.
    return True
