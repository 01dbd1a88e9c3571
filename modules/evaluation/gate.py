"""Runs the checks that a model must pass to be pushed. Each counts the copies of a text once.

TFMA's own thresholds are constants, have no paired test and fail on slices of one row.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..data.manifest import GOLD, TEST
from ..data.training_record import Moves
from ..label_sets import TaskName, packed, renamed_label
from . import class_checks, comparison, set_checks
from .card import BriefScores, Check, Goal
from .checks import check
from .fairness import Rival, are_enough, fair_rows, why_unfair, without_new_classes
from .floors import floors
from .predictions import SPLIT, Model, distinct
from .relabelling import labels_kept
from .scores import DISTINCT, IN_SERVICE, Scores, view_name
from .settings import GateSettings
from .trivial import beats_majority
from .words import label_words

_EACH_CLASS = {"single_label": class_checks.each_class, "multi_label": set_checks.each_class}


@dataclass
class Rivals:
    """The versions to beat."""

    by_column: dict[str, Rival] = field(default_factory=dict)
    # Why one of them cannot be scored.
    obstacle: str | None = None
    # What became of the labels of the texts that the version in service was trained on.
    moves: Moves = field(default_factory=Counter)
    # Its test scores when it was pushed, unless the user chose the test rows then or now.
    scores_then: BriefScores | None = None


def judge(
    gate: GateSettings,
    goal: Goal,
    table: pd.DataFrame,
    scores: Mapping[str, Scores],
    rivals: Rivals,
    strays: Collection[str] = (),
    task: TaskName = "single_label",
) -> list[Check]:
    """Every check on the test and the gold rows."""
    checks = []
    for split in (TEST, GOLD):
        if ours := scores.get(view_name(split, DISTINCT)) or scores.get(view_name(split)):
            rows = distinct(table[table[SPLIT] == split])
            checks.append(beats_majority(gate, goal, split, rows, task))
            checks += floors(gate, split, ours, strays)
            checks += against_rivals(gate, goal, split, rows, rivals)
    if rivals.scores_then:
        checks += comparison.score_kept(
            goal, rivals.scores_then, scores, rivals.by_column[IN_SERVICE]
        )
    if rivals.obstacle:
        checks.append(_not_comparable(rivals.obstacle))
    return checks


def must_pass(gate: GateSettings, model: Model, rename: Mapping[str, str]) -> Iterator[Check]:
    answers, _ = model.classify(list(gate.must_pass))
    for (text, named), answer in zip(gate.must_pass.items(), answers.tolist(), strict=True):
        wanted = renamed_label(packed([named] if isinstance(named, str) else named), rename)
        message = (
            f"{text!r} must be {label_words(wanted)}, and the model says {label_words(answer)}."
        )
        yield check("must_pass", answer == wanted, message)


def best_version(goal: Goal, table: pd.DataFrame, rivals: Rivals) -> int | None:
    """The version that later models must keep up with, or None if that is this model."""
    rows = distinct(table[table[SPLIT] == TEST])
    leads: dict[int | None, float] = {None: 0}
    for rival in rivals.by_column.values():
        if are_enough(fair := fair_rows(rows, rival), rows):
            judged = without_new_classes(fair, rows, rival)
            leads[rival.version] = comparison.difference(judged, rival, goal).drop
    return max(leads, key=leads.__getitem__)


def against_rivals(
    gate: GateSettings, goal: Goal, split: str, rows: pd.DataFrame, rivals: Rivals
) -> Iterator[Check]:
    """`rows` are all of that split's different texts."""
    for column, rival in rivals.by_column.items():
        fair = fair_rows(rows, rival)
        # Gold rows are few and dear, so any number of them is compared.
        if are_enough(fair, rows) or (split == GOLD and len(fair)):
            yield comparison.no_worse(gate, goal, split, rows, rival)
            if column == IN_SERVICE:
                yield from _EACH_CLASS[rival.task](gate, split, rows, rival)
        elif (split, column) == (TEST, IN_SERVICE):
            yield _not_comparable(
                f"only {len(fair):,} of {len(rows):,} test rows are fair to version "
                f"{rival.version}. The others are {why_unfair(rows, rival)}"
            )
        if (split, column) == (TEST, IN_SERVICE):
            yield from labels_kept(rivals.moves, rows, rival)


def _not_comparable(obstacle: str) -> Check:
    message = f"It cannot be compared fairly with the model in service: {obstacle}."
    return check("comparable", False, message)
