"""The rows that a run reads: gold, then test, then the data itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any, NamedTuple

from .. import terminal
from ..errors import InputError
from . import columns
from .cells import as_string, as_text
from .labels import TruthSpellings, as_label, refuse_measurements
from .selection import Part, Parts, Selection, select
from .settings import DataSettings
from .source import MALFORMED, Advance, NamedSource, no_rows, unwatched

_MAX_NOTES = 8
_FIRST_ROWS = 200


class Row(NamedTuple):
    text: str
    # Its classes, as `label_sets` packs them.
    label: str | None
    slices: tuple[str, ...]
    part: Part
    # Why the row cannot be used: blank_text, blank_label, rejected, or the source's own reason.
    skip: str | None
    # `file:line`
    where: str


@dataclass(frozen=True)
class Description:
    labelled: bool
    text: tuple[str, ...]
    slices: tuple[str, ...]
    # The columns that every file of the data and of the test set has, once.
    columns: frozenset[str]
    notes: list[str]


def describe(settings: DataSettings) -> Description:
    """Takes a quick look at the data, and raises InputError for what would stop `open_rows`."""
    parts = select(settings, prepare=False)
    for part, (first, *_) in parts.items():
        # A file's first rows are cheap; those of a query or a download are not.
        if isinstance(first.source, NamedSource):
            first.source.check()
        else:
            _check_first_rows(first, part, settings)
    return _description(parts, settings)


def _description(parts: Parts, settings: DataSettings) -> Description:
    data = parts["data"][0]
    notes = [note for part in parts.values() for each in part for note in each.source.notes]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"and {len(notes) - _MAX_NOTES} more notes on the files"]
    if not data.label and (likely := columns.likely_label(data.source, data.text)):
        notes.append(f"column `{likely}` looks like a label; pass --label {likely} to learn it")
    headers = [each.source.columns for each in (*parts["data"], *parts.get("test", ()))]
    shared = frozenset(name for name in headers[0] if all(h.count(name) == 1 for h in headers))
    text, slices = columns.names(data.text), columns.names(data.slices)
    return Description(bool(data.label or settings.add_labels), text, slices, shared, notes)


def _check_first_rows(selection: Selection, part: Part, settings: DataSettings) -> None:
    """Reading a few rows brings out a file that is read the wrong way."""
    rows = _Reader(settings).first_rows(selection, part)
    if not rows:
        raise no_rows(selection.source.name)
    broken = [row.where for row in rows if row.skip == MALFORMED]
    if len(broken) > max(len(rows) // 4, 5) or len(broken) == len(rows):
        raise InputError(
            f"{len(broken)} of the first {len(rows)} rows are malformed, starting at {broken[0]}. "
            "In a CSV file, put quotes around texts that hold the delimiter, or set data.delimiter "
            "or data.format. In JSON, each row must be an object whose text is a string."
        )
    refuse_measurements([row.label for row in rows if row.label], selection.source.name)


def open_rows(
    settings: DataSettings, *, held_out: bool = True
) -> tuple[Description, Iterator[Row]]:
    """One Row for every row read, usable or not, in the order of the files.

    Without `held_out`, the test and gold rows are not read.
    """
    parts = select(settings, prepare=True)
    if not held_out:
        parts = {"data": parts["data"]}
    return _description(parts, settings), read_rows(parts, settings)


def read_rows(parts: Parts, settings: DataSettings) -> Iterator[Row]:
    reader, data = _Reader(settings), parts["data"][0]
    if len(parts) > 1 and not isinstance(data.source, NamedSource):
        # The data says how `true` is spelt, although the test and gold rows come first.
        reader.first_rows(data, "data")
    for part, selections in parts.items():
        title = "Reading" if part == "data" else f"Reading the {part} rows"
        if part == "data" and settings.limit:
            rows = (row for each in selections for row in reader.rows(each, part, unwatched))
            with terminal.progress(title, settings.limit) as bar:
                for row in islice(rows, settings.limit):
                    bar.update()
                    yield row
        else:
            total = sum(each.source.size or 0 for each in selections)
            with terminal.progress(title, total or None, selections[0].source.unit) as bar:
                for each in selections:
                    yield from reader.rows(each, part, bar.update)


class _Reader:
    """Makes rows of records, with one spelling of `true` and `false` across all the files."""

    def __init__(self, settings: DataSettings) -> None:
        self._settings, self._spellings = settings, TruthSpellings()

    def first_rows(self, selection: Selection, part: Part) -> list[Row]:
        count = min(self._settings.limit or _FIRST_ROWS, _FIRST_ROWS)
        return list(islice(self.rows(selection, part, unwatched), count))

    def rows(self, selection: Selection, part: Part, advance: Advance) -> Iterator[Row]:
        review = selection.review()
        wanted = [*selection.text, *selection.label, *selection.slices, *review]
        # Where each group of columns ends among the cells.
        text_end, label_end, slices_end = accumulate(
            map(len, (selection.text, selection.label, selection.slices))
        )
        label_names = columns.names(selection.label)
        no_slices = ("",) * len(selection.slices)
        for where, cells in columns.read(selection.source, wanted, advance):
            if isinstance(cells, str):
                yield Row("", None, no_slices, part, cells, where)
                continue
            text = as_text(cells[:text_end], where)
            # Most data has no slices, and skips the loop.
            slices = no_slices and tuple(as_string(c).strip() for c in cells[label_end:slices_end])
            label = skip = None
            if review and cells[-1] in ("reject", "ignore"):
                skip = "rejected"
            elif label_names:
                label = self._label(label_names, cells[text_end:label_end], where)
            if text is None:
                skip = MALFORMED
            elif not text or text.isspace():
                skip = "blank_text"
            elif label == "":
                skip = "blank_label"
            yield Row(text or "", label or None, slices, part, skip, where)

    def _label(self, names: tuple[str, ...], cells: list[Any], where: str) -> str:
        cell = cells[0] if len(names) == 1 else dict(zip(names, cells, strict=True))
        label = as_label(cell, where, self._settings)
        return self._spellings.of(label) if label in TruthSpellings.WORDS else label
