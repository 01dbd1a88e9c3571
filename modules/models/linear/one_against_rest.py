"""One scikit-learn model for each class, on features scaled by their naive-Bayes evidence."""

from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import csr_matrix

from ..family import Fitting
from .features import Rows

# Processes, since liblinear's threads share one random state and so would not repeat a seed.
# They repay their start past this many values times classes, and each copies the matrix.
_PARALLEL_WORK, _PARALLEL_VALUES = 30_000_000, 15_000_000
_ABSENT = -1e4


def fit(
    estimator: Any, evidence: float, rows: Rows, fitting: Fitting
) -> tuple[np.ndarray, np.ndarray]:
    """Where the first of two classes is only the second's absence, it scores 0."""
    (features, members, row_weights), corpus = rows, fitting.train
    classes = len(corpus.classes)
    weights, biases = np.zeros((features.shape[1], classes), np.float32), np.zeros(classes)
    targets = range(classes - corpus.output_layer.units, classes)
    each_class = (members[target].toarray().ravel() > 0 for target in targets)
    rows_with = np.bincount(features.indices, minlength=features.shape[1])
    side_by_side = _PARALLEL_WORK / len(targets) < features.nnz < _PARALLEL_VALUES
    fitted = Parallel(-1 if side_by_side else 1, return_as="generator", idle_worker_timeout=10)(
        delayed(_fit_class)(estimator, evidence, features, rows_with, its_rows, row_weights)
        for its_rows in each_class
    )
    for target, (class_weights, bias) in zip(targets, fitted, strict=True):
        weights[:, target], biases[target] = class_weights, bias
        fitting.advance(len(corpus) / len(targets))
    return weights, biases


def _fit_class(
    estimator: Any,
    evidence: float,
    features: csr_matrix,
    rows_with: np.ndarray,
    members: np.ndarray,
    row_weights: np.ndarray,
) -> tuple[np.ndarray, float]:
    scale = np.ones(features.shape[1])
    if members.all() or not members.any():
        return 0 * scale, -_ABSENT if members.any() else _ABSENT
    if evidence:
        inside = np.bincount(features[members].indices, minlength=len(scale))
        scale = _evidence(inside, rows_with - inside) ** evidence
    values = scale[features.indices]
    values *= features.data
    scaled = csr_matrix((values, features.indices, features.indptr), features.shape)
    model = estimator.fit(scaled, members, sample_weight=row_weights)
    return model.coef_[0] * scale, model.intercept_[0]


def _evidence(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The size of each feature's log-ratio of counts inside the class and outside it.

    Smoothing is shared by the sides' sizes, or every rare feature would speak for a small class.
    """
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    return np.abs(np.log((inside / share + 2) / (outside / (1 - share) + 2)))
