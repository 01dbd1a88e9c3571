"""Fits the chosen settings on the training and validation rows together."""

from typing import Any

import numpy as np
import tensorflow as tf

from ..errors import InputError
from ..models import Family
from ..models.family import Job, Predictor
from ..terminal import progress
from ..text.settings import UNKNOWN
from ..text.words import WordReader
from .corpus import Corpus
from .search import training_scores

Curve = list[dict[str, Any]]


def fit(family: Family, corpus: Corpus, seed: int) -> tuple[Predictor, Curve]:
    curve = []
    with progress("training", family.passes * len(corpus.labels)) as bar:
        for checkpoint in family.fit(Job(corpus, None, seed, bar.update)):
            curve.append(training_scores(checkpoint))
    predictor = checkpoint.predictor()
    if not all(np.isfinite(variable).all() for variable in predictor.variables):
        raise InputError("Training diverged. Lower model.settings.learning_rate.")
    return predictor, curve


def coverage(reader: WordReader, validation: Corpus) -> dict[str, float]:
    """What the model does not see, on rows that had no part in the vocabulary."""
    unknown = words = cut = rows = 0
    table = reader.table
    for tokens in validation.batches():
        ids = table[tokens.ids.numpy()]
        lengths = np.bincount(tokens.rows.numpy()[ids > 0], minlength=len(tokens.text))
        unknown, words = unknown + int(np.sum(ids == UNKNOWN)), words + lengths.sum()
        cut, rows = cut + int(np.sum(lengths > (reader.length or np.inf))), rows + len(lengths)
    return {"unknown_words": float(unknown / max(words, 1)), "texts_cut_short": float(cut / rows)}


def write_tensorboard_logs(folder: str, curve: Curve) -> None:
    writer = tf.summary.create_file_writer(folder)
    with writer.as_default():
        for epoch, scores in enumerate(curve, 1):
            for key, value in scores.items():
                if value is not None:
                    tf.summary.scalar(key, value, epoch)
    writer.close()
