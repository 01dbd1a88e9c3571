"""What is fitted to a model's held-out scores: their temperature, and their lean."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from ..evaluation.statistics import macro_f1

_LEANS = np.linspace(-0.5, 1.25, 36)


class Calibration(NamedTuple):
    """The served logits are `logits / temperature + lean * rarity`."""

    temperature: float
    lean: float


class HeldOutLogits(NamedTuple):
    """A model's scores for rows that it did not learn from, and those rows' classes."""

    logits: np.ndarray
    labels: np.ndarray

    def calibration(
        self,
        rarity: np.ndarray,
        goal: str,
        temperature: float | None = None,
        lean: float | None = None,
    ) -> Calibration:
        """Fits what is not given."""
        temperature = temperature or self._temperature()
        if lean is None:
            lean = 0.0 if goal == "accuracy" else self._lean(rarity, temperature)
        return Calibration(temperature, lean)

    def _temperature(self) -> float:
        """The divisor at which mean confidence equals accuracy. It changes no answer."""
        # Smoothed, so that a flawless few rows give no certainty.
        accuracy = (np.sum(self.logits.argmax(1) == self.labels) + 1) / (len(self.labels) + 2)

        def excess(log_temperature: float) -> float:
            return softmax(self.logits / np.exp(log_temperature), axis=1).max(1).mean() - accuracy

        coldest, warmest = -6.0, 8.0
        # A model that is no better than chance has no such temperature.
        if excess(coldest) * excess(warmest) >= 0:
            return float(np.exp(warmest))
        return float(f"{np.exp(brentq(excess, coldest, warmest)):.4g}")

    def _lean(self, rarity: np.ndarray, temperature: float) -> float:
        """How much of its rarity to add to each class's score, for the best macro-F1."""
        answers = ((self.logits / temperature + lean * rarity).argmax(1) for lean in _LEANS)
        scores = [macro_f1(self.labels, said, len(rarity)) for said in answers]
        # A few rare rows make the curve jagged, and its highest spike is luck.
        smooth = np.convolve(np.pad(scores, 2, "edge"), [1, 2, 3, 2, 1], "valid").round(9)
        return round(float(min(_LEANS[smooth == smooth.max()], key=abs)), 2)
