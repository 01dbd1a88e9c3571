"""Turns an address into the sources that it names."""

from pathlib import PurePosixPath

from ..errors import InputError
from .bigquery import BigQuery
from .documents import Documents
from .files import File, find_files
from .formats import TABLE_SUFFIXES, open_file
from .reddit import RedditHead
from .sample import Sample
from .settings import DataSettings
from .source import EmptyError, NamedSource, Source, no_rows
from .tfds import Dataset


def open_sources(address: str | None, settings: DataSettings) -> list[Source]:
    """At least one source. Nothing is read beyond the start of each file."""
    if not address:
        raise InputError("No data was given. Name a file, a folder, `tfds:NAME` or `sample`.")
    if source := named_source(address, settings):
        return [source]
    files = find_files(address)
    if documents := as_documents(address, files, settings):
        return [documents]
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
        dataset = Dataset(rest, settings)
        only_head = dataset.is_reddit and settings.limit and not dataset.is_prepared
        return RedditHead(dataset, settings) if only_head else dataset
    return None


def as_documents(address: str, files: list[File], settings: DataSettings) -> Documents | None:
    """The files as one text each, if most are plain texts that lie in subfolders."""
    if settings.format == "documents":
        return Documents(address, files, settings)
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
    documents = Documents(address, texts, settings)
    if left := len(files) - len(texts):
        documents.notes += (f"{address}: {left} tables among the texts are not read",)
    return documents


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
