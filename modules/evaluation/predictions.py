"""Every model's answer on every held-out row. All scores, and the report, come from this table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from etils import epath

from ..data import shards
from ..data.manifest import GOLD, LABEL, LABELER, TEXT
from ..data.splitting import text_key

FILE_NAME = "predictions.parquet"
# Columns, beside the examples' own. A model's column holds the names of the classes it answered.
SPLIT, POSITION, CONFIDENCE, UNSEEN = "split", "position", "confidence", "unseen"
MODEL, IN_SERVICE, BEST = "model", "in_service", "best"

Classify = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def predict(
    split: str,
    files: list[epath.Path],
    models: Mapping[str, Classify],
    was_held_out: Callable[[bytes], bool],
    advance: Callable[[int], object],
) -> Iterator[pa.Table]:
    """`was_held_out` says of a text's key whether the earlier models were kept from it too."""
    position = 0
    for batch in shards.read(files):
        column = batch.pop(TEXT)
        texts = shards.as_bytes(column)
        columns: dict[str, Any] = {name: shards.as_text(values) for name, values in batch.items()}
        columns.setdefault(LABELER, [""] * len(texts))
        for name, classify in models.items():
            answers, confidences = classify(texts)
            columns[name] = answers.tolist()
            columns.setdefault(CONFIDENCE, confidences)
        columns[UNSEEN] = np.ones(len(texts), bool)
        if split == GOLD:
            columns[UNSEEN] = [was_held_out(text_key(text)) for text in shards.as_text(column)]
        columns[SPLIT] = [split] * len(texts)
        columns[POSITION] = np.arange(position, position + len(texts))
        yield pa.table(dict(sorted(columns.items())))
        position += len(texts)
        advance(len(texts))


def save(parts: Iterable[pa.Table], folder: epath.Path) -> None:
    shards.write(
        folder / FILE_NAME, (dict(zip(p.column_names, p.columns, strict=True)) for p in parts)
    )


def load(folder: epath.Path) -> pd.DataFrame:
    with shards.opened(folder / FILE_NAME, "r") as file:
        return pd.read_parquet(file)


def is_right(table: pd.DataFrame, column: str = MODEL) -> np.ndarray:
    return (table[column] == table[LABEL]).to_numpy()
