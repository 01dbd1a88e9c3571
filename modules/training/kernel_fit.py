"""Trains a pooled network through the compiled kernel, and exports it as a few sparse ops."""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np
import tensorflow as tf

from ..models.family import Checkpoint, Job, Predictor
from ..models.pooled import Pooled
from ..text.tokens import Tokens
from ..text.words import WordReader
from .kernel_state import KernelState
from .layers import by_class

_building = threading.Lock()


def fit(network: Pooled, job: Job) -> Iterator[Checkpoint]:
    reader = network.reader(job.train)
    with _building:
        start = network.build(reader, len(job.train.classes), job.seed).get_weights()
    dropout = getattr(network, "dropout", 0.0)
    state = KernelState(start, network.learning_rate, network.annealing_steps(job.train), dropout)
    train, size = job.train.spool(reader), network.batch_size
    validation = job.validation and job.validation.spool(reader)
    class_weights = network.weight_of_classes(job.train)
    shuffler, masks = np.random.default_rng(job.seed), np.random.default_rng([job.seed, 1])
    for _ in range(network.epochs):
        totals = np.zeros(2)
        for window in train.windows(shuffler.permutation(len(train)), size):
            totals += state.train(window, class_weights, size, int(masks.integers(2**32)))
            job.advance(len(window[-1]))
        trained = list(map(tf.constant, state.keras_weights()))
        weights, scores = [*network.served(trained[:-3]), *trained[-3:]], None
        if validation:
            batches = (Tokens.from_splits(ids, splits) for ids, splits, _ in validation.windows())
            scores = np.concatenate([tf.nn.softmax(_logits(network, weights, x)) for x in batches])
        loss, accuracy = totals / len(train)
        yield Checkpoint(loss, accuracy, scores, partial(_predictor, network, reader, weights))


def _logits(network: Pooled, weights: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
    *matrices, hidden_bias, output, output_bias = weights
    units = tf.nn.relu(network.hidden(matrices, tokens) + hidden_bias)
    return by_class(units @ output + output_bias)


def _predictor(network: Pooled, reader: WordReader, weights: list[tf.Tensor]) -> Predictor:
    variables = [tf.Variable(values) for values in weights]
    return Predictor(lambda x: _logits(network, variables, reader(x, blank=True)), variables, [])
