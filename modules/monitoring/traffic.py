"""What a set of texts is like to a model, as counts that hold none of the texts."""

from collections import Counter
from typing import TypedDict

import numpy as np
import pandas as pd

from ..data.manifest import KEY, TEST
from ..evaluation.predictions import KNOWN_WORDS, LENGTH, SPLIT, SURE
from ..evaluation.scores import MODEL
from ..label_sets import unpacked
from .copies import Copies

# In a version's `assets.extra`, for its test rows. The edges below are part of its format.
FILE_NAME = "tested_on.json"
# The upper ends of the ranges of a text's characters, and of the share of its words that are new.
LENGTH_EDGES = np.unique(np.ceil(2 ** np.arange(0, 20, 0.25)))
NEW_WORD_EDGES = np.array([0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75])
# A text with more labels counts as having this many.
_MOST_LABELS = 20
# In `answers`, for the texts that were given no class. No class has this name.
NO_ANSWER = ""
# Further copies of a text are left out, so that one flood cannot hide what the other texts say.
MOST_COPIES = 10


class Traffic(TypedDict):
    # Every row, and the copies of the commonest text among them.
    all_rows: int
    commonest_text: int
    # The rest counts only MOST_COPIES of a text.
    rows: int
    effective_rows: int
    # The rows given each class, and the rows given 0, 1, 2 ... classes.
    answers: dict[str, int]
    label_counts: list[int]
    sure: int
    # The rows in each range, and the mean.
    lengths: list[int]
    mean_length: float
    new_words: list[int]
    mean_new_words: float


class TrafficCounter:
    def __init__(self) -> None:
        self._copies = Copies()
        self._answers: Counter[str] = Counter()
        self._label_counts = np.zeros(_MOST_LABELS + 1, int)
        self._sure, self._characters, self._new_shares = 0, 0, 0.0
        self._lengths = np.zeros(len(LENGTH_EDGES) + 1, int)
        self._new_words = np.zeros(len(NEW_WORD_EDGES) + 1, int)

    def admit(self, keys: np.ndarray) -> np.ndarray:
        """Which of the rows with these keys to `add`."""
        return self._copies.add(keys) <= MOST_COPIES

    def add(
        self, answers: np.ndarray, sure: np.ndarray, lengths: np.ndarray, known_words: np.ndarray
    ) -> None:
        # Rounded, since the graph's shares are of single precision.
        new_words = (1 - known_words.astype(float)).round(6)
        for label, rows in Counter(answers.tolist()).items():
            classes = unpacked(label)
            self._answers.update(dict.fromkeys(classes or [NO_ANSWER], rows))
            self._label_counts[min(len(classes), _MOST_LABELS)] += rows
        self._sure += int(sure.sum())
        self._characters += int(lengths.sum())
        self._new_shares += float(new_words.sum())
        np.add.at(self._lengths, np.searchsorted(LENGTH_EDGES, lengths), 1)
        np.add.at(self._new_words, np.searchsorted(NEW_WORD_EDGES, new_words), 1)

    def traffic(self) -> Traffic:
        rows = int(self._label_counts.sum())
        return {
            "all_rows": self._copies.rows,
            "commonest_text": self._copies.of_commonest,
            "rows": rows,
            "effective_rows": self._copies.effective_rows(MOST_COPIES),
            "answers": dict(sorted(self._answers.items())),
            "label_counts": self._label_counts.tolist(),
            "sure": self._sure,
            "lengths": self._lengths.tolist(),
            "mean_length": self._characters / max(rows, 1),
            "new_words": self._new_words.tolist(),
            "mean_new_words": self._new_shares / max(rows, 1),
        }


def of_test_rows(table: pd.DataFrame) -> Traffic:
    """From the Evaluator's table of predictions."""
    counter, test = TrafficCounter(), table[table[SPLIT] == TEST]
    rows = test[counter.admit(test[KEY].to_numpy())]
    counter.add(*(rows[column].to_numpy() for column in (MODEL, SURE, LENGTH, KNOWN_WORDS)))
    return counter.traffic()
