"""The rows on which settings are chosen, which are never the test rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..text.corpus import Corpus


class Fold(NamedTuple):
    train: Corpus
    held_out: Corpus


@dataclass
class HeldOut:
    """A trial trains once for each fold. Its scores are those of all folds' rows, in order."""

    folds: list[Fold]

    @classmethod
    def validation(cls, train: Corpus, validation: Corpus) -> "HeldOut":
        return cls([Fold(train, validation)])

    @cached_property
    def labels(self) -> np.ndarray:
        return np.concatenate([fold.held_out.labels for fold in self.folds])

    @property
    def training_rows(self) -> int:
        return sum(len(fold.train) for fold in self.folds)
