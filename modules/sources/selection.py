"""Which sources make up each part of the data, and which of their columns are taken."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from . import columns
from .addresses import open_sources
from .settings import DataSettings
from .source import Source

Part = Literal["data", "test", "gold"]
_FILE_OPTIONS = ("format", "encoding", "delimiter", "quote", "header", "sheet")


@dataclass(frozen=True)
class Selection:
    """A source, and the positions of the columns to take from it."""

    source: Source
    text: list[int]
    label: int | None
    # None for a column that a gold file lacks.
    slices: list[int | None]

    def names(self, positions: list[int] | list[int | None]) -> tuple[str, ...]:
        return tuple(self.source.columns[at] for at in positions if at is not None)


Parts = dict[Part, list[Selection]]


def select(settings: DataSettings, *, prepare: bool) -> Parts:
    first, *others = open_sources(settings.address, settings)
    data = _select_data(first, settings)
    # Only `address` is cut short, and a source may choose how to read by the limit.
    whole = settings.model_copy(update={"limit": None})
    parts: Parts = {}
    if settings.gold:
        # People label in a file of their own making, so how the data was saved says nothing of it.
        own_make = whole.model_copy(update=dict.fromkeys(_FILE_OPTIONS))
        sources = open_sources(settings.gold, own_make)
        parts["gold"] = [_select_like(data, source, "gold") for source in sources]
    if settings.test:
        sources = open_sources(settings.test, whole)
        parts["test"] = [_select_like(data, source, "test") for source in sources]
    elif prepare:
        first.prepare()
        if split := first.test_split():
            parts["test"] = [_select_like(data, split, "test")]
    parts["data"] = [data, *(_select_like(data, source, "data") for source in others)]
    return parts


def _select_data(source: Source, settings: DataSettings) -> Selection:
    name = settings.label or source.label
    label = None if name is None else columns.find(source, name, "--label")
    text = columns.find_text(source, settings.text, label)
    if label in text:
        raise InputError(
            f"Column `{name}` is both the text and the label. Give --text and --label different "
            "columns."
        )
    slices: list[int | None] = [columns.find(source, name, "--slice") for name in settings.slices]
    return Selection(source, text, label, slices)


def _select_like(data: Selection, source: Source, part: Part) -> Selection:
    """Finds the columns of `data` in another source, where they may stand in another order."""
    if source.columns == data.source.columns and (part != "gold" or data.label is not None):
        return Selection(source, data.text, data.label, data.slices)
    names = data.names(data.text)
    stand_in = columns.by_name(source, "text") if part != "data" else None
    if stand_in is not None and any(columns.by_name(source, name) is None for name in names):
        text = [stand_in]
    else:
        text = columns.find_text(source, names)
    label = None
    if data.label is not None:
        otherwise = None if part == "data" else source.label or "label"
        label = columns.find(source, data.source.columns[data.label], "--label", otherwise)
    elif part == "gold":
        label = _gold_label(source, text)
    slices = [
        columns.by_name(source, name) if part == "gold" else columns.find(source, name, "--slice")
        for name in data.names(data.slices)
    ]
    return Selection(source, text, label, slices)


def _gold_label(source: Source, text: list[int]) -> int:
    # A gold file may also hold a model's `predicted_label`, which must never stand in for it.
    name = source.label or columns.likely_label(source, text)
    if name is None or columns.plain(name) not in columns.LABEL_NAMES:
        raise InputError(
            f"The gold file {source.name} has no column `label`. Give it a header with the "
            "columns `text` and `label`."
        )
    return source.columns.index(name)
