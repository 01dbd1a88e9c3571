"""The rows on which settings are chosen, which are never the test rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..models.family import Size
from ..tasks import Task
from ..tasks.calibration import Calibration, HeldOutLogits
from ..text.corpus import Corpus

FOLDS = 5
# Counted in rows outside the commonest class, since those are what tell two models apart.
_ENOUGH_VALIDATION_ROWS, _WANTED_ROWS = 1200, 2500
# Past these bytes, or bytes times classes times folds, the folds would take minutes.
_MOST_BYTES, _MOST_WORK = 3e6, 1.2e8


def folds_for(size: Size, validation_share: float) -> int:
    """How many of the five folds to train on. 1 means the validation rows instead."""
    if size.sentences:
        return 1  # A held-out row would be learnt from through its sentences.
    telling = size.rows * (1 - size.commonest)
    if telling * validation_share >= _ENOUGH_VALIDATION_ROWS or size.bytes > _MOST_BYTES:
        return 1
    affordable = int(_MOST_WORK // (size.bytes * size.classes))
    return max(1, min(FOLDS, affordable, math.ceil(_WANTED_ROWS * FOLDS / telling)))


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

    @classmethod
    def cross_validation(cls, corpus: Corpus, folds: int) -> "HeldOut":
        numbers = corpus.fold_numbers(FOLDS)
        held = (numbers == number for number in np.unique(numbers)[:folds])
        return cls([Fold(corpus.subset(~rows), corpus.subset(rows)) for rows in held])

    @property
    def task(self) -> Task:
        return self.folds[0].train.task

    @property
    def rarity(self) -> np.ndarray:
        return self.folds[0].train.rarity

    @cached_property
    def labels(self) -> np.ndarray:
        return np.concatenate([fold.held_out.labels for fold in self.folds])

    @property
    def training_rows(self) -> int:
        return sum(len(fold.train) for fold in self.folds)

    def calibration(self, logits: np.ndarray, goal: str, given: Calibration) -> Calibration:
        return self.task.calibration(HeldOutLogits(logits, self.labels), self.rarity, goal, given)

    def calibrated(self, logits: np.ndarray, calibration: Calibration) -> np.ndarray:
        return self.task.calibrated(HeldOutLogits(logits, self.labels), calibration)

    def score(self, calibrated: np.ndarray, calibration: Calibration) -> dict[str, float]:
        """Of the answers that a model with these logits would serve."""
        served = HeldOutLogits(calibrated + calibration.favours(self.rarity), self.labels)
        return self.task.score(served, calibration.bars)
