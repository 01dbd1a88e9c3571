"""When an answer can be relied on. The rule is fitted on held-out rows, and runs in the graph."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy.special import softmax
from scipy.stats import beta

from ..text.familiarity import Familiarity
from ..text.tokens import Tokens

# The chance with which the held-out rows must show that the precision is met.
_PROOF = 0.8
# However precise the sure answers are together, none may be likelier wrong than right.
_LEAST_CONFIDENCE = 0.5
# This share of the held-out rows, those with the least evidence, count as of no known class.
_WEAKEST_SHARE = 0.02
# No class counts as further behind than this, since one may have had no training row.
_FARTHEST = 40.0
_LEAST_KNOWN_WORDS, _MOST_STRANGENESS = 0.5, 3.0


class SureRule(NamedTuple):
    precision: float
    # None if the held-out rows cannot promise the precision. No answer is then sure.
    least_confidence: float | None
    least_evidence: float
    familiarity: Familiarity
    held_out_rows: int

    @classmethod
    def fit(
        cls, logits: np.ndarray, labels: np.ndarray, precision: float, familiarity: Familiarity
    ) -> "SureRule":
        evidence = _evidence(tf.constant(logits, tf.float32)).numpy()
        least_evidence = float(np.quantile(evidence, _WEAKEST_SHARE, method="lower"))
        kept = evidence >= least_evidence
        confidence, right = softmax(logits[kept], axis=1).max(1), (logits.argmax(1) == labels)[kept]
        least_confidence = _least_confidence(confidence, right, precision)
        return cls(precision, least_confidence, least_evidence, familiarity, len(labels))

    def __call__(self, logits: tf.Tensor, confidence: tf.Tensor, tokens: Tokens) -> tf.Tensor:
        words = self.familiarity(tokens)
        return (
            (confidence >= (self.least_confidence or np.inf))
            & (_evidence(logits) >= self.least_evidence)
            & (words["known_words"] >= _LEAST_KNOWN_WORDS)
            & (words["strangeness"] <= _MOST_STRANGENESS)
        )


def _evidence(logits: tf.Tensor) -> tf.Tensor:
    """How far the best class stands above them all.

    Confidence only sets it against the next few, so a text of no class can still get plenty.
    """
    behind = tf.reduce_max(logits, 1, keepdims=True) - logits
    return tf.reduce_mean(tf.minimum(behind, _FARTHEST), 1)


def _least_confidence(confidence: np.ndarray, right: np.ndarray, precision: float) -> float | None:
    """The lowest at and above which the answers are shown to be precise enough."""
    order = np.argsort(-confidence, kind="stable")
    confidence, hits = confidence[order], np.cumsum(right[order])
    misses = np.arange(1, len(order) + 1) - hits
    # A threshold cannot part rows of equal confidence.
    is_edge = np.append(confidence[:-1] > confidence[1:], True) & (hits > 0)
    # Clopper and Pearson's lower bound.
    shown = is_edge & (beta.ppf(1 - _PROOF, np.maximum(hits, 1), misses + 1) >= precision)
    if not shown.any():
        return None
    # A little lower, since the graph's probabilities are rounded.
    return max(float(confidence[shown][-1]) - 1e-6, _LEAST_CONFIDENCE)
