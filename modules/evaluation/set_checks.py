"""With several labels a row: the checks of each class against the version in service.

Each class has its own threshold, which moves from night to night and trades recall for precision.
So a class falls only if its F1 does. It can also be added wrongly at no cost to any other class.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.manifest import LABEL
from . import statistics
from .card import Check
from .checks import check
from .class_checks import FALSE_ALARM_CHANCE, is_lost
from .fairness import Rival, fair_rows
from .matches import ClassCounts, indicators
from .scores import MODEL
from .settings import GateSettings
from .words import listed

# A class that is new, or that the rival never finds, has no F1 to lose. It floods the answers if
# it is wrongly added to this share more of all the rows, with a precision under this.
_FLOODED_SHARE, _FLOODED_PRECISION = 0.05, 0.1


class _Rows(NamedTuple):
    """How many rows of one kind each model gives a class to, and how many both do."""

    ours: int
    theirs: int
    both: int


class _Class(NamedTuple):
    name: str
    rows: int
    # How much further than the whole its F1 falls.
    fall: float
    found: _Rows
    wrongly_added: _Rows


def each_class(gate: GateSettings, split: str, rows: pd.DataFrame, rival: Rival) -> Iterator[Check]:
    fair = fair_rows(rows, replace(rival, shared=rival.shared | rival.new))
    classes = sorted(_classes(fair, rival), key=lambda each: -each.fall)
    # Each class is tested twice.
    level = FALSE_ALARM_CHANCE / (2 * len(classes))
    falls = {
        "recall": [
            f"{each.name!r} from {each.found.theirs:,} to {each.found.ours:,} of {each.rows:,} rows"
            for each in classes
            if each.fall > gate.max_class_drop and _finds_fewer(each.found, level)
        ],
        "precision": [
            f"{each.name!r} is wrongly added to {each.wrongly_added.ours:,} rows, up from "
            f"{each.wrongly_added.theirs:,}"
            for each in classes
            if (each.fall > gate.max_class_drop or _floods(each, len(fair)))
            and _adds_more(each.wrongly_added, level)
        ],
    }
    for measure, parts in falls.items():
        what = f"{measure} on the {split} rows"
        message = f"No class of {len(classes):,} clearly loses F1 and {what}."
        if parts:
            message = f"Against {rival}, {what} clearly falls: {listed(parts)}."
        yield check(f"{split}_class_{measure}", not parts, message)


def _classes(fair: pd.DataFrame, rival: Rival) -> Iterator[_Class]:
    (labels, ours, theirs), names = indicators(fair[LABEL], fair[MODEL], fair[rival.column])
    now, then, both = (
        ClassCounts(labels.sum(1), answers.sum(1), (labels * answers).sum(1))
        for answers in (ours, theirs, ours * theirs)
    )
    # A fall that every class shares is for the check of the whole to judge.
    whole = max(0, then.f1("micro_f1") - now.f1("micro_f1"))
    falls = np.nan_to_num(then.f1_by_class()) - np.nan_to_num(now.f1_by_class()) - whole
    for place, name in enumerate(names):
        found = _Rows(*(each.found[place] for each in (now, then, both)))
        added = _Rows(*(each.answered[place] - each.found[place] for each in (now, then, both)))
        yield _Class(name, now.labelled[place], falls[place], found, added)


def _finds_fewer(found: _Rows, level: float) -> bool:
    chance = statistics.chance_of_wins(found.theirs - found.both, found.ours - found.both)
    return chance < level or is_lost(ours=found.ours, theirs=found.theirs)


def _adds_more(added: _Rows, level: float) -> bool:
    return statistics.chance_of_wins(added.ours - added.both, added.theirs - added.both) < level


def _floods(each: _Class, all_rows: int) -> bool:
    found, added = each.found.ours, each.wrongly_added
    is_imprecise = found < _FLOODED_PRECISION * (found + added.ours)
    return is_imprecise and added.ours - added.theirs >= _FLOODED_SHARE * all_rows
