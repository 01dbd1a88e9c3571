"""Chooses the unlabelled rows whose labels would teach the model most."""

from collections.abc import Callable, Sequence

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


def listing(
    rows: list[Unlabelled], classes: list[str], probabilities: Callable[[list[str]], np.ndarray]
) -> list[NextRow]:
    """The rows that are bound for the test stay random, or it would fill with the hardest texts."""
    sample = rows[:ROWS]
    pool = [row for row in rows if not row.is_for_test]
    wanted = sum(not row.is_for_test for row in sample)
    pool = _least_sure(pool, _CANDIDATES * wanted, probabilities)
    texts = [row.text for row in pool]
    chosen = iter(choose(texts, probabilities(texts), wanted) if wanted else ())
    listed = [row if row.is_for_test else pool[next(chosen)] for row in sample]
    answers = probabilities([row.text for row in listed])
    return [
        sheets.next_row(row.text, row.place, classes[p.argmax()], p.max(), row.is_for_test)
        for row, p in zip(listed, answers, strict=True)
    ]


def choose(texts: Sequence[str], probabilities: np.ndarray, count: int) -> list[int]:
    """Unsure texts that stand for many other unsure ones. Any first few are a good choice too."""
    margins = _margins(probabilities)
    candidates = np.argsort(margins, kind="stable")[: _CANDIDATES * count]
    likeness = _likeness([texts[n] for n in candidates], probabilities[candidates])
    doubt, covered = 1 - margins[candidates], np.zeros(len(candidates), np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        gains = np.maximum(likeness - covered, 0) @ doubt
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return candidates[chosen].tolist()


def _least_sure(
    rows: list[Unlabelled], count: int, probabilities: Callable[[list[str]], np.ndarray]
) -> list[Unlabelled]:
    """Keeps only each row's margin, since there may be thousands of classes."""
    parts = (rows[n : n + _SCORED_AT_ONCE] for n in range(0, len(rows), _SCORED_AT_ONCE))
    margins = [x for part in parts for x in _margins(probabilities([row.text for row in part]))]
    return [rows[n] for n in np.argsort(margins, kind="stable")[:count]]


def _margins(probabilities: np.ndarray) -> np.ndarray:
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return first - second


def _likeness(texts: list[str], probabilities: np.ndarray) -> np.ndarray:
    """Half by their words, and half by the classes that the model wavers between."""
    counts = HashingVectorizer(binary=True, norm=None).transform(x[:CHARACTERS_KEPT] for x in texts)
    words, roots = TfidfTransformer().fit_transform(counts), np.sqrt(probabilities)
    return ((words @ words.T).toarray() + roots @ roots.T).astype(np.float32) / 2
