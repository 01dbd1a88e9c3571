"""Any number of classes for each text. A row's label is true or false for each class."""

from collections.abc import Callable, Iterable

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_matrix
from scipy.special import expit, log_expit, logit

from ..label_sets import unpacked
from .calibration import Calibration, HeldOutLogits
from .chosen_classes import ChosenClasses, log_chance_of_answer
from .log_odds import FARTHEST, temperature_and_shifts
from .task import Decision, OutputLayer, Task
from .thresholds import f1_scores, thresholds_of


class MultiLabel(Task):
    name = "multi_label"

    def encode(self, names: Iterable[str], classes: list[str]) -> np.ndarray:
        places = {name: place for place, name in enumerate(classes)}
        rows = [[places[name] for name in unpacked(label)] for label in names]
        labels = np.zeros((len(rows), len(classes)), bool)
        for label, its_places in zip(labels, rows, strict=True):
            label[its_places] = True
        return labels

    def members(self, labels: np.ndarray, classes: int) -> csr_matrix:
        return csr_matrix(labels).T.tocsr().astype(np.float32)

    def row_weights(self, labels: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
        """That of a row's weightiest class. A row of no class counts as one of the lightest."""
        weights, (rows, places) = np.full(len(labels), class_weights.min()), labels.nonzero()
        np.maximum.at(weights, rows, class_weights[places])
        return weights

    def output_layer(self, class_rows: np.ndarray, rows: int) -> OutputLayer:
        # From even odds, the first thousand steps would only learn that most classes are rare.
        shares = logit((class_rows + 0.5) / (rows + 1))
        return OutputLayer(len(class_rows), "sigmoid", shares, _summed_loss, accuracy)

    def by_class(self, outputs: tf.Tensor) -> tf.Tensor:
        return outputs

    def row_losses(self, logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        losses = tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(labels, tf.float32), logits)
        return tf.reduce_sum(losses, 1)

    def contrast(self, inside: np.ndarray, outside: Callable[[], np.ndarray]) -> np.ndarray:
        return inside - outside()

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return scores >= 0

    def margins(self, scores: tf.Tensor | np.ndarray) -> tf.Tensor:
        return tf.reduce_min(tf.abs(scores), 1)

    def confidences(self, logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return np.exp(log_chance_of_answer(logits, self.answers(logits + offsets)))

    def gains(self, scores: np.ndarray, truth: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Giving a class adds to F1 as far as its probability is above its threshold."""
        return np.sum(self.answers(scores) * (expit(truth) - expit(-offsets)), 1)

    def losses_and_errors(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        logits, labels = held_out
        towards_label = np.where(labels, logits, -logits)
        errors = (expit(logits) - labels) * (towards_label > -FARTHEST)
        return -log_expit(np.maximum(towards_label, -FARTHEST)).sum(1), errors

    def score(self, held_out: HeldOutLogits, bars: np.ndarray | float = 0) -> dict[str, float]:
        scores, labels = held_out.logits - bars, held_out.labels
        micro, macro = f1_scores(self.answers(scores), labels)
        return {
            "validation_loss": float(self.losses_and_errors(held_out)[0].mean()),
            "validation_accuracy": float(self.is_right(scores, labels).mean()),
            "validation_micro_f1": micro,
            "validation_macro_f1": macro,
        }

    def calibration(
        self, held_out: HeldOutLogits, rarity: np.ndarray, goal: str, given: Calibration
    ) -> Calibration:
        temperature, shifts = temperature_and_shifts(held_out, rarity, given.temperature)
        fitted = Calibration(temperature, given.lean or 0.0, given.shifts or shifts)
        logits = fitted.applied(held_out.logits) + fitted.favours(rarity)
        threshold = given.threshold or thresholds_of(expit(logits), held_out.labels, goal)
        return fitted._replace(threshold=threshold)

    def decision(self, held_out: HeldOutLogits, calibration: Calibration) -> Decision:
        return ChosenClasses.fit(held_out, calibration)


@tf.autograph.experimental.do_not_convert
def _summed_loss(labels: tf.Tensor, probabilities: tf.Tensor) -> tf.Tensor:
    """Keras's own takes the mean over the classes, which would hide the gradient of many."""
    import tf_keras as keras

    return keras.losses.binary_crossentropy(labels, probabilities) * probabilities.shape[1]


@tf.autograph.experimental.do_not_convert
def accuracy(labels: tf.Tensor, probabilities: tf.Tensor) -> tf.Tensor:
    """Whether every class is right. Keras records it under this function's name."""
    is_right = (probabilities >= 0.5) == tf.cast(labels, tf.bool)
    return tf.cast(tf.reduce_all(is_right, 1), tf.float32)
