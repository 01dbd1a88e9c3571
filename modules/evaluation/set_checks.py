"""With several labels a row: the checks of each class against the version in service.

Each class has its own threshold, which moves from night to night and trades recall for precision.
So a class falls only if its F1 does. It can also be added wrongly at no cost to any other class.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.manifest import LABEL
from . import statistics
from .card import Check
from .checks import check
from .class_checks import FALSE_ALARM_CHANCE, is_lost
from .comparison import Rival, fair_rows
from .matches import ClassCounts, indicators
from .scores import MODEL
from .settings import GateSettings
from .words import listed


def each_class(gate: GateSettings, split: str, rows: pd.DataFrame, rival: Rival) -> Iterator[Check]:
    fair = fair_rows(rows, rival)
    (labels, ours, theirs), names = indicators(fair[LABEL], fair[MODEL], fair[rival.column])
    now, then, both = (
        ClassCounts(labels.sum(1), answers.sum(1), (labels * answers).sum(1))
        for answers in (ours, theirs, ours * theirs)
    )
    # A fall that every class shares is for the check of the whole to judge.
    whole = max(0, then.f1("micro_f1") - now.f1("micro_f1"))
    falls = np.nan_to_num(then.f1_by_class()) - np.nan_to_num(now.f1_by_class())
    # Each class is tested twice.
    level = FALSE_ALARM_CHANCE / (2 * len(names))
    missed, added = [], []
    for place in np.argsort(-falls, kind="stable"):
        name, size, fell = (
            names[place],
            now.labelled[place],
            falls[place] > whole + gate.max_class_drop,
        )
        we_find, they_find, both_find = (each.found[place] for each in (now, then, both))
        chance = statistics.chance_of_wins(they_find - both_find, we_find - both_find)
        if fell and (chance < level or is_lost(ours=we_find, theirs=they_find)):
            missed.append(f"{name!r} from {they_find:,} to {we_find:,} of {size:,} rows")

        we_add, they_add, both_add = (e.answered[place] - e.found[place] for e in (now, then, both))
        chance = statistics.chance_of_wins(we_add - both_add, they_add - both_add)
        if fell and chance < level:
            added.append(f"{name!r} wrongly to {we_add:,} rows, from {they_add:,}")

    for measure, parts in (("recall", missed), ("precision", added)):
        message = (
            f"No class of {len(names):,} clearly falls in {measure} and F1 on the {split} rows."
        )
        if parts:
            message = (
                f"Against {rival}, {measure} on the {split} rows clearly falls: {listed(parts)}."
            )
        yield check(f"{split}_class_{measure}", not parts, message)
