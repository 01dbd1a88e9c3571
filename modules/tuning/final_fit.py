"""Fits the chosen settings on the training and validation rows together."""

from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf

from ..errors import InputError
from ..models import Family
from ..models.family import Fitting
from ..models.predictor import Predictor
from ..terminal import progress
from ..text.corpus import Corpus
from .learning_curve import training_scores

Curve = list[dict[str, Any]]


def fit(family: Family, corpus: Corpus, seed: int) -> tuple[Predictor, Curve]:
    curve = []
    with progress("training", family.passes * len(corpus)) as bar:
        for checkpoint in family.fit(Fitting(corpus, None, seed, bar.update)):
            curve.append(training_scores([checkpoint]))
    raw = checkpoint.predictor()
    if not all(np.isfinite(variable).all() for variable in raw.variables):
        raise InputError("Training diverged. Lower model.settings.learning_rate.")
    temperature, offsets = family.temperature or 1.0, family.class_offsets(corpus)
    return replace(raw, logits=lambda texts: raw.logits(texts) / temperature + offsets), curve


def write_tensorboard_logs(folder: str, curve: Curve) -> None:
    writer = tf.summary.create_file_writer(folder)
    with writer.as_default():
        for epoch, scores in enumerate(curve, 1):
            for key, value in scores.items():
                if value is not None:
                    tf.summary.scalar(key, value, epoch)
    writer.close()
