"""Every model's answer on every held-out row. All scores, and the report, come from this table."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from etils import epath

from ..data import shards
from ..data.manifest import KEY, LABEL, LABELER, TEXT
from ..label_tables import labels_of, table_of
from .card import task_name_of
from .label_doubt import chance_of_being_right
from .scores import MODEL

FILE_NAME = "predictions.parquet"
# Columns, beside the examples' own. A model's column holds its answers, as packed labels.
SPLIT, POSITION, CONFIDENCE, SURE = "split", "position", "confidence", "sure"
# A text's characters, and the share of its words that the model knows.
LENGTH, KNOWN_WORDS = "length", "known_words"
# What the model gives to the row's own label. For several labels a row, see `label_doubt`.
LABEL_PROBABILITY = "label_probability"
# With several labels a row: the probabilities of its likely classes, and whether it has each.
# The others are nearly all close to 0, and would make any model seem well calibrated.
LIKELY, LIKELY_RIGHT, LEAST_LIKELY = "likely", "likely_right", 0.1


def unseen_column(model: str) -> str:
    """Says of each row whether that earlier model was surely not trained on it."""
    return f"unseen_by_{model}"


class Model(Protocol):
    def classify(self, texts: Any) -> tuple[np.ndarray, np.ndarray]: ...


class NewModel(Model, Protocol):
    classes: list[str]
    card: Any

    def outputs(self, texts: Any, *, names: list[str]) -> dict[str, np.ndarray]: ...
    def familiarity(self, texts: Any) -> dict[str, np.ndarray]: ...


class EarlierModel(Model, Protocol):
    def unseen(self, texts: Iterable[str], set_digest: str | None) -> np.ndarray: ...


def predict(
    split: str,
    files: list[epath.Path],
    model: NewModel,
    earlier: Mapping[str, EarlierModel],
    set_digest: str | None,
) -> Iterator[pa.Table]:
    """`earlier` is by column. `set_digest` names the split, if the user gave its rows."""
    position, answers = 0, _ANSWERS[task_name_of(model.card)]
    for batch in shards.read(files):
        text, keys = batch.pop(TEXT), batch.pop(KEY).flatten()
        texts = shards.as_bytes(text)
        columns: dict[str, Any] = {
            SPLIT: [split] * len(texts),
            POSITION: np.arange(position, position + len(texts)),
            KEY: keys,
            LABELER: [""] * len(texts),
            **answers(model, texts, shards.as_text(batch[LABEL])),
            LENGTH: pc.utf8_length(text.flatten().cast(pa.large_string())),
            KNOWN_WORDS: model.familiarity(texts)[KNOWN_WORDS],
            **{name: shards.as_text(values) for name, values in batch.items()},
        }
        for name, rival in earlier.items():
            columns[name] = rival.classify(texts)[0].tolist()
            columns[unseen_column(name)] = rival.unseen(shards.as_text(text), set_digest)
        yield pa.table(dict(sorted(columns.items())))
        position += len(texts)


def _one_label(model: NewModel, texts: Any, labels: list[str]) -> dict[str, Any]:
    said = model.outputs(texts, names=[LABEL, CONFIDENCE, SURE, "probabilities"])
    # A class that the model lacks is at -1, and has no probability.
    given = pd.Index(model.classes).get_indexer(labels)
    return {
        MODEL: said[LABEL].tolist(),
        CONFIDENCE: said[CONFIDENCE],
        SURE: said[SURE],
        LABEL_PROBABILITY: said["probabilities"][np.arange(len(given)), given] * (given >= 0),
    }


def _several_labels(model: NewModel, texts: Any, labels: list[str]) -> dict[str, Any]:
    said = model.outputs(texts, names=["chosen", CONFIDENCE, SURE, "probabilities"])
    probabilities, given = said["probabilities"], table_of(labels, model.classes)
    is_likely = probabilities >= LEAST_LIKELY
    starts = np.cumsum([0, *is_likely.sum(1)])
    return {
        MODEL: labels_of(said["chosen"], model.classes),
        CONFIDENCE: said[CONFIDENCE],
        SURE: said[SURE],
        LABEL_PROBABILITY: chance_of_being_right(probabilities, given),
        LIKELY: pa.ListArray.from_arrays(starts, probabilities[is_likely]),
        LIKELY_RIGHT: pa.ListArray.from_arrays(starts, given[is_likely]),
    }


_ANSWERS = {"single_label": _one_label, "multi_label": _several_labels}


def save(parts: Iterable[pa.Table], folder: epath.Path) -> None:
    write(parts, folder / FILE_NAME)


def write(parts: Iterable[pa.Table], file: epath.Path) -> None:
    shards.write(file, (dict(zip(p.column_names, p.columns, strict=True)) for p in parts))


def load(folder: epath.Path) -> pd.DataFrame:
    with shards.opened(folder / FILE_NAME, "r") as file:
        return pd.read_parquet(file)


def is_right(table: pd.DataFrame, column: str = MODEL) -> np.ndarray:
    return (table[column] == table[LABEL]).to_numpy()


def distinct(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each text, with the label that most of its copies have."""
    if rows[KEY].is_unique:
        return rows
    votes = rows.groupby([KEY, LABEL])[KEY].transform("size").to_numpy()
    # A tie must not go by the order of the file, where the wrong labels may all come last.
    lots = pd.util.hash_pandas_object(rows[[KEY, LABEL]], index=False).to_numpy()
    return rows.iloc[np.lexsort((lots, -votes))].drop_duplicates(KEY).sort_index()
