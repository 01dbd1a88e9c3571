"""The check for labels that were swapped or misfiled since the version in service.

Test rows with the same fault agree with the model that learnt it, so no score can show it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.manifest import LABEL
from ..data.training_record import Moves, destination
from ..label_sets import unpacked
from .card import Check
from .checks import check
from .fairness import Rival
from .words import listed

_FEWEST_RELABELLED = 10
# The test rows have kept a class's labels if they hold it this many times as often as the other.
_KEPT_ODDS = 4


def labels_kept(moves: Moves, rows: pd.DataFrame, rival: Rival) -> Iterator[Check]:
    """Fails if most of a class's texts now have another class, in the test rows too."""
    parts = []
    for name in sorted({was for was, now in moves if was != now} & rival.shared):
        if not (moved := destination(moves, name)):
            continue
        now, count, of = moved
        is_suspect = count >= _FEWEST_RELABELLED and now in rival.shared
        if is_suspect and not _kept_in_test(rows, rival, name, now):
            parts.append(f"{count:,} of {of:,} from {name!r} to {now!r}")
    if parts:
        message = f"Texts that {rival}, was trained on have changed class: {listed(parts)}."
        yield check("labels_kept", False, message)


def _kept_in_test(rows: pd.DataFrame, rival: Rival, name: str, now: str) -> bool:
    """Whether the test rows that the rival takes for `name` still have it, rather than `now`."""
    labels = rows[LABEL][_has(rows[rival.column], name)]
    kept = _has(labels, name)
    moved = _has(labels, now) & ~kept
    return kept.sum() > _KEPT_ODDS * moved.sum()


def _has(labels: pd.Series, name: str) -> np.ndarray:
    return np.array([name in unpacked(label) for label in labels], bool)
