"""Turns an address into the sources that it names."""

from ..errors import InputError
from .files import find_files
from .formats import open_file
from .sample import Sample
from .settings import DataSettings
from .source import Source


def open_sources(address: str | None, settings: DataSettings) -> list[Source]:
    if not address:
        raise InputError("No data was given. Name a file, a folder, `tfds:NAME` or `sample`.")
    if address == "sample":
        return [Sample()]
    return [open_file(file, settings) for file in find_files(address)]
