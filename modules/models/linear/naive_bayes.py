"""Multinomial naive Bayes. A test holds it to scikit-learn's, which knows only one class a row."""

import numpy as np
from scipy.sparse import csr_matrix

from ..family import Fitting

# Stands for the logarithm of the share of a class with no training row.
_ABSENT = -1e4


def fit(
    alpha: float, features: csr_matrix, row_weights: np.ndarray, fitting: Fitting
) -> tuple[np.ndarray, np.ndarray]:
    corpus = fitting.train
    members = corpus.task.members(corpus.labels, len(corpus.classes)).multiply(row_weights).tocsr()
    counts, rows = (members @ features).toarray().T, np.asarray(members.sum(1)).ravel()
    all_counts, all_rows = (features.T @ row_weights)[:, np.newaxis], row_weights.sum()

    def of_features(seen: np.ndarray) -> np.ndarray:
        smoothed = np.maximum(seen, 0) + alpha
        return np.log(smoothed / smoothed.sum(0))

    def of_classes(seen: np.ndarray) -> np.ndarray:
        return np.log(seen / all_rows, out=np.full(len(seen), _ABSENT), where=seen > 0)

    fitting.advance(len(corpus))
    return (
        corpus.task.contrast(of_features(counts), lambda: of_features(all_counts - counts)),
        corpus.task.contrast(of_classes(rows), lambda: of_classes(all_rows - rows)),
    )
