"""A fingerprint of the data's content, for the pipeline's cache."""

import hashlib
from collections.abc import Iterator

from .files import find_files
from .sample import made_up_posts
from .settings import DataSettings


def fingerprint(settings: DataSettings) -> str:
    """Changes when the content of `address`, `test` or `gold` does, and ignores dates and paths."""
    addresses = (settings.address, settings.test, settings.gold)
    parts = [list(_identity(address, settings)) if address else [] for address in addresses]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _identity(address: str, settings: DataSettings) -> Iterator[str]:
    if address == "sample":
        yield ascii(made_up_posts())
    else:
        for file in find_files(address):
            with file.explaining_failure(), file.open_stored() as stored:
                yield hashlib.file_digest(stored, "sha256").hexdigest()
