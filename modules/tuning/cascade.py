"""Chooses where a text may leave a blend early."""

import numpy as np
from scipy.special import softmax

from ..tasks import single_label

# What leaving early may be expected to cost: this share of the right answers, and this share more
# mistakes. Both are well under what a test set of thousands of rows can show.
_TOLERATED_LOSS, _TOLERATED_MISTAKES = 0.0015, 0.025
# What the whole blend's work for a text may be worth, in right answers. The dearest is tried first.
_PRICES = np.geomspace(3, 1e-4, 120)


def exits(
    stages: list[np.ndarray], offsets: np.ndarray, costs: list[float]
) -> tuple[list[float | None], np.ndarray]:
    """The margins that spare the most work, and the stage that then answers each held-out row.

    `stages` holds each one's logits. What a row loses by leaving is judged by the last stage's
    probabilities, which are far steadier than the few rows on which the stages disagree.
    """
    worth = softmax(stages[-1], axis=1) * np.exp(offsets)
    rows = np.arange(len(worth))
    gains = np.stack([worth[rows, (logits + offsets).argmax(1)] for logits in stages])
    leads = np.stack([single_label.margins(logits + offsets) for logits in stages[:-1]])
    shares = np.array(costs[: len(stages)]) / sum(costs[: len(stages)])
    mistakes = 1 - softmax(stages[-1], axis=1).max(1).mean()
    least = gains[-1].mean() * (1 - min(_TOLERATED_LOSS, _TOLERATED_MISTAKES * mistakes))
    for price in _PRICES:
        margins = _margins(gains, leads, price * shares)
        answered_by = np.cumprod(leads < margins[:, np.newaxis], axis=0).sum(0)
        if gains[answered_by, rows].mean() >= least:
            return [*(None if np.isinf(m) else float(m) for m in margins), None], answered_by
    return [None] * len(stages), np.full(len(rows), len(stages) - 1)


def _margins(gains: np.ndarray, leads: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """From the last stage back: a row goes on where that gains more than the work costs."""
    margins, value = np.empty(len(leads)), gains[-1]
    for stage in reversed(range(len(leads))):
        going_on = value - prices[stage + 1]
        order = np.argsort(leads[stage], kind="stable")
        profits = np.cumsum((going_on - gains[stage])[order])
        passed = int(np.argmax([0, *profits]))
        margins[stage] = np.append(leads[stage][order], np.inf)[passed].round(4) if passed else 0
        value = np.where(leads[stage] < margins[stage], going_on, gains[stage])
    return margins
