"""Compares a model with an earlier version, on the rows that are fair to both."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

import pandas as pd

from ..data.manifest import LABEL, TEST
from . import statistics
from .card import BriefScores, Check, Goal
from .checks import check
from .fairness import Rival, fair_rows, why_unfair, without_new_classes
from .matches import NO_LUCK, Luck, f1_lead, pairings_of
from .predictions import is_right, unseen_column
from .scores import BEST, COMPARED, IN_SERVICE, MODEL, Scores, view_name
from .settings import GateSettings
from .words import score_words

# A drop this unlikely between equal models is taken as real. A lucky model stays in service and
# blocks night after night, and the best version is the luckiest of many, so 0.05 is too lax.
DROP_CHANCE = {IN_SERVICE: 0.01, BEST: 0.001}
# An unset gate.max_drop allows for luck. In a rare class, or among few rows, a row is many points.
_MAX_DROP, _ROWS_OF_LUCK = {"accuracy": 0.03, "micro_f1": 0.03, "macro_f1": 0.1}, 3
# With several labels a row, each night's thresholds are lucky or unlucky too, on all rows at once.
# Without this allowance, a third of the honest reruns on GoEmotions are rejected.
_LUCK = {"single_label": NO_LUCK, "multi_label": Luck(times=2**0.5, plus=0.005)}
# A score is far below another if the top of its interval is this much lower.
_FAR = 0.15


class Difference(NamedTuple):
    ours: float
    theirs: float
    # How often equal models would leave ours so far behind.
    chance: float

    @property
    def drop(self) -> float:
        # Rounded, so that a drop of exactly the tolerance is within it.
        return round(self.theirs - self.ours, 10)


def difference(rows: pd.DataFrame, rival: Rival, goal: Goal) -> Difference:
    if goal != "accuracy":
        pairings = pairings_of(rows[LABEL], rows[rival.column], rows[MODEL])
        theirs, ours, chance = f1_lead(goal, pairings, _LUCK[rival.task])
        return Difference(ours, theirs, chance)
    we_are_right, they_are_right = is_right(rows), is_right(rows, rival.column)
    chance = statistics.chance_of_lead(they_are_right, we_are_right)
    return Difference(we_are_right.mean(), they_are_right.mean(), chance)


def no_worse(gate: GateSettings, goal: Goal, split: str, rows: pd.DataFrame, rival: Rival) -> Check:
    """`rows` are all of that split's different texts."""
    fair = fair_rows(rows, rival)
    found = difference(fair, rival, goal)
    passed = _is_tolerable(found, gate, goal, len(fair), rival)
    excuse = ""
    if not passed and len(kept := without_new_classes(fair, rows, rival)) < len(fair):
        passed = _is_tolerable(difference(kept, rival, goal), gate, goal, len(kept), rival)
        drawn = len(fair) - len(kept)
        excuse = f" The {drawn:,} that it gives to a new class are not held against it."

    if found.drop <= 0:
        relation = "no worse than"
    elif passed:
        relation = "close to"
    else:
        relation = "worse than"
    message = (
        f"{score_words(goal, found.ours)} is {relation} the {found.theirs:.1%} of {rival}, "
        f"on the same {len(fair):,} {split} rows"
    )
    if found.drop > 0:
        points = f"{100 * found.drop:.2f} points against a tolerance of {100 * gate.tolerance:g}"
        message += f" (a drop of {points}, {statistics.p_value(found.chance)})"
    message += f".{_why_these_rows(fair, rows, rival)}{excuse}"
    return check(f"{split}_no_worse_than_{rival.column}", passed, message)


def score_kept(
    goal: Goal, then: BriefScores, scores: Mapping[str, Scores], rival: Rival
) -> Iterator[Check]:
    """Fails if both models score far below what the rival did on its own test rows.

    A fault in every row spoils the test rows too, and two models do equally badly on them.
    """
    theirs, ours = (scores.get(view_name(TEST, kind)) for kind in (IN_SERVICE, COMPARED))
    if theirs and ours and max(_at_best(theirs, goal), _at_best(ours, goal)) < then[goal] - _FAR:
        message = (
            f"{score_words(goal, ours[goal])} is far below the {then[goal]:.1%} that {rival}, had "
            f"when it was pushed. It has {theirs[goal]:.1%} today, so the rows have changed."
        )
        yield check("score_kept", False, message)


def _at_best(scores: Scores, goal: Goal) -> float:
    return cast(Mapping[str, list[float]], scores)[f"{goal}_interval"][1]


def _is_tolerable(
    found: Difference, gate: GateSettings, goal: Goal, rows: int, rival: Rival
) -> bool:
    max_drop = gate.max_drop
    if max_drop is None:
        max_drop = max(_MAX_DROP[goal], _ROWS_OF_LUCK / rows)
        if rival.column == BEST:
            max_drop *= 2
    by_chance = found.drop <= max_drop and found.chance >= DROP_CHANCE[rival.column]
    return found.drop <= gate.tolerance or by_chance


def _why_these_rows(fair: pd.DataFrame, rows: pd.DataFrame, rival: Rival) -> str:
    if not fair[unseen_column(rival.column)].all():
        return " It has no record of its training texts, and may have been trained on some of them."
    if len(fair) < len(rows):
        return f" The other {len(rows) - len(fair):,} are {why_unfair(rows, rival)}."
    if not fair[LABEL].equals(rows[LABEL]):
        return " Only the classes that both know are counted."
    return ""
