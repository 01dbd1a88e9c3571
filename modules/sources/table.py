"""A whole table with the text of each row, for predictions that keep the input's shape."""

from collections.abc import Iterator
from typing import Any

from .. import terminal
from ..errors import InputError
from .addresses import open_sources
from .cells import as_text
from .columns import by_name, find_text
from .settings import DataSettings
from .source import REPEATED_HEADER, Source


class Table:
    """Iterates over every row, in order, as (its cells under `columns`, its text)."""

    def __init__(self, sources: list[Source], settings: DataSettings, *, scan: bool) -> None:
        self._sources = sources
        self._texts = []
        for source in sources:
            label = by_name(source, settings.label) if settings.label else None
            self._texts.append(find_text(source, settings.text, label))
            if scan:
                source.find_all_columns()
        # A name can repeat in a header, so a column is its name and how often that came before.
        self._keys = list(dict.fromkeys(key for source in sources for key in _keys(source)))
        self.columns = tuple(name for name, _ in self._keys)
        self.notes = [note for source in sources for note in source.notes]

    def __iter__(self) -> Iterator[tuple[list[Any], str]]:
        for source in self._sources:
            source.expect_no_more_columns()
        return self._rows()

    def texts(self) -> Iterator[str]:
        return (text for _, text in self._rows())

    def _rows(self) -> Iterator[tuple[list[Any], str]]:
        total = sum(source.size or 0 for source in self._sources)
        with terminal.progress("Reading", total or None, self._sources[0].unit) as bar:
            for source, text_at in zip(self._sources, self._texts, strict=True):
                keys = _keys(source)
                places = [keys.index(key) if key in keys else None for key in self._keys]
                in_place = keys == self._keys
                for where, cells in source.read(range(len(keys)), bar.update):
                    if cells == REPEATED_HEADER:
                        yield list(self.columns), ""
                        continue
                    if isinstance(cells, str):
                        raise _malformed(where)
                    text = as_text([cells[at] for at in text_at], where)
                    if text is None:
                        raise _malformed(where)
                    if not in_place:
                        cells = [None if at is None else cells[at] for at in places]
                    yield cells, text


def open_table(address: str, settings: DataSettings, *, scan: bool = True) -> Table:
    """Uses the text columns and the reading options of `settings`, and none of its addresses.

    Without `scan`, JSON is not read once more for its columns, and iterating may raise MoreColumns.
    """
    sources = open_sources(address, settings.model_copy(update={"limit": None}))
    return Table(sources, settings, scan=scan)


def _keys(source: Source) -> list[tuple[str, int]]:
    return [(name, source.columns[:at].count(name)) for at, name in enumerate(source.columns)]


def _malformed(where: str) -> InputError:
    return InputError(
        f"{where} is malformed (too many cells, a broken quote, or not a JSON object with a text), "
        "so it cannot be copied to the output. Mend or remove that row."
    )
