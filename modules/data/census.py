"""Which texts have which classes, by their keys: a few bytes a row, however long the texts are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from etils import epath

from ..label_sets import JOINT
from . import shards
from .manifest import KEY, LABEL, Conflicts

# In the place of a class, for a row to which none applies.
NONE = -1
_CONFLICTS_SHOWN = 15


@dataclass(frozen=True)
class Census:
    # One entry for each class of each row, sorted by key and then by class.
    keys: np.ndarray
    # Positions in `classes`, or NONE.
    labels: np.ndarray
    # True for one entry of each row.
    counted: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, batches: Iterable[tuple[np.ndarray, pa.Array]], classes: Sequence[str]) -> "Census":
        """From the keys and the labels of each batch of rows."""
        names = pa.array(classes, pa.large_string())
        # Each starts with an empty part, as there may be no batch.
        keys = [np.empty(0, np.int64)]
        labels = [np.empty(0, np.int16)]
        counted = [np.empty(0, bool)]
        for row_keys, packed in batches:
            # NO_CLASS becomes one blank name, which is no class, so that its row has an entry.
            lists = pc.split_pattern(pc.ascii_trim(packed.cast(pa.large_string()), JOINT), JOINT)
            rows = lists.value_parent_indices().to_numpy()
            places = pc.index_in(lists.flatten(), names).fill_null(NONE)
            keys.append(row_keys[rows])
            labels.append(places.to_numpy().astype(np.int16))
            counted.append(_changes(rows))
        whole = cls(
            np.concatenate(keys), np.concatenate(labels), np.concatenate(counted), [*classes]
        )
        return whole._at(np.lexsort((whole.labels, whole.keys)))

    @classmethod
    def read(cls, examples: epath.Path, splits: Iterable[str], classes: Sequence[str]) -> "Census":
        """`classes` must hold every class of those splits."""
        batches = shards.read(split_files(examples, splits), [KEY, LABEL])
        return cls.of(((b[KEY].flatten().to_numpy(), b[LABEL].flatten()) for b in batches), classes)

    def distinct(self) -> "Census":
        """Each text once for each class that it has."""
        return self._at(_changes(self.keys) | _changes(self.labels))

    def class_counts(self) -> Counter[str]:
        counts = np.bincount(self.labels[self.labels != NONE], minlength=len(self.classes))
        return +Counter(dict(zip(self.classes, counts.tolist(), strict=True)))

    def conflicting_keys(self) -> np.ndarray:
        """Those of the texts with a class that only some of their copies have."""
        starts = np.flatnonzero(_changes(self.keys) | _changes(self.labels))
        copies_with_class = np.diff(starts, append=len(self.keys))
        keys = self.keys[starts]
        return np.unique(keys[copies_with_class != self._copies(keys)])

    def conflicts(self) -> Conflicts:
        keys = self.conflicting_keys()
        rows = self._copies(keys)
        commonest = keys[np.argsort(-rows, kind="stable")[:_CONFLICTS_SHOWN]]
        return Conflicts(texts=len(keys), rows=int(rows.sum()), examples=commonest.tolist())

    def _copies(self, keys: np.ndarray) -> np.ndarray:
        rows = self.keys[self.counted]
        return np.searchsorted(rows, keys, "right") - np.searchsorted(rows, keys)

    def _at(self, wanted: np.ndarray) -> "Census":
        return Census(self.keys[wanted], self.labels[wanted], self.counted[wanted], self.classes)


def split_files(examples: epath.Path, splits: Iterable[str]) -> list[epath.Path]:
    return [path for split in splits for path in shards.paths(shards.split_folder(examples, split))]


def _changes(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before it."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed
