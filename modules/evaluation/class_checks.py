"""The checks of each class against the version in service. A good whole can hide a lost class."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ..data.manifest import LABEL
from . import statistics
from .card import Check
from .checks import check
from .fairness import Rival, fair_rows, without_new_classes
from .predictions import is_right
from .scores import MODEL
from .settings import GateSettings
from .words import listed

# How often chance alone may make any class seem to fall. It is shared among them (Bonferroni).
FALSE_ALARM_CHANCE = 0.025
# A small class can never prove a fall by that test. It is lost all the same if the model finds at
# most this share of what the rival finds, and at least this many rows fewer.
_LOST_SHARE, _LOST_ROWS = 0.25, 6


class _Fall(NamedTuple):
    name: str
    rows: int
    # How many of them each model finds.
    theirs: int
    ours: int


def each_class(gate: GateSettings, split: str, rows: pd.DataFrame, rival: Rival) -> Iterator[Check]:
    fair = fair_rows(rows, rival)
    judged = without_new_classes(fair, rows, rival)
    classes = fair[LABEL].nunique()
    falls = sorted(_falls(gate, fair, judged, rival), key=lambda fall: fall.ours - fall.theirs)
    message = f"No class of {classes:,} clearly falls further than the whole on the {split} rows."
    if falls:
        parts = [f"{f.name!r} from {f.theirs:,} to {f.ours:,} of {f.rows:,} rows" for f in falls]
        message = f"Against {rival}, recall on the {split} rows clearly falls: {listed(parts)}."
    yield check(f"{split}_class_recall", not falls, message)


def is_lost(*, ours: int, theirs: int) -> bool:
    """From how many rows of a class each model finds."""
    return ours <= _LOST_SHARE * theirs and theirs - ours >= _LOST_ROWS


def _falls(
    gate: GateSettings, fair: pd.DataFrame, judged: pd.DataFrame, rival: Rival
) -> Iterator[_Fall]:
    """A loss shows in all `fair` rows, even one to a new class; a lesser fall in `judged` ones."""
    level = FALSE_ALARM_CHANCE / fair[LABEL].nunique()
    # A fall that every class shares is for the check of the whole to judge.
    whole = max(0, is_right(fair, rival.column).mean() - is_right(fair).mean())
    our_answers, their_answers = fair[MODEL].value_counts(), fair[rival.column].value_counts()
    for name, rows in fair.groupby(LABEL):
        fall = _Fall(name, len(rows), is_right(rows, rival.column).sum(), is_right(rows).sum())
        if fall.theirs - fall.ours <= (whole + gate.max_class_drop) * fall.rows:
            continue
        # Recall that is traded for more precision is no loss.
        our_f1 = fall.ours / (fall.rows + our_answers.get(name, 0))
        if our_f1 >= fall.theirs / (fall.rows + their_answers[name]):
            continue
        lost = is_lost(ours=fall.ours, theirs=fall.theirs)
        kept = rows[rows.index.isin(judged.index)]
        if lost or statistics.chance_of_lead(is_right(kept, rival.column), is_right(kept)) < level:
            yield fall
