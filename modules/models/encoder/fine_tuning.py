"""Trains an encoder's own weights under a softmax head, on a GPU where TensorFlow finds one."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
import tf_keras as keras

from ...tasks import single_label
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


class SoftmaxHead(tf.Module):
    def __init__(self, vectors: np.ndarray, classes: int) -> None:
        super().__init__()
        self.directions = Directions(vectors)
        self.weights = tf.Variable(tf.zeros([vectors[0].size, classes]))
        self.biases = tf.Variable(tf.zeros(classes))

    def __call__(self, vectors: tf.Tensor) -> tf.Tensor:
        return self.directions(vectors) @ self.weights * _SCALE + self.biases


def epochs(
    model: Transformer, head: SoftmaxHead, vectors: np.ndarray, schedule: Schedule, fitting: Fitting
) -> Iterator[tuple[float, float]]:
    """Trains `model` and `head` in place, and yields each epoch's loss and accuracy.

    `vectors` are the frozen model's. The head learns them first, since the gradients of an
    untrained head would undo what the encoder knows.
    """
    labels, random = fitting.train.labels, np.random.default_rng(fitting.seed)
    frozen = tf.TensorSpec([None, *model.vector_shape], tf.float16)
    step = _stepper(head, frozen, head.trainable_variables, _HEAD_RATE, schedule)
    for _ in range(_HEAD_STEPS):
        rows = random.integers(len(labels), size=_HEAD_ROWS)
        step(vectors[rows], labels[rows])

    steps = schedule.epochs * math.ceil(len(labels) / schedule.batch_size)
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
        schedule,
    )
    texts = np.array(list(fitting.train.texts()), object)
    for _ in range(schedule.epochs):
        totals = np.zeros(2)
        for rows in _batches(fitting.train.lengths, schedule.batch_size, random):
            totals += step(texts[rows], labels[rows])
            fitting.advance(len(rows))
        loss, accuracy = totals / len(labels)
        yield loss, accuracy


def _stepper(
    logits_of: Any, inputs: tf.TensorSpec, variables: Any, rate: Any, schedule: Schedule
) -> Any:
    """A function that learns from a batch, and gives its summed loss and its right answers."""
    # The legacy optimizer has a fused kernel.
    optimizer = keras.optimizers.legacy.Adam(rate, global_clipnorm=1.0)
    class_weights = schedule.class_weights.astype(np.float32)

    @tf.function(input_signature=[inputs, tf.TensorSpec([None], tf.int32)], autograph=False)
    def step(batch: tf.Tensor, labels: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            logits = logits_of(batch)
            losses = single_label.row_losses(logits, labels) * tf.gather(class_weights, labels)
            loss = tf.reduce_mean(losses)
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, variables))
        optimizer.apply_gradients(zip(gradients, variables, strict=True))
        return tf.reduce_sum(losses), tf.math.count_nonzero(
            tf.argmax(logits, 1, tf.int32) == labels
        )

    return step


def _batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    order, batches = random.permutation(len(lengths)), []
    for first in range(0, len(order), size * _SORTED_BATCHES):
        rows = order[first : first + size * _SORTED_BATCHES]
        rows = rows[np.argsort(lengths[rows], kind="stable")]
        batches += np.split(rows, range(size, len(rows), size))
    return [batches[number] for number in random.permutation(len(batches))]
