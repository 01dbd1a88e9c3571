"""Follows one training epoch by epoch: when to stop it, and what each of its trials comes to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..models import Family
from ..models.family import Checkpoint
from ..tasks.calibration import Calibration
from .held_out import HeldOut
from .trials import Trial


class LearningCurve:
    def __init__(self, group: list[Family], held_out: HeldOut, goal: str) -> None:
        """The families of `group` differ only in their number of epochs."""
        self._lengths = {family.passes for family in group}
        self._patience = getattr(group[0], "patience", None)
        self._held_out, self._goal = held_out, goal
        self.epochs: list[dict[str, Any]] = []
        # The held-out rows' logits, by epoch, for the epochs that a trial may come to.
        self._logits: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.epochs)

    def add(self, folds: Sequence[Checkpoint]) -> bool:
        """Records an epoch, unless training diverged."""
        logits = np.concatenate([np.asarray(fold.held_out) for fold in folds])
        if not np.isfinite(logits).all():
            return False
        self.epochs.append(training_scores(folds) | self._held_out.score(logits, Calibration()))
        self._logits[len(self)] = logits
        counting = {self._epoch_that_counts(length) for length in self._lengths}
        self._logits = {epoch: kept for epoch, kept in self._logits.items() if epoch in counting}
        return True

    def has_stalled(self) -> bool:
        """A small model's score can sit still for epochs while its loss is falling."""
        if not self._patience:
            return False
        lowest_loss = 1 + int(np.argmin([epoch["validation_loss"] for epoch in self.epochs]))
        return len(self) - max(self._best_epoch(len(self)), lowest_loss) >= self._patience

    def trial(self, family: Family) -> Trial:
        settings = family.model_dump(mode="json")
        trial = Trial(family.name, settings, self._goal, self.epochs[: family.passes])
        if (epoch := self._epoch_that_counts(family.passes)) not in self._logits:
            return trial
        calibration = self._held_out.calibration(
            self._logits[epoch], self._goal, family.calibration
        )
        trial.held_out = self._held_out.calibrated(self._logits[epoch], calibration)
        trial.learned = calibration.as_settings()
        if self._patience:
            trial.learned |= {"epochs": epoch, "patience": None}
        trial.scores = self.epochs[epoch - 1] | self._held_out.score(trial.held_out, calibration)
        return trial

    def _epoch_that_counts(self, length: int) -> int:
        return self._best_epoch(length) if self._patience and self.epochs else length

    def _best_epoch(self, length: int) -> int:
        ranks = [
            (epoch[f"validation_{self._goal}"], -epoch["validation_loss"])
            for epoch in self.epochs[:length]
        ]
        return 1 + ranks.index(max(ranks))


def training_scores(folds: Sequence[Checkpoint]) -> dict[str, Any]:
    losses = [fold.loss for fold in folds if fold.loss is not None]
    return {
        "loss": float(np.mean(losses)) if losses else None,
        "accuracy": float(np.mean([fold.accuracy for fold in folds])),
    }
