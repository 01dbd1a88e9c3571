"""One text in each file, and one folder for each class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ...errors import InputError
from ..files import File, encodable
from ..settings import DataSettings
from ..source import MALFORMED, MAX_TEXT_LENGTH, Advance, Record, Source, too_long
from .decoding import encoding_of, undecodable

_MAX_BYTES = 4 * MAX_TEXT_LENGTH + 4


class TextFiles(Source):
    text = ("text",)

    def __init__(self, address: str, files: list[File], settings: DataSettings) -> None:
        self.name, self._encoding = address, settings.encoding
        self.files = files
        self.columns = ("text", "file")
        self._classes: dict[str, str] = {}
        folders = Counter(file.folder for file in files)
        if len(folders) > 1 or settings.format != "documents":
            self._classes = _classes(address, folders)
            self.files = [file for file in files if file.folder in self._classes]
            self.columns, self.label = ("text", "label", "file"), "label"
            self.notes = (f"{address}: each file is one text, and its folder is its class",)
            if left := len(files) - len(self.files):
                self.notes += (f"{address}: {left} files outside the class folders are not read",)
        self.size = sum(file.size for file in self.files)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        for file in self.files:
            name, text = encodable(file.name), self._text(file)
            advance(file.size)
            cells = {"text": text, "label": self.class_of(file), "file": name}
            yield name, MALFORMED if text is None else [cells[self.columns[at]] for at in wanted]

    def class_of(self, file: File) -> str:
        return self._classes.get(file.folder, "")

    def _text(self, file: File) -> str | None:
        with file.open_seekable() as stream:
            content = stream.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise too_long(file.name)
        encoding = encoding_of(content, self._encoding)
        try:
            return None if encoding is None else content.decode(encoding)
        except UnicodeError as error:
            raise undecodable(file.name, encoding or "") from error


def _classes(address: str, files_in: Counter[str]) -> dict[str, str]:
    """The class of each class folder. Files may lie beside those folders, but not deeper."""
    paths = {name: PurePosixPath(name) for name in files_in}
    folders = Counter({path: files_in[name] for name, path in paths.items()})
    level = max(folders, key=lambda folder: len(folder.parts)).parent
    strays = [folder for folder in folders if level not in (folder, folder.parent)]
    if strays or folders[level] > folders.total() / 2:
        found = ", ".join(str(folder) for folder in list(folders)[:4])
        raise InputError(
            f"{address} has texts on several levels or in several sets of folders ({found}). "
            "Give the one folder that holds a folder for each class, and a test set with --test."
        )
    return {name: encodable(path.name) for name, path in paths.items() if path != level}
