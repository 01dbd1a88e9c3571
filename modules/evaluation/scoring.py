"""The scores that follow from how often each label got each answer."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.manifest import LABEL
from . import statistics
from .scores import ClassScores, Scores, SliceScores

ANSWER = "answer"
# The column and the value of the group that is all of the rows.
ALL = ""
_NO_ROWS: SliceScores = {"rows": 0, "accuracy": 0.0}

# The number of rows, by their label and answer.
Cells = Mapping[tuple[str, str], int]
# The accuracy on each group of rows: by column, and then by value.
Groups = dict[str, dict[str, SliceScores]]


def scores_of(cells: Cells, groups: Groups, effective_rows: int) -> Scores:
    """Copies of a text are no further evidence, so the intervals go by `effective_rows`."""
    rows, accuracy = groups[ALL][ALL]["rows"], groups[ALL][ALL]["accuracy"]
    names = sorted({*groups[LABEL], *groups[ANSWER]})
    pairs = sorted(cells)
    labels, answers = (pd.Index(names).get_indexer(side) for side in zip(*pairs, strict=True))
    counted = labels, answers, len(names), np.array([cells[pair] for pair in pairs])
    f1 = statistics.f1_by_class(*counted).tolist()
    classes = {name: _of_class(groups, name, f1[place]) for place, name in enumerate(names)}
    commonest = max(classes, key=lambda name: classes[name]["rows"])
    return {
        "rows": rows,
        "accuracy": accuracy,
        "accuracy_interval": statistics.wilson_interval(accuracy, effective_rows),
        "macro_f1": statistics.macro_f1(*counted),
        "macro_f1_interval": statistics.macro_f1_interval(*counted, effective_rows),
        "weighted_f1": sum(each["f1"] * each["rows"] for each in classes.values()) / rows,
        "majority_class": commonest,
        "majority_accuracy": classes[commonest]["rows"] / rows,
        "classes": classes,
        "slices": {},
    }


def counted_groups(cells: Cells) -> Groups:
    """What TFMA measures in a run, for a command that cannot wait for TFMA to load."""
    rows: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for (label, answer), count in cells.items():
        for group in ((ALL, ALL), (LABEL, label), (ANSWER, answer)):
            rows[group] += count
            right[group] += count * (label == answer)
    groups: Groups = {ALL: {}, LABEL: {}, ANSWER: {}}
    for (column, value), count in rows.items():
        groups[column][value] = {"rows": count, "accuracy": right[column, value] / count}
    return groups


def _of_class(groups: Groups, name: str, f1: float) -> ClassScores:
    """Accuracy on the rows of one label is its recall; on those of one answer, its precision."""
    labelled, answered = groups[LABEL].get(name, _NO_ROWS), groups[ANSWER].get(name, _NO_ROWS)
    return {
        "rows": labelled["rows"],
        "precision": answered["accuracy"],
        "recall": labelled["accuracy"],
        "f1": f1,
    }
