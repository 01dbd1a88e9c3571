"""A whole table with the text of each row, for predictions that keep the input's shape."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import Any

from tqdm import tqdm

from .. import terminal
from ..errors import InputError
from . import columns
from .addresses import open_sources
from .cells import as_text
from .columns import Column
from .settings import DataSettings
from .source import ABOVE_HEADER, REPEATED_HEADER, Source


class Table:
    """Iterates over every row, in order, as (its cells under `columns`, its text)."""

    def __init__(self, sources: list[Source], texts: list[list[Column]], *, scan: bool) -> None:
        self._sources, self._texts = sources, texts
        if scan:
            for source in sources:
                source.find_all_columns()
        # A name can repeat in a header, so a column is its name and how often that came before.
        self._keys = list(dict.fromkeys(key for source in sources for key in _keys(source)))
        self.columns = tuple(name for name, _ in self._keys)
        self.notes = [note for source in sources for note in source.notes]

    def __iter__(self) -> Iterator[tuple[list[Any], str]]:
        with self._progress() as bar:
            for source, text_columns in zip(self._sources, self._texts, strict=True):
                source.expect_no_more_columns()
                keys = _keys(source)
                places = [keys.index(key) if key in keys else None for key in self._keys]
                in_place = keys == self._keys
                for where, cells in source.read(range(len(keys)), bar.update):
                    if cells == REPEATED_HEADER:
                        yield list(self.columns), ""
                    elif not isinstance(cells, str):
                        text = _text([column.of(cells) for column in text_columns], where)
                        if not in_place:
                            cells = [None if at is None else cells[at] for at in places]
                        yield cells, text
                    elif cells != ABOVE_HEADER:
                        raise _malformed(where)

    def texts(self) -> Iterator[str]:
        """Each row's text. The other columns are not read, in formats that allow it."""
        with self._progress() as bar:
            for source, text_columns in zip(self._sources, self._texts, strict=True):
                for where, cells in columns.read(source, text_columns, bar.update):
                    if not isinstance(cells, str):
                        yield _text(cells, where)
                    elif cells == REPEATED_HEADER:
                        yield ""
                    elif cells != ABOVE_HEADER:
                        raise _malformed(where)

    def parts(self) -> Iterator["Table"]:
        """A table for each source, all with these columns."""
        for source, text_columns in zip(self._sources, self._texts, strict=True):
            part = copy(self)
            part._sources, part._texts, part.notes = [source], [text_columns], []
            yield part

    def _progress(self) -> tqdm:
        total = sum(source.size or 0 for source in self._sources)
        return terminal.progress("Reading", total or None, self._sources[0].unit)


def open_table(
    address: str, settings: DataSettings, *, trained_on: Sequence[str] = (), scan: bool = True
) -> Table:
    """Uses the text columns and the reading options of `settings`, and none of its addresses.

    Where `settings` name no text columns, they are those that the model was `trained_on`.
    Without `scan`, JSON is not read once more for its columns, and iterating may raise MoreColumns.
    """
    return Table(*open_texts(address, settings, trained_on), scan=scan)


def open_texts(
    address: str | None, settings: DataSettings, trained_on: Sequence[str]
) -> tuple[list[Source], list[list[Column]]]:
    """The sources at the address, and the text's columns in each."""
    settings = settings.model_copy(update={"limit": None})
    if trained_on and not settings.text:
        sources = _open_as_trained(address, settings, tuple(trained_on))
        texts = [_trained_columns(source, trained_on) for source in sources]
    else:
        sources, texts = open_sources(address, settings), []
        for source in sources:
            labels = filter(None, (columns.look_up(source, n) for n in settings.label_columns))
            texts.append(columns.find_text(source, settings.text, list(labels)))
    return sources, texts


def _open_as_trained(
    address: str | None, settings: DataSettings, names: tuple[str, ...]
) -> list[Source]:
    # The names help to find a header or a sheet, but they can also make a table of plain lines.
    with suppress(InputError):
        sources = open_sources(address, settings.model_copy(update={"text": names}))
        has_names = all(columns.look_up(source, name) for source in sources for name in names)
        by_number = any(name.isdecimal() for name in names)
        if has_names and not (by_number and open_sources(address, settings)[0].text):
            return sources
    return open_sources(address, settings)


def _trained_columns(source: Source, names: Sequence[str]) -> list[Column]:
    found = [column for name in names if (column := columns.look_up(source, name))]
    if len(found) == len(names):
        return found
    if source.text and not found:
        return columns.find_text(source, ())
    trained = " and ".join(f"`{name}`" for name in names)
    only = source.columns[0] if len(source.columns) == 1 else "text"
    if len(names) == 1 and (stand_in := columns.look_up(source, only)):
        source.notes += (f"{source.name}: the model was trained on {trained}; reading `{only}`",)
        return [stand_in]
    missing = next(name for name in names if not columns.look_up(source, name))
    raise InputError(
        f"The model was trained on {trained}, and {source.name} has no column `{missing}`. "
        f"{columns.listing(source)} Name the text's columns with --text."
    )


def _keys(source: Source) -> list[tuple[str, int]]:
    return [(name, source.columns[:at].count(name)) for at, name in enumerate(source.columns)]


def _text(cells: list[Any], where: str) -> str:
    text = as_text(cells, where)
    if text is None:
        raise _malformed(where)
    return text


def _malformed(where: str) -> InputError:
    return InputError(
        f"{where} is malformed (too many cells, a broken quote, or not a JSON object with a text), "
        "so it cannot be copied to the output. Mend or remove that row."
    )
