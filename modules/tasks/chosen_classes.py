"""The decision for every class whose probability reaches its threshold."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize
from scipy.special import log_expit, logit

from .calibration import Calibration, HeldOutLogits

# Keeps the log-odds of an answer finite.
_LEAST_DOUBT = 1e-7
# The weights of `_signs` that take the classes to be independent.
_INDEPENDENT = (1.0, 0.0, 0.0, 0.0, 0.0)


class ChosenClasses(NamedTuple):
    thresholds: tuple[float, ...]
    # Whether the class that is nearest to its threshold is given, if none reaches it.
    at_least_one: bool
    # Classes are not independent, so an answer's confidence has a calibration of its own.
    weights: tuple[float, ...] = _INDEPENDENT

    @classmethod
    def fit(
        cls, held_out: HeldOutLogits, calibration: Calibration, at_least_one: bool
    ) -> "ChosenClasses":
        classes = held_out.logits.shape[1]
        thresholds = np.broadcast_to(calibration.threshold or 0.5, classes)
        plain = cls(tuple(thresholds.tolist()), at_least_one)
        # In double precision, since the gradient is found from small differences.
        signs = plain._signs(tf.constant(held_out.logits, tf.float32)).numpy().astype(float)
        _, right = plain.judged(held_out)

        def loss(weights: np.ndarray) -> float:
            log_odds = signs @ weights
            # The penalty keeps a flawless few rows from giving certainty.
            penalty = np.sum((weights - _INDEPENDENT) ** 2) / 2
            return penalty - log_expit(np.where(right, log_odds, -log_odds)).sum()

        return plain._replace(weights=tuple(minimize(loss, _INDEPENDENT).x.round(4).tolist()))

    def __call__(self, logits: tf.Tensor, classes: list[str]) -> dict[str, tf.Tensor]:
        chosen, probabilities = self._chosen(logits), tf.sigmoid(logits)
        # TF Serving's row format needs the same shape for every text, so the list is padded.
        best, places = tf.math.top_k(tf.where(chosen, probabilities, -1.0), len(classes))
        return {
            "labels": tf.where(best >= 0, tf.gather(classes, places), ""),
            "chosen": chosen,
            "confidence": self._confidence(logits),
            "probabilities": probabilities,
        }

    def judged(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        logits = tf.constant(held_out.logits, tf.float32)
        right = (self._chosen(logits).numpy() == held_out.labels).all(1)
        return self._confidence(logits).numpy(), right

    def evidence(self, logits: tf.Tensor) -> tf.Tensor:
        """The best class's logit."""
        return tf.reduce_max(logits, 1)

    @property
    def card(self) -> dict[str, Any]:
        return {"thresholds": list(self.thresholds), "at_least_one": self.at_least_one}

    def _chosen(self, logits: tf.Tensor) -> tf.Tensor:
        scores = logits - logit(self.thresholds).astype(np.float32)
        return (lifted(scores) if self.at_least_one else scores) >= 0

    def _confidence(self, logits: tf.Tensor) -> tf.Tensor:
        """The chance that the whole answer is right."""
        return tf.sigmoid(tf.reduce_sum(self._signs(logits) * self.weights, 1))

    def _signs(self, logits: tf.Tensor) -> tf.Tensor:
        """A row for each text, of what tells whether its answer is right."""
        chosen = self._chosen(logits)
        log_chance = log_chance_of_answer(logits, chosen)
        log_odds = log_chance - tf.math.log(_LEAST_DOUBT - tf.math.expm1(log_chance))
        of_the_chosen = tf.reduce_sum(tf.where(chosen, tf.math.log_sigmoid(logits), 0.0), 1)
        size = tf.math.log1p(tf.reduce_sum(tf.cast(chosen, tf.float32), 1))
        is_empty = tf.cast(size == 0, tf.float32)
        return tf.stack([log_odds, of_the_chosen, size, is_empty, tf.ones_like(size)], 1)


def lifted(scores: Any) -> tf.Tensor:
    """With each row's best score raised to its lead over the next, if that is higher.

    It is then never below 0, and its size is still how far it is from losing its class.
    """
    # A model may have a single class.
    top, places = tf.math.top_k(tf.pad(scores, [[0, 0], [0, 1]], constant_values=-1e9), 2)
    is_best = tf.range(scores.shape[1]) == places[:, :1]
    return tf.where(is_best, tf.maximum(top[:, :1], top[:, :1] - top[:, 1:]), scores)


def log_chance_of_answer(logits: Any, chosen: Any) -> tf.Tensor:
    """That each chosen class applies and no other does, if the classes were independent."""
    return tf.reduce_sum(tf.math.log_sigmoid(tf.where(chosen, logits, -logits)), 1)
