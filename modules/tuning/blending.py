"""Makes a blend of the best word model and each encoder's best, from their held-out scores."""

import math

import numpy as np
from scipy.optimize import minimize

from ..models.blend import Blend, Stage
from ..models.encoder.family import Encoder
from ..tasks.calibration import Calibration, HeldOutLogits
from . import choice
from .cascade import exits
from .held_out import HeldOut
from .trials import Trial

# About what tokenising and a head cost, in the units of `Predictor.work`.
_LEAST_WORK = 200_000


def members_among(trials: list[Trial]) -> list[Trial]:
    """The best word model, then up to three encoders, smallest first. Empty without both kinds."""
    scored = [trial for trial in trials if trial.scores]
    words = [trial for trial in scored if trial.model != Encoder.name]
    encoders = [trial for trial in choice.leaders(scored) if trial.model == Encoder.name]
    if not words or not encoders:
        return []
    encoders.sort(key=lambda trial: (trial.scores or {})["validation_loss"])
    return [choice.best(words), *sorted(encoders[:3], key=lambda trial: trial.work)]


def blend(members: list[Trial], held_out: HeldOut, precision: float) -> Trial | None:
    """None if the encoders add nothing to the word model."""
    rows, goal = len(held_out.labels), members[0].goal
    logits = np.stack([member.held_out for member in members]).astype(np.float32)
    weights = [_weights(logits[: count + 1], held_out) for count in range(len(members))]
    stages = [_mixed(each, logits) for each in weights]
    while len(stages) > 1 and not _improves(stages[-1], stages[-2], held_out):
        stages.pop()
    if len(stages) == 1:
        return None

    # The user's own lean and threshold, which every member was given.
    given = Calibration(lean=members[0].family.lean, threshold=members[0].family.threshold)
    last = held_out.calibration(stages[-1], goal, given)
    costs = [member.work + _LEAST_WORK for member in members]
    margins, answered_by = exits(stages, held_out, last.offsets(held_out.rarity), costs, precision)
    cascaded = np.stack(stages)[answered_by, np.arange(rows)]
    # The weights were fitted to the loss, and a little more heat may still suit the confidence.
    # The offsets stay those by which the margins were chosen.
    calibration = held_out.calibration(cascaded, goal, last._replace(temperature=None, shifts=None))
    family = Blend(
        stages=tuple(map(_stage, members, weights, margins)), **calibration.as_settings()
    )
    settings = family.model_dump(mode="json")
    trial = Trial(Blend.name, settings, goal, held_out=held_out.calibrated(cascaded, calibration))
    shares = np.bincount(answered_by, minlength=len(stages)) / rows
    trial.scores = {"loss": None, "accuracy": None, "answered_by_stage": shares.tolist()}
    trial.scores |= held_out.score(trial.held_out, calibration)
    trial.curve = [trial.scores]
    _add_cost(trial, members[: len(stages)], np.cumsum(shares[::-1])[::-1])
    return trial


def _stage(member: Trial, weights: np.ndarray, margin: float | None) -> Stage:
    return Stage(
        model=member.model,
        settings=member.final.model_dump(mode="json"),
        weights=tuple(weights[1:].tolist()),
        shift=weights[0],
        margin=margin,
    )


def _add_cost(trial: Trial, members: list[Trial], reaching: np.ndarray) -> None:
    """From the members' own, and the share of texts that reaches each."""
    trial.megabytes = round(sum(member.megabytes or 0 for member in members), 2)
    speeds = np.array([member.texts_per_second or math.inf for member in members])
    trial.texts_per_second = round(1 / max(np.sum(reaching / speeds), 1e-9))


def _mixed(weights: np.ndarray, logits: np.ndarray) -> np.ndarray:
    shift, *of_members = weights.astype(np.float32)
    return np.tensordot(of_members, logits[: len(of_members)], 1) + shift


def _weights(logits: np.ndarray, held_out: HeldOut) -> np.ndarray:
    """A shift, and then a weight for each member: those that give the lowest log loss."""

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = np.tensordot(weights[1:], logits, 1) + weights[0]
        losses, errors = held_out.task.losses_and_errors(HeldOutLogits(mixed, held_out.labels))
        return losses.mean(), np.append(errors.sum(), np.tensordot(logits, errors, 2)) / len(losses)

    start = [0, *[1 / len(logits)] * len(logits)]
    bounds = [(None, None), *[(0, 2)] * len(logits)]
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.round(4)


def _improves(larger: np.ndarray, smaller: np.ndarray, held_out: HeldOut) -> bool:
    """Whether the loss falls by more than its standard error."""
    before, after = (
        held_out.task.losses_and_errors(HeldOutLogits(logits, held_out.labels))[0]
        for logits in (smaller, larger)
    )
    gains = before - after
    return bool(gains.mean() > gains.std() / math.sqrt(len(gains)))
