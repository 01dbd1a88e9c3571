"""Finds the files at an address and opens them, local or remote, plain or compressed."""

import glob
import io
import os
import re
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import splitext
from typing import IO, Any

from ..errors import InputError
from .source import Advance, unwatched

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_BUFFER_SIZE = 1 << 18
# What systems, editors and publishers leave beside data. Spark's markers are `_SUCCESS` and kin.
_CLUTTER = re.compile(
    r"[.].*|~\$.*|.*~|__MACOSX|_(SUCCESS|metadata|common_metadata|temporary)|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)\.(txt|md|rst|html?|pdf)|(?-i:README|LICEN[CS]E)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class File:
    name: str
    size: int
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


def find_files(address: str) -> list[File]:
    """The files at `address`, in the order of their names. A zip counts as a folder."""
    try:
        found = _remote(address) if re.match(r"\w+://", address) else _local(address)
    except OSError as error:
        raise unreadable(address, error) from error
    files = [member for file in found for member in _unzipped(file)]
    if not files:
        raise InputError(f"There is no data file at {address}. Check the path.")
    return sorted(files, key=lambda file: _natural_order(file.name))


def _natural_order(name: str) -> list[str]:
    """Puts `part-2` before `part-10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _is_clutter(relative_path: str) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in relative_path.split("/"))


def _local(address: str) -> list[File]:
    path = Path(os.path.expanduser(address))  # pathlib's fails on `~typo`.
    if path.exists():
        paths = [path]
    elif glob.has_magic(address):
        matches = glob.glob(str(path), recursive=True)  # It may be absolute.
        paths = [match for match in map(Path, matches) if not _is_clutter(match.name)]
    else:
        raise InputError(
            f"There is no file or folder {address}. Check the path; "
            "the data can also be a glob, `tfds:NAME`, `bigquery:QUERY` or `sample`."
        )
    sizes = {name: size for path in paths for name, size in _walk(str(path))}
    return [File(name, size, partial(io.FileIO, name)) for name, size in sizes.items()]


def _walk(path: str) -> Iterator[tuple[str, int]]:
    """Each file's name and size. pathlib would take longer than reading a small file does."""
    if os.path.isfile(path):
        yield path, os.path.getsize(path)
    elif os.path.isdir(path):
        for child in os.listdir(path):
            if not _is_clutter(child):
                yield from _walk(os.path.join(path, child).removeprefix("./"))
    else:
        raise InputError(
            f"{path} is a pipe, a device or a broken link, and the data is read more than once. "
            "Save it to a file first."
        )


def _remote(address: str) -> list[File]:
    if address.startswith(("http://", "https://")):
        raise InputError(f"{address} is a web address. Download the file, and give its path.")
    if address.startswith("file://"):
        return _local(address.removeprefix("file://"))
    from apache_beam.io.filesystem import CompressionTypes
    from apache_beam.io.filesystems import FileSystems

    folder = address.rstrip("/") + "/"
    try:
        found = FileSystems.match([address])[0].metadata_list
        if not any(entry.size_in_bytes for entry in found):
            found = FileSystems.match([folder + "**"])[0].metadata_list or found
    except (ValueError, ImportError) as error:
        raise InputError(f"Cannot open {address}: {error}") from error
    open_stored = partial(FileSystems.open, compression_type=CompressionTypes.UNCOMPRESSED)
    fixed_part = re.split(r"[*?\[]", folder)[0].rpartition("/")[0] + "/"
    return [
        File(entry.path, entry.size_in_bytes, partial(open_stored, entry.path))
        for entry in found
        # Object stores list a folder as an empty object whose name ends in a slash.
        if not entry.path.endswith("/")
        and (entry.path == address or not _is_clutter(entry.path.removeprefix(fixed_part)))
    ]


def _unzipped(file: File) -> list[File]:
    if not file.name.lower().endswith(".zip"):
        return [file]
    # The members share one open archive, as listing it anew for each would take quadratic time.
    with file.explaining_failure():
        stored = file.open_stored()
        archive = zipfile.ZipFile(stored)
    weakref.finalize(archive, stored.close)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{file.name} has a password. Unpack it, and give the folder.")
    return [
        File(f"{file.name}/{member.filename}", member.file_size, partial(archive.open, member))
        for member in archive.infolist()
        if not member.is_dir() and not _is_clutter(member.filename)
    ]
