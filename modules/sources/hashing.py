"""A fingerprint of the data's content, for the pipeline's cache."""

import hashlib
from collections.abc import Iterator

from ..digests import stream_digest
from .addresses import as_text_files, data_files, named_source, splits_of
from .files import File, format_stem
from .formats.text_files import TextFiles
from .listing import find_files
from .settings import DataSettings


def fingerprint(settings: DataSettings) -> str:
    """Changes when the content at any of its addresses does, and ignores dates and paths."""
    parts = [
        list(_identity(address, settings)) if address else [] for address in settings.addresses
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def stamps(settings: DataSettings) -> list[tuple[str, int, float]]:
    """Changes with any write to a file that `fingerprint` hashes, even one that was undone."""
    return [
        (file.name, file.size, file.changed)
        for address in settings.addresses
        if address and not named_source(address, settings)
        for file in _files_read(address, settings)[0]
    ]


def _files_read(address: str, settings: DataSettings) -> tuple[list[File], TextFiles | None]:
    files = find_files(address)
    text_files = as_text_files(address, files, settings)
    return text_files.files if text_files else data_files(files), text_files


def _identity(address: str, settings: DataSettings) -> Iterator[str]:
    if source := named_source(address, settings):
        yield source.identity()
        return
    files, text_files = _files_read(address, settings)
    # Of a name, only what changes the rows counts: a class, a split, and the suffix of a format.
    yield ascii(splits_of(files) if len(files) > 1 and not text_files else None)
    for file in files:
        yield text_files.class_of(file) if text_files else file.suffix
        if "file" in settings.label_columns:
            yield format_stem(file.name.rpartition("/")[2])
        with file.explaining_failure(), file.open_stored() as stored:
            yield stream_digest(stored)
