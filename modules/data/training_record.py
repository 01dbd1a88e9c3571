"""What a version remembers of the texts that it was trained on, so that it is tested on others."""

import hashlib
import io
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .census import Census
from .manifest import TEST, SplitRule
from .splitting import SplitSettings, key_numbers, text_key

# In a version's `assets.extra`.
FILE_NAME = "trained_on.npz"
# The label of a text that had several.
_CONFLICTING = -1

# How many texts had the first class, and have the second today.
Moves = Counter[tuple[str, str]]


@dataclass(frozen=True)
class TrainingRecord:
    """A salted hash and a class for each text. The salt keeps two records from being matched."""

    salt: bytes
    # Sorted.
    hashes: np.ndarray
    # Positions in `classes`.
    labels: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, census: Census) -> "TrainingRecord":
        salt = secrets.token_bytes(16)
        keys, first = np.unique(census.keys, return_index=True)
        labels = census.labels[first]
        labels[np.searchsorted(keys, census.conflicting_keys())] = _CONFLICTING
        hashes = _salted(keys, salt)
        order = np.argsort(hashes)
        return cls(salt, hashes[order], labels[order], census.classes)

    @classmethod
    def from_bytes(cls, content: bytes, classes: list[str]) -> "TrainingRecord":
        arrays = np.load(io.BytesIO(content))
        return cls(arrays["salt"].tobytes(), arrays["hashes"], arrays["labels"], classes)

    def to_bytes(self) -> bytes:
        """Without `classes`, which the model card holds."""
        file = io.BytesIO()
        salt = np.frombuffer(self.salt, np.uint8)
        np.savez(file, salt=salt, hashes=self.hashes, labels=self.labels)
        return file.getvalue()

    def unseen(self, texts: Iterable[str], set_digest: str | None = None) -> np.ndarray:
        """Whether the version was trained on no copy of each text."""
        return ~self.holds(key_numbers(map(text_key, texts)))

    def holds(self, keys: np.ndarray) -> np.ndarray:
        return self._find(keys)[1]

    def moves(self, today: Census, rename: Mapping[str, str]) -> Moves:
        """What became of the labels of those texts that today's rows hold too."""
        today = today.distinct()
        places, found = self._find(today.keys)
        found &= self.labels[places] != _CONFLICTING
        before, now = self.labels[places[found]].astype(np.int32), today.labels[found]
        pairs, counts = np.unique(before * len(today.classes) + now, return_counts=True)
        moves: Moves = Counter()
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            was, is_now = divmod(pair, len(today.classes))
            old = self.classes[was]
            moves[rename.get(old, old), today.classes[is_now]] += count
        return moves

    def _find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hashes = _salted(keys, self.salt)
        places = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        return places, self.hashes[places] == hashes


@dataclass(frozen=True)
class SplitRecord:
    """A version of release 0.1.0 has only the rule that split its rows, which tells less."""

    rule: SplitRule

    def unseen(self, texts: Iterable[str], set_digest: str | None = None) -> np.ndarray:
        """Whether each text was surely held out. `set_digest` names the whole set of them."""
        keys = list(map(text_key, texts))
        if set_digest and set_digest in (self.rule.test_set, self.rule.gold_set):
            return np.ones(len(keys), bool)
        if self.rule.test_set:
            return np.zeros(len(keys), bool)
        split = SplitSettings(seed=self.rule.seed, test=self.rule.test_share)
        return np.array([split.split_of(key) == TEST for key in keys], bool)

    def moves(self, today: Census, rename: Mapping[str, str]) -> Moves:
        return Counter()


def open_record(extras: Any, card: Mapping[str, Any]) -> TrainingRecord | SplitRecord:
    """`extras` is a version's `assets.extra` folder."""
    if (extras / FILE_NAME).exists():
        return TrainingRecord.from_bytes((extras / FILE_NAME).read_bytes(), card["classes"])
    return SplitRecord(SplitRule(**card["data"]["split_rule"]))


def destination(moves: Moves, name: str) -> tuple[str, int, int] | None:
    """The one other class that most of a class's texts went to, how many did, and of how many."""
    went = Counter({now: count for (was, now), count in moves.items() if was == name})
    for now, count in went.most_common(1):
        if now != name and count > went.total() / 2:
            return now, count, went.total()
    return None


def _salted(keys: np.ndarray, salt: bytes) -> np.ndarray:
    content = keys.astype("<i8").tobytes()
    hashes = (
        int.from_bytes(hashlib.blake2b(content[at : at + 8], digest_size=8, salt=salt).digest())
        for at in range(0, len(content), 8)
    )
    return np.fromiter(hashes, np.uint64, len(keys))
