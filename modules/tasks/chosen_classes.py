"""The decision for every class whose probability reaches its threshold."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize
from scipy.special import log_expit

from .calibration import Calibration, HeldOutLogits

# Keeps the log-odds of an answer finite.
_LEAST_DOUBT = 1e-7


class ChosenClasses(NamedTuple):
    thresholds: tuple[float, ...]
    # Classes are not independent, so the product of their probabilities is calibrated again.
    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(cls, held_out: HeldOutLogits, calibration: Calibration) -> "ChosenClasses":
        classes = held_out.logits.shape[1]
        plain = cls(tuple(np.broadcast_to(calibration.threshold or 0.5, classes).tolist()))
        logits = tf.constant(held_out.logits, tf.float32)
        odds, (_, right) = plain._log_odds(logits).numpy(), plain.judged(held_out)

        def loss(values: np.ndarray) -> float:
            fitted = values[0] * odds + values[1]
            # The penalty keeps a flawless few rows from giving certainty.
            penalty = np.sum((values - [1, 0]) ** 2)
            return penalty - log_expit(np.where(right, fitted, -fitted)).sum()

        slope, shift = minimize(loss, [1, 0], bounds=[(0.05, 5), (-10, 10)]).x.round(4).tolist()
        return plain._replace(slope=slope, shift=shift)

    def __call__(self, logits: tf.Tensor, classes: list[str]) -> dict[str, tf.Tensor]:
        chosen, probabilities = self._chosen(logits), tf.sigmoid(logits)
        # TF Serving's row format needs the same shape for every text, so the list is padded.
        best, places = tf.math.top_k(tf.where(chosen, probabilities, -np.inf), len(classes))
        return {
            "labels": tf.where(best > -np.inf, tf.gather(classes, places), ""),
            "chosen": chosen,
            "confidence": self._confidence(logits),
            "probabilities": probabilities,
        }

    def judged(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        logits = tf.constant(held_out.logits, tf.float32)
        right = (self._chosen(logits).numpy() == held_out.labels).all(1)
        return self._confidence(logits).numpy(), right

    def evidence(self, logits: tf.Tensor) -> tf.Tensor:
        """The best class's logit. Where rows of no class are common, that is no sign of a fault."""
        return tf.reduce_max(logits, 1)

    @property
    def card(self) -> dict[str, Any]:
        return {"thresholds": list(self.thresholds)}

    def _chosen(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(logits) >= self.thresholds

    def _confidence(self, logits: tf.Tensor) -> tf.Tensor:
        """The chance that the whole answer is right."""
        return tf.sigmoid(self.slope * self._log_odds(logits) + self.shift)

    def _log_odds(self, logits: tf.Tensor) -> tf.Tensor:
        log_chance = log_chance_of_answer(logits, self._chosen(logits))
        return log_chance - tf.math.log(_LEAST_DOUBT - tf.math.expm1(log_chance))


def log_chance_of_answer(logits: Any, chosen: Any) -> tf.Tensor:
    """That each chosen class applies and no other does, if the classes were independent."""
    return tf.reduce_sum(tf.math.log_sigmoid(tf.where(chosen, logits, -logits)), 1)
