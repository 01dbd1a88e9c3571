"""A fingerprint of the data's content, for the pipeline's cache."""

import hashlib
from collections.abc import Iterator

from .addresses import as_text_files, data_files, named_source, splits_of
from .files import format_stem
from .listing import find_files
from .settings import DataSettings


def fingerprint(settings: DataSettings) -> str:
    """Changes when the content of `address`, `test` or `gold` does, and ignores dates and paths."""
    addresses = (settings.address, settings.test, settings.gold)
    parts = [list(_identity(address, settings)) if address else [] for address in addresses]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _identity(address: str, settings: DataSettings) -> Iterator[str]:
    if source := named_source(address, settings):
        yield source.identity()
        return
    files = find_files(address)
    text_files = as_text_files(address, files, settings)
    files = text_files.files if text_files else data_files(files)
    # Of a name, only what changes the rows counts: a class, a split, and the suffix of a format.
    yield ascii(splits_of(files) if len(files) > 1 and not text_files else None)
    for file in files:
        yield text_files.class_of(file) if text_files else file.suffix
        if "file" in settings.label_columns:
            yield format_stem(file.name.rpartition("/")[2])
        digest = hashlib.sha256()
        with file.explaining_failure(), file.open_stored() as stored:
            while block := stored.read(1 << 20):
                digest.update(block)
        yield digest.hexdigest()
