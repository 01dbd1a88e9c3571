"""Trains a pooled network through the compiled kernel, and exports it as a few sparse ops."""

import threading
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from ...terminal import say
from ...text.corpus import Corpus
from ...text.tokens import Tokens
from ...text.words import WordReader
from ..family import Checkpoint, Fitting
from ..network.spool import Spool
from ..predictor import Predictor
from .kernel_state import KernelState
from .settings import Pooled

_building = threading.Lock()
# The units are looked at on this many training rows. A restart divides the rate by `_GENTLER`.
_ROWS_PROBED, _GENTLER = 1000, 5


class _Epoch(NamedTuple):
    weights: list[tf.Tensor]
    loss: float
    accuracy: float
    is_dead: bool


def fit(network: Pooled, fitting: Fitting) -> Iterator[Checkpoint]:
    if network.uses_kernel:
        return _fit_by_kernel(network, fitting)
    from ..network import keras_fit

    return keras_fit.fit(network, fitting)


def _fit_by_kernel(network: Pooled, fitting: Fitting) -> Iterator[Checkpoint]:
    corpus, reader = fitting.train, network.reader(fitting.train)
    held_out = None if fitting.held_out is None else Spool.of(fitting.held_out, reader)
    restarts, epochs = 0, _epochs(network, fitting)
    for done in range(network.epochs):
        epoch = next(epochs)
        # A unit that is off for every row gets no gradient, and so never comes back by itself.
        while epoch.is_dead and restarts < network.restarts:
            restarts += 1
            rate = network.learning_rate / _GENTLER**restarts
            say(f"note: every hidden unit died, so training starts again at a rate of {rate:.2g}.")
            gentler = network.model_copy(update={"learning_rate": rate})
            epochs = _epochs(gentler, fitting._replace(seed=fitting.seed + restarts))
            epoch = next(islice(epochs, done, None))
        scores = None
        if held_out is not None:
            batches = (Tokens.from_splits(ids, splits) for ids, splits, _ in held_out.windows())
            outputs = (_outputs(network, epoch.weights, tokens) for tokens in batches)
            scores = np.concatenate(list(map(corpus.task.by_class, outputs)))
        predictor = partial(_predictor, network, corpus, reader, epoch.weights)
        yield Checkpoint(epoch.loss, epoch.accuracy, scores, predictor)


def _epochs(network: Pooled, fitting: Fitting) -> Iterator[_Epoch]:
    corpus, seed = fitting.train, fitting.seed
    reader = network.reader(corpus)
    with _building:
        start = network.build(reader, corpus.output_layer, seed).get_weights()
    state = KernelState(
        start,
        network.learning_rate,
        batch_size=network.batch_size,
        softmax=corpus.output_layer.activation == "softmax",
        anneal_over=network.annealing_steps(corpus),
        dropout=getattr(network, "dropout", 0.0),
    )
    train, class_weights = Spool.of(corpus, reader), network.weight_of_classes(corpus)
    shuffler, masks = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    for _ in range(network.epochs):
        totals, order = np.zeros(2), shuffler.permutation(len(train))
        for window in train.windows(order, network.batch_size):
            row_weights = corpus.task.row_weights(window.labels, class_weights)
            totals += state.train(*window, row_weights, seed=int(masks.integers(2**32)))
            fitting.advance(len(window.labels))
        trained = list(map(tf.constant, state.keras_weights()))
        weights = [*network.served(trained[:-3]), *trained[-3:]]
        ids, splits, _ = next(train.windows(order[:_ROWS_PROBED]))
        units = _units(network, weights, Tokens.from_splits(ids, splits))
        loss, accuracy = totals / len(train)
        yield _Epoch(weights, loss, accuracy, is_dead=not np.any(units))


def _units(network: Pooled, weights: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
    *matrices, hidden_bias, _, _ = weights
    return tf.nn.relu(network.hidden(matrices, tokens) + hidden_bias)


def _outputs(network: Pooled, weights: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
    *_, output, output_bias = weights
    return _units(network, weights, tokens) @ output + output_bias


def _predictor(
    network: Pooled, corpus: Corpus, reader: WordReader, weights: list[tf.Tensor]
) -> Predictor:
    variables = [tf.Variable(values) for values in weights]

    def logits(tokens: Tokens) -> tf.Tensor:
        return corpus.task.by_class(_outputs(network, variables, reader(tokens, blank=True)))

    return Predictor.over_words(corpus.graph, logits, variables)
