"""A pushed version as today's data sees it: its classes renamed, and its texts traced."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from etils import epath

from ..modules.data.census import Census, split_files
from ..modules.data.manifest import SPLITS, Manifest
from ..modules.data.sampling import sample
from ..modules.data.training_record import (
    Moves,
    SplitRecord,
    TrainingRecord,
    destination,
    open_record,
)
from ..modules.label_sets import NO_CLASS, renamed_label, unpacked
from .classifier import Classifier
from .versions import EXTRAS, Versions

_ROWS_TRACED = 20_000


class PushedVersion:
    """One version, which answers in today's class names and knows what it was trained on."""

    def __init__(self, versions: Versions, number: int, rename: Mapping[str, str]) -> None:
        self.number, self.folder, self.card = number, versions[number], versions.card(number)
        self._versions, self._rename = versions, rename
        self.classes = frozenset(rename.get(name, name) for name in self.card["classes"])

    @cached_property
    def model(self) -> Classifier:
        return Classifier(self.folder)

    @cached_property
    def record(self) -> TrainingRecord | SplitRecord:
        return open_record(self.folder / EXTRAS, self.card)

    def classify(self, texts: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.answers(texts)[:2]

    def answers(self, texts: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        labels, confidences, sure = self.model.answers(texts)
        return (
            np.array([renamed_label(label, self._rename) for label in labels], object),
            confidences,
            sure,
        )

    def unseen(self, texts: Iterable[str], set_digest: str | None = None) -> np.ndarray:
        """Whether it was surely not trained on each text."""
        return self.record.unseen(texts, set_digest)

    def moves(self, examples: epath.Path, manifest: Manifest) -> Moves:
        census = Census.read(examples, SPLITS, list(manifest.class_counts(*SPLITS)))
        return self.record.moves(census, self._rename)

    def trace(self, examples: epath.Path, manifest: Manifest, names: list[str]) -> dict[str, str]:
        """For each of these classes whose texts are now under another class, that class."""
        if self._versions.damage(self.number):
            return {}
        went_to = self._destinations(self.moves(examples, manifest), names)
        if unexplained := [name for name in names if name not in went_to]:
            # It has no record, or today's texts are other ones. Its answers tell the same.
            rows = manifest.rows(*SPLITS)
            texts, labels = sample(split_files(examples, SPLITS), rows, _ROWS_TRACED)
            answers, _ = self.classify(texts)
            went_to |= self._destinations(_by_class(answers, labels), unexplained)
        return went_to

    def _destinations(self, moves: Moves, names: list[str]) -> dict[str, str]:
        """A deleted class leaves a few texts behind. A moved one takes its share of them along."""
        before = self.card["data"]["profile"]["classes"]
        went_to = {}
        for name in names:
            rows = sum(n for old, n in before.items() if self._rename.get(old, old) == name)
            expected = moves.total() * rows / sum(before.values())
            if (moved := destination(moves, name)) and moved[1] >= expected / 3:
                went_to[name] = moved[0]
        return went_to


def _by_class(answers: Iterable[str], labels: Iterable[str]) -> Moves:
    """What became of each class that was answered: it is in the label, or others are instead."""
    moves: Moves = Counter()
    for answer, label in zip(answers, labels, strict=True):
        before, now = set(unpacked(answer)), set(unpacked(label))
        moves.update((name, name) for name in before & now)
        moves.update(product(before - now, now - before or [NO_CLASS]))
    return moves
