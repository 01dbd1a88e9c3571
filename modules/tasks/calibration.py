"""Makes a model's confidence mean how often it is right."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor at which mean confidence equals accuracy. It changes no answer."""
    # Smoothed, so that a flawless few rows give no certainty.
    accuracy = (np.sum(logits.argmax(1) == labels) + 1) / (len(labels) + 2)

    def excess(log_temperature: float) -> float:
        return softmax(logits / np.exp(log_temperature), axis=1).max(1).mean() - accuracy

    coldest, warmest = -6.0, 8.0
    # A model that is no better than chance has no such temperature.
    if excess(coldest) * excess(warmest) >= 0:
        return float(np.exp(warmest))
    return float(f"{np.exp(brentq(excess, coldest, warmest)):.4g}")
