"""Which texts have which class, by their keys: ten bytes a row, however long the texts are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from etils import epath

from . import shards
from .manifest import KEY, LABEL, Conflicts

_CONFLICTS_SHOWN = 15


@dataclass(frozen=True)
class Census:
    # One entry for each row, sorted by key and then by label.
    keys: np.ndarray
    # Positions in `classes`.
    labels: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, keys: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> "Census":
        order = np.lexsort((labels, keys))
        return cls(keys[order], labels[order], list(classes))

    @classmethod
    def read(cls, examples: epath.Path, splits: Iterable[str], classes: Sequence[str]) -> "Census":
        """`classes` must hold every label of those splits."""
        names = pa.array(classes, pa.large_binary())
        keys, labels = [np.empty(0, np.int64)], [np.empty(0, np.int16)]
        for batch in shards.read(split_files(examples, splits), [KEY, LABEL]):
            keys.append(batch[KEY].flatten().to_numpy())
            labels.append(pc.index_in(batch[LABEL].flatten(), names).to_numpy().astype(np.int16))
        return cls.of(np.concatenate(keys), np.concatenate(labels), classes)

    def distinct(self) -> "Census":
        """Each text once for each class that it has."""
        return self._where(_changes(self.keys) | _changes(self.labels))

    def without(self, names: Iterable[str]) -> "Census":
        return self._where(~np.isin(self.labels, [self.classes.index(name) for name in names]))

    def class_counts(self) -> Counter[str]:
        counts = np.bincount(self.labels, minlength=len(self.classes)).tolist()
        return +Counter(dict(zip(self.classes, counts, strict=True)))

    def conflicting_keys(self) -> np.ndarray:
        return np.unique(self.keys[~_changes(self.keys) & _changes(self.labels)])

    def conflicts(self) -> Conflicts:
        keys = self.conflicting_keys()
        rows = np.searchsorted(self.keys, keys, "right") - np.searchsorted(self.keys, keys)
        commonest = keys[np.argsort(-rows, kind="stable")[:_CONFLICTS_SHOWN]]
        return Conflicts(texts=len(keys), rows=int(rows.sum()), examples=commonest.tolist())

    def _where(self, wanted: np.ndarray) -> "Census":
        return Census(self.keys[wanted], self.labels[wanted], self.classes)


def split_files(examples: epath.Path, splits: Iterable[str]) -> list[epath.Path]:
    return [path for split in splits for path in shards.paths(shards.split_folder(examples, split))]


def _changes(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before it."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed
