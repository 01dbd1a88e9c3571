"""Makes each class's score its log-odds, by Platt's method.

A class's slope and shift are each the sum of three parts: one that all classes share, one that
grows with the class's rarity, and one of its own, which stays near 0 unless its rows insist.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from .binning import Histogram
from .calibration import ABSENT, HeldOutLogits

# Scores are first scaled so that most lie near -0.5, and the highest near 0.5.
_EDGES = np.linspace(-2, 2, 201)
# The usual slope and shift on that scale, and how far each part is expected to stray.
_USUAL, _SHARED_SPREAD, _OWN_SPREAD = np.array([8.0, -2.0]), 10.0, np.array([[2], [1]], np.float32)
_LEAST_SLOPE = 0.05
# The scale is found on about this many scores.
_SAMPLE = 1_000_000


def temperatures_and_shifts(
    held_out: HeldOutLogits, rarity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    scaled, middle, width = _scaled(held_out.logits)
    histogram = Histogram.of(scaled, held_out.labels, _EDGES)
    slopes, shifts = _fitted(histogram, rarity - rarity.mean())
    temperatures = width / np.maximum(slopes, _LEAST_SLOPE)
    return temperatures, shifts - middle / temperatures


def without_own_labels(held_out: HeldOutLogits, calibrated: np.ndarray) -> np.ndarray:
    """The calibrated logits, each as if its own row had been left out of the calibration.

    Otherwise the one row of a rare class would set that class's shift, and then seem to be found.
    This is one Newton step back from the fit to all the rows.
    """
    scores, chances = _scaled(held_out.logits)[0], expit(calibrated)
    weights = chances * (1 - chances)
    # The curvature of each class's loss, in its own slope and its own shift.
    in_slope = np.sum(weights * scores**2, 0) + _OWN_SPREAD[0] ** -2
    in_shift = np.sum(weights, 0) + _OWN_SPREAD[1] ** -2
    in_both = np.sum(weights * scores, 0)
    pull = in_shift * scores**2 - 2 * in_both * scores + in_slope
    pull /= in_slope * in_shift - in_both**2
    own_effect = pull * (held_out.labels - chances) / (1 - pull * weights)
    return calibrated - own_effect.astype(np.float32)


def _scaled(logits: np.ndarray) -> tuple[np.ndarray, float, float]:
    """With the middle and the width of the range that they were scaled by."""
    sample = logits[:: 1 + logits.size // _SAMPLE]
    of_seen_classes = sample[sample >= min(ABSENT / 10, sample.max())]
    low, high = np.quantile(of_seen_classes, [0.25, 0.999])
    middle, width = float(low + high) / 2, max(float(high - low), 1e-3)
    return np.clip((logits - middle) / width, _EDGES[0], _EDGES[-1]), middle, width


def _fitted(histogram: Histogram, rarer: np.ndarray) -> np.ndarray:
    """The slopes and the shifts, as two rows."""
    # The lowest bin holds the classes that were absent, which the final model will have seen.
    rows, members, sums = (counts[:, 1:] for counts in histogram)
    scores = sums / np.maximum(rows, 1)
    shared = np.stack([np.ones_like(rarer) * _SHARED_SPREAD, rarer])

    def lines(parts: np.ndarray) -> np.ndarray:
        parts = parts.reshape(2, -1)
        return _USUAL[:, np.newaxis] + parts[:, :2] @ shared + parts[:, 2:] * _OWN_SPREAD

    def loss_and_gradient(parts: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, shifts = lines(parts)[:, :, np.newaxis]
        logits = slopes * scores + shifts
        loss = np.sum((rows - members) * logits - rows * log_expit(logits))
        errors = rows * expit(logits) - members
        of_lines = np.stack([np.sum(errors * scores, 1), errors.sum(1)])
        gradient = np.hstack([of_lines @ shared.T, of_lines * _OWN_SPREAD]).ravel()
        return loss + parts @ parts / 2, gradient + parts

    start = np.zeros(2 * (2 + len(rarer)))
    options = {"ftol": 1e-6}
    return lines(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)
