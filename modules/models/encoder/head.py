"""The head over a frozen encoder: ridge regression on a text's likeness to some landmarks.

That is kernel ridge regression by Nyström's method. It has a closed form, and on held-out rows
it was right more often than logistic regression.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.linalg
import tensorflow as tf

from ...tasks import Task

_LANDMARKS = 2500
# A landmark is the mean of this many texts of a class, so that it gives away no one text.
_TEXTS_A_LANDMARK = 3
# Scores crowd at 0 and 1. Stretching those within this of 0 makes them more like log-odds.
_STRETCH = 0.15
_EVEN_ODDS = float(np.arcsinh(0.5 / _STRETCH))
# How much each earlier layer counts beside the last. Some tasks want more, and some none.
_EARLIER_WEIGHT = 0.4
_CHUNK_ROWS = 2048


class Examples(NamedTuple):
    """The rows that a head learns from."""

    vectors: np.ndarray
    labels: np.ndarray
    task: Task
    class_weights: np.ndarray

    def with_more(self, vectors: np.ndarray, labels: np.ndarray) -> "Examples":
        return self._replace(
            vectors=np.concatenate([self.vectors, vectors]),
            labels=np.concatenate([self.labels, labels]),
        )


class Directions(tf.Module):
    """Centres each tapped layer's vector, and joins them into one of length 1."""

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.centre = tf.Variable(vectors.mean(0, dtype=np.float32), trainable=False)

    def __call__(self, vectors: tf.Tensor | np.ndarray) -> tf.Tensor:
        taps, width = self.centre.shape
        unit = tf.math.l2_normalize(tf.cast(vectors, tf.float32) - self.centre, 2)
        weights = np.array([*[_EARLIER_WEIGHT] * (taps - 1), 1], np.float32)[:, np.newaxis]
        return tf.reshape(unit * (weights / np.linalg.norm(weights)), [-1, taps * width])


class Likeness(tf.Module):
    def __init__(self, examples: Examples, seed: int) -> None:
        super().__init__()
        vectors, labels, task, _ = examples
        self.directions = Directions(vectors)
        # Of a large set, a sample is enough to find neighbours in.
        sample = np.random.default_rng(seed).permutation(len(labels))[: 8 * _LANDMARKS]
        directions, groups = self.directions(vectors[sample]), task.groups(labels[sample])
        cosines = tf.matmul(directions[:_LANDMARKS], directions, transpose_b=True).numpy()
        cosines[groups[:_LANDMARKS, np.newaxis] != groups] -= 2
        _, nearest = tf.math.top_k(cosines, min(_TEXTS_A_LANDMARK, len(groups)))
        means = tf.reduce_sum(tf.gather(directions, nearest), 1)
        self.landmarks = tf.Variable(tf.transpose(tf.math.l2_normalize(means, 1)))

    def __call__(self, vectors: tf.Tensor | np.ndarray) -> tf.Tensor:
        return self.of_directions(self.directions(vectors))

    def of_directions(self, directions: tf.Tensor) -> tf.Tensor:
        return tf.exp(directions @ self.landmarks - 1)


class Head(tf.Module):
    def __init__(self, likeness: Likeness, weights: np.ndarray, biases: np.ndarray) -> None:
        super().__init__()
        self.likeness = likeness
        self.weights, self.biases = (tf.Variable(x.astype(np.float32)) for x in (weights, biases))

    def __call__(self, vectors: tf.Tensor | np.ndarray) -> tf.Tensor:
        scores = self.likeness(vectors) @ self.weights + self.biases
        return tf.asinh(scores / _STRETCH) - _EVEN_ODDS

    def score(self, vectors: np.ndarray) -> np.ndarray:
        return np.concatenate([self(vectors[rows]) for rows in _chunks(len(vectors))])


class Regression:
    """The sums over the training rows, from which a head follows for any penalty."""

    def __init__(self, examples: Examples, seed: int) -> None:
        vectors, labels, task, class_weights = examples
        self._likeness = Likeness(examples, seed)
        landmarks, classes = self._likeness.landmarks.shape[1], len(class_weights)
        row_weights = task.row_weights(labels, class_weights)
        # In double precision: the columns are so alike that single loses the differences.
        products, sums = np.zeros((landmarks, landmarks)), np.zeros((landmarks, classes))
        self._means = np.zeros(landmarks)
        for rows in _chunks(len(labels)):
            roots = np.sqrt(row_weights[rows])[:, np.newaxis]
            features = self._likeness(vectors[rows]).numpy() * roots
            products += features.T @ features
            sums += features.T @ (task.targets(labels[rows], classes) * roots)
            self._means += roots.ravel() @ features / row_weights.sum()
        totals = task.members(labels, classes) @ row_weights
        self._shares = totals / row_weights.sum()
        # Centred, so that the biases go unpenalised.
        products -= row_weights.sum() * np.outer(self._means, self._means)
        self._products, self._sums = products, sums - np.outer(self._means, totals)
        own = self._likeness.of_directions(tf.transpose(self._likeness.landmarks))
        # Two landmarks may be equal.
        self._roughness = own.numpy() + 1e-3 * np.eye(landmarks, dtype=np.float32)

    def head(self, penalty: float) -> Head:
        factor = scipy.linalg.cho_factor(
            self._products + penalty * self._roughness, overwrite_a=True
        )
        weights = scipy.linalg.cho_solve(factor, self._sums)
        return Head(self._likeness, weights, self._shares - self._means @ weights)


def _chunks(rows: int) -> Iterator[slice]:
    return (slice(first, first + _CHUNK_ROWS) for first in range(0, rows, _CHUNK_ROWS))
