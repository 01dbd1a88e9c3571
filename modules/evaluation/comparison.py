"""Compares a model with an earlier version, on the rows that are fair to both."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

import pandas as pd

from ..data.manifest import KEY, LABEL, TEST
from ..label_sets import NO_CLASS, TaskName, packed, unpacked
from . import statistics
from .card import BriefScores, Check, Goal
from .checks import check
from .matches import f1_lead, pairings_of
from .predictions import SPLIT, is_right, unseen_column
from .scores import BEST, COMPARED, IN_SERVICE, MODEL, Scores, view_name
from .settings import GateSettings
from .words import score_words

# A drop this unlikely between equal models is taken as real. A lucky model stays in service and
# blocks night after night, and the best version is the luckiest of many, so 0.05 is too lax.
DROP_CHANCE = {IN_SERVICE: 0.01, BEST: 0.001}
# An unset gate.max_drop allows for luck. In a rare class, or among few rows, a row is many points.
_MAX_DROP, _ROWS_OF_LUCK = {"accuracy": 0.03, "micro_f1": 0.03, "macro_f1": 0.1}, 3
# With several labels a row, each night's thresholds add about as much variance as the test rows do.
_LUCK = {"single_label": 1, "multi_label": 2**0.5}
# Fewer fair texts than this are too few, unless they are half of the test texts.
FEWEST_TEXTS = 20
# A score is far below another if the top of its interval is this much lower.
_FAR = 0.15


@dataclass(frozen=True)
class Rival:
    # IN_SERVICE or BEST: its column in the table of predictions.
    column: str
    version: int
    # The classes that it and the new model both know, and those that only the new model does.
    shared: frozenset[str]
    new: frozenset[str] = frozenset()
    # Whether it has a record of its training texts. Versions of release 0.1.0 have none.
    recorded: bool = True
    # The new model's, by whose rules the two are compared.
    task: TaskName = "single_label"

    def __str__(self) -> str:
        role = "the best so far" if self.column == BEST else "in service"
        return f"version {self.version}, {role}"


class Difference(NamedTuple):
    ours: float
    theirs: float
    # How often equal models would leave ours so far behind.
    chance: float

    @property
    def drop(self) -> float:
        # Rounded, so that a drop of exactly the tolerance is within it.
        return round(self.theirs - self.ours, 10)


def fair_rows(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """Those of one split's rows whose class both models know, and that neither was trained on."""
    known = _IN_SHARED_CLASSES[rival.task](rows, rival)
    unseen = known[known[unseen_column(rival.column)]]
    if rival.recorded or are_enough(unseen, rows) or (rows[SPLIT] != TEST).any():
        return unseen
    # Rows that it may have learnt can only favour it, so keeping up with it there is safe.
    return known


def _rows_of_shared_classes(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    return rows[rows[LABEL].isin(rival.shared)]


def _shared_part_of_rows(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """Several labels do not compete, so every row counts, without the classes that one lacks."""
    columns = rows[[LABEL, MODEL, rival.column]]
    labels = pd.unique(columns.to_numpy().ravel())
    parts = {label: packed(rival.shared.intersection(unpacked(label))) for label in labels}
    shared = rows.assign(**{name: column.map(parts) for name, column in columns.items()})
    # With no class left, any two models would seem equal.
    return shared if (shared[LABEL] != NO_CLASS).any() else shared[:0]


_IN_SHARED_CLASSES = {"single_label": _rows_of_shared_classes, "multi_label": _shared_part_of_rows}


def are_enough(fair: pd.DataFrame, rows: pd.DataFrame) -> bool:
    return fair[KEY].nunique() >= min(FEWEST_TEXTS, rows[KEY].nunique() / 2)


def difference(rows: pd.DataFrame, rival: Rival, goal: Goal) -> Difference:
    if goal != "accuracy":
        pairings = pairings_of(rows[LABEL], rows[rival.column], rows[MODEL])
        theirs, ours, chance = f1_lead(goal, pairings, _LUCK[rival.task])
        return Difference(ours, theirs, chance)
    we_are_right, they_are_right = is_right(rows), is_right(rows, rival.column)
    chance = statistics.chance_of_lead(they_are_right, we_are_right)
    return Difference(we_are_right.mean(), they_are_right.mean(), chance)


def without_new_classes(fair: pd.DataFrame, rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """The fair rows, less those that the model gives to a new class that it has learnt well.

    A new class draws some rows from its neighbours, which the rival had no way to get wrong. One
    whose answers are mostly wrong is noise, and the rows that it draws still count.
    """
    precision = pd.Series(is_right(rows)).groupby(rows[MODEL].to_numpy()).mean()
    learnt = rival.new.intersection(precision.index[precision > 0.5])
    kept = fair[~fair[MODEL].isin(learnt)]
    return kept if are_enough(kept, fair) else fair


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

    relation = "no worse than" if found.drop <= 0 else "close to" if passed else "worse than"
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
        max_drop = max(_MAX_DROP[goal], _ROWS_OF_LUCK / rows) * (2 if rival.column == BEST else 1)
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


def why_unfair(rows: pd.DataFrame, rival: Rival) -> str:
    known = _IN_SHARED_CLASSES[rival.task](rows, rival)
    reasons = {
        "of classes that the two do not share": len(known) < len(rows),
        "texts that it may have been trained on": not known[unseen_column(rival.column)].all(),
    }
    return ", or ".join(reason for reason, holds in reasons.items() if holds)
