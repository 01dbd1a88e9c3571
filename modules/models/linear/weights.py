"""Turns a linear model's fitted weights into its scores and its ops."""

import numpy as np
import tensorflow as tf

from ...text.corpus import Corpus
from ...text.tokens import Tokens
from ..family import Checkpoint
from ..predictor import Predictor
from .features import Counter, Features

# Scored at a time, since there may be many classes.
_ROWS = 10_000


def checkpoint_of(
    weights: np.ndarray, biases: np.ndarray, counter: Counter, features: Features, corpus: Corpus
) -> Checkpoint:
    weights, biases = np.ascontiguousarray(weights, np.float32), biases.astype(np.float32)
    vectoriser = features.vectoriser
    right = sum(
        corpus.task.is_right(features.train[rows] @ weights + biases, corpus.labels[rows]).sum()
        for rows in (slice(first, first + _ROWS) for first in range(0, len(corpus), _ROWS))
    )
    held_out = None if features.held_out is None else features.held_out @ weights + biases

    def predictor() -> Predictor:
        table, offsets = tf.Variable(weights), tf.Variable(biases)

        def logits(tokens: Tokens) -> tf.Tensor:
            return tf.sparse.sparse_dense_matmul(vectoriser(counter(tokens)), table) + offsets

        variables = [table, offsets, vectoriser.idf]
        return Predictor.over_words(corpus.graph, logits, variables, [vectoriser.columns])

    return Checkpoint(None, float(right / len(corpus)), held_out, predictor)
