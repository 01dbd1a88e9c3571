"""What the Tuner does, from the settings and the data to the winner."""

from dataclasses import dataclass
from pathlib import Path

from ..models import Family
from ..models.encoder.family import Encoder
from ..models.encoder.reading import index_of
from ..models.family import Size
from ..text.corpus import Corpus
from . import blending, choice
from .held_out import HeldOut, folds_for
from .search import Search
from .settings import AUTO, ModelSettings
from .trials import Trial

_FEW_ROWS = 10_000


@dataclass
class Tuned:
    winner: Family
    goal: str
    # These are empty or None if no trial was needed.
    trials: list[Trial]
    best: Trial | None = None
    held_out: HeldOut | None = None


def tune(
    settings: ModelSettings, size: Size, train: Corpus, validation: Corpus, store: Path
) -> Tuned:
    goal, embedded = settings.goal_for(size), index_of(train.vectors)
    folds = folds_for(size, len(validation) / size.rows) if _can_fold(settings, size) else 1
    wanted = settings.candidates(size._replace(folds=folds, beside_encoders=bool(embedded)))
    # Without the encoders that could not be downloaded.
    candidates = [x for x in wanted if not isinstance(x, Encoder) or x.reading.key in embedded]
    first = candidates[0]
    # Calibration needs held-out rows. A large set can spare some from its one training.
    trial_is_cheap = first.is_quick or size.rows < _FEW_ROWS
    if not (settings.tune or first.needs_validation or trial_is_cheap):
        return Tuned(first, goal, [])

    held_out = HeldOut.validation(train, validation)
    if folds > 1:
        held_out = HeldOut.cross_validation(train.joined(validation), folds)
    trials = Search(held_out, settings.seed, goal, store).run(candidates)
    members = blending.members_among(trials)
    if members and (blend := blending.blend(members, held_out, settings.precision)):
        trials.append(blend)
    best = choice.best(trials)
    return Tuned(best.final, goal, trials, best, held_out)


def _can_fold(settings: ModelSettings, size: Size) -> bool:
    """`auto` tries a network only where that is cheap, but it may be told to fine-tune."""
    slow = [family for family in settings.candidates(size) if not family.is_quick]
    if settings.name == AUTO:
        return not any(isinstance(family, Encoder) for family in slow)
    # One setting on the compiled kernel is quick enough too, and its calibration needs the rows.
    return not slow or (not settings.tune and slow[0].shares_cores and size.rows < _FEW_ROWS)
