"""Gathers what the steps of a finished run left behind into its summary."""

from collections.abc import Mapping
from typing import Any

from ..data.findings import Anomaly
from ..data.manifest import GOLD, LABELER, TEST, Manifest
from ..evaluation import checks
from ..evaluation.card import Sureness, goal_of, thresholds_of
from ..evaluation.decision import Decision
from ..evaluation.scores import (
    COMPARED,
    COVERED,
    DISTINCT,
    IN_SERVICE,
    MANY_NEAR_COPIES,
    NOVEL,
    Headline,
    Scores,
    only,
    view_name,
)
from .summary import Gold, InService, NearCopies, Promise, Review, Summary

# Under this share of sure answers, the user is told how to get more.
_FEW_SURE = 0.5
_TRY_A_STUDENT = (
    "A model can be right more often than TextBlob: add --model encoder, in a new --workspace."
)
_IS_A_STUDENT = (
    "It is meant to differ from its labeler. Pass --gold to see which is right more often."
)


def summarise(
    manifest: Manifest,
    *,
    anomalies: list[Anomaly],
    trials: list[dict[str, Any]],
    training: dict[str, Any],
    scores: Mapping[str, Scores],
    near_copies: float,
    decision: Decision,
    outcome: Summary,
    review: Review | None = None,
) -> Summary:
    card, version = decision["card"], decision["compared_with"]
    near: NearCopies = {"share": near_copies, "others": _headline(scores, TEST, NOVEL)}
    return {
        **outcome,
        "advice": _advice(decision) or _beyond_agreement(manifest),
        "forced": card["forced"],
        "allowed": card["allowed"],
        "checks": card["checks"],
        "anomalies": anomalies,
        "data": {"source": manifest.source, "content": manifest.content, "notes": manifest.notes},
        "labeler": manifest.labeler,
        "rows": manifest.row_summary(),
        "model": card["model"],
        "settings": card["settings"],
        "seed": card["seed"],
        "task": manifest.task,
        "classes": card["classes"],
        "thresholds": thresholds_of(card),
        "fingerprint": card["fingerprint"],
        "goal": goal_of(card),
        "encoders": card["encoders"],
        "sure": _promise(card["sure"], scores[view_name(TEST)]),
        "test": _of_model(scores, TEST),
        "near_copies": near if near_copies >= MANY_NEAR_COPIES else None,
        "in_service": _in_service(scores, TEST, version),
        "gold": _gold(scores, version) if view_name(GOLD) in scores else None,
        "review": review,
        "trials": trials,
        "training": training,
        "libraries": card["libraries"],
        "steps": {},
    }


def _promise(rule: Sureness, test: Scores) -> Promise:
    asked = f"a precision of {100 * rule['precision']:g}%"
    fix = "Train on more rows or a stronger model, or ask for less with --precision."
    advice = None
    if rule["least_confidence"] is None:
        rows = f"the {rule['held_out_rows']:,} held-out rows"
        advice = f"No answer is sure, since {rows} cannot promise {asked}. {fix}"
    elif test["sure"]["share"] < _FEW_SURE:
        advice = f"Few answers are sure at {asked}. {fix}"
    return {**rule, "advice": advice}  # type: ignore[typeddict-item]


def _advice(decision: Decision) -> list[str]:
    if decision["blessed"]:
        return []
    failed = [check["name"] for check in decision["blocking"]]
    return [checks.what_stays(decision["compared_with"]), *checks.remedies(failed)]


def _beyond_agreement(manifest: Manifest) -> list[str]:
    if manifest.is_student:
        return [] if manifest.rows(GOLD) else [_IS_A_STUDENT]
    return [_TRY_A_STUDENT] if (manifest.labeler or {}).get("name") == "textblob" else []


def _headline(scores: Mapping[str, Scores], split: str, kind: str) -> Any:
    found = scores.get(view_name(split, kind))
    return found and only(Headline, found)


def _of_model(scores: Mapping[str, Scores], split: str) -> Any:
    once = _headline(scores, split, DISTINCT)
    return {**scores[view_name(split)], **({"distinct": once} if once else {})}


def _in_service(scores: Mapping[str, Scores], split: str, version: int | None) -> InService | None:
    theirs = _headline(scores, split, IN_SERVICE)
    return theirs and theirs | {
        "version": version,
        "this_model": _headline(scores, split, COMPARED),
    }


def _gold(scores: Mapping[str, Scores], version: int | None) -> Gold:
    gold: Gold = _of_model(scores, GOLD)
    labeler = _headline(scores, GOLD, LABELER)
    gold["labeler"] = labeler and labeler | {"coverage": labeler["rows"] / gold["rows"]}
    gold["where_labeler_answers"] = _headline(scores, GOLD, COVERED)
    gold["in_service"] = _in_service(scores, GOLD, version)
    return gold
