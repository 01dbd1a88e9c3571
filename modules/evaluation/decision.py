"""The gate's verdict on the checks, with the model card that records it."""

from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import NamedTuple, TypedDict, cast

from ..data.findings import Anomaly
from ..data.manifest import GOLD, TEST, Manifest
from .card import BriefScores, Card, Check, ModelCard, Profile, ScoresBySplit, Split
from .scores import Scores, only, view_name


class Findings(TypedDict):
    """What ExampleValidator hands on."""

    profile: Profile
    anomalies: list[Anomaly]


class Overrides(NamedTuple):
    force: bool = False
    allow: Collection[str] = ()


class Decision(TypedDict):
    blessed: bool
    # The failed checks that are not allowed.
    blocking: list[Check]
    compared_with: int | None
    card: Card


def decide(
    model: ModelCard,
    manifest: Manifest,
    findings: Findings,
    scores: Mapping[str, Scores],
    checks: list[Check],
    overrides: Overrides,
    *,
    in_service: int | None,
    best_version: int | None,
) -> Decision:
    failed = [check for check in checks if not check["passed"]]
    blocking = [check for check in failed if check["name"] not in overrides.allow]
    blessed = not blocking or overrides.force
    faults: list[Check | Anomaly] = [*failed, *(a for a in findings["anomalies"] if a["grave"])]
    # A drop that was accepted once must not be held against every later model.
    starts_afresh = blocking or any("no_worse" in check["name"] for check in failed)
    card: Card = {
        **model,  # type: ignore[typeddict-item]
        "data": {
            "source": manifest.source,
            "text_columns": manifest.text_columns,
            "label_columns": manifest.label_columns,
            "label_separator": manifest.label_separator,
            "content": manifest.content,
            "split_rule": cast(Split, manifest.split_rule.model_dump()),
            "rename": manifest.rename,
            "profile": findings["profile"],
        },
        "labeler": manifest.labeler,
        "scores": _brief(scores),
        "checks": checks,
        "overridden": [fault["message"] for fault in faults],
        "forced": blessed and any(fault["name"] not in overrides.allow for fault in faults),
        "allowed": sorted({fault["name"] for fault in faults}.intersection(overrides.allow)),
        "best_version": None if starts_afresh else best_version,
        "libraries": {name: version(name) for name in ("tensorflow", "textmill", "tfx")},
    }
    return {
        "blessed": blessed,
        "blocking": blocking,
        "compared_with": in_service,
        "card": card,
    }


def _brief(scores: Mapping[str, Scores]) -> ScoresBySplit:
    brief: ScoresBySplit = {"test": only(BriefScores, scores[view_name(TEST)])}
    if gold := scores.get(view_name(GOLD)):
        brief["gold"] = only(BriefScores, gold)
    return brief
