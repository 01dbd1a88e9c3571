"""The scores of each view of the predictions: overall, by class and by slice."""

from collections.abc import Mapping

import apache_beam as beam
import pandas as pd

from ..data.manifest import KEY, LABEL, slice_column
from ..label_sets import TaskName
from . import statistics, tfma
from .matches import cells_of
from .reliability import trust_in
from .scores import Scores, SliceScores
from .scoring import ANSWER, SCORERS, Groups, Scorer
from .views import View

# Beyond these, a slice is scored only if it is large enough for the gate.
SLICES_SHOWN = 100
# Stands for every slice that is not scored. Values are stripped when read, so none is a space.
_UNSCORED = " "


def compute(
    views: Mapping[str, View],
    slices: list[str],
    min_slice_rows: int,
    pipeline: beam.Pipeline,
    folder: str,
    task: TaskName = "single_label",
) -> dict[str, Scores]:
    """`slices` are the users' names of the slice columns. TFMA writes its results to `folder`."""
    columns = {name: slice_column(position) for position, name in enumerate(slices)}
    tables = {
        name: _to_measure(view, list(columns.values()), min_slice_rows)
        for name, view in views.items()
    }
    measured = tfma.MEASURES[task](tables, pipeline, folder)
    return {
        name: _scores(SCORERS[task], view, measured[name], columns) for name, view in views.items()
    }


def _to_measure(view: View, slices: list[str], min_slice_rows: int) -> pd.DataFrame:
    table = pd.DataFrame({LABEL: view.rows[LABEL], ANSWER: view.rows[view.answers]})
    for column in slices:
        table[column] = _largest(view.rows[column], min_slice_rows) if view.sliced else _UNSCORED
    return table


def _largest(values: pd.Series, min_slice_rows: int) -> pd.Series:
    sizes = values.groupby(values).size().sort_values(ascending=False, kind="stable")
    scored = sizes.index[: max(SLICES_SHOWN, (sizes >= min_slice_rows).sum())]
    return values.where(values.isin(scored), _UNSCORED)


def _scores(scorer: Scorer, view: View, groups: Groups, slices: dict[str, str]) -> Scores:
    cells = cells_of(view.rows, LABEL, view.answers)
    evidence = statistics.effective_rows(view.rows[KEY])
    scores = scorer.scores(cells, groups, evidence)
    scores["slices"] = {name: _largest_first(groups[column]) for name, column in slices.items()}
    if view.with_confidence:
        scores.update(trust_in(view.rows, evidence))  # type: ignore[typeddict-item]
    return scores


def _largest_first(slices: dict[str, SliceScores]) -> dict[str, SliceScores]:
    values = sorted(slices.keys() - {_UNSCORED}, key=lambda value: (-slices[value]["rows"], value))
    return {value: slices[value] for value in values}
