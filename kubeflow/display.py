"""The report as the kinds of artifact that Kubeflow's and Vertex AI's own pages draw."""

from collections.abc import Mapping
from typing import Any

from etils import epath

from ..modules.evaluation.words import F1_NAMES
from ..modules.report import files
from ..modules.report.layouts import layout_of
from ..modules.report.summary import Summary, score_names

SCORES, CONFUSION, PAGE = "scores", "confusion", "page"
OUTPUTS = {SCORES: "system.Metrics", CONFUSION: "system.ClassificationMetrics", PAGE: "system.HTML"}
# The matrix is kept in the metadata database, and drawn cell by cell.
MAX_CLASSES = 50


def publish(report: epath.Path, page: epath.Path) -> dict[str, dict[str, Any]]:
    """Copies the page, which must be a file of its own. Returns the metadata of each output."""
    summary, details = files.read(report)
    page.write_bytes((report / files.PAGE).read_bytes())
    return {
        SCORES: scores(summary),
        # Several labels a row have no matrix. The page has what suits them.
        CONFUSION: confusion(details["confusion"]) if "confusion" in details else {},
        PAGE: {"display_name": f"report ({summary['verdict']})"},
    }


def scores(summary: Summary) -> dict[str, Any]:
    test: Mapping[str, Any] = summary["test"]
    layout, in_service, gold = layout_of(summary), summary["in_service"], summary["gold"]
    names = score_names(summary) | {key: key for key in F1_NAMES if key in test}
    values = {
        **{key: summary[key] for key in ("verdict", "reason", "version", "model")},
        **{name.replace(" ", "_"): test[key] for key, name in names.items()},
        layout.trivial_metric: layout.trivial_score(test),
        "test_rows": test["rows"],
        "model_in_service": layout.lead_score(in_service) if in_service else None,
        f"gold_{layout.lead}": layout.lead_score(gold) if gold else None,
    }
    # The launcher fails on a null.
    return {key: value for key, value in values.items() if value is not None}


def confusion(cells: list[list[Any]]) -> dict[str, Any]:
    """One row for each true class, as the `kfp` SDK writes it."""
    counts = {(label, answer): rows for label, answer, rows in cells}
    classes = sorted({name for pair in counts for name in pair})
    if len(classes) > MAX_CLASSES:
        return {}
    return {
        "confusionMatrix": {
            "annotationSpecs": [{"displayName": name} for name in classes],
            "rows": [{"row": [counts.get((a, b), 0) for b in classes]} for a in classes],
        }
    }
