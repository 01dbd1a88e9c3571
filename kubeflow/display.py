"""The report as the kinds of artifact that Kubeflow's and Vertex AI's own pages draw."""

from typing import Any

from etils import epath

from ..modules.report import files
from ..modules.report.summary import Summary, measure_name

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
        CONFUSION: confusion(details["confusion"]),
        PAGE: {"display_name": f"report ({summary['verdict']})"},
    }


def scores(summary: Summary) -> dict[str, Any]:
    test, in_service, gold = summary["test"], summary["in_service"], summary["gold"]
    values = {
        **{key: summary[key] for key in ("verdict", "reason", "version", "model")},
        measure_name(summary).replace(" ", "_"): test["accuracy"],
        "macro_f1": test["macro_f1"],
        "commonest_class_share": test["majority_accuracy"],
        "test_rows": test["rows"],
        "model_in_service": in_service["accuracy"] if in_service else None,
        "gold_accuracy": gold["accuracy"] if gold else None,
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
