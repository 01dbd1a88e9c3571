"""The checks of the floors that the user has set."""

from collections.abc import Collection, Iterator

from .card import Check
from .checks import check
from .scores import Scores
from .settings import GateSettings


def floors(
    gate: GateSettings, split: str, scores: Scores, strays: Collection[str]
) -> Iterator[Check]:
    for key, values in _figures(gate, scores, strays).items():
        if (floor := getattr(gate, key)) and values:
            lowest = min(values, key=values.__getitem__)
            below = sum(value < floor for value in values.values())
            more = f", as are {below - 1} more" if below > 1 else ""
            message = (
                f"On the {split} rows, {lowest} is {values[lowest]:.2%}, "
                f"{'below' if below else 'meeting'} the floor of {floor:.2%} (gate.{key}){more}."
            )
            yield check(f"{split}_{key}", not below, message)


def _figures(
    gate: GateSettings, scores: Scores, strays: Collection[str]
) -> dict[str, dict[str, float]]:
    """For each floor, the figures that must meet it, by their words in a message."""
    accuracy = "exact match" if "exact_match" in scores else "accuracy"
    return {
        "min_accuracy": {accuracy: scores["accuracy"]},
        # With one label a row, micro-F1 is accuracy.
        "min_micro_f1": {"micro-F1": scores.get("micro_f1", scores["accuracy"])},
        "min_macro_f1": {"macro-F1": scores["macro_f1"]},
        "min_recall": {
            f"recall of {name!r}": found["recall"]
            for name, found in scores["classes"].items()
            if found["rows"] and name not in strays
        },
        "min_slice_accuracy": {
            f"{accuracy} where {column} is {value!r}": found["accuracy"]
            for column, slices in scores["slices"].items()
            for value, found in slices.items()
            if found["rows"] >= gate.min_slice_rows
        },
    }
