"""Chooses where a text may leave a blend early."""

import numpy as np

from .held_out import HeldOut

# What leaving early may be expected to cost: this share of the right answers, and this share more
# mistakes. Both are well under what a test set of thousands of rows can show.
_TOLERATED_LOSS, _TOLERATED_MISTAKES = 0.002, 0.04
# And the share of texts whose answers it may cost their `sure`.
_TOLERATED_DOUBT = 0.02
# What the whole blend's work for a text may be worth, in right answers. The dearest is tried first.
_PRICES = np.geomspace(3, 1e-4, 120)
# What may then be added to every margin, to keep the sure answers.
_CAUTIONS = [*np.arange(0, 8, 0.25), np.inf]


def exits(
    stages: list[np.ndarray],
    held_out: HeldOut,
    offsets: np.ndarray,
    costs: list[int],
    precision: float,
) -> tuple[list[float | None], np.ndarray]:
    """The margins that spare the most work, and the stage that then answers each held-out row."""
    task, last = held_out.task, stages[-1]
    leads = np.stack([task.margins(logits + offsets) for logits in stages[:-1]])
    # Judged by the last stage's probabilities, which are far steadier than the few rows on which
    # the stages disagree.
    gains = np.stack([task.gains(logits + offsets, last, offsets) for logits in stages])
    mistakes = 1 - task.confidences(last, np.zeros_like(offsets)).mean()
    margins = _keeping_answers(gains, mistakes, leads, costs)

    # A later stage that gives the same answer may still know better when it is wrong.
    confidences = np.stack([task.confidences(logits, offsets) for logits in stages])
    right = np.stack([task.is_right(logits + offsets, held_out.labels) for logits in stages])
    least = _sure_share(confidences[-1], right[-1], precision) - _TOLERATED_DOUBT
    for caution in _CAUTIONS:
        stage = _answering(leads, margins + caution)
        answered = (stage, np.arange(len(stage)))
        if _sure_share(confidences[answered], right[answered], precision) >= least:
            break
    return [*(None if np.isinf(m) else round(float(m), 4) for m in margins + caution), None], stage


def _keeping_answers(
    gains: np.ndarray, mistakes: float, leads: np.ndarray, costs: list[int]
) -> np.ndarray:
    """The cheapest margins that lose no more than is tolerated. `gains` is by stage and row."""
    rows = np.arange(gains.shape[1])
    least = gains[-1].mean() * (1 - min(_TOLERATED_LOSS, _TOLERATED_MISTAKES * mistakes))
    shares = np.array(costs[: len(gains)]) / sum(costs[: len(gains)])
    for price in _PRICES:
        margins = _margins(gains, leads, price * shares)
        if gains[_answering(leads, margins), rows].mean() >= least:
            return margins
    return np.full(len(leads), np.inf)


def _answering(leads: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """For each row, the first stage at which it leads by the margin."""
    return np.cumprod(leads < margins[:, np.newaxis], axis=0).sum(0)


def _sure_share(confidences: np.ndarray, right: np.ndarray, precision: float) -> float:
    """The share of rows, most confident first, whose answers are that precise together."""
    surplus = np.cumsum(right[np.argsort(-confidences)] - precision)
    return float(np.mean(surplus >= 0))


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
