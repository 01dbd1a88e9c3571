"""Turns an address into the sources that it names."""

from pathlib import PurePosixPath

from ..errors import InputError
from .files import File, find_files
from .formats.choice import TABLE_SUFFIXES, open_file
from .formats.text_files import TextFiles
from .sample.posts import Sample
from .services.bigquery import BigQuery
from .services.reddit import RedditHead
from .services.tfds import TfdsSplit
from .settings import DataSettings
from .source import EmptyError, NamedSource, Source, no_rows


def open_sources(address: str | None, settings: DataSettings) -> list[Source]:
    """At least one source. Nothing is read beyond the start of each file."""
    if not address:
        raise InputError("No data was given. Name a file, a folder, `tfds:NAME` or `sample`.")
    if source := named_source(address, settings):
        return [source]
    files = find_files(address)
    if text_files := as_text_files(address, files, settings):
        return [text_files]
    tables = data_files(files)
    if len(files) == 1:
        return [open_file(files[0], settings)]
    sources = []
    for file in tables:
        try:
            sources.append(open_file(file, settings))
        except EmptyError:
            continue  # Sharded exports often have empty shards.
    if not sources:
        raise no_rows(address)
    sources[0].notes += _notes_on_files(address, files, tables)
    return sources


def named_source(address: str, settings: DataSettings) -> NamedSource | None:
    """The source at an address that is not one of files."""
    scheme, _, rest = address.partition(":")
    if address == "sample":
        return Sample()
    if scheme == "bigquery" and rest:
        return BigQuery(rest, settings)
    if scheme == "tfds" and rest:
        split = TfdsSplit(rest, settings)
        only_head = split.is_reddit and settings.limit and not split.is_prepared
        return RedditHead(split, settings) if only_head else split
    return None


def as_text_files(address: str, files: list[File], settings: DataSettings) -> TextFiles | None:
    """The files as one text each, if most are plain texts that lie in subfolders."""
    if settings.format == "documents":
        return TextFiles(address, files, settings)
    texts = [file for file in files if file.suffix not in TABLE_SUFFIXES]
    if settings.format or len(texts) <= len(files) / 2:
        return None
    folders = {file.folder for file in texts}
    if len(folders) == 1:
        # One class alone is still a class if its folder is inside the one that was named.
        (folder,) = folders
        if PurePosixPath(folder).parent != PurePosixPath(address) or address.lower().endswith(
            ".zip"
        ):
            return None
    text_files = TextFiles(address, texts, settings)
    if left := len(files) - len(texts):
        text_files.notes += (f"{address}: {left} tables among the texts are not read",)
    return text_files


def data_files(files: list[File]) -> list[File]:
    """Leaves out the pictures, scripts and notes that lie beside the data."""
    for suffixes in (TABLE_SUFFIXES, (".txt",)):
        if known := [file for file in files if file.suffix in suffixes]:
            return known
    return files


def _notes_on_files(address: str, files: list[File], read: list[File]) -> tuple[str, ...]:
    def listing(some: list[File]) -> str:
        names = ", ".join(PurePosixPath(file.name).name for file in some[:3])
        return names + (f" and {len(some) - 3} more" if len(some) > 3 else "")

    taken = {file.name for file in read}
    left = [file for file in files if file.name not in taken]
    return (f"{address}: reading {listing(read)}" + (f", but not {listing(left)}" if left else ""),)
