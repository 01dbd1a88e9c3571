"""A bounded sample of the rows whose label is blank, from which `label_next.csv` is chosen."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np

from ..sources import Row
from .splitting import key_numbers

MOST_ROWS, MOST_CHARACTERS = 20_000, 20_000_000


class UnlabelledSample:
    """Keeps the texts with the lowest keys, each once. That is random, whatever their order."""

    def __init__(self) -> None:
        self._rows: dict[bytes, Row] = {}
        # The keys as negative numbers, so that the highest is on top.
        self._heap: list[tuple[int, bytes]] = []
        self._characters = 0
        self._lowest_dropped: bytes | None = None

    def add(self, row: Row, key: bytes) -> None:
        if key in self._rows or (self._lowest_dropped and key >= self._lowest_dropped):
            return
        self._rows[key] = row
        self._characters += len(row.text)
        heapq.heappush(self._heap, (-int.from_bytes(key), key))
        while len(self._rows) > MOST_ROWS or self._characters > MOST_CHARACTERS:
            _, self._lowest_dropped = heapq.heappop(self._heap)
            self._characters -= len(self._rows.pop(self._lowest_dropped).text)

    def without(self, labelled: Iterable[np.ndarray]) -> Iterator[tuple[Row, bytes]]:
        """The rows by key, so that any first few are random too. `labelled` is batches of keys."""
        keys = sorted(self._rows)
        numbers, is_copy = key_numbers(keys), np.zeros(len(keys), bool)
        for batch in labelled if keys else ():
            is_copy |= np.isin(numbers, batch)
        return ((self._rows[key], key) for key, copy in zip(keys, is_copy, strict=True) if not copy)
