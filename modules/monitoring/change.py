"""Whether two samples' counts differ both beyond chance and by enough to matter."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..evaluation.statistics import chance_of_reaching

_SHUFFLES = 2000
# Takes the shares in each category, then and now, along the last axis.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Sample(NamedTuple):
    counts: Sequence[int]
    effective_rows: int

    def evidence(self) -> np.ndarray:
        """The counts, thinned to as many rows as are independent."""
        totals = np.cumsum(self.counts)
        return np.diff(np.round(totals * self.effective_rows / totals[-1]), prepend=0).astype(int)


class Change(NamedTuple):
    # The distance, less what chance alone gives samples of these sizes.
    size: float
    # How often dealing the rows of both at random puts them so far apart.
    chance: float


def change(then: Sample, now: Sample, distance: Distance) -> Change:
    first, second = then.evidence(), now.evidence()
    both = first + second
    dealt = np.random.default_rng(0).multivariate_hypergeometric(both, second.sum(), _SHUFFLES)
    by_luck = distance((both - dealt) / first.sum(), dealt / second.sum())
    found = float(distance(first / first.sum(), second / second.sum()))
    size = np.sqrt(max(found**2 - np.mean(by_luck**2), 0))
    return Change(float(size), chance_of_reaching(found, by_luck))


def moved(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The share of the rows that would have to change category."""
    return np.abs(now - then).sum(axis=-1) / 2


def of_any_category(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    return np.abs(rise(then, now)).max(axis=-1)


def either_way(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """For categories in order: the largest change in the share up to any of them."""
    return of_any_category(then.cumsum(axis=-1), now.cumsum(axis=-1))


def upwards(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The same, but only towards the last."""
    return rise(now.cumsum(axis=-1), then.cumsum(axis=-1)).max(axis=-1).clip(min=0)


def rise(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """Cohen's h, on which 50% to 60% is as far as 1% to 4%."""
    before, after = (np.arcsin(np.sqrt(shares.round(12).clip(0, 1))) for shares in (then, now))
    return 2 * (after - before)
