"""Chooses the probability from which each class is given.

For calibrated probabilities, the threshold with the best F1 is half of that F1 (Lipton, Elkan and
Narayanaswamy, 2014). That is far steadier than the threshold that happens to score best.
"""

import numpy as np

from .binning import Histogram

_EDGES = np.linspace(0, 0.98, 50)
# With this many held-out rows, a class's own threshold counts as much as the mean of all.
_ROWS_TO_TRUST = 10
_LOWEST = 0.02


def thresholds_of(
    probabilities: np.ndarray, labels: np.ndarray, rarity: np.ndarray, goal: str
) -> np.ndarray:
    if goal == "accuracy":
        return np.full(len(rarity), 0.5)  # The likeliest set of classes.
    # By class and threshold: the rows that would get the class, and how many of them rightly.
    given, found, expected = (
        np.cumsum(counts[:, ::-1], 1)[:, ::-1]
        for counts in Histogram.of(probabilities, labels, _EDGES)
    )
    members = found[:, 0]
    # By what the probabilities expect, since a rare class may have no held-out row.
    own = _best_f1(expected, given, expected[:, :1]) / 2
    trust = members / (members + _ROWS_TO_TRUST)
    thresholds = trust * own + (1 - trust) * own.mean()
    if goal == "micro_f1":
        # A rare class hardly moves micro-F1, so it keeps the threshold that suits its own F1.
        common, sizes = _best_f1(found.sum(0), given.sum(0), members.sum()) / 2, np.exp(-rarity)
        weight = sizes / (sizes + sizes.mean())
        thresholds = weight * common + (1 - weight) * thresholds
    return np.maximum(thresholds, _LOWEST)


def _best_f1(found: np.ndarray, given: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.max(2 * found / np.maximum(given + members, 1e-9), -1)
