"""Makes each class's score its log-odds, by Platt's method, with rare classes held to the rest."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from .calibration import HeldOutLogits

# A class may be missing from a fold, so no score counts as further from its label than this.
FARTHEST = 15.0
# How far a class's own shift is expected to lie from what its rarity suggests.
_SPREAD = 0.5


def temperature_and_shifts(
    held_out: HeldOutLogits, rarity: np.ndarray, temperature: float | None
) -> tuple[float, tuple[float, ...]]:
    """One temperature, unless it is given, and each class's shift."""
    labels = held_out.labels
    low, high = np.quantile(held_out.logits, [0.25, 0.999])
    scale = max(high - low, 1e-3)
    centred = np.maximum((held_out.logits - low) / scale, -5).astype(np.float32)
    rarer = rarity - rarity.mean()

    def shifts_of(values: np.ndarray) -> np.ndarray:
        return values[1] + values[2] * rarer + values[3:]

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = np.float32(values[0]) * centred + shifts_of(values).astype(np.float32)
        errors, own = expit(logits) - labels, values[3:]
        loss = -log_expit(np.where(labels, logits, -logits)).sum(dtype=float)
        by_class = errors.sum(0, dtype=float)
        common = [np.sum(errors * centred, dtype=float), by_class.sum(), by_class @ rarer]
        loss += own @ own / (2 * _SPREAD**2)
        return loss, np.append(common, by_class + own / _SPREAD**2)

    slopes = (scale / temperature,) * 2 if temperature else (1e-2, 30)
    start = np.append([slopes[1] / 4, -6], np.zeros(1 + len(rarity)))
    bounds = [slopes, (-30, 30), *[(-5, 5)] * (1 + len(rarity))]
    values = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    temperature = temperature or float(f"{scale / values[0]:.4g}")
    return temperature, tuple((shifts_of(values) - low / temperature).round(4).tolist())
