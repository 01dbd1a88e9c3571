"""Has TFMA score each view: on all its rows, and on each group of them."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

import apache_beam as beam
import pandas as pd
import pyarrow as pa
from tensorflow_model_analysis.api import model_eval_lib
from tensorflow_model_analysis.proto import config_pb2
from tfx_bsl.arrow import table_util

from ..data.manifest import LABEL
from ..label_sets import TaskName
from .matches import Matches
from .scoring import ALL, ANSWER, CLASS, Groups

_VIEW, _ROWS, _LABEL_ID, _ANSWER_ID = "view", "rows", "label_id", "answer_id"
# Ends the name of a view's table of classes.
_BY_CLASS = "/classes"
# TFMA turns slice values that look like numbers into numbers, so each gets a letter in front.
_QUOTE = "v"
# TFMA's metrics, under our names for their results.
_ACCURACY = {"rows": "ExampleCount", "accuracy": "ExactMatch"}
_F1 = {"precision": "Precision", "recall": "Recall", "f1": "F1Score"}

# By name. Each has the same columns of strings to group by, LABEL and ANSWER among them.
Views = Mapping[str, pd.DataFrame]


def _measure_one_label(views: Views, pipeline: beam.Pipeline, folder: str) -> dict[str, Groups]:
    examples = _weighted(views)
    classes = pd.Index(sorted({*examples[LABEL], *examples[ANSWER]}))
    examples[_LABEL_ID] = classes.get_indexer(examples[LABEL])
    examples[_ANSWER_ID] = classes.get_indexer(examples[ANSWER])
    return _run(examples, _ACCURACY, pipeline, folder)


def _measure_sets(views: Views, pipeline: beam.Pipeline, folder: str) -> dict[str, Groups]:
    """A view is two tables of yes and no: whether each row is right, and each class of each row."""
    tables = {name: _by_row(rows) for name, rows in views.items()}
    tables |= {name + _BY_CLASS: _by_class(rows) for name, rows in views.items()}
    measured = _run(_weighted(tables), _ACCURACY | _F1, pipeline, folder)
    return {name: _joined(measured[name], measured[name + _BY_CLASS]) for name in views}


MEASURES: dict[TaskName, Callable[[Views, beam.Pipeline, str], dict[str, Groups]]] = {
    "single_label": _measure_one_label,
    "multi_label": _measure_sets,
}


def _by_row(rows: pd.DataFrame) -> pd.DataFrame:
    right = (rows[LABEL] == rows[ANSWER]).astype(int)
    columns = {CLASS: ALL, _LABEL_ID: 1, _ANSWER_ID: right}
    return rows.drop(columns=[LABEL, ANSWER]).assign(**columns)


def _by_class(rows: pd.DataFrame) -> pd.DataFrame:
    """Leaves out a class that a row neither has nor is given: most are, and F1 ignores them.

    TFMA's own `binarize` would spend Python time on every class of every row.
    """
    matches = Matches(rows[LABEL], rows[ANSWER])
    pairs = (2 * matches.labelled + matches.answered).tocoo()
    labelled, answered = divmod(pairs.data, 2)
    names = pd.Index(matches.names, object)[pairs.row]
    columns = {CLASS: names, _LABEL_ID: labelled, _ANSWER_ID: answered}
    return rows.drop(columns=[LABEL, ANSWER]).iloc[pairs.col].assign(**columns)


def _joined(by_row: Groups, by_class: Groups) -> Groups:
    """Over all the classes of a group's rows, F1 is micro-F1."""
    classes = by_class[CLASS].items()
    groups = {CLASS: {name: {key: found[key] for key in _F1} for name, found in classes}}
    for column in by_row.keys() - {CLASS}:
        groups[column] = {
            value: {
                **{key: found[key] for key in _ACCURACY},
                "micro_f1": by_class[column].get(value, {"f1": 0.0})["f1"],
            }
            for value, found in by_row[column].items()
        }
    return groups


def _weighted(views: Views) -> pd.DataFrame:
    """TFMA spends Python time on each row, so equal rows reach it as one row with a weight."""
    rows = pd.concat([table.assign(**{_VIEW: name}) for name, table in views.items()])
    return rows.groupby(list(rows)).size().rename(_ROWS).reset_index()


def _run(
    examples: pd.DataFrame, metrics: Mapping[str, str], pipeline: beam.Pipeline, folder: str
) -> dict[str, Groups]:
    strings = [column for column in examples if column not in (_ROWS, _LABEL_ID, _ANSWER_ID)]
    table = examples.assign(**(_QUOTE + examples[strings])).astype({_ROWS: float})
    batch = pa.RecordBatch.from_pandas(table, preserve_index=False)
    config = _config([column for column in strings if column != _VIEW], metrics)
    with pipeline:
        _ = (
            pipeline
            | beam.Create([table_util.CanonicalizeRecordBatch(batch)])
            | model_eval_lib.ExtractEvaluateAndWriteResults(eval_config=config, output_path=folder)
        )
    return _read(folder)


def _config(columns: list[str], metrics: Mapping[str, str]) -> config_pb2.EvalConfig:
    model = config_pb2.ModelSpec(
        label_key=_LABEL_ID, prediction_key=_ANSWER_ID, example_weight_key=_ROWS
    )
    configs = [config_pb2.MetricConfig(class_name=name) for name in metrics.values()]
    weighted = config_pb2.ExampleWeightOptions(weighted=True, unweighted=False)
    groupings = [[_VIEW], *([_VIEW, column] for column in columns)]
    return config_pb2.EvalConfig(
        model_specs=[model],
        metrics_specs=[config_pb2.MetricsSpec(metrics=configs, example_weights=weighted)],
        slicing_specs=[config_pb2.SlicingSpec(feature_keys=keys) for keys in groupings],
    )


def _read(folder: str) -> dict[str, Groups]:
    found: dict[str, Groups] = defaultdict(lambda: defaultdict(dict))
    our_names = {"example_count": "rows", "exact_match": "accuracy", "f1_score": "f1"}
    for result in model_eval_lib.load_metrics(folder):
        key = {
            part.column: part.bytes_value.decode().removeprefix(_QUOTE)
            for part in result.slice_key.single_slice_keys
        }
        view = key.pop(_VIEW)
        column, value = key.popitem() if key else (ALL, ALL)
        metrics = {}
        for metric in result.metric_keys_and_values:
            number = metric.value.double_value.value
            # The precision of a class that is never given is NaN to TFMA, and 0 to scikit-learn.
            name = our_names.get(metric.key.name, metric.key.name)
            metrics[name] = 0.0 if math.isnan(number) else number
        found[view][column][value] = metrics | {"rows": round(metrics["rows"])}
    return found
