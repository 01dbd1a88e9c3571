"""Chooses the unlabelled rows whose labels would teach the model most."""

from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from ..data.sampling import CHARACTERS_KEPT
from ..data.unlabelled import Unlabelled
from . import sheets
from .sheets import NextRow

ROWS = 200
# The rows are chosen among this many times as many of the least sure.
_CANDIDATES = 5
_SCORED_AT_ONCE = 1024
_RANDOM = "random, for the test"

# From texts to each class's probability.
Scorer = Callable[[list[str]], np.ndarray]


def listing(
    rows: list[Unlabelled], classes: list[str], probabilities: Scorer, *, first_round: bool = False
) -> list[NextRow]:
    """The rows that are bound for the test stay random, or it would fill with the hardest texts.

    The `first_round` will be all that a model learns from, so it needs easy texts too.
    """
    sample = rows[:ROWS]
    wanted = sum(not row.is_for_test for row in sample)
    pool, most = [row for row in rows if not row.is_for_test], _CANDIDATES * wanted
    pool, scores = _least_sure(pool[:most] if first_round else pool, most, classes, probabilities)
    texts, pick = [row.text for row in pool], _typical if first_round else choose
    why = "typical" if first_round else "unsure"
    chosen = (
        ((pool[n], scores[n], why) for n in pick(texts, scores, wanted)) if wanted else iter(())
    )
    for_test = [row for row in sample if row.is_for_test]
    at_random = zip(for_test, probabilities([row.text for row in for_test]), repeat(_RANDOM))
    return [
        sheets.next_row(row.text, row.place, classes[score.argmax()], score.max(), reason)
        for row, score, reason in (next(at_random if x.is_for_test else chosen) for x in sample)
    ]


def choose(texts: Sequence[str], probabilities: np.ndarray, count: int) -> list[int]:
    """Unsure texts that stand for many other unsure ones."""
    margins = _margins(probabilities)
    candidates = np.argsort(margins, kind="stable")[: _CANDIDATES * count]
    likeness = _likeness([texts[n] for n in candidates], probabilities[candidates])
    return candidates[_covering(likeness, 1 - margins[candidates], count)].tolist()


def _typical(texts: Sequence[str], probabilities: np.ndarray, count: int) -> list[int]:
    return _covering(_likeness(texts, probabilities), np.ones(len(texts), np.float32), count)


def _covering(likeness: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """Each next one is likest to what is not yet covered, so any first few are a good choice."""
    covered = np.zeros(len(weights), np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(weights))):
        gains = np.maximum(likeness - covered, 0) @ weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return chosen


def _least_sure(
    rows: list[Unlabelled], count: int, classes: list[str], probabilities: Scorer
) -> tuple[list[Unlabelled], np.ndarray]:
    """With their probabilities. No others are kept, since there may be thousands of classes."""
    kept: list[Unlabelled] = []
    scores = np.empty((0, len(classes)), np.float32)
    for first in range(0, len(rows), _SCORED_AT_ONCE):
        part = rows[first : first + _SCORED_AT_ONCE]
        kept += part
        scores = np.concatenate([scores, probabilities([row.text for row in part])])
        order = np.argsort(_margins(scores), kind="stable")[:count]
        kept, scores = [kept[n] for n in order], scores[order]
    return kept, scores


def _margins(probabilities: np.ndarray) -> np.ndarray:
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return first - second


def _likeness(texts: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
    """Half by their words, and half by the classes that the model wavers between."""
    counts = HashingVectorizer(binary=True, norm=None).transform(x[:CHARACTERS_KEPT] for x in texts)
    words, roots = TfidfTransformer().fit_transform(counts), np.sqrt(probabilities)
    return ((words @ words.T).toarray() + roots @ roots.T).astype(np.float32) / 2
