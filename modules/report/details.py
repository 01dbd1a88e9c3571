"""The parts of the report that show rows: confusions, mistakes, flips and a sample to label."""

from typing import Any

import numpy as np
import pandas as pd
from etils import epath

from ..data import shards
from ..data.manifest import LABEL, TEST, TEXT
from ..evaluation.predictions import CONFIDENCE, IN_SERVICE, MODEL, POSITION, SPLIT, is_right

ROWS_SHOWN, SAMPLE_ROWS, CHARACTERS_SHOWN = 15, 200, 600


def gather(table: pd.DataFrame, test_files: list[epath.Path]) -> dict[str, Any]:
    test = table[table[SPLIT] == TEST].sort_values(CONFIDENCE, ascending=False, kind="stable")
    groups = {"mistakes": test[~is_right(test)]}
    if IN_SERVICE in test:
        groups["newly_wrong"] = test[is_right(test, IN_SERVICE) & ~is_right(test)]
        groups["newly_right"] = test[~is_right(test, IN_SERVICE) & is_right(test)]
    sample = np.random.default_rng(0).permutation(len(test))[:SAMPLE_ROWS].tolist()
    shown = [place for rows in groups.values() for place in rows[POSITION][:ROWS_SHOWN]]
    texts = _texts_at({*shown, *sample}, test_files)

    def listed(rows: pd.DataFrame) -> dict[str, Any]:
        first = rows[:ROWS_SHOWN].filter([LABEL, MODEL, IN_SERVICE, CONFIDENCE])
        first[TEXT] = [_shortened(texts[place]) for place in rows[POSITION][:ROWS_SHOWN]]
        return {"count": len(rows), "rows": first.to_dict("records")}

    cells = test.groupby([LABEL, MODEL]).size()
    return {
        "confusion": [[label, answer, int(rows)] for (label, answer), rows in cells.items()],
        **{name: listed(rows) for name, rows in groups.items()},
        "sample": list(dict.fromkeys(texts[place] for place in sample)),
    }


def _texts_at(places: set[int], files: list[epath.Path]) -> dict[int, str]:
    texts, first = {}, 0
    for batch in shards.read(files, [TEXT]):
        values = batch[TEXT].flatten()
        for place in places.intersection(range(first, first + len(values))):
            texts[place] = values[place - first].as_py().decode()
        first += len(values)
    return texts


def _shortened(text: str) -> str:
    return text if len(text) <= CHARACTERS_SHOWN else text[:CHARACTERS_SHOWN] + "…"
