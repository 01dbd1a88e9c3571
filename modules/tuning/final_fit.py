"""Fits the chosen settings on the training and validation rows together, and calibrates them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ..errors import InputError
from ..models import Family
from ..models.family import Fitting
from ..models.predictor import Predictor
from ..tasks.calibration import HeldOutLogits
from ..terminal import progress
from ..text.corpus import Corpus
from .learning_curve import training_scores

Curve = list[dict[str, Any]]
# Where no trial was run, about this many validation rows are kept from training, to calibrate on.
_CALIBRATION_ROWS = 2000


class Final(NamedTuple):
    # With its calibration filled in.
    family: Family
    predictor: Predictor
    curve: Curve
    # As the served model would give them.
    held_out: HeldOutLogits


def fit(
    family: Family,
    train: Corpus,
    validation: Corpus,
    tried: HeldOutLogits | None,
    *,
    seed: int,
    goal: str,
    is_student: bool = False,
) -> Final:
    """`tried` is what the family's trial gave, once calibrated."""
    corpus, kept_back = train.joined(validation), None
    if is_student:
        # It learns only from what its labeler is sure of, and the validation rows are not that.
        corpus, kept_back = train, validation if tried is None else None
    elif tried is None:
        kept = validation.fold_numbers(max(1, round(len(validation) / _CALIBRATION_ROWS))) == 0
        kept_back = validation.subset(kept)
        corpus = corpus.subset(np.concatenate([np.ones(len(train), bool), ~kept]))
    curve = []
    with progress("training", family.passes * len(corpus)) as bar:
        for checkpoint in family.fit(Fitting(corpus, kept_back, seed, bar.update)):
            curve.append(training_scores([checkpoint]))
    raw = checkpoint.predictor()
    if not all(np.isfinite(variable).all() for variable in raw.variables):
        raise InputError("Training diverged. Lower model.settings.learning_rate.")

    if tried is None:
        assert kept_back is not None
        scored = HeldOutLogits(np.asarray(checkpoint.held_out), kept_back.labels)
        learned = corpus.task.calibration(scored, corpus.rarity, goal, family.calibration)
        family = family.model_copy(update=learned.as_settings())
        tried = scored._replace(logits=corpus.task.calibrated(scored, learned))
    calibrated, offsets = (
        raw.calibrated(family.calibration),
        family.calibration.favours(corpus.rarity),
    )
    predictor = replace(calibrated, logits=lambda texts: calibrated.logits(texts) + offsets)
    return Final(family, predictor, curve, tried._replace(logits=tried.logits + offsets))


def write_tensorboard_logs(folder: str, curve: Curve) -> None:
    writer = tf.summary.create_file_writer(folder)
    with writer.as_default():
        for epoch, scores in enumerate(curve, 1):
            for key, value in scores.items():
                if value is not None:
                    tf.summary.scalar(key, value, epoch)
    writer.close()
