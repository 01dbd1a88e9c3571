"""Makes a blend of the best word model and each encoder's best, from their held-out scores."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..models.blend import Blend, Stage
from ..models.encoder.family import Encoder
from ..tasks import single_label
from ..tasks.calibration import HeldOutLogits
from . import choice
from .cascade import exits
from .held_out import HeldOut
from .trials import Trial

# No row counts as less likely than this, since a class may be missing from a fold.
_FLOOR = 1e-4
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
    labels, goal = held_out.labels, members[0].goal
    logits = np.stack([member.held_out for member in members]).astype(np.float32)
    weights = [_weights(logits[: count + 1], labels) for count in range(len(members))]
    stages = [np.tensordot(each, logits[: len(each)], 1) for each in weights]
    while len(stages) > 1 and not _improves(stages[-1], stages[-2], labels):
        stages.pop()
    if len(stages) == 1:
        return None

    rarity = held_out.rarity
    scored = [HeldOutLogits(stage, labels) for stage in stages]
    _, lean = scored[-1].calibration(rarity, goal)
    costs = [member.work + _LEAST_WORK for member in members]
    margins, answered_by = exits(scored, lean * rarity, costs, precision)
    cascaded = np.stack(stages)[answered_by, np.arange(len(labels))]
    # The weights were fitted to the loss, and a little more heat may still suit the confidence.
    temperature, _ = HeldOutLogits(cascaded, labels).calibration(rarity, goal, lean=lean)
    family = Blend(
        stages=tuple(map(_stage, members, weights, margins)), temperature=temperature, lean=lean
    )
    trial = Trial(Blend.name, family.model_dump(mode="json"), goal, held_out=cascaded / temperature)
    shares = np.bincount(answered_by, minlength=len(stages)) / len(labels)
    trial.scores = {"loss": None, "accuracy": None, "answered_by_stage": shares.tolist()}
    trial.scores |= single_label.score(trial.held_out + lean * rarity, labels)
    trial.curve = [trial.scores]
    _add_cost(trial, members[: len(stages)], np.cumsum(shares[::-1])[::-1])
    return trial


def _stage(member: Trial, weights: np.ndarray, margin: float | None) -> Stage:
    return Stage(
        model=member.model,
        settings=member.final.model_dump(mode="json"),
        weights=tuple(weights.tolist()),
        margin=margin,
    )


def _add_cost(trial: Trial, members: list[Trial], reaching: np.ndarray) -> None:
    """From the members' own, and the share of texts that reaches each."""
    trial.megabytes = round(sum(member.megabytes or 0 for member in members), 2)
    speeds = np.array([member.texts_per_second or math.inf for member in members])
    trial.texts_per_second = round(1 / max(np.sum(reaching / speeds), 1e-9))


def _losses(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return -np.log(softmax(logits, axis=1)[np.arange(len(labels)), labels] + _FLOOR)


def _weights(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The weights, one for each member, that give the lowest log loss."""
    rows = np.arange(len(labels))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = softmax(np.tensordot(weights, logits, 1), axis=1)
        given = errors[rows, labels]
        errors[rows, labels] -= 1
        errors *= (given / (given + _FLOOR))[:, np.newaxis]
        return -np.log(given + _FLOOR).mean(), np.tensordot(logits, errors, 2) / len(labels)

    start, bounds = np.full(len(logits), 1 / len(logits)), [(0, 2)] * len(logits)
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.round(4)


def _improves(larger: np.ndarray, smaller: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the loss falls by more than its standard error."""
    gains = _losses(smaller, labels) - _losses(larger, labels)
    return bool(gains.mean() > gains.std() / math.sqrt(len(gains)))
