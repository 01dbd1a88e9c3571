"""A fingerprint of the data's content, for the pipeline's cache."""

import hashlib
from collections.abc import Iterator

from .addresses import as_documents, data_files, named_source
from .files import find_files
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
    documents = as_documents(address, files, settings)
    for file in documents.files if documents else data_files(files):
        # Of a name, only what changes the rows counts: a class, or the suffix that picks a reader.
        yield documents.class_of(file) if documents else file.suffix
        digest = hashlib.sha256()
        with file.explaining_failure(), file.open_stored() as stored:
            while block := stored.read(1 << 20):
                digest.update(block)
        yield digest.hexdigest()
