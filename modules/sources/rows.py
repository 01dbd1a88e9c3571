"""The rows that a run reads: gold, then test, then the data itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from .. import terminal
from ..errors import InputError
from . import columns
from .addresses import open_sources
from .cells import as_label, as_string, as_text
from .settings import DataSettings
from .source import MALFORMED, Advance, Source, no_rows, unwatched

Part = Literal["data", "test", "gold"]
_MAX_NOTES = 8
_FIRST_ROWS = 200


class Row(NamedTuple):
    text: str
    label: str | None
    slices: tuple[str, ...]
    part: Part
    # Why the row cannot be used: blank_text, blank_label, malformed or repeated_header.
    skip: str | None
    # `file:line`
    where: str


@dataclass(frozen=True)
class Description:
    labelled: bool
    text: tuple[str, ...]
    label: str | None
    slices: tuple[str, ...]
    notes: list[str]


@dataclass(frozen=True)
class _Selection:
    """A source, and the positions of the columns to take from it."""

    source: Source
    text: list[int]
    label: int | None
    # None for a column that a gold file lacks.
    slices: list[int | None]

    def names(self, positions: list[int] | list[int | None]) -> tuple[str, ...]:
        return tuple(self.source.columns[at] for at in positions if at is not None)


def describe(settings: DataSettings) -> Description:
    """Takes a quick look at the data, and raises InputError for what would stop `read_rows`."""
    parts = _select(settings)
    data = parts["data"][0]
    notes = [note for part in parts.values() for each in part for note in each.source.notes]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"and {len(notes) - _MAX_NOTES} more notes on the files"]
    if data.label is None and (likely := columns.likely_label(data.source, data.text)):
        notes.append(f"column `{likely}` looks like a label; pass --label {likely} to learn it")
    for part, (first, *_) in parts.items():
        if first.source.unit == "B":  # A file's first rows are cheap; a query's or a set's are not.
            _check_first_rows(first, part, min(settings.limit or _FIRST_ROWS, _FIRST_ROWS))
    label = None if data.label is None else data.source.columns[data.label]
    return Description(
        label is not None, data.names(data.text), label, data.names(data.slices), notes
    )


def _check_first_rows(selection: _Selection, part: Part, count: int) -> None:
    """Reading a few rows brings out several labels on a row, or a file read the wrong way."""
    rows = list(islice(_rows(selection, part, unwatched), count))
    if not rows:
        raise no_rows(selection.source.name)
    broken = [row.where for row in rows if row.skip == MALFORMED]
    if len(broken) > max(len(rows) // 4, 5) or len(broken) == len(rows):
        raise InputError(
            f"{len(broken)} of the first {len(rows)} rows are malformed, starting at {broken[0]}. "
            "In a CSV file, put quotes around texts that hold the delimiter, or set data.delimiter "
            "or data.format. In JSON, each row must be an object whose text is a string."
        )


def read_rows(settings: DataSettings) -> Iterator[Row]:
    """One Row for every row read, usable or not, in the order of the files."""
    for part, selections in _select(settings).items():
        title = "Reading" if part == "data" else f"Reading the {part} rows"
        if part == "data" and settings.limit:
            rows = (row for each in selections for row in _rows(each, part, unwatched))
            with terminal.progress(title, settings.limit) as bar:
                for row in islice(rows, settings.limit):
                    bar.update()
                    yield row
        else:
            total = sum(each.source.size or 0 for each in selections)
            with terminal.progress(title, total or None, selections[0].source.unit) as bar:
                for each in selections:
                    yield from _rows(each, part, bar.update)


def _select(settings: DataSettings) -> dict[Part, list[_Selection]]:
    first, *others = open_sources(settings.address, settings)
    data = _select_data(first, settings)
    # Only `address` is cut short, and a source may choose how to read by the limit.
    whole = settings.model_copy(update={"limit": None})
    parts: dict[Part, list[_Selection]] = {}
    if settings.gold:
        sources = open_sources(settings.gold, whole)
        parts["gold"] = [_select_like(data, source, "gold") for source in sources]
    if settings.test:
        sources = open_sources(settings.test, whole)
        parts["test"] = [_select_like(data, source, "test") for source in sources]
    elif split := first.test_split():
        parts["test"] = [_select_like(data, split, "test")]
    parts["data"] = [data, *(_select_like(data, source, "data") for source in others)]
    return parts


def _select_data(source: Source, settings: DataSettings) -> _Selection:
    name = settings.label or source.label
    label = None if name is None else columns.find(source, name, "--label")
    text = columns.find_text(source, settings.text, label)
    if label in text:
        raise InputError(
            f"Column `{name}` is both the text and the label. Give --text and --label different "
            "columns."
        )
    slices: list[int | None] = [columns.find(source, name, "--slice") for name in settings.slices]
    return _Selection(source, text, label, slices)


def _select_like(data: _Selection, source: Source, part: Part) -> _Selection:
    """Finds the columns of `data` in another source, where they may stand in another order."""
    if source.columns == data.source.columns and (part != "gold" or data.label is not None):
        return _Selection(source, data.text, data.label, data.slices)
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
    return _Selection(source, text, label, slices)


def _gold_label(source: Source, text: list[int]) -> int:
    name = source.label or columns.likely_label(source, text)
    if name is None:
        raise InputError(
            f"The gold file {source.name} has no column `label`. Give it a header with the "
            "columns `text` and `label`."
        )
    return source.columns.index(name)


def _rows(selection: _Selection, part: Part, advance: Advance) -> Iterator[Row]:
    texts, labelled = len(selection.text), selection.label is not None
    wanted = [at for at in (*selection.text, selection.label, *selection.slices) if at is not None]
    places = [None if at is None else wanted.index(at) for at in selection.slices]
    no_slices = ("",) * len(places)
    for where, cells in selection.source.read(wanted, advance):
        if isinstance(cells, str):
            yield Row("", None, no_slices, part, cells, where)
            continue
        text = as_text(cells[:texts], where)
        label = as_label(cells[texts], where) if labelled else None
        slices = no_slices and tuple(
            ["" if at is None else as_string(cells[at]).strip() for at in places]
        )
        if text is None:
            skip = MALFORMED
        elif not text or text.isspace():
            skip = "blank_text"
        else:
            skip = "blank_label" if label == "" else None
        yield Row(text or "", label or None, slices, part, skip, where)
