"""Decides whether a model may be pushed. It is blessed only if every check passes.

TFMA's own thresholds are constants, have no paired test and fail on slices of one row.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from ..data.manifest import GOLD, LABEL, TEST, Manifest, SplitRule
from ..data.splitting import SplitSettings
from .predictions import BEST, MODEL, SPLIT, UNSEEN, is_right
from .settings import GateSettings
from .statistics import chance_of_lead

# A model must prove that it is of use; a drop needs less proof to count against it.
BEATS_CHANCE, DROP_CHANCE = 0.025, 0.05


class Check(NamedTuple):
    name: str
    passed: bool
    message: str


@dataclass
class Rivals:
    """The versions to beat, by their column in the table, or why there is no fair comparison."""

    versions: dict[str, int] = field(default_factory=dict)
    obstacle: str | None = None


def obstacle_to_comparing(manifest: Manifest, card: Mapping[str, Any]) -> str | None:
    now, then = manifest.split_rule, SplitRule(**card["data"]["split_rule"])
    if manifest.classes != card["classes"]:
        changed = sorted(set(manifest.classes) ^ set(card["classes"]))
        return f"only one of them has the class {', '.join(map(repr, changed[:8]))}"
    if now.test_set != then.test_set:
        change = "the test set is not the one that it was tested on"
    elif not now.test_set and now.seed != then.seed:
        change = f"split.seed was {then.seed} and is now {now.seed}"
    elif not now.test_set and now.test_share > then.test_share:
        change = f"split.test grew from {then.test_share} to {now.test_share}"
    else:
        return None
    return f"{change}, so it may have been trained on today's test rows"


def was_held_out(key: bytes, now: SplitRule, then: SplitRule) -> bool:
    """Whether a model split by `then` was surely kept from a gold text of today."""
    if now.gold_set == then.gold_set:
        return True
    split = SplitSettings(seed=then.seed, test=then.test_share)
    return not then.test_set and split.split_of(key) == TEST


def judge(
    gate: GateSettings,
    table: pd.DataFrame,
    scores: Mapping[str, Mapping[str, Any]],
    rivals: Rivals,
    must_pass_answers: list[str],
) -> list[Check]:
    checks = []
    for split in (TEST, GOLD):
        if ours := scores.get(f"{split}/{MODEL}"):
            rows = table[table[SPLIT] == split]
            checks += [_beats_majority(gate, split, rows, ours), *_floors(gate, split, ours)]
            if rows[UNSEEN].any():
                checks += [
                    _no_worse(gate, split, rows[rows[UNSEEN]], column, version)
                    for column, version in rivals.versions.items()
                ]
    if rivals.obstacle:
        message = f"It cannot be compared fairly with the model in service: {rivals.obstacle}."
        checks.append(Check("comparable", False, message))
    for (text, wanted), answer in zip(gate.must_pass.items(), must_pass_answers, strict=True):
        message = f"{text!r} must be {wanted!r}, and the model says {answer!r}."
        checks.append(Check("must_pass", answer == wanted, message))
    return checks


def best_version(table: pd.DataFrame, rivals: Rivals) -> int | None:
    """The version that later models must keep up with, or None if that is this model."""
    rows = table[table[SPLIT] == TEST]
    right = {version: is_right(rows, column).sum() for column, version in rivals.versions.items()}
    leader = max(right, key=right.__getitem__, default=None)
    return leader if leader is not None and right[leader] > is_right(rows).sum() else None


def _beats_majority(
    gate: GateSettings, split: str, rows: pd.DataFrame, scores: Mapping[str, Any]
) -> Check:
    accuracy, majority, name = (
        scores[k] for k in ("accuracy", "majority_accuracy", "majority_class")
    )
    chance = chance_of_lead(is_right(rows), (rows[LABEL] == name).to_numpy())
    passed = chance < BEATS_CHANCE and accuracy - majority >= gate.min_gain * (1 - majority)
    verb = "clearly beats" if passed else "does not clearly beat"
    message = (
        f"{accuracy:.1%} on {len(rows):,} {split} rows {verb} the {majority:.1%} of always "
        f"answering {name!r} ({_p(chance)})."
    )
    return Check(f"{split}_beats_majority", passed, message)


def _floors(gate: GateSettings, split: str, scores: Mapping[str, Any]) -> Iterator[Check]:
    figures = {
        "min_accuracy": {"accuracy": scores["accuracy"]},
        "min_macro_f1": {"macro-F1": scores["macro_f1"]},
        "min_recall": {
            f"recall of {name!r}": found["recall"]
            for name, found in scores["classes"].items()
            if found["rows"]
        },
        "min_slice_accuracy": {
            f"accuracy where {column} is {value!r}": found["accuracy"]
            for column, slices in scores["slices"].items()
            for value, found in slices.items()
            if found["rows"] >= gate.min_slice_rows
        },
    }
    for key, values in figures.items():
        if (floor := getattr(gate, key)) and values:
            lowest = min(values, key=values.__getitem__)
            below = sum(value < floor for value in values.values())
            more = f", as are {below - 1} more" if below > 1 else ""
            message = (
                f"On the {split} rows, {lowest} is {values[lowest]:.2%}, "
                f"{'below' if below else 'meeting'} the floor of {floor:.2%} (gate.{key}){more}."
            )
            yield Check(f"{split}_{key}", not below, message)


def _no_worse(
    gate: GateSettings, split: str, rows: pd.DataFrame, column: str, version: int
) -> Check:
    ours, theirs = is_right(rows), is_right(rows, column)
    drop, chance = (int(theirs.sum()) - int(ours.sum())) / len(rows), chance_of_lead(theirs, ours)
    passed = drop <= gate.tolerance or (drop <= gate.max_drop and chance >= DROP_CHANCE)
    role = "the best so far" if column == BEST else "in service"
    relation = "no worse than" if drop <= 0 else "close to" if passed else "worse than"
    message = (
        f"{ours.mean():.1%} is {relation} the {theirs.mean():.1%} of version {version}, {role}, "
        f"on the same {len(rows):,} {split} rows"
    )
    if drop > 0:
        points = f"{100 * drop:.2f} points against a tolerance of {100 * gate.tolerance:g}"
        message += f" (a drop of {points}, {_p(chance)})"
    return Check(f"{split}_no_worse_than_{column}", passed, message + ".")


def _p(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"
