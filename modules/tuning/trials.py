"""The record of one tried setting, and the folder in which finished ones are kept."""

import json
import zipfile
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from .. import atomic
from ..evaluation.card import title_of
from ..models import Family
from ..models.blend import family_of


@dataclass
class Trial:
    model: str
    settings: dict[str, Any]
    # The score by which trials are compared.
    goal: str
    # One entry for each epoch, with `loss`, `accuracy` and the held-out rows' scores.
    curve: list[dict[str, Any]] = field(default_factory=list)
    # The scores of the epoch that counts. None if training diverged.
    scores: dict[str, Any] | None = None
    # Settings found on the held-out rows, which the final fit must be told.
    learned: dict[str, Any] = field(default_factory=dict)
    megabytes: float | None = None
    texts_per_second: float | None = None
    # See `Predictor.work`. A cascade is planned by this, and never by the clock.
    work: int = 0
    # That epoch's logits for the held-out rows, calibrated, and before the lean.
    held_out: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)

    @property
    def family(self) -> Family:
        """The settings as they were asked for."""
        return family_of(self.model, self.settings)

    @property
    def final(self) -> Family:
        """The settings with which to fit again, once no rows are held out."""
        return family_of(self.model, self.settings | self.learned)

    @property
    def title(self) -> str:
        return title_of(self.model, self.settings)

    def as_json(self) -> dict[str, Any]:
        names = [each.name for each in fields(self) if each.name != "held_out"]
        return {name: getattr(self, name) for name in names}


def save(trials: list[Trial], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    records = json.dumps([trial.as_json() for trial in trials])
    with atomic.replacing(path) as draft:
        np.savez(draft, *(trial.held_out for trial in trials), records=records)


def load(path: Path) -> list[Trial] | None:
    """None if they were never finished, or if the file is damaged."""
    try:
        with np.load(path) as stored:
            records = enumerate(json.loads(stored["records"].item()))
            return [Trial(**record, held_out=stored[f"arr_{n}"]) for n, record in records]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
