"""The check that a model beats one that does not read the text."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.manifest import LABEL
from ..label_sets import TaskName, packed
from . import statistics
from .card import Check, Goal
from .checks import check
from .constant_answer import best_constant
from .matches import Matches, cells_of
from .predictions import is_right
from .scores import MODEL
from .settings import GateSettings
from .words import label_words, score_words

# How often a model that is of no use may pass for one that is.
BEATS_CHANCE = 0.025
_RESAMPLES, _CLASSES_NAMED = 1000, 4


class _Contest(NamedTuple):
    ours: float
    trivial: float
    # What the trivial model does.
    way: str
    # How often a model that is no better would lead it so far.
    chance: float


def beats_majority(
    gate: GateSettings, goal: Goal, split: str, rows: pd.DataFrame, task: TaskName = "single_label"
) -> Check:
    contest = _against_commonest if goal == "accuracy" else _BY_F1[task]
    ours, trivial, way, chance = contest(goal, rows)
    passed = chance < BEATS_CHANCE and ours - trivial >= gate.min_gain * (1 - trivial)
    verb = "clearly beats" if passed else "does not clearly beat"
    message = (
        f"{score_words(goal, ours)} on {len(rows):,} {split} rows {verb} the {trivial:.1%} of "
        f"{way} ({statistics.p_value(chance)})."
    )
    return check(f"{split}_beats_majority", passed, message)


def _against_commonest(goal: Goal, rows: pd.DataFrame) -> _Contest:
    has_commonest, way = _commonest(rows)
    chance = statistics.chance_of_lead(is_right(rows), has_commonest)
    return _Contest(is_right(rows).mean(), has_commonest.mean(), way, chance)


def _against_guessing(goal: Goal, rows: pd.DataFrame) -> _Contest:
    """With one label a row, guessing can have a higher macro-F1 than any one answer."""
    has_commonest, way = _commonest(rows)
    (labels, answers), names = statistics.numbered(rows[LABEL], rows[MODEL])
    constant = np.full_like(labels, labels[has_commonest][0])
    ours, always = (statistics.macro_f1(labels, each, len(names)) for each in (answers, constant))
    shuffled, chance = statistics.macro_f1_by_luck(labels, answers, len(names))
    return _Contest(ours, max(always, shuffled), way if always >= shuffled else "guessing", chance)


def _against_best_set(goal: Goal, rows: pd.DataFrame) -> _Contest:
    """By a paired bootstrap. Trading answers, as with a rival, suits only models that are alike."""
    matches, pair_rows = Matches.of_cells(cells_of(rows, LABEL, MODEL))
    samples = map(matches.counts, statistics.resampled(pair_rows, len(rows), _RESAMPLES))
    lags = [best_constant(goal, s.labelled, len(rows)).score - s.f1(goal) for s in samples]
    counts = matches.counts(pair_rows)
    trivial, places = best_constant(goal, counts.labelled, len(rows))
    if len(places) <= _CLASSES_NAMED:
        answer = label_words(packed(matches.names[place] for place in places))
    elif len(places) == np.count_nonzero(counts.labelled):
        answer = f"all {len(places):,} classes"
    else:
        answer = f"the {len(places):,} commonest classes"
    chance = statistics.chance_of_reaching(0, lags)
    return _Contest(counts.f1(goal), trivial, f"always answering {answer}", chance)


def _commonest(rows: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Which rows have the commonest label, and the words for always giving it."""
    label = rows.groupby(LABEL).size().idxmax()
    return (rows[LABEL] == label).to_numpy(), f"always answering {label_words(label)}"


_BY_F1: dict[TaskName, Callable[[Goal, pd.DataFrame], _Contest]] = {
    "single_label": _against_guessing,
    "multi_label": _against_best_set,
}
