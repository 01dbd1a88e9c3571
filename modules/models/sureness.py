"""When an answer can be relied on. The rule is fitted on held-out rows, and runs in the graph."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy.stats import beta

from ..tasks.calibration import HeldOutLogits
from ..tasks.task import Decision
from ..text.familiarity import Familiarity
from ..text.tokens import Tokens

# The chance with which the held-out rows must show that the precision is met.
_PROOF = 0.8
# However precise the sure answers are together, none may be likelier wrong than right.
_LEAST_CONFIDENCE = 0.5
# This share of the held-out rows, those with the least evidence, count as of no known class.
_WEAKEST_SHARE = 0.02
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
        cls, decision: Decision, held_out: HeldOutLogits, precision: float, familiarity: Familiarity
    ) -> "SureRule":
        evidence = decision.evidence(tf.constant(held_out.logits, tf.float32)).numpy()
        least_evidence = float(np.quantile(evidence, _WEAKEST_SHARE, method="lower"))
        kept = evidence >= least_evidence
        confidence, right = decision.judged(held_out)
        least_confidence = _least_confidence(confidence[kept], right[kept], precision)
        return cls(precision, least_confidence, least_evidence, familiarity, len(right))

    def __call__(self, evidence: tf.Tensor, confidence: tf.Tensor, tokens: Tokens) -> tf.Tensor:
        words = self.familiarity(tokens)
        return (
            (confidence >= (self.least_confidence or np.inf))
            & (evidence >= self.least_evidence)
            & (words["known_words"] >= _LEAST_KNOWN_WORDS)
            & (words["strangeness"] <= _MOST_STRANGENESS)
        )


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
