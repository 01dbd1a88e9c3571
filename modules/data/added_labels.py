"""Lays the labels of `data.add_labels` over the data's rows, which stay as they are on disk."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from .. import sources
from ..errors import InputError
from ..label_sets import is_one_class, packed, unpacked
from ..sources import DataSettings, Description, Row, columns
from ..sources.addresses import open_sources
from ..sources.cells import as_string, as_text
from ..sources.labels import as_label
from ..sources.source import MALFORMED, Source, unwatched
from .manifest import BLANK_LABEL, GOLD, LABEL, TEXT
from .splitting import text_key

TEXT_ID, CORRECTED = "text_id", "corrected"
# A reason to skip an added label: no row has its id, and its own text is no longer that id's.
TEXT_NOT_FOUND = "added_label_without_its_text"
_ID = re.compile(r"t[0-9a-f]{16}")
_TYPED_SEPARATOR = re.compile(r"\s*[,;|]\s*")


def text_id(text: str) -> str:
    """Finds a text whatever a spreadsheet made of it. The letter keeps it from being a number."""
    return f"t{text_key(text)[:8].hex()}"


def open_rows(data: DataSettings, *, held_out: bool = True) -> tuple[Description, Iterator[Row]]:
    """As `sources.open_rows`, with the added labels in place."""
    description, rows = sources.open_rows(data, held_out=held_out)
    if not data.add_labels:
        return description, rows
    added = read(data.add_labels, data, description)
    return description, _relabelled(rows, added, several=data.task == "multi_label")


def read(addresses: Iterable[str], data: DataSettings, description: Description) -> dict[str, Row]:
    """Each filled-in row by its text's id. A later one replaces an earlier one."""
    added: dict[str, Row] = {}
    for address in addresses:
        # People label in a file of their own making, so how the data was saved says nothing of it.
        found = open_sources(address, DataSettings(header=True))
        rows = [row for source in found for row in _filled_in(source, data, description)]
        if not rows:
            column = CORRECTED if CORRECTED in found[0].columns else LABEL
            raise InputError(
                f"No row of {address} is filled in. Write each row's class in the column "
                f"`{column}`: a suggestion counts only once it is copied there."
            )
        added.update(rows)
    return added


def _filled_in(
    source: Source, data: DataSettings, description: Description
) -> Iterator[tuple[str, Row]]:
    if not (label := columns.look_up(source, CORRECTED) or columns.look_up(source, LABEL)):
        raise InputError(
            f"{source.name} has no column `{LABEL}`. {columns.listing(source)} Give it a header "
            f"with the columns `{TEXT}` and `{LABEL}`."
        )
    texts = columns.find_text(source, [TEXT] if TEXT in source.columns else description.text)
    ids = columns.look_up(source, TEXT_ID) or columns.Column(TEXT_ID, label.at, lambda _: "")
    for where, cells in columns.read(source, [label, ids, *texts], unwatched):
        if cells == MALFORMED:
            raise InputError(f"{where} is malformed, and its label would be lost. Mend that row.")
        if isinstance(cells, str) or not (name := as_label(cells[0], where, data)):
            continue
        text, given_id = as_text(cells[2:], where) or "", as_string(cells[1]).strip()
        key = given_id if _ID.fullmatch(given_id) else text_id(text)
        skip = None if text.strip() and key == text_id(text) else TEXT_NOT_FOUND
        yield key, Row(text, name, ("",) * len(description.slices), "data", skip, where)


def _relabelled(rows: Iterator[Row], added: dict[str, Row], *, several: bool) -> Iterator[Row]:
    unused, classes = dict(added), set[str]()
    for part, group in groupby(rows, lambda row: row.part):
        # They wait for the end of their part, by when the spelling of its classes is known.
        waiting = []
        for row in group:
            classes.update(unpacked(row.label or ""))
            several = several or not is_one_class(row.label or "")
            key = text_id(row.text) if part != GOLD and row.skip in (None, BLANK_LABEL) else ""
            if key in added:
                waiting.append(
                    row._replace(label=added[key].label, where=added[key].where, skip=None)
                )
                unused.pop(key, None)
            else:
                yield row if row.label or row.skip else row._replace(skip=BLANK_LABEL)
        if part == "data":
            # A text that has left a nightly export was still labelled by someone.
            waiting += unused.values()
        yield from _spelt_as(classes, waiting, several=several)


def _spelt_as(classes: set[str], rows: Iterable[Row], *, several: bool) -> Iterator[Row]:
    """A spreadsheet saves `true` as TRUE and `01` as 1, and a phone starts with a capital.

    Where the data has `several` classes a row, people also type them as `billing, outage`.
    """
    known = {_plain(name): name for name in sorted(classes)}

    def spelt(name: str) -> str:
        return name if name in classes else known.setdefault(_plain(name), name)

    def typed_in(name: str) -> list[str]:
        parts = list(filter(None, _TYPED_SEPARATOR.split(name)))
        is_list = _plain(name) not in known and any(_plain(part) in known for part in parts)
        return parts if several and is_list else [name]

    for row in rows:
        names = (part for name in unpacked(str(row.label)) for part in typed_in(name))
        yield row._replace(label=packed(map(spelt, names)))


def _plain(name: str) -> str:
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return name.casefold()
