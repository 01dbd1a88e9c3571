"""As `opinion`, for rows with any number of classes. `labels` is true or false for each class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit, logit

from ..evaluation.label_doubt import chance_of_being_right
from . import out_of_fold
from .opinion import Opinion

# A handful of weights needs no more than these of the classes that rows plainly lack.
_FITTED_ABSENCES = 100_000
# A class that a row lacks is always among the fitted ones if a member scores it above this.
_HIGH_SCORE = 1.0
_MOST_WRONG = 0.3


class _Sample(NamedTuple):
    """Some pairs of a row and a class."""

    clues: np.ndarray
    is_given: np.ndarray
    # How many pairs each stands for, divided by the number of rows.
    weights: np.ndarray


def word_scores(words: csr_matrix, targets: np.ndarray) -> list[np.ndarray]:
    return [out_of_fold.word_ridge(words, targets)]


def joined(members: Sequence[np.ndarray], labels: np.ndarray) -> Opinion:
    """Fits how often a true class is left off, and how often a random one is put on.

    Those rates help to rank the rows, but are no estimate of wrong labels: on loosely tagged data
    they mostly count rows that are merely hard.
    """
    clues = _clues(members, labels)
    share = labels.mean(dtype=float)
    *weights, left_off, put_on = _fitted(_sample(clues, members, labels), share)
    true = expit(
        sum(np.float32(weight) * clue for weight, clue in zip(weights, clues, strict=True))
    )
    probabilities = (1 - left_off) * true + put_on * share * (1 - true)
    return Opinion(probabilities.astype(np.float32), wrong_share=None)


def judged(probabilities: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each label is right, and the label with what seems wrong put right."""
    is_plausible = probabilities >= min(1 / labels.shape[1], 0.5)
    suggested = (labels & is_plausible) | (probabilities > 0.5)
    # Where every row has a class, a suggestion must have one too.
    if labels.any(1).all():
        emptied = np.flatnonzero(~suggested.any(1))
        suggested[emptied, probabilities[emptied].argmax(1)] = True
    return chance_of_being_right(probabilities, labels), suggested


def _clues(members: Sequence[np.ndarray], labels: np.ndarray) -> list[np.ndarray]:
    """What says whether a row has a class. Each broadcasts to rows x classes."""
    commonness = logit((labels.sum(0) + 0.5) / (len(labels) + 1)).astype(np.float32)
    clues = [np.ones(1, np.float32), commonness]
    for scores in members:
        # A score means less beside a higher one, and more for a rare class.
        clues += [scores, scores.max(1, keepdims=True), scores * (commonness.mean() - commonness)]
    return clues


def _sample(clues: list[np.ndarray], members: Sequence[np.ndarray], labels: np.ndarray) -> _Sample:
    is_telling = labels | np.any([scores > _HIGH_SCORE for scores in members], axis=0)
    step = max(1, labels.size // _FITTED_ABSENCES)
    is_drawn = np.random.default_rng(0).integers(step, size=labels.shape, dtype=np.int16) == 0
    pairs = np.nonzero(is_telling | is_drawn)
    values = np.stack([np.broadcast_to(clue, labels.shape)[pairs] for clue in clues], dtype=float)
    return _Sample(values, labels[pairs], np.where(is_telling[pairs], 1, step) / len(labels))


def _fitted(sample: _Sample, share: float) -> np.ndarray:
    """The likeliest weight of each clue, and then the two rates of mistakes, for each true class.

    `share` is that of all pairs of a row and a class which are given.
    """
    clues, is_given, weights = sample

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        true, left_off, put_on = expit(values[:-2] @ clues), values[-2], values[-1] * share
        given = (1 - left_off) * true + put_on * (1 - true)
        seen = np.where(is_given, given, 1 - given)
        slopes = weights * np.where(is_given, -1, 1) / seen
        of_clues = clues @ (slopes * (1 - left_off - put_on) * true * (1 - true))
        of_rates = [-slopes @ true, share * slopes @ (1 - true)]
        return -weights @ np.log(seen), np.append(of_clues, of_rates)

    # In the order of `_clues`, which has three for each member, and then the two rates.
    start = [-2, 0.5, *[1, 0, 0] * (len(clues) // 3), 0.02, 0.02]
    bounds = [*[(-20, 20)] * len(clues), *[(1e-4, _MOST_WRONG)] * 2]
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
