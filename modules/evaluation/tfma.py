"""Has TFMA measure the accuracy of each view: on all its rows, and on each group of them."""

from collections import defaultdict
from collections.abc import Mapping

import apache_beam as beam
import pandas as pd
import pyarrow as pa
from tensorflow_model_analysis.api import model_eval_lib
from tensorflow_model_analysis.proto import config_pb2
from tfx_bsl.arrow import table_util

from ..data.manifest import LABEL
from .scoring import ALL, ANSWER, Groups

_VIEW, _ROWS, _LABEL_ID, _ANSWER_ID = "view", "rows", "label_id", "answer_id"
# TFMA turns slice values that look like numbers into numbers, so each gets a letter in front.
_QUOTE = "v"


def measure(
    views: Mapping[str, pd.DataFrame], pipeline: beam.Pipeline, folder: str
) -> dict[str, Groups]:
    """Each view has the same columns of strings, LABEL and ANSWER among them, to group by."""
    cells = pd.concat([_weighted(rows).assign(**{_VIEW: name}) for name, rows in views.items()])
    config = _config([column for column in cells if column not in (_VIEW, _ROWS)])
    with pipeline:
        _ = (
            pipeline
            | beam.Create([_batch(cells)])
            | model_eval_lib.ExtractEvaluateAndWriteResults(eval_config=config, output_path=folder)
        )
    return _read(folder)


def _weighted(rows: pd.DataFrame) -> pd.DataFrame:
    """TFMA spends Python time on each row, so equal rows reach it as one row with a weight."""
    return rows.groupby(list(rows)).size().rename(_ROWS).reset_index()


def _batch(cells: pd.DataFrame) -> pa.RecordBatch:
    classes = pd.Index(sorted({*cells[LABEL], *cells[ANSWER]}))
    columns = _QUOTE + cells.drop(columns=_ROWS)
    columns[_LABEL_ID] = classes.get_indexer(cells[LABEL])
    columns[_ANSWER_ID] = classes.get_indexer(cells[ANSWER])
    columns[_ROWS] = cells[_ROWS].to_numpy(float)
    batch = pa.RecordBatch.from_pandas(columns, preserve_index=False)
    return table_util.CanonicalizeRecordBatch(batch)


def _config(columns: list[str]) -> config_pb2.EvalConfig:
    model = config_pb2.ModelSpec(
        label_key=_LABEL_ID, prediction_key=_ANSWER_ID, example_weight_key=_ROWS
    )
    metrics = [config_pb2.MetricConfig(class_name=name) for name in ("ExampleCount", "ExactMatch")]
    weighted = config_pb2.ExampleWeightOptions(weighted=True, unweighted=False)
    groupings = [[_VIEW], *([_VIEW, column] for column in columns)]
    return config_pb2.EvalConfig(
        model_specs=[model],
        metrics_specs=[config_pb2.MetricsSpec(metrics=metrics, example_weights=weighted)],
        slicing_specs=[config_pb2.SlicingSpec(feature_keys=keys) for keys in groupings],
    )


def _read(folder: str) -> dict[str, Groups]:
    found: dict[str, Groups] = defaultdict(lambda: defaultdict(dict))
    for result in model_eval_lib.load_metrics(folder):
        key = {
            part.column: part.bytes_value.decode().removeprefix(_QUOTE)
            for part in result.slice_key.single_slice_keys
        }
        view = key.pop(_VIEW)
        column, value = key.popitem() if key else (ALL, ALL)
        metrics = {m.key.name: m.value.double_value.value for m in result.metric_keys_and_values}
        found[view][column][value] = {
            "rows": round(metrics["example_count"]),
            "accuracy": metrics["exact_match"],
        }
    return found
