"""One model for each class, on features scaled by their naive-Bayes evidence."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed

from ...tasks.calibration import ABSENT
from ..family import Fitting
from .features import Rows
from .solver import Problem

Solver = Callable[[Problem, float, int], np.ndarray]
# How near to its best a model must come, in its scores.
_TOLERANCE = 0.05


def fit(
    solver: Solver, c: float, evidence: float, rows: Rows, fitting: Fitting
) -> tuple[np.ndarray, np.ndarray]:
    """Where the first of two classes is only the second's absence, it scores 0."""
    features, corpus = rows.features, fitting.train
    classes, width = len(corpus.classes), features.shape[1]
    rows_with = np.bincount(features.indices, minlength=width).astype(np.float32)
    # Unsigned, so that numba does not look for negative indexes.
    matrix = features.data, features.indices.astype(np.uint32), features.indptr.astype(np.uint32)

    def fit_class(target: int) -> np.ndarray:
        members = rows.members[target].toarray().ravel() > 0
        if members.all() or not members.any():
            return np.append(np.zeros(width), -ABSENT if members.any() else ABSENT)
        stretch = np.ones(width, np.float32)
        if evidence:
            inside = np.bincount(features[members].indices, minlength=width).astype(np.float32)
            stretch = _evidence(inside, rows_with - inside) ** np.float32(2 * evidence)
        signs = np.where(members, np.float32(1), np.float32(-1))
        return solver(Problem(*matrix, signs, c * rows.weights, stretch), _TOLERANCE, fitting.seed)

    table = np.zeros((classes, width + 1), np.float32)
    targets = range(classes - corpus.output_layer.units, classes)
    threads = Parallel(-1, prefer="threads", return_as="generator")
    for target, weights in zip(targets, threads(map(delayed(fit_class), targets)), strict=True):
        table[target] = weights
        fitting.advance(len(corpus) / len(targets))
    return table[:, :-1].T, table[:, -1]


def _evidence(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The size of each feature's log-ratio of counts inside the class and outside it.

    Smoothing is shared by the sides' sizes, or every rare feature would speak for a small class.
    """
    share = np.float32((inside.sum() + 1) / (inside.sum() + outside.sum() + 2))
    return np.abs(np.log((inside / share + 2) / (outside / (1 - share) + 2)))
