"""The rows that a run reads: gold, then test, then the data itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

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
            _check_first_rows(first, part, min(settings.limit or _FIRST_ROWS, _FIRST_ROWS))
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


def _check_first_rows(selection: Selection, part: Part, count: int) -> None:
    """Reading a few rows brings out several labels on a row, or a file read the wrong way."""
    rows = list(islice(_rows(selection, part, unwatched, TruthSpellings()), count))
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
    return _description(parts, settings), read_rows(parts, settings.limit)


def read_rows(parts: Parts, limit: int | None) -> Iterator[Row]:
    spellings, data = TruthSpellings(), parts["data"][0]
    if len(parts) > 1 and not isinstance(data.source, NamedSource):
        # The data names the classes, although the test and gold rows come first.
        list(
            islice(
                _rows(data, "data", unwatched, spellings), min(limit or _FIRST_ROWS, _FIRST_ROWS)
            )
        )
    for part, selections in parts.items():
        title = "Reading" if part == "data" else f"Reading the {part} rows"
        if part == "data" and limit:
            rows = (row for each in selections for row in _rows(each, part, unwatched, spellings))
            with terminal.progress(title, limit) as bar:
                for row in islice(rows, limit):
                    bar.update()
                    yield row
        else:
            total = sum(each.source.size or 0 for each in selections)
            with terminal.progress(title, total or None, selections[0].source.unit) as bar:
                for each in selections:
                    yield from _rows(each, part, bar.update, spellings)


def _rows(
    selection: Selection, part: Part, advance: Advance, spellings: TruthSpellings
) -> Iterator[Row]:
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
        slices = no_slices and tuple([as_string(c).strip() for c in cells[label_end:slices_end]])
        label = skip = None
        if review and cells[-1] in ("reject", "ignore"):
            skip = "rejected"
        elif len(label_names) == 1:
            label = as_label(cells[text_end], where)
        elif label_names:
            label = as_label(dict(zip(label_names, cells[text_end:label_end], strict=True)), where)
        if label in spellings.WORDS:
            label = spellings.of(label)
        if text is None:
            skip = MALFORMED
        elif not text or text.isspace():
            skip = "blank_text"
        elif label == "":
            skip = "blank_label"
        yield Row(text or "", label or None, slices, part, skip, where)
