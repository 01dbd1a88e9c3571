"""The two files that a person fills in, and passes back with `--add-labels`."""

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from etils import epath

from .. import atomic
from ..data.added_labels import text_id
from ..label_sets import TaskName, as_cell
from ..sources.writing import csv_bytes
from . import LABEL_NEXT, SUSPECTS

# A spreadsheet's cell holds 32,767 UTF-16 units, and spills the rest into rows of its own.
_CHARACTERS_IN_A_CELL = 16_000
# These hold packed labels until they are written.
_LABELS = ("label", "suggested")


class Suspect(TypedDict):
    text_id: str
    text: str
    label: str
    suggested: str
    # Left blank for the person.
    corrected: str
    label_probability: float
    file: str
    line: str


class NextRow(TypedDict):
    text_id: str
    text: str
    # Left blank for the person.
    label: str
    suggested: str
    confidence: float
    why: str
    file: str
    line: str


def suspect(text: str, place: str, label: str, suggested: str, probability: float) -> Suspect:
    return Suspect(
        **_cells_of(text, place),  # type: ignore[typeddict-item]
        label=label,
        suggested=suggested,
        corrected="",
        label_probability=float(f"{probability:.3g}"),
    )


def next_row(text: str, place: str, suggested: str, confidence: float, why: str) -> NextRow:
    return NextRow(
        **_cells_of(text, place),  # type: ignore[typeddict-item]
        label="",
        suggested=suggested,
        confidence=round(float(confidence), 3),
        why=why,
    )


def _cells_of(text: str, place: str) -> dict[str, str]:
    file, _, line = place.rpartition(":")
    if not line.isdecimal():
        file, line = place, ""  # The whole file is one text.
    shown = text[:_CHARACTERS_IN_A_CELL]
    return {"text_id": text_id(text), "text": shown, "file": file, "line": line}


def write(path: epath.Path, kind: type, rows: Sequence[Mapping[str, Any]], task: TaskName) -> None:
    """`kind` is Suspect or NextRow."""

    def cell(row: Mapping[str, Any], name: str) -> Any:
        return as_cell(row[name], task) if name in _LABELS and row[name] else row[name]

    columns = list(kind.__annotations__)
    table = csv_bytes(columns, ([cell(row, name) for name in columns] for row in rows))
    # Without the mark, Excel reads UTF-8 as its locale's own encoding.
    path.write_bytes(codecs.BOM_UTF8 + table)


def copy(report: epath.Path, run: Path) -> None:
    for name in (SUSPECTS, LABEL_NEXT):
        if (report / name).exists():
            with atomic.replacing(run / name) as draft:
                draft.write_bytes((report / name).read_bytes())
