"""Turns the unlabelled texts that a head is surest of into more training rows."""

import math

import numpy as np

from .head import Regression

# The first head's. Whatever penalty the second is tried with, its rows are the same.
_PENALTY = 0.3
# Of each class, so that the easy classes do not crowd out the rest.
_SHARE_TAKEN = 0.5


def with_guessed_rows(
    vectors: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    class_weights: np.ndarray,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows, and after them the surer half of the texts taken for each class."""
    if not len(unlabelled):
        return vectors, labels
    scores = Regression(vectors, labels, class_weights, seed).head(_PENALTY).score(unlabelled)
    guesses, (second, first) = scores.argmax(1), np.partition(scores, -2, axis=1)[:, -2:].T
    surest_first = np.argsort(second - first, kind="stable")
    by_class = (surest_first[guesses[surest_first] == guess] for guess in np.unique(guesses))
    taken = np.concatenate([rows[: math.ceil(_SHARE_TAKEN * len(rows))] for rows in by_class])
    return np.concatenate([vectors, unlabelled[taken]]), np.concatenate([labels, guesses[taken]])
