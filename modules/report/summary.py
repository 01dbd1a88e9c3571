"""summary.json: every figure of a run, and none of its texts."""

from typing import Any

from ..data.manifest import Manifest

Summary = dict[str, Any]


def summarise(
    manifest: Manifest,
    *,
    anomalies: list[dict[str, Any]],
    trials: list[dict[str, Any]],
    training: dict[str, Any],
    scores: dict[str, Any],
    decision: dict[str, Any],
    outcome: dict[str, Any],
) -> Summary:
    card = decision["card"]
    in_service = scores.get("test/in_service")
    gold = scores.get("gold/model")
    if gold:
        labeler = scores.get("gold/labeler")
        coverage = labeler["rows"] / gold["rows"] if labeler else 0.0
        gold = gold | {
            "labeler": labeler and _headline(labeler) | {"coverage": coverage},
            "where_labeler_answers": _headline(scores.get("gold/covered")),
            "in_service": _headline(scores.get("gold/in_service")),
        }
    return {
        **outcome,
        "forced": decision["blessed"] and bool(card["overridden"]),
        "checks": card["checks"],
        "anomalies": anomalies,
        "data": {"source": manifest.source, "content": manifest.content, "notes": manifest.notes},
        "labeler": manifest.labeler,
        "rows": manifest.row_summary(),
        **{key: card[key] for key in ("model", "settings", "seed", "classes", "fingerprint")},
        "test": scores["test/model"],
        "in_service": in_service and _headline(in_service) | {"version": decision["compared_with"]},
        "gold": gold,
        "trials": trials,
        "training": training,
        "libraries": card["libraries"],
        "steps": {},
    }


def stopped(source: str | None, reason: str) -> Summary:
    """The summary of a run that ended before its verdict."""
    return {"verdict": "stopped", "pushed": False, "reason": reason, "data": {"source": source}}


def measure_name(summary: Summary) -> str:
    """A labeler is not the truth, so a score against its labels is never called accuracy."""
    if not summary["labeler"]:
        return "accuracy"
    name = summary["labeler"]["name"]
    return "agreement with " + {"textblob": "TextBlob", "vader": "VADER"}.get(name, name)


def varied_settings(trials: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each trial, the settings that tell it from the other trials of its family."""

    def varies(trial: dict[str, Any], key: str) -> bool:
        peers = (other for other in trials if other["model"] == trial["model"])
        return any(other["settings"][key] != trial["settings"][key] for other in peers)

    return [{k: v for k, v in trial["settings"].items() if varies(trial, k)} for trial in trials]


def _headline(scores: dict[str, Any] | None) -> Any:
    return scores and {k: v for k, v in scores.items() if k not in ("classes", "slices")}
