"""What people are shown for one label a row, and what for several."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..evaluation.words import F1_NAMES, plain_label
from ..label_sets import TaskName, unpacked
from . import confusions


class Layout(NamedTuple):
    # The headline scores' names by their keys, the leading one first.
    names: dict[str, str]
    # The model that does not read the text: its name in words and among Kubeflow's metrics, and the
    # keys of its scores by ours.
    trivial: str
    trivial_metric: str
    trivial_keys: dict[str, str]
    # The template with the macros `classes`, `label` and `trivial`.
    template: str
    # A label, as the details of a report hold it.
    label: Callable[[str], str | list[str]]
    confusions: Callable[[Mapping[tuple[str, str], int]], dict[str, Any]]

    @property
    def lead(self) -> str:
        return next(iter(self.names))

    def lead_score(self, scores: Mapping[str, Any]) -> float:
        return scores[self.lead]

    def trivial_score(self, scores: Mapping[str, Any]) -> float:
        return scores[self.trivial_keys[self.lead]]


LAYOUTS: dict[TaskName, Layout] = {
    "single_label": Layout(
        names={"accuracy": "accuracy", "macro_f1": F1_NAMES["macro_f1"]},
        trivial="commonest class",
        trivial_metric="commonest_class_share",
        trivial_keys={"accuracy": "majority_accuracy"},
        template="one_label.html",
        # The version in service may give several.
        label=plain_label,
        confusions=confusions.of_classes,
    ),
    "multi_label": Layout(
        names={**F1_NAMES, "accuracy": "exact match"},
        trivial="best constant answer",
        trivial_metric="constant_micro_f1",
        trivial_keys={
            "micro_f1": "constant_micro_f1",
            "macro_f1": "constant_macro_f1",
            "accuracy": "majority_accuracy",
        },
        template="several_labels.html",
        label=unpacked,
        confusions=confusions.of_sets,
    ),
}


def layout_of(record: Mapping[str, Any]) -> Layout:
    """Of a summary, a card or an evaluation. Those of release 0.1.0 name no task."""
    return LAYOUTS[record.get("task", "single_label")]
