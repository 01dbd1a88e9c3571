"""The best that a model can do with several labels a row, if it gives every text the same ones."""

from typing import NamedTuple

import numpy as np

from .card import Goal


class Constant(NamedTuple):
    score: float
    # The places of its classes, commonest first.
    classes: np.ndarray


def best_constant(goal: Goal, class_rows: np.ndarray, rows: int) -> Constant:
    """Always giving a class that n of the rows have scores 2n / (n + rows) on it."""
    commonest = np.argsort(-class_rows, kind="stable")[: np.count_nonzero(class_rows)]
    sizes = class_rows[commonest]
    if not len(sizes):
        return Constant(0.0, commonest)
    if goal == "macro_f1":
        # A class that is not given scores 0, so all are.
        return Constant(float(np.mean(2 * sizes / (sizes + rows))), commonest)
    answers = rows * np.arange(1, len(sizes) + 1)
    scores = 2 * sizes.cumsum() / (sizes.sum() + answers)
    return Constant(float(scores.max()), commonest[: scores.argmax() + 1])
