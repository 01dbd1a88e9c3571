"""The scores that follow from how often each label got each answer, for either task."""

from collections import Counter
from typing import Any

import numpy as np

from ..data.manifest import LABEL
from ..label_sets import TaskName
from . import statistics
from .card import Goal
from .constant_answer import best_constant
from .matches import Cells, Matches
from .scores import ClassScores, Scores
from .words import plain_label

ANSWER, CLASS = "answer", "class"
# The column and the value of the group that is all of the rows.
ALL = ""
_NO_ROWS = {"rows": 0, "accuracy": 0.0}

# What was measured on each group of rows: by column, and then by value. In a run TFMA measures it.
# A command that cannot wait for TFMA to load has it `counted`.
Groups = dict[str, dict[str, Any]]


class OneLabel:
    """Accuracy on the rows of one label is its recall; on those of one answer, its precision."""

    def counted(self, cells: Cells) -> Groups:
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

    def scores(self, cells: Cells, groups: Groups, effective_rows: int) -> Scores:
        matches, rows = Matches.of_cells(cells)
        f1_by_class = matches.counts(rows).f1_by_class().tolist()
        classes: dict[str, ClassScores] = {}
        for name, f1 in zip(matches.names, f1_by_class, strict=True):
            labelled, answered = (groups[side].get(name, _NO_ROWS) for side in (LABEL, ANSWER))
            classes[name] = {
                "rows": labelled["rows"],
                "precision": answered["accuracy"],
                "recall": labelled["accuracy"],
                "f1": f1,
            }
        resampled = matches.resampled_f1("macro_f1", rows, effective_rows)
        interval = statistics.percentile_interval(resampled, effective_rows)
        return _scores(cells, groups, classes, interval, effective_rows)


class SeveralLabels:
    """Accuracy is exact match. Each class is a question of its own, with its own group."""

    def counted(self, cells: Cells) -> Groups:
        matches, rows = Matches.of_cells(cells)
        counts, total = matches.counts(rows), int(rows.sum())
        right = sum(count for (label, answer), count in cells.items() if label == answer)
        whole = {"rows": total, "accuracy": right / total, "micro_f1": counts.f1("micro_f1")}
        columns = {
            "precision": counts.found / np.maximum(counts.answered, 1),
            "recall": counts.found / np.maximum(counts.labelled, 1),
            "f1": counts.f1_by_class(),
        }
        classes = {
            name: {key: float(values[place]) for key, values in columns.items()}
            for place, name in enumerate(matches.names)
        }
        return {ALL: {ALL: whole}, CLASS: classes}

    def scores(self, cells: Cells, groups: Groups, effective_rows: int) -> Scores:
        matches, rows = Matches.of_cells(cells)
        counts = matches.counts(rows)
        classes: dict[str, ClassScores] = {}
        for place, name in enumerate(matches.names):
            labelled, answered, found = (int(each[place]) for each in counts)
            more = {"found": found, "wrongly_added": answered - found}
            classes[name] = {"rows": labelled, **groups[CLASS][name], **more}  # type: ignore[typeddict-item]

        def interval(goal: Goal) -> list[float]:
            resampled = matches.resampled_f1(goal, rows, effective_rows)
            return statistics.centred_interval(resampled, counts.f1(goal), effective_rows)

        scores = _scores(cells, groups, classes, interval("macro_f1"), effective_rows)
        scores["exact_match"] = scores["accuracy"]
        scores["micro_f1"] = groups[ALL][ALL]["micro_f1"]
        scores["micro_f1_interval"] = interval("micro_f1")
        scores["constant_micro_f1"] = best_constant("micro_f1", counts.labelled, rows.sum()).score
        scores["constant_macro_f1"] = best_constant("macro_f1", counts.labelled, rows.sum()).score
        return scores


Scorer = OneLabel | SeveralLabels
SCORERS: dict[TaskName, Scorer] = {"single_label": OneLabel(), "multi_label": SeveralLabels()}


def _scores(
    cells: Cells,
    groups: Groups,
    classes: dict[str, ClassScores],
    macro_f1_interval: list[float],
    effective_rows: int,
) -> Scores:
    """Copies of a text are no further evidence, so the intervals go by `effective_rows`."""
    rows, accuracy = groups[ALL][ALL]["rows"], groups[ALL][ALL]["accuracy"]
    labels: Counter[str] = Counter()
    for (label, _), count in sorted(cells.items()):
        labels[label] += count
    [(commonest, commonest_rows)] = labels.most_common(1)
    # With several labels a row, there may be no class at all.
    f1 = [each["f1"] for each in classes.values()] or [0.0]
    sizes = [each["rows"] for each in classes.values()]
    return {
        "rows": rows,
        "accuracy": accuracy,
        "accuracy_interval": statistics.wilson_interval(accuracy, effective_rows),
        "macro_f1": float(np.mean(f1)),
        "macro_f1_interval": macro_f1_interval,
        "weighted_f1": float(np.average(f1, weights=sizes)) if any(sizes) else 0.0,
        "majority_class": plain_label(commonest),
        "majority_accuracy": commonest_rows / rows,
        "classes": classes,
        "slices": {},
    }
