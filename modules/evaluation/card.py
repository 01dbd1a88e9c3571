"""What the model card says of a model's data, scores and verdict. It holds no row's text."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import tensorflow as tf

from ..data.manifest import GOLD, TEST, Manifest
from .gate import Check
from .predictions import MODEL

_SCORES = ("rows", "accuracy", "accuracy_interval", "macro_f1", "majority_accuracy")


def describe(
    manifest: Manifest,
    findings: Mapping[str, Any],
    scores: Mapping[str, Mapping[str, Any]],
    checks: list[Check],
    best_version: int | None,
) -> dict[str, Any]:
    overridden = [check.message for check in checks if not check.passed]
    overridden += [anomaly["message"] for anomaly in findings["anomalies"] if anomaly["grave"]]
    return {
        "data": {
            "source": manifest.source,
            "text_columns": manifest.text_columns,
            "content": manifest.content,
            "split_rule": manifest.split_rule.model_dump(),
            "profile": findings["profile"],
        },
        "labeler": manifest.labeler,
        "scores": {
            split: {key: scores[view][key] for key in _SCORES}
            for split in (TEST, GOLD)
            if (view := f"{split}/{MODEL}") in scores
        },
        "checks": [check._asdict() for check in checks],
        # A card with anything here was pushed by --force.
        "overridden": overridden,
        "best_version": best_version,
        "libraries": {"tensorflow": tf.__version__, **{n: version(n) for n in ("textmill", "tfx")}},
    }
