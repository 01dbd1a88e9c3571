"""Opens a file, local or remote, plain or compressed."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from posixpath import splitext
from typing import IO, Any

from ..errors import InputError
from .source import Advance, unwatched

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".arrow", ".feather")
TABLE_SUFFIXES = (*CSV_SUFFIXES, *JSON_SUFFIXES, *_BINARY_SUFFIXES)
_BUFFER_SIZE = 1 << 18


@dataclass(frozen=True)
class File:
    name: str
    size: int
    # A time that differs after any write.
    changed: float
    open_stored: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @contextmanager
    def open(self, advance: Advance = unwatched) -> Iterator[IO[bytes]]:
        """The decompressed content. `advance` is told of the stored bytes as they are read."""
        from xopen import xopen

        with (
            self.explaining_failure(),
            self.open_stored() as stored,
            io.BufferedReader(_Blocks(stored, self, advance), _BUFFER_SIZE) as counted,
            # xopen goes by the content here, which is right for a misnamed file too.
            xopen(counted, "rb", threads=0) as content,
        ):
            yield io.BufferedReader(_Blocks(content, self, unwatched), _BUFFER_SIZE)

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """The content for formats that are read from the end, unpacked to disk if need be."""
        if self.name.lower().endswith(COMPRESSIONS):
            with self.open() as content, tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(content, copy)
                copy.seek(0)
                yield copy
        else:
            with self.explaining_failure(), self.open_stored() as stored:
                yield stored

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, zipfile.BadZipFile, NotImplementedError) as error:
            raise unreadable(self.name, error) from error


class _Blocks(io.RawIOBase):
    """Counts a stream's bytes. Lines come faster from a buffer over it than from a decompressor."""

    def __init__(self, stream: IO[bytes], file: File, advance: Advance) -> None:
        self._stream, self._file, self._advance = stream, file, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            block = self._stream.read(len(buffer))
        except InputError:
            raise
        except Exception as error:  # Each decompressor and file system has its own exceptions.
            raise unreadable(self._file.name, error) from error
        buffer[: len(block)] = block
        self._advance(len(block))
        return len(block)


def unreadable(name: str, error: Exception) -> InputError:
    return InputError(
        f"Cannot read {name}: {getattr(error, 'strerror', None) or error}. "
        "Check that you may read it, and that it is neither damaged nor cut short."
    )


def format_suffix(name: str) -> str:
    """The suffix that names the format: `.csv` for `Posts.CSV.gz`."""
    stem, suffix = splitext(name.lower())
    return splitext(stem)[1] if suffix in COMPRESSIONS else suffix


def format_stem(name: str) -> str:
    """The name without the suffixes of a format: `spam` for `spam.txt.gz`, but `reviews.pos`."""
    suffixes = "|".join(map(re.escape, (*TABLE_SUFFIXES, *COMPRESSIONS, ".txt")))
    return encodable(re.sub(f"({suffixes})+$", "", name, flags=re.IGNORECASE))


def encodable(name: str) -> str:
    """A name that is not UTF-8 arrives with lone surrogates."""
    return name.encode(errors="replace").decode()
