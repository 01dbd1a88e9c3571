"""The parts of the report that show rows: confusions, mistakes, flips and a sample to label."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from etils import epath

from ..data import shards
from ..data.census import split_files
from ..data.manifest import KEY, LABEL, SPLITS, TEST, TEXT, Manifest
from ..data.sampling import texts_at
from ..evaluation.matches import cells_of
from ..evaluation.predictions import CONFIDENCE, POSITION, SPLIT, is_right, unseen_column
from ..evaluation.reliability import Reliability
from ..evaluation.scores import IN_SERVICE, MODEL
from ..evaluation.words import plain_label
from ..label_sets import TaskName
from .layouts import LAYOUTS

ROWS_SHOWN, SAMPLE_ROWS, CHARACTERS_SHOWN = 15, 200, 600
_LABELS = (LABEL, MODEL, IN_SERVICE, "suggested")


def gather(table: pd.DataFrame, examples: epath.Path, manifest: Manifest) -> dict[str, Any]:
    test = table[table[SPLIT] == TEST].sort_values(CONFIDENCE, ascending=False, kind="stable")
    groups = {"mistakes": test[~is_right(test)]}
    if IN_SERVICE in test:
        # On a text that it was trained on, the earlier model only remembers.
        unseen = test[unseen_column(IN_SERVICE)]
        fair = test[unseen] if unseen.any() else test
        groups["newly_wrong"] = fair[is_right(fair, IN_SERVICE) & ~is_right(fair)]
        groups["newly_right"] = fair[~is_right(fair, IN_SERVICE) & is_right(fair)]
    firsts = {name: rows.drop_duplicates(KEY)[:ROWS_SHOWN] for name, rows in groups.items()}
    sample = np.random.default_rng(0).permutation(len(test))[:SAMPLE_ROWS].tolist()
    positions = {*sample, *(position for rows in firsts.values() for position in rows[POSITION])}
    texts = texts_at(positions, split_files(examples, [TEST]))

    def listed(name: str) -> dict[str, Any]:
        rows = firsts[name].filter([*_LABELS, CONFIDENCE])
        rows[TEXT] = [texts[position] for position in firsts[name][POSITION]]
        records = [shown(row, manifest.task) for row in rows.to_dict("records")]
        return {"count": len(groups[name]), "rows": records}

    of_classes = Reliability.of_classes(test)
    return {
        **LAYOUTS[manifest.task].confusions(cells_of(test, LABEL, MODEL)),
        **{name: listed(name) for name in groups},
        "reliability": Reliability.of(test).curves(),
        **({"class_reliability": of_classes.curves()} if of_classes else {}),
        "conflicts": _conflicts(examples, manifest.conflicts.examples),
        "sample": list(dict.fromkeys(texts[position] for position in sample)),
    }


def of_suspects(suspects: Sequence[Mapping[str, Any]], task: TaskName) -> list[dict[str, Any]]:
    return [shown(row, task) for row in suspects[:ROWS_SHOWN]]


def shown(row: Mapping[str, Any], task: TaskName) -> dict[str, Any]:
    """The row with its text cut short, and its labels as people read them."""
    labels = {key: LAYOUTS[task].label(row[key]) for key in _LABELS if key in row}
    return {**row, **labels, TEXT: shortened(row[TEXT])}


def _conflicts(examples: epath.Path, keys: list[int]) -> list[dict[str, Any]]:
    """The text of each of these keys, and how many of its copies have each label."""
    texts: dict[int, str] = {}
    labels: dict[int, Counter[str]] = defaultdict(Counter)
    for path in split_files(examples, SPLITS) if keys else ():
        in_file = (batch[KEY].flatten().to_numpy() for batch in shards.read([path], [KEY]))
        if not any(np.isin(found, keys).any() for found in in_file):
            continue
        for batch in shards.read([path], [KEY, LABEL, TEXT]):
            found = batch[KEY].flatten().to_numpy()
            places = np.flatnonzero(np.isin(found, keys))
            columns = (shards.as_text(batch[name].take(places)) for name in (LABEL, TEXT))
            for key, label, text in zip(found[places].tolist(), *columns, strict=True):
                texts.setdefault(key, shortened(text))
                labels[key][plain_label(label)] += 1
    kept = (key for key in keys if key in texts)  # A student keeps only a sample of the rows.
    return [{"text": texts[key], "labels": dict(labels[key].most_common())} for key in kept]


def shortened(text: str) -> str:
    return text if len(text) <= CHARACTERS_SHOWN else text[:CHARACTERS_SHOWN] + "…"
