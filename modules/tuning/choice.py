"""Picks the winner among trials."""

import math

from ..errors import InputError
from ..models.blend import Blend
from .trials import Trial


def best(trials: list[Trial]) -> Trial:
    scored = [(trial, trial.scores) for trial in trials if trial.scores]
    if not scored:
        raise InputError("Training diverged in every trial. Lower model.settings.learning_rate.")
    first, _ = scored[0]
    goal, rows = f"validation_{first.goal}", len(first.held_out)
    top = max(scores[goal] for _, scores in scored)
    # Among different families a few held-out rows would decide by luck. Within half a standard
    # error of the top, the steadier log loss decides.
    bake_off = len({trial.model for trial in trials}) > 1
    luck = math.sqrt(top * (1 - top) / rows) / 2 if bake_off else 0
    tied = [(trial, scores) for trial, scores in scored if scores[goal] >= top - luck]
    # A blend holds the others, and its cascade makes it faster than an encoder alone.
    return min(tied, key=lambda pair: (pair[0].model != Blend.name, pair[1]["validation_loss"]))[0]


def leaders(trials: list[Trial]) -> list[Trial]:
    """The best trial of each family, and of each encoder."""
    scored = [trial for trial in trials if trial.scores]
    names = dict.fromkeys(trial.title for trial in scored)
    return [best([trial for trial in scored if trial.title == name]) for name in names]
