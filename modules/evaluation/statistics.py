"""How far a score can be trusted."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binom

_Z_95 = 1.959964
_RESAMPLES = 500


def wilson_interval(share: float, rows: int) -> list[float]:
    spread = _Z_95**2 / rows
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return [float((centre - half) / (1 + spread)), float((centre + half) / (1 + spread))]


def macro_f1_interval(
    labels: Sequence[str], answers: Sequence[str], rows: Sequence[int]
) -> list[float]:
    """A 95% bootstrap interval, drawn from the counts of each (label, answer)."""
    names, places = np.unique([*labels, *answers], return_inverse=True)
    truth, said = places.reshape(2, -1)
    counts, random = np.asarray(rows), np.random.default_rng(0)

    def resampled() -> float:
        drawn = random.multinomial(counts.sum(), counts / counts.sum())
        return macro_f1(truth, said, len(names), drawn)

    return np.quantile([resampled() for _ in range(_RESAMPLES)], [0.025, 0.975]).tolist()


def macro_f1(
    labels: np.ndarray, answers: np.ndarray, classes: int, rows: np.ndarray | int = 1
) -> float:
    """Over the classes that occur as a label or as an answer, as scikit-learn has it."""
    weights = np.broadcast_to(rows, labels.shape)
    right = np.bincount(labels, weights * (labels == answers), classes)
    either = np.bincount(labels, weights, classes) + np.bincount(answers, weights, classes)
    return float(np.mean(2 * right[either > 0] / either[either > 0]))


def chance_of_lead(leader_right: np.ndarray, other_right: np.ndarray) -> float:
    """McNemar's exact one-sided test: how often equal models would give so large a lead."""
    wins, losses = np.sum(leader_right & ~other_right), np.sum(~leader_right & other_right)
    return float(binom.sf(wins - 1, wins + losses, 0.5))
