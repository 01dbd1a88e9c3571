"""What turns a model's raw scores into probabilities, and those into answers."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

# The logit of a class that had no training row, as may happen in a fold.
ABSENT = -1e4


class HeldOutLogits(NamedTuple):
    """A model's scores for rows that it did not learn from, and those rows' labels."""

    logits: np.ndarray
    labels: np.ndarray


class Calibration(NamedTuple):
    """These are settings of every family, which says what they mean. None is not fitted."""

    temperature: float | tuple[float, ...] | None = None
    lean: float | None = None
    shifts: tuple[float, ...] | None = None
    threshold: float | tuple[float, ...] | None = None

    def as_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def applied(self, logits: Any) -> Any:
        """The logits of the calibrated probabilities, from an array or a tensor."""
        logits = logits / np.array(self.temperature or 1, np.float32)
        return logits if self.shifts is None else logits + np.array(self.shifts, np.float32)

    def favours(self, rarity: np.ndarray) -> np.ndarray:
        """What the lean adds to each class's calibrated logit."""
        return (self.lean or 0) * rarity

    @property
    def bars(self) -> np.ndarray:
        """The thresholds, as logits."""
        return logit(np.asarray(self.threshold or 0.5, np.float32))

    def offsets(self, rarity: np.ndarray) -> np.ndarray:
        """What is added to calibrated logits to give the scores that `Task.answers` takes."""
        return self.favours(rarity) - self.bars
