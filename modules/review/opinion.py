"""Joins several models' out-of-fold scores into one opinion of labels that may be wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

from ..tasks.temperature import temperature_of
from . import out_of_fold

# A handful of weights needs no more scores than these, or than those of this many rows.
_FITTED_SCORES, _FITTED_ROWS = 200_000, 1000
_MOST_WRONG = 0.4


class Opinion(NamedTuple):
    # Calibrated as a served model's are, so that the two can be ranked together.
    probabilities: np.ndarray
    # Of the labels. None where it cannot be estimated.
    wrong_share: float | None


def word_scores(words: csr_matrix, targets: np.ndarray) -> list[np.ndarray]:
    return [out_of_fold.naive_bayes(words, targets), out_of_fold.word_ridge(words, targets)]


def joined(members: Sequence[np.ndarray], labels: np.ndarray) -> Opinion:
    """Takes each label to be either the true class or a random other one, and fits how often.

    Mistakes on hard texts are explained by unsure scores. Those on easy texts cannot be.
    """
    wanted = max(_FITTED_SCORES // members[0].shape[1], _FITTED_ROWS)
    sample = slice(None, None, max(1, len(labels) // wanted))
    scores = np.stack([member - member.mean(1, keepdims=True) for member in members])
    scores /= scores.std((1, 2), keepdims=True) + 1e-9
    *weights, wrong_share = _fitted(scores[:, sample], labels[sample])
    logits = np.tensordot(np.array(weights, np.float32), scores, 1)
    temperature = temperature_of(logits[sample], labels[sample])
    return Opinion(softmax(logits / temperature, axis=1), float(wrong_share))


def judged(probabilities: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each label, and the label that would be likelier, if any is."""
    given = probabilities[np.arange(len(labels)), labels]
    return given, np.where(given < probabilities.max(1), probabilities.argmax(1), labels)


def _fitted(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The likeliest weight of each member, and then the likeliest share of wrong labels."""
    rows, others = np.arange(len(labels)), scores.shape[2] - 1

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, wrong = values[:-1], values[-1]
        errors = softmax(np.tensordot(weights, scores, 1), axis=1)
        right = errors[rows, labels]
        by_mistake = (1 - right) / others
        seen = (1 - wrong) * right + wrong * by_mistake
        errors[rows, labels] -= 1
        errors *= ((1 - wrong - wrong / others) * right / seen)[:, np.newaxis]
        of_weights = np.tensordot(scores, errors, 2) / len(labels)
        return -np.log(seen).mean(), np.append(of_weights, np.mean((right - by_mistake) / seen))

    scores = scores.astype(float)
    start = [*[1 / len(scores)] * len(scores), 0.05]
    bounds = [*[(0, 20)] * len(scores), (1e-6, _MOST_WRONG)]
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
