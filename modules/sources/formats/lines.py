"""Files with one text on each line: plain, or with fastText's `__label__` words."""

import re
from collections.abc import Iterator, Sequence

from ..columns import plain
from ..files import CSV_SUFFIXES
from ..settings import DataSettings
from ..source import Advance, Record, Source
from .decoding import TextFile
from .header import HEAD_ROWS, header_names

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)[ \t]*")
_QUOTED = re.compile(r'"([^"]|"")*+"')


class Lines(Source):
    def __init__(self, text: TextFile, settings: DataSettings) -> None:
        self.name, self.size, self._text = text.file.name, text.file.size, text
        first = text.head_lines()[0].strip()
        self._has_header = (
            plain(first) in header_names(settings) if settings.header is None else settings.header
        )
        self.columns = self.text = (first if self._has_header else "text",)
        self.notes = (*text.notes, f"{self.name}: each line is one text; else set data.format")

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            for number, line in enumerate(lines, 1):
                if number > 1 or not self._has_header:
                    yield f"{self.name}:{number}", [line.rstrip("\r\n")] * len(wanted)


class FastText(Source):
    columns = ("text", "label")
    text = ("text",)
    label = "label"

    def __init__(self, text: TextFile) -> None:
        self.name, self.size, self._text = text.file.name, text.file.size, text
        self.notes = text.notes
        # In `__label__spam,Win a prize`, a delimiter ends the label instead of a space.
        starts = [line.split()[0] for line in text.head_lines()[:HEAD_ROWS] if line.strip()]
        labelled = [start for start in starts if "__label__" in start]
        ends = [end for end in ",;|" if labelled and all(end in start for start in labelled)]
        self._label = FASTTEXT_LABEL
        if ends:
            end = re.escape(ends[0])
            self._label = re.compile(rf'(?<![^\s{end}])"?__label__([^\s"{end}]*)"?{end}?[ \t]*')
        self._has_quotes = bool(ends) or text.file.suffix in CSV_SUFFIXES

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                # fastText takes a label anywhere on the line.
                parts = self._label.split(self._unquoted(line.rstrip("\r\n")))
                labels = list(dict.fromkeys(parts[1::2]))
                text = self._unquoted("".join(parts[::2]).strip())
                cells = (text, labels if labels[1:] else "".join(labels))
                yield f"{self.name}:{number}", [cells[at] for at in wanted]

    def _unquoted(self, cell: str) -> str:
        """A program that writes CSV puts quotes around a text, or around the whole line."""
        if self._has_quotes and _QUOTED.fullmatch(cell):
            return cell[1:-1].replace('""', '"')
        return cell
