"""Trains a Keras family with `fit`, on a GPU where TensorFlow finds one."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
import tf_keras as keras

from ...text.corpus import Corpus
from ...text.tokens import TOKENS_SPEC, Tokens
from ..family import Checkpoint, Fitting
from ..predictor import Predictor
from .settings import Network
from .spool import Spool

do_not_convert = tf.autograph.experimental.do_not_convert


def fit(network: Network, fitting: Fitting) -> Iterator[Checkpoint]:
    keras.utils.set_random_seed(fitting.seed)
    reader, task = network.reader(fitting.train), fitting.train.task
    model = network.build(reader, fitting.train.output_layer, fitting.seed)
    _compile(model, network, fitting.train)
    class_weights = network.weight_of_classes(fitting.train).astype(np.float32)
    shuffler = np.random.default_rng(fitting.seed)

    def dataset(spool: Spool, *, training: bool) -> tf.data.Dataset:
        size = network.batch_size if training else 256

        def batches() -> Iterator[tuple[Tokens, np.ndarray, np.ndarray]]:
            order = shuffler.permutation(len(spool)) if training else None
            for tokens, labels in _batches(spool, order, size):
                fitting.advance(len(labels) * training)
                yield tokens, labels, task.row_weights(labels, class_weights)

        labels = tf.TensorSpec([None, *fitting.train.labels.shape[1:]], tf.int32)
        signature = (TOKENS_SPEC, labels, tf.TensorSpec([None]))
        # Without a length, `fit` starts one step too many, and some of its updates still happen.
        length = tf.data.experimental.assert_cardinality(math.ceil(len(spool) / size))
        return length(tf.data.Dataset.from_generator(batches, output_signature=signature)).map(
            do_not_convert(lambda x, y, weights: (network.inputs(reader, x), y, weights))
        )

    body, head = keras.Model(model.input, model.layers[-1].input), model.layers[-1]

    @tf.function(reduce_retracing=True, autograph=False)
    def logits(inputs: tf.Tensor) -> tf.Tensor:
        return task.by_class(body(inputs, training=False) @ head.kernel + head.bias)

    def predictor() -> Predictor:
        return Predictor.over_words(
            fitting.train.graph,
            lambda tokens: logits(network.inputs(reader, reader(tokens))),
            model.variables,
        )

    train = dataset(Spool.of(fitting.train, reader), training=True)
    held_out = None
    if fitting.held_out is not None:
        held_out = dataset(Spool.of(fitting.held_out, reader), training=False)
    for _ in range(network.epochs):
        history = model.fit(train, verbose=0).history
        scores = None
        if held_out is not None:
            scores = np.concatenate([logits(inputs) for inputs, _, _ in held_out])
        yield Checkpoint(history["loss"][0], history["accuracy"][0], scores, predictor)


def _compile(model: keras.Model, network: Network, corpus: Corpus) -> None:
    # The legacy optimizers have fused kernels, and are several times faster on a CPU.
    optimizer = keras.optimizers.deserialize(
        {"class_name": network.optimizer, "config": {"learning_rate": network.learning_rate}},
        use_legacy_optimizer=True,
    )
    if network.optimizer == "adam":
        # Adam moves the whole table anyway, and has a fused kernel only for a dense gradient.
        optimizer.gradient_transformers = [_as_dense]
    if steps := network.annealing_steps(corpus):
        optimizer.learning_rate = keras.optimizers.schedules.PolynomialDecay(
            network.learning_rate, steps, 0
        )
    outputs = corpus.output_layer
    model.compile(
        optimizer, outputs.loss, [outputs.accuracy], weighted_metrics=[], steps_per_execution=32
    )
    # AutoGraph does not know tf_keras for a library, and would spend ten seconds rewriting it.
    model.train_step = do_not_convert(model.train_step)


def _as_dense(gradients: list[tuple[Any, tf.Variable]]) -> list[tuple[tf.Tensor, tf.Variable]]:
    return [(tf.convert_to_tensor(gradient), variable) for gradient, variable in gradients]


def _batches(
    spool: Spool, order: np.ndarray | None, size: int
) -> Iterator[tuple[Tokens, np.ndarray]]:
    for ids, splits, labels in spool.windows(order, size):
        for first in range(0, len(labels), size):
            tokens = Tokens.from_splits(ids, splits[first : first + size + 1])
            yield tokens, labels[first : first + size]
