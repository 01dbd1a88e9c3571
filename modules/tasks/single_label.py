"""One class for each text: how a model learns it, is scored on it, and decides it."""

from typing import TypedDict

import numpy as np
import tensorflow as tf
from scipy.special import softmax

from ..evaluation.statistics import macro_f1


class HeldOutScores(TypedDict):
    validation_loss: float
    validation_accuracy: float
    validation_macro_f1: float


def outputs(classes: int) -> tuple[int, str]:
    """The units and the activation of a network's last layer."""
    return (1, "sigmoid") if classes == 2 else (classes, "softmax")


def loss(classes: int) -> str:
    """Keras's name for it."""
    return "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy"


def row_losses(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)


def margins(logits: tf.Tensor | np.ndarray) -> tf.Tensor:
    """How far each row's best class leads the next."""
    top = tf.math.top_k(logits, 2).values
    return top[:, 0] - top[:, 1]


def by_class(logits: tf.Tensor) -> tf.Tensor:
    """A column for each class, from the last layer's: a sigmoid of z is the softmax of (0, z)."""
    return tf.pad(logits, [[0, 0], [1, 0]]) if logits.shape[1] == 1 else logits


def score(logits: np.ndarray, labels: np.ndarray) -> HeldOutScores:
    answers, classes = logits.argmax(1), logits.shape[1]
    given = softmax(logits, axis=1)[np.arange(len(labels)), labels]
    return {
        "validation_loss": float(-np.log(np.maximum(given, 1e-7)).mean()),
        "validation_accuracy": float(np.mean(answers == labels)),
        "validation_macro_f1": macro_f1(labels, answers, classes),
    }


def decide(logits: tf.Tensor, classes: list[str]) -> dict[str, tf.Tensor]:
    """The answer. These ops are exported, and nothing outside the graph decides again."""
    # Not the Softmax op, which oneDNN hands to other threads however few the scores are.
    odds = tf.exp(logits - tf.reduce_max(logits, 1, keepdims=True))
    probabilities = odds / tf.reduce_sum(odds, 1, keepdims=True)
    best = tf.argmax(logits, 1)
    return {
        "label": tf.gather(classes, best),
        "confidence": tf.gather(probabilities, best, batch_dims=1),
        "probabilities": probabilities,
    }
