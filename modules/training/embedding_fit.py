"""Trains the embedding model through its compiled kernel, and exports it without padding."""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np
import tensorflow as tf

from ..models.embedding import Embedding
from ..models.family import Checkpoint, Job, Predictor
from ..text.tokens import Tokens
from ..text.words import WordReader
from .embedding_kernel import Trainer
from .layers import by_class

_building = threading.Lock()


def fit(embedding: Embedding, job: Job) -> Iterator[Checkpoint]:
    reader = embedding.reader(job.train)
    with _building:
        start = embedding.build(reader, len(job.train.classes), job.seed).get_weights()
    trainer = Trainer(start, embedding.learning_rate, embedding.annealing_steps(job.train))
    train, size = job.train.spool(reader), embedding.batch_size
    validation = job.validation and job.validation.spool(reader)
    class_weights = embedding.weight_of_classes(job.train)
    shuffler = np.random.default_rng(job.seed)
    for _ in range(embedding.epochs):
        totals = np.zeros(2)
        for ids, splits, labels in train.windows(shuffler.permutation(len(train)), size):
            totals += trainer.train(ids, splits, labels, class_weights, size)
            job.advance(len(labels))
        weights, scores = _folded(trainer.keras_weights()), None
        if validation:
            batches = (Tokens.from_splits(ids, splits) for ids, splits, _ in validation.windows())
            scores = np.concatenate([tf.nn.softmax(_logits(weights, tokens)) for tokens in batches])
        loss, accuracy = totals / len(train)
        yield Checkpoint(loss, accuracy, scores, partial(_predictor, reader, weights))


def _folded(keras_weights: list[np.ndarray]) -> list[tf.Tensor]:
    """Pooling is linear, so mean(E[ids]) W is mean((E W)[ids]), with a far narrower table.

    One more column, of ones, counts the words. The row of padding is all zeros.
    """
    table, hidden, *rest = map(tf.constant, keras_weights)
    counted = tf.pad(table[1:] @ hidden, [[0, 0], [0, 1]], constant_values=1)
    return [tf.pad(counted, [[1, 0], [0, 0]]), *rest]


def _logits(weights: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
    table, hidden_bias, output, output_bias = weights
    sums = tf.sparse.segment_sum(table, tokens.ids, tokens.rows, num_segments=tokens.size)
    pooled = sums[:, :-1] / tf.maximum(sums[:, -1:], 1)
    return by_class(tf.nn.relu(pooled + hidden_bias) @ output + output_bias)


def _predictor(reader: WordReader, weights: list[tf.Tensor]) -> Predictor:
    variables = [tf.Variable(values) for values in weights]
    return Predictor(lambda tokens: _logits(variables, reader(tokens, blank=True)), variables, [])
