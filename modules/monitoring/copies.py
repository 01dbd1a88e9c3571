"""Counts the copies of each text in a stream of rows."""

import numpy as np

from ..evaluation.statistics import effective_size

# A text with many copies turns up among the first so many. Later ones count as having none.
_TEXTS_REMEMBERED = 100_000


class Copies:
    def __init__(self) -> None:
        self.rows = 0
        self._counts: dict[int, int] = {}

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Which copy of its text each row is, from 1."""
        counts, numbers = self._counts, []
        for key in keys.tolist():
            numbers.append(number := counts.get(key, 0) + 1)
            if number > 1 or len(counts) < _TEXTS_REMEMBERED:
                counts[key] = number
        self.rows += len(keys)
        return np.array(numbers, int)

    @property
    def of_commonest(self) -> int:
        return max(self._counts.values(), default=0)

    def effective_rows(self, most: float = np.inf) -> int:
        """Counts only `most` copies of a text."""
        copies = np.fromiter(self._counts.values(), float)
        forgotten = self.rows - copies.sum()
        return effective_size(np.minimum(copies, most), singles=forgotten)
