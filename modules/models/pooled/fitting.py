"""Trains a pooled network through the compiled kernel, and exports it as a few sparse ops."""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np
import tensorflow as tf

from ...tasks.single_label import by_class
from ...text.tokens import Tokens
from ...text.transform_graph import TransformGraph
from ...text.words import WordReader
from ..family import Checkpoint, Fitting
from ..network.spool import Spool
from ..predictor import Predictor
from .kernel_state import KernelState
from .settings import Pooled

_building = threading.Lock()


def fit(network: Pooled, fitting: Fitting) -> Iterator[Checkpoint]:
    if network.uses_kernel:
        return _fit_by_kernel(network, fitting)
    from ..network import keras_fit

    return keras_fit.fit(network, fitting)


def _fit_by_kernel(network: Pooled, fitting: Fitting) -> Iterator[Checkpoint]:
    corpus, seed = fitting.train, fitting.seed
    reader = network.reader(corpus)
    with _building:
        start = network.build(reader, len(corpus.classes), seed).get_weights()
    state = KernelState(
        start,
        network.learning_rate,
        batch_size=network.batch_size,
        class_weights=network.weight_of_classes(corpus),
        anneal_over=network.annealing_steps(corpus),
        dropout=getattr(network, "dropout", 0.0),
    )
    train = Spool.of(corpus, reader)
    held_out = None if fitting.held_out is None else Spool.of(fitting.held_out, reader)
    shuffler, masks = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    for _ in range(network.epochs):
        totals = np.zeros(2)
        for window in train.windows(shuffler.permutation(len(train)), network.batch_size):
            totals += state.train(*window, seed=int(masks.integers(2**32)))
            fitting.advance(len(window.labels))
        trained = list(map(tf.constant, state.keras_weights()))
        weights, scores = [*network.served(trained[:-3]), *trained[-3:]], None
        if held_out is not None:
            batches = (Tokens.from_splits(ids, splits) for ids, splits, _ in held_out.windows())
            scores = np.concatenate([_logits(network, weights, tokens) for tokens in batches])
        loss, accuracy = totals / len(train)
        predictor = partial(_predictor, network, corpus.graph, reader, weights)
        yield Checkpoint(loss, accuracy, scores, predictor)


def _logits(network: Pooled, weights: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
    *matrices, hidden_bias, output, output_bias = weights
    units = tf.nn.relu(network.hidden(matrices, tokens) + hidden_bias)
    return by_class(units @ output + output_bias)


def _predictor(
    network: Pooled, graph: TransformGraph, reader: WordReader, weights: list[tf.Tensor]
) -> Predictor:
    variables = [tf.Variable(values) for values in weights]
    return Predictor.over_words(
        graph, lambda tokens: _logits(network, variables, reader(tokens, blank=True)), variables
    )
