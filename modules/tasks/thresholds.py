"""Chooses the probability from which each class is given."""

import numpy as np

_THRESHOLDS = np.linspace(0.05, 0.7, 27)


def f1_scores(answers: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Micro-F1, and macro-F1 over the classes that occur as a label or as an answer."""
    found, either = np.sum(answers & labels, 0), answers.sum(0) + labels.sum(0)
    if not either.any():
        return 0.0, 0.0
    by_class = 2 * found[either > 0] / either[either > 0]
    return float(2 * found.sum() / either.sum()), float(by_class.mean())


def thresholds_of(probabilities: np.ndarray, labels: np.ndarray, goal: str) -> tuple[float, ...]:
    best = max(_THRESHOLDS, key=lambda each: f1_scores(probabilities >= each, labels)[0])
    return (round(float(best), 4),) * labels.shape[1]
