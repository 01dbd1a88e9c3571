"""The checks of each class against the version in service. A good whole can hide a lost class."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ..data.manifest import LABEL
from ..data.training_record import Moves, destination
from . import statistics
from .card import Check
from .checks import check
from .comparison import Rival, fair_rows, without_new_classes
from .predictions import is_right
from .scores import MODEL
from .settings import GateSettings

# How often chance alone may make any class seem to fall. It is shared among them (Bonferroni).
FALSE_ALARM_CHANCE = 0.025
# A small class can never prove a fall by that test. It is lost all the same if the model finds at
# most this share of what the rival finds, and at least this many rows fewer.
_LOST_SHARE, _LOST_ROWS = 0.25, 6
_FEWEST_RELABELLED, _CLASSES_NAMED = 10, 8
# The test rows have kept a class's labels if they hold it this many times as often as the other.
_KEPT_ODDS = 4


class _Fall(NamedTuple):
    name: str
    rows: int
    # How many of them each model finds.
    theirs: int
    ours: int


def class_recall(gate: GateSettings, split: str, rows: pd.DataFrame, rival: Rival) -> Check:
    fair = fair_rows(rows, rival)
    judged = without_new_classes(fair, rows, rival)
    classes = fair[LABEL].nunique()
    falls = sorted(_falls(gate, fair, judged, rival), key=lambda fall: fall.ours - fall.theirs)
    if not falls:
        message = (
            f"No class of {classes:,} clearly falls further than the whole on the {split} rows."
        )
        return check(f"{split}_class_recall", True, message)
    listed = [f"{f.name!r} from {f.theirs:,} to {f.ours:,} of {f.rows:,} rows" for f in falls]
    message = f"Against {rival}, recall on the {split} rows clearly falls: {_listed(listed)}."
    return check(f"{split}_class_recall", False, message)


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
        lost = fall.ours <= _LOST_SHARE * fall.theirs and fall.theirs - fall.ours >= _LOST_ROWS
        kept = rows[rows.index.isin(judged.index)]
        if lost or statistics.chance_of_lead(is_right(kept, rival.column), is_right(kept)) < level:
            yield fall


def labels_kept(moves: Moves, rows: pd.DataFrame, rival: Rival) -> Iterator[Check]:
    """Fails if most of a class's texts now have another class, in the test rows too.

    The test rows then agree with the model that learnt the mistake, so no score can show it.
    """
    listed = []
    for name in sorted({was for was, now in moves if was != now} & rival.shared):
        if (moved := destination(moves, name)) and moved[1] >= _FEWEST_RELABELLED:
            now, count, of = moved
            labels = rows[LABEL][rows[rival.column] == name]
            kept_in_test = (labels == name).sum() > _KEPT_ODDS * (labels == now).sum()
            if now in rival.shared and not kept_in_test:
                listed.append(f"{count:,} of {of:,} from {name!r} to {now!r}")
    if listed:
        message = f"Texts that {rival}, was trained on have changed class: {_listed(listed)}."
        yield check("labels_kept", False, message)


def _listed(parts: list[str]) -> str:
    more = f"; and {len(parts) - _CLASSES_NAMED:,} more" if len(parts) > _CLASSES_NAMED else ""
    return "; ".join(parts[:_CLASSES_NAMED]) + more
