"""What a version remembers of the texts that it was trained on, so that it is tested on others."""

import hashlib
import io
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..label_sets import NO_CLASS
from .census import NONE, Census
from .manifest import TEST, SplitRule
from .splitting import SplitSettings, key_numbers, text_key

# In a version's `assets.extra`.
FILE_NAME = "trained_on.npz"

# How many texts had the first class, and today have the second: the same one, another in its
# place, or NO_CLASS if they only lost it.
Moves = Counter[tuple[str, str]]


@dataclass(frozen=True)
class TrainingRecord:
    """A text's hash for each of its classes. The salt keeps two records from being matched."""

    salt: bytes
    # Sorted.
    hashes: np.ndarray
    # Positions in `classes`. NONE for a text that had no class, or whose copies disagreed.
    labels: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, census: Census) -> "TrainingRecord":
        salt = secrets.token_bytes(16)
        conflicting, texts = census.conflicting_keys(), census.distinct()
        agreed = ~np.isin(texts.keys, conflicting)
        keys = np.concatenate([texts.keys[agreed], conflicting])
        labels = np.full(len(keys), NONE, np.int16)
        labels[: agreed.sum()] = texts.labels[agreed]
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
        return self._find(_salted(keys, self.salt))[1]

    def moves(self, today: Census, rename: Mapping[str, str]) -> Moves:
        """What became of the labels of those texts that today's rows hold too."""
        today = today.distinct()
        old_names = [rename.get(name, name) for name in self.classes]
        names = sorted({*old_names, *today.classes})
        # A text goes by the place of its first entry in the record.
        texts, found = self._find(_salted(today.keys, self.salt))
        texts_before = np.searchsorted(self.hashes, self.hashes)
        shared = np.isin(texts_before, texts[found])
        before = self._table(texts_before[shared], self.labels[shared], old_names, names)
        now = self._table(texts[found], today.labels[found], today.classes, names)

        # Both tables have a row for each text and a column for each name.
        kept = before.multiply(now)
        lost, gained = before - kept, now - kept
        # For each pair of classes, the texts that lost the first and gained the second.
        replaced = (lost.T @ gained).tocoo()
        only_lost = lost[gained.getnnz(axis=1) == 0]
        moves: Moves = Counter()
        for was, is_now, count in zip(replaced.row, replaced.col, replaced.data, strict=True):
            moves[names[was], names[is_now]] = int(count)
        for name, count in zip(names, kept.getnnz(axis=0).tolist(), strict=True):
            moves[name, name] = count
        for name, count in zip(names, only_lost.getnnz(axis=0).tolist(), strict=True):
            moves[name, NO_CLASS] = count
        return +moves

    def _table(
        self, texts: np.ndarray, labels: np.ndarray, classes: list[str], names: list[str]
    ) -> Any:
        """A sparse 1 for each text and each of `names` that it has. `labels` index `classes`."""
        from scipy import sparse

        given = labels != NONE
        places = np.array([names.index(name) for name in classes], int)[labels[given]]
        shape = (len(self.hashes), len(names))
        # True and True make True, where two classes have been merged.
        table = sparse.csr_matrix((np.ones(len(places), bool), (texts[given], places)), shape)
        return table.astype(np.int32)

    def _find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
        if now not in (name, NO_CLASS) and count > went.total() / 2:
            return now, count, went.total()
    return None


def _salted(keys: np.ndarray, salt: bytes) -> np.ndarray:
    content = keys.astype("<i8").tobytes()
    hashes = (
        int.from_bytes(hashlib.blake2b(content[at : at + 8], digest_size=8, salt=salt).digest())
        for at in range(0, len(content), 8)
    )
    return np.fromiter(hashes, np.uint64, len(keys))
