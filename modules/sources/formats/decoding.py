"""Turns a file's bytes into lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from ...errors import InputError
from ..files import File
from ..source import Advance

HEAD_SIZE = 1 << 21


@dataclass(frozen=True)
class TextFile:
    file: File
    encoding: str
    # The start of the text. Its last line may be cut short.
    head: str

    @classmethod
    def of(cls, file: File, head: bytes, encoding: str | None) -> "TextFile":
        encoding = encoding_of(head, encoding)
        if encoding is None:
            raise InputError(
                f"{file.name} is neither text nor a known kind of table. Save it as CSV, JSON "
                "Lines, Parquet or xlsx; if it is text, set data.encoding."
            )
        return cls(file, encoding, head.decode(encoding, "replace"))

    @property
    def notes(self) -> tuple[str, ...]:
        if self.encoding.startswith("utf"):
            return ()
        return (
            f"{self.file.name} is read as {self.encoding}; if that is wrong, set data.encoding",
        )

    @cached_property
    def _line_end(self) -> str:
        """As `open` takes it. A lone CR ends a line only in the files of old Macs."""
        first_ends_in_cr = re.match(r"[^\r\n]*\r++(?!\n)", self.head)
        if not first_ends_in_cr:
            return "\n"
        lone_crs = self.head.count("\r") - self.head.count("\r\n")
        return "\n" if self.head.count("\n") > lone_crs and self.head[-1] != "\r" else ""

    def head_lines(self) -> list[str]:
        return io.StringIO(self.head, newline=self._line_end).readlines()

    @contextmanager
    def open(self, advance: Advance) -> Iterator[IO[str]]:
        """The text, with its line ends as they are."""
        try:
            with self.file.open(advance) as content:
                yield io.TextIOWrapper(content, self.encoding, newline=self._line_end)
        except UnicodeError as error:
            where = f"{self.file.name}:{self._first_undecodable_line()}"
            raise undecodable(where, self.encoding) from error

    def _first_undecodable_line(self) -> int:
        # UTF-16 without its byte-order mark fails even with "replace".
        with self.file.open() as content, suppress(UnicodeError):
            lines = io.TextIOWrapper(content, self.encoding, "replace", newline=self._line_end)
            return next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)
        return 1


def encoding_of(head: bytes, given: str | None) -> str | None:
    """The codec to read with, or None for bytes that are not text."""
    name = given or ("utf-8" if _is_utf8(head) else _detected(head))
    name = name and codecs.lookup(name).name
    # ASCII at the start says nothing of the rest, and `-sig` only adds dropping a byte-order mark.
    return "utf-8-sig" if name in ("ascii", "utf-8") else name


def _is_utf8(head: bytes) -> bool:
    """Not left to chardet, which takes a millisecond for each small file, and would garble every
    accent for the sake of one bad byte, which must be reported at its line instead."""
    text = head.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if beyond_ascii:
        return text.count("\ufffd") < beyond_ascii / 5
    # These are how UTF-16 and ISO-2022 look when read as ASCII.
    return "\0" not in text and "\x1b$" not in text


def _detected(head: bytes) -> str | None:
    import chardet

    # Left to choose among DOS, Mac and ISO code pages too, it misreads Windows' files as those.
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(head, encoding_era=era, max_bytes=HEAD_SIZE)["encoding"]


def undecodable(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where} is not valid {encoding.removesuffix('-sig')}. Mend that line, save the file as "
        "UTF-8, or name its encoding, as in --set data.encoding=cp1252."
    )
