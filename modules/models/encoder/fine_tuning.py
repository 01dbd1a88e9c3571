"""Trains an encoder's own weights under a linear head, on a GPU where TensorFlow finds one."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
import tf_keras as keras

from ...text.corpus import Corpus
from ..family import Fitting
from .head import Directions
from .transformer import Transformer

_WARM_UP_SHARE = 0.1
# How many batches are sorted by length together, which saves attention its padding.
_SORTED_BATCHES = 16
# The head's first steps, alone and on the frozen vectors.
_HEAD_STEPS, _HEAD_ROWS, _HEAD_RATE = 300, 256, 0.003
# Directions have length 1, and logits must be far apart.
_SCALE = 20.0


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    class_weights: np.ndarray


class LinearHead(tf.Module):
    def __init__(self, vectors: np.ndarray, corpus: Corpus) -> None:
        super().__init__()
        classes, biases = len(corpus.classes), corpus.output_layer.starting_biases
        self.directions = Directions(vectors)
        self.weights = tf.Variable(tf.zeros([vectors[0].size, classes]))
        self.biases = tf.Variable(np.broadcast_to(biases, classes), dtype=tf.float32)

    def __call__(self, vectors: tf.Tensor) -> tf.Tensor:
        return self.directions(vectors) @ self.weights * _SCALE + self.biases


def epochs(
    model: Transformer, head: LinearHead, vectors: np.ndarray, schedule: Schedule, fitting: Fitting
) -> Iterator[tuple[float, float]]:
    """Trains `model` and `head` in place, and yields each epoch's loss and accuracy.

    `vectors` are the frozen model's. The head learns them first, since the gradients of an
    untrained head would undo what the encoder knows.
    """
    corpus, random = fitting.train, np.random.default_rng(fitting.seed)
    row_weights = corpus.task.row_weights(corpus.labels, schedule.class_weights)
    frozen = tf.TensorSpec([None, *model.vector_shape], tf.float16)
    step = _stepper(head, frozen, head.trainable_variables, _HEAD_RATE, corpus)
    for _ in range(_HEAD_STEPS):
        rows = random.integers(len(corpus), size=_HEAD_ROWS)
        step(vectors[rows], rows, row_weights[rows])

    steps = schedule.epochs * math.ceil(len(corpus) / schedule.batch_size)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0,
        steps - int(steps * _WARM_UP_SHARE),
        warmup_target=schedule.learning_rate,
        warmup_steps=int(steps * _WARM_UP_SHARE),
    )
    step = _stepper(
        lambda texts: head(model.vectors(model.ids(texts))),
        tf.TensorSpec([None], tf.string),
        [variable for variable in (*model.variables, *head.variables) if variable.trainable],
        rate,
        corpus,
    )
    texts = np.array(list(corpus.texts()), object)
    for _ in range(schedule.epochs):
        totals = np.zeros(2)
        for rows in _batches(corpus.lengths, schedule.batch_size, random):
            totals += step(texts[rows], rows, row_weights[rows])
            fitting.advance(len(rows))
        loss, accuracy = totals / len(corpus)
        yield loss, accuracy


def _stepper(
    logits_of: Any, inputs: tf.TensorSpec, variables: Any, rate: Any, corpus: Corpus
) -> Any:
    """A function that learns from a batch, and gives its summed loss and its right answers."""
    # The legacy optimizer has a fused kernel.
    optimizer = keras.optimizers.legacy.Adam(rate, global_clipnorm=1.0)
    task, labels_spec = corpus.task, tf.TensorSpec([None, *corpus.labels.shape[1:]], tf.int32)

    @tf.function(input_signature=[inputs, labels_spec, tf.TensorSpec([None])], autograph=False)
    def learn(batch: tf.Tensor, labels: tf.Tensor, weights: tf.Tensor) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            logits = logits_of(batch)
            losses = task.row_losses(logits, labels) * weights
            loss = tf.reduce_mean(losses)
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, variables))
        optimizer.apply_gradients(zip(gradients, variables, strict=True))
        return [tf.reduce_sum(losses), logits]

    def step(batch: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> tuple[float, int]:
        labels = corpus.labels[rows]
        loss, logits = learn(batch, labels.astype(np.int32), weights.astype(np.float32))
        return float(loss), task.is_right(logits.numpy(), labels).sum()

    return step


def _batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    order, batches = random.permutation(len(lengths)), []
    for first in range(0, len(order), size * _SORTED_BATCHES):
        rows = order[first : first + size * _SORTED_BATCHES]
        rows = rows[np.argsort(lengths[rows], kind="stable")]
        batches += np.split(rows, range(size, len(rows), size))
    return [batches[number] for number in random.permutation(len(batches))]
