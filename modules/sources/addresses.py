"""Turns an address into the sources that it names."""

from contextlib import suppress
from pathlib import PurePosixPath
from posixpath import commonpath

from ..errors import InputError
from .files import TABLE_SUFFIXES, File
from .formats.choice import open_file
from .formats.text_files import TextFiles
from .listing import find_files
from .sample.posts import Sample
from .services.bigquery import BigQuery
from .services.reddit import RedditHead
from .services.tfds import TfdsSplit
from .settings import DataSettings
from .source import EmptyError, NamedSource, Source, no_rows
from .splits import split_named


def open_sources(address: str | None, settings: DataSettings) -> list[Source]:
    """At least one source. Nothing is read beyond the start of each file."""
    if not address:
        raise InputError("No data was given. Name a file, a folder, `tfds:NAME` or `sample`.")
    if named := named_source(address, settings):
        return [named]
    files = find_files(address)
    if text_files := as_text_files(address, files, settings):
        return [text_files]
    tables = data_files(files)
    if len(files) == 1:
        return open_file(files[0], settings)
    sources = []
    for file, split in zip(tables, splits_of(tables), strict=True):
        # Sharded exports often have empty shards.
        with suppress(EmptyError):
            for source in open_file(file, settings):
                source.split = source.split or split
                sources.append(source)
    if not sources:
        raise no_rows(address)
    sources[0].notes += (_note_on_files(address, files, tables),)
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
        is_inside = PurePosixPath(folder).parent == PurePosixPath(address)
        if not is_inside or address.lower().endswith(".zip"):
            return None
    text_files = TextFiles(address, texts, settings)
    if left := len(files) - len(texts):
        text_files.notes += (f"{address}: {left} tables among the texts are not read",)
    return text_files


def data_files(files: list[File]) -> list[File]:
    """Leaves out the pictures, scripts and notes that lie beside the data."""
    if any(file.suffix == ".arrow" for file in files):
        # Hugging Face lists its Arrow files in this.
        files = [file for file in files if PurePosixPath(file.name).name != "state.json"]
    for suffixes in (TABLE_SUFFIXES, (".txt",)):
        if known := [file for file in files if file.suffix in suffixes]:
            return known
    return files


def splits_of(files: list[File]) -> list[str | None]:
    """The split that each file's name gives it. Folders that hold them all say nothing."""
    paths = [PurePosixPath(file.name) for file in files]
    shared = commonpath([path.parent for path in paths])
    return [split_named(str(path).removeprefix(shared)) for path in paths]


def few_names(names: list[str]) -> str:
    shown = ", ".join(PurePosixPath(name).name for name in names[:3])
    return shown + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _note_on_files(address: str, files: list[File], read: list[File]) -> str:
    taken = dict.fromkeys(file.name for file in read)
    left = [file.name for file in files if file.name not in taken]
    but = f", but not {few_names(left)}" if left else ""
    return f"{address}: reading {few_names(list(taken))}{but}"
