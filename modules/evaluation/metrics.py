"""TFMA's metrics over the table of predictions: overall, by class and by slice."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pandas as pd
import pyarrow as pa
from tensorflow_model_analysis.api import model_eval_lib
from tensorflow_model_analysis.proto import config_pb2
from tfx_bsl.arrow import table_util

from ..data.manifest import LABEL, LABELER, TEST, slice_column
from . import statistics
from .predictions import IN_SERVICE, MODEL, SPLIT, UNSEEN

# Beyond these, a slice is scored only if it is large enough for the gate.
SLICES_SHOWN = 100
_VIEW, _ANSWER, _ROWS = "view", "answer", "rows"
# TFMA turns slice values that look like numbers into numbers, so each gets a letter in front.
_QUOTE = "v"
# Slice values are stripped when read, so none is a space.
_UNSCORED = " "

Scores = dict[str, Any]


def compute(
    table: pd.DataFrame,
    slices: list[str],
    min_slice_rows: int,
    pipeline: beam.Pipeline,
    folder: str,
) -> dict[str, Scores]:
    """The scores of each view, such as `test/model` or `gold/labeler`."""
    columns = [slice_column(position) for position in range(len(slices))]
    cells = _cells(table, columns, min_slice_rows)
    config = _config(columns)
    batch = table_util.CanonicalizeRecordBatch(_numbered(cells))
    with pipeline:
        _ = (
            pipeline
            | beam.Create([batch])
            | model_eval_lib.ExtractEvaluateAndWriteResults(eval_config=config, output_path=folder)
        )

    found: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for result in model_eval_lib.load_metrics(folder):
        key = {
            part.column: part.bytes_value.decode()[1:]
            for part in result.slice_key.single_slice_keys
        }
        values = {m.key.name: m.value.double_value.value for m in result.metric_keys_and_values}
        view = key.pop(_VIEW)
        column, value = key.popitem() if key else ("", "")
        found[view][column][value] = (round(values["example_count"]), values["exact_match"])
    return {
        view: _scores(parts, dict(zip(slices, columns, strict=True)), cells[cells[_VIEW] == view])
        for view, parts in found.items()
    }


def _views(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each view's name, its rows, and the column of its answers."""
    for split, rows in table.groupby(SPLIT):
        yield f"{split}/{MODEL}", rows, MODEL
        if IN_SERVICE in rows:
            yield f"{split}/{IN_SERVICE}", rows[rows[UNSEEN]], IN_SERVICE
        covered = rows[rows[LABELER] != ""]
        yield f"{split}/{LABELER}", covered, LABELER
        yield f"{split}/covered", covered, MODEL


def _cells(table: pd.DataFrame, slices: list[str], min_slice_rows: int) -> pd.DataFrame:
    """TFMA spends Python time on each row, so equal rows reach it as one row with a weight."""
    views = []
    for name, rows, answers in _views(table):
        view = pd.DataFrame({LABEL: rows[LABEL], _ANSWER: rows[answers], _VIEW: name})
        for column in slices:
            sizes = rows.groupby(column).size().sort_values(ascending=False, kind="stable")
            scored = sizes.index[: max(SLICES_SHOWN, (sizes >= min_slice_rows).sum())]
            wanted = rows[column].isin(scored) & (name == f"{TEST}/{MODEL}")
            view[column] = rows[column].where(wanted, _UNSCORED)
        views.append(view.groupby(list(view)).size().rename(_ROWS).reset_index())
    return pd.concat(views, ignore_index=True)


def _numbered(cells: pd.DataFrame) -> pa.RecordBatch:
    names = pd.Index(sorted({*cells[LABEL], *cells[_ANSWER]}))
    quoted = (_QUOTE + cells.drop(columns=_ROWS)).assign(
        label_id=names.get_indexer(cells[LABEL]),
        answer_id=names.get_indexer(cells[_ANSWER]),
        rows=cells[_ROWS].astype(float),
    )
    return pa.RecordBatch.from_pandas(quoted, preserve_index=False)


def _config(slices: list[str]) -> config_pb2.EvalConfig:
    """Accuracy on the rows of one label is its recall; on those of one answer, its precision."""
    metrics = [config_pb2.MetricConfig(class_name=name) for name in ("ExampleCount", "ExactMatch")]
    model = config_pb2.ModelSpec(
        label_key="label_id", prediction_key="answer_id", example_weight_key=_ROWS
    )
    weighted = config_pb2.ExampleWeightOptions(weighted=True, unweighted=False)
    keys = [[_VIEW], *([_VIEW, column] for column in (LABEL, _ANSWER, *slices))]
    return config_pb2.EvalConfig(
        model_specs=[model],
        metrics_specs=[config_pb2.MetricsSpec(metrics=metrics, example_weights=weighted)],
        slicing_specs=[config_pb2.SlicingSpec(feature_keys=key) for key in keys],
    )


def _scores(
    parts: dict[str, dict[str, Any]], slices: dict[str, str], cells: pd.DataFrame
) -> Scores:
    rows, accuracy = parts[""][""]
    classes = {}
    for name in sorted({*parts[LABEL], *parts[_ANSWER]}):
        support, recall = parts[LABEL].get(name, (0, 0.0))
        _, precision = parts[_ANSWER].get(name, (0, 0.0))
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        classes[name] = {"rows": support, "precision": precision, "recall": recall, "f1": f1}
    commonest = max(classes, key=lambda name: classes[name]["rows"])
    return {
        "rows": rows,
        "accuracy": accuracy,
        "accuracy_interval": statistics.wilson_interval(accuracy, rows),
        "macro_f1": sum(scores["f1"] for scores in classes.values()) / len(classes),
        "macro_f1_interval": statistics.macro_f1_interval(
            cells[LABEL], cells[_ANSWER], cells[_ROWS]
        ),
        "weighted_f1": sum(scores["f1"] * scores["rows"] for scores in classes.values()) / rows,
        "majority_class": commonest,
        "majority_accuracy": classes[commonest]["rows"] / rows,
        "classes": classes,
        "slices": {
            name: {
                value: {"rows": size, "accuracy": share}
                for value, (size, share) in sorted(
                    parts[column].items(), key=lambda s: (-s[1][0], s[0])
                )
                if value != _UNSCORED
            }
            for name, column in slices.items()
        },
    }
