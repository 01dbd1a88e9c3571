"""Calibrates a softmax on held-out rows: its temperature, and its lean."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from ..evaluation.statistics import macro_f1

_LEANS = np.linspace(-0.5, 1.25, 36)


def temperature_of(logits: np.ndarray, labels: np.ndarray) -> float:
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


def lean_of(logits: np.ndarray, labels: np.ndarray, rarity: np.ndarray) -> float:
    """How much of its rarity to add to each class's calibrated logit, for the best macro-F1."""
    answers = ((logits + lean * rarity).argmax(1) for lean in _LEANS)
    scores = [macro_f1(labels, said, len(rarity)) for said in answers]
    # A few rare rows make the curve jagged, and its highest spike is luck.
    smooth = np.convolve(np.pad(scores, 2, "edge"), [1, 2, 3, 2, 1], "valid").round(9)
    return round(float(min(_LEANS[smooth == smooth.max()], key=abs)), 2)
