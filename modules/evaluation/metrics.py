"""The scores of each view of the predictions: overall, by class and by slice."""

from collections.abc import Mapping

import apache_beam as beam
import pandas as pd

from ..data.manifest import KEY, LABEL, slice_column
from . import statistics, tfma
from .scores import ClassScores, Scores, SliceScores
from .tfma import ALL, ANSWER, Groups
from .views import View

# Beyond these, a slice is scored only if it is large enough for the gate.
SLICES_SHOWN = 100
# Stands for every slice that is not scored. Values are stripped when read, so none is a space.
_UNSCORED = " "
_NO_ROWS: SliceScores = {"rows": 0, "accuracy": 0.0}


def compute(
    views: Mapping[str, View],
    slices: list[str],
    min_slice_rows: int,
    pipeline: beam.Pipeline,
    folder: str,
) -> dict[str, Scores]:
    """`slices` are the users' names of the slice columns. TFMA writes its results to `folder`."""
    columns = {name: slice_column(position) for position, name in enumerate(slices)}
    tables = {
        name: _to_measure(view, list(columns.values()), min_slice_rows)
        for name, view in views.items()
    }
    measured = tfma.measure(tables, pipeline, folder)
    return {name: _scores(view, measured[name], columns) for name, view in views.items()}


def _to_measure(view: View, slices: list[str], min_slice_rows: int) -> pd.DataFrame:
    table = pd.DataFrame({LABEL: view.rows[LABEL], ANSWER: view.rows[view.answers]})
    for column in slices:
        table[column] = _largest(view.rows[column], min_slice_rows) if view.sliced else _UNSCORED
    return table


def _largest(values: pd.Series, min_slice_rows: int) -> pd.Series:
    sizes = values.groupby(values).size().sort_values(ascending=False, kind="stable")
    scored = sizes.index[: max(SLICES_SHOWN, (sizes >= min_slice_rows).sum())]
    return values.where(values.isin(scored), _UNSCORED)


def _scores(view: View, groups: Groups, slices: dict[str, str]) -> Scores:
    rows, accuracy = groups[ALL][ALL]["rows"], groups[ALL][ALL]["accuracy"]
    names = sorted({*groups[LABEL], *groups[ANSWER]})
    labels, answers = (pd.Index(names).get_indexer(view.rows[c]) for c in (LABEL, view.answers))
    f1 = statistics.f1_by_class(labels, answers, len(names)).tolist()
    classes = {name: _of_class(groups, name, f1[place]) for place, name in enumerate(names)}
    commonest = max(classes, key=lambda name: classes[name]["rows"])
    # Copies of a text are no further evidence, so they do not narrow an interval.
    evidence = statistics.effective_rows(view.rows[KEY])
    return {
        "rows": rows,
        "accuracy": accuracy,
        "accuracy_interval": statistics.wilson_interval(accuracy, evidence),
        "macro_f1": statistics.macro_f1(labels, answers, len(names)),
        "macro_f1_interval": statistics.macro_f1_interval(labels, answers, len(names), evidence),
        "weighted_f1": sum(each["f1"] * each["rows"] for each in classes.values()) / rows,
        "majority_class": commonest,
        "majority_accuracy": classes[commonest]["rows"] / rows,
        "classes": classes,
        "slices": {name: _largest_first(groups[column]) for name, column in slices.items()},
    }


def _of_class(groups: Groups, name: str, f1: float) -> ClassScores:
    """Accuracy on the rows of one label is its recall; on those of one answer, its precision."""
    labelled, answered = groups[LABEL].get(name, _NO_ROWS), groups[ANSWER].get(name, _NO_ROWS)
    return {
        "rows": labelled["rows"],
        "precision": answered["accuracy"],
        "recall": labelled["accuracy"],
        "f1": f1,
    }


def _largest_first(slices: dict[str, SliceScores]) -> dict[str, SliceScores]:
    values = sorted(slices.keys() - {_UNSCORED}, key=lambda value: (-slices[value]["rows"], value))
    return {value: slices[value] for value in values}
