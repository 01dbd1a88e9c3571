"""Multinomial naive Bayes. A test holds it to scikit-learn's, which knows only one class a row."""

import numpy as np

from ...tasks.calibration import ABSENT
from ..family import Fitting
from .features import Rows


def fit(alpha: float, rows: Rows, fitting: Fitting) -> tuple[np.ndarray, np.ndarray]:
    corpus, members = fitting.train, rows.members.multiply(rows.weights).tocsr()
    counts, sizes = (members @ rows.features).toarray().T, rows.members @ rows.weights
    all_counts, all_rows = (rows.features.T @ rows.weights)[:, np.newaxis], rows.weights.sum()

    def of_features(seen: np.ndarray) -> np.ndarray:
        smoothed = np.maximum(seen, 0) + alpha
        return np.log(smoothed / smoothed.sum(0))

    def of_classes(seen: np.ndarray) -> np.ndarray:
        return np.log(seen / all_rows, out=np.full(len(seen), ABSENT), where=seen > 0)

    fitting.advance(len(corpus))
    return (
        corpus.task.contrast(of_features(counts), lambda: of_features(all_counts - counts)),
        corpus.task.contrast(of_classes(sizes), lambda: of_classes(all_rows - sizes)),
    )
