"""Files with one text on each line: plain, or with fastText's `__label__` words."""

import re
from collections.abc import Iterator, Sequence

from ..columns import plain
from ..settings import DataSettings
from ..source import Advance, Record, Source
from .decoding import TextFile
from .header import header_names

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)[ \t]*")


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

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with self._text.open(advance) as lines:
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                # fastText takes a label anywhere on the line.
                parts = FASTTEXT_LABEL.split(line.rstrip("\r\n"))
                labels = list(dict.fromkeys(parts[1::2]))
                cells = ("".join(parts[::2]).strip(), labels if labels[1:] else "".join(labels))
                yield f"{self.name}:{number}", [cells[at] for at in wanted]
