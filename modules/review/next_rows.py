"""Chooses the unlabelled rows whose labels would teach the model most."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from ..data.sampling import CHARACTERS_KEPT
from ..data.unlabelled import Unlabelled
from ..label_sets import TaskName
from . import sheets
from .sheets import NextRow

ROWS = 200
# The rows are chosen among this many times as many of the least sure.
_CANDIDATES = 5
_SCORED_AT_ONCE = 1024
_RANDOM = "random, for the test"


class Model(Protocol):
    def probabilities(self, texts: list[str]) -> np.ndarray: ...
    def classify(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]: ...


def listing(
    rows: list[Unlabelled], model: Model, task: TaskName, *, first_round: bool = False
) -> list[NextRow]:
    """The rows that are bound for the test stay random, or it would fill with the hardest texts.

    The `first_round` will be all that a model learns from, so it needs easy texts too.
    """
    sample = rows[:ROWS]
    wanted = sum(not row.is_for_test for row in sample)
    candidates = _CANDIDATES * wanted
    pool = [row for row in rows if not row.is_for_test]
    if first_round:
        pool = pool[:candidates]
    pool, scores = _least_sure(pool, candidates, model, task)
    texts = [row.text for row in pool]
    if not wanted:
        picked = []
    elif first_round:
        picked = _typical(texts, scores, wanted)
    else:
        picked = choose(texts, scores, wanted, task)
    why = "typical" if first_round else "unsure"
    # The chosen rows take the places of the sample's rows that are not for the test.
    chosen = (pool[n] for n in picked)
    listed = [row if row.is_for_test else next(chosen) for row in sample]
    labels, confidences = model.classify([row.text for row in listed])
    return [
        sheets.next_row(row.text, row.place, label, confidence, _RANDOM if row.is_for_test else why)
        for row, label, confidence in zip(listed, labels, confidences, strict=True)
    ]


def choose(
    texts: Sequence[str], probabilities: np.ndarray, count: int, task: TaskName = "single_label"
) -> list[int]:
    """Unsure texts that stand for many other unsure ones."""
    sureness = _SURENESS[task](probabilities)
    candidates = np.argsort(sureness, kind="stable")[: _CANDIDATES * count]
    likeness = _likeness([texts[n] for n in candidates], probabilities[candidates])
    return candidates[_covering(likeness, 1 - sureness[candidates], count)].tolist()


def _typical(texts: Sequence[str], probabilities: np.ndarray, count: int) -> list[int]:
    return _covering(_likeness(texts, probabilities), np.ones(len(texts), np.float32), count)


def _covering(likeness: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """Each pick is the one most like the texts not yet covered, so any first few choose well."""
    covered = np.zeros(len(weights), np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(weights))):
        gains = np.maximum(likeness - covered, 0) @ weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return chosen


def _least_sure(
    rows: list[Unlabelled], count: int, model: Model, task: TaskName
) -> tuple[list[Unlabelled], np.ndarray]:
    """With their probabilities. No others are kept, since there may be thousands of classes."""
    kept: list[Unlabelled] = []
    scores = model.probabilities([])
    for first in range(0, len(rows), _SCORED_AT_ONCE):
        part = rows[first : first + _SCORED_AT_ONCE]
        kept += part
        scores = np.concatenate([scores, model.probabilities([row.text for row in part])])
        order = np.argsort(_SURENESS[task](scores), kind="stable")[:count]
        kept, scores = [kept[n] for n in order], scores[order]
    return kept, scores


def _lead_of_best_class(probabilities: np.ndarray) -> np.ndarray:
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return first - second


def _chance_of_likeliest_set(probabilities: np.ndarray) -> np.ndarray:
    return np.maximum(probabilities, 1 - probabilities).prod(1)


_SURENESS = {"single_label": _lead_of_best_class, "multi_label": _chance_of_likeliest_set}


def _likeness(texts: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
    """Half by their words, and half by the classes that the model wavers between."""
    counts = HashingVectorizer(binary=True, norm=None).transform(x[:CHARACTERS_KEPT] for x in texts)
    words, roots = TfidfTransformer().fit_transform(counts), normalize(np.sqrt(probabilities))
    return ((words @ words.T).toarray() + roots @ roots.T).astype(np.float32) / 2
