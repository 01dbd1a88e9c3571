"""A bounded sample of the rows whose label is blank, to choose from and to learn from."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from etils import epath

from ..sources import Row
from . import shards
from .census import split_files
from .manifest import PLACE, TEST, TEXT, UNLABELLED, Manifest
from .splitting import SplitSettings, key_numbers, text_key

MOST_ROWS, MOST_CHARACTERS = 20_000, 20_000_000
# An encoder reads only a text's start, and is slow. It gets this many characters in all.
_CHARACTERS_READ, _ENCODERS_CHARACTERS, _CHARACTERS_OF_OVERHEAD = 600, 500_000, 40
# More added little, and each is embedded by every encoder.
_MOST_LEARNT_FROM = 2500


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


class Unlabelled(NamedTuple):
    text: str
    place: str
    # Whether it will be a test row, once it has a label.
    is_for_test: bool


def read(examples: epath.Path, *, for_encoders: bool) -> list[Unlabelled]:
    """ExampleGen's sample, which is in random order."""
    files, rule = split_files(examples, [UNLABELLED]), Manifest.load(examples).split_rule
    split = SplitSettings(seed=rule.seed, test=rule.test_share)
    rows = [
        Unlabelled(text, place, not rule.test_set and split.split_of(text_key(text)) == TEST)
        for text, place in zip(shards.texts(files, TEXT), shards.texts(files, PLACE), strict=True)
    ]
    if not for_encoders:
        return rows
    work = accumulate(min(len(r.text), _CHARACTERS_READ) + _CHARACTERS_OF_OVERHEAD for r in rows)
    return [row for row, total in zip(rows, work, strict=True) if total <= _ENCODERS_CHARACTERS]


def to_learn_from(examples: epath.Path) -> list[str]:
    """Never a text that a later run may test on."""
    rows = read(examples, for_encoders=True)
    return [row.text for row in rows if not row.is_for_test][:_MOST_LEARNT_FROM]
