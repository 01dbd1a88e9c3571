"""Any number of classes for each text. A row's label is true or false for each class."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_matrix
from scipy.special import expit, log_expit, logit

from ..errors import InputError
from ..evaluation.matches import ClassCounts
from ..label_sets import NO_CLASS
from ..label_tables import table_of
from .calibration import Calibration, HeldOutLogits
from .chosen_classes import ChosenClasses, lifted, log_chance_of_answer
from .log_odds import temperatures_and_shifts, without_own_labels
from .task import Decision, OutputLayer, Task
from .thresholds import thresholds_of

# A class may be missing from a fold, so no logit counts as further from its label than this.
_FARTHEST = 15.0


@dataclass(frozen=True)
class MultiLabel(Task):
    name = "multi_label"

    # Whether the best class is given even below its threshold.
    at_least_one: bool = False

    def suiting(self, names: Iterable[str]) -> Task:
        return MultiLabel(at_least_one=NO_CLASS not in names)

    def encode(self, names: Iterable[str], classes: list[str]) -> np.ndarray:
        return table_of(list(names), classes)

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
        return np.asarray(self._deciding(scores)) >= 0

    def margins(self, scores: tf.Tensor | np.ndarray) -> tf.Tensor:
        return tf.reduce_min(tf.abs(self._deciding(scores)), 1)

    def _deciding(self, scores: tf.Tensor | np.ndarray) -> tf.Tensor | np.ndarray:
        return lifted(scores) if self.at_least_one else scores

    def confidences(self, logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return np.exp(log_chance_of_answer(logits, self.answers(logits + offsets)))

    def gains(self, scores: np.ndarray, truth: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Giving a class adds to F1 as far as its probability is above its threshold."""
        return np.sum(self.answers(scores) * (expit(truth) - expit(-offsets)), 1)

    def losses_and_errors(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        logits, labels = held_out
        towards_label = np.where(labels, logits, -logits)
        errors = (expit(logits) - labels) * (towards_label > -_FARTHEST)
        return -log_expit(np.maximum(towards_label, -_FARTHEST)).sum(1), errors

    def score(self, held_out: HeldOutLogits, bars: np.ndarray | float = 0) -> dict[str, float]:
        answers, labels = self.answers(held_out.logits - bars), held_out.labels
        counts = ClassCounts(labels.sum(0), answers.sum(0), np.sum(answers & labels, 0))
        return {
            "validation_loss": float(self.losses_and_errors(held_out)[0].mean()),
            "validation_accuracy": float((answers == labels).all(1).mean()),
            "validation_micro_f1": counts.f1("micro_f1"),
            "validation_macro_f1": counts.f1("macro_f1"),
        }

    def calibration(
        self, held_out: HeldOutLogits, rarity: np.ndarray, goal: str, given: Calibration
    ) -> Calibration:
        for name, value in given._asdict().items():
            if isinstance(value, tuple) and len(value) != len(rarity):
                raise InputError(
                    f"model.settings.{name} has {len(value)} values, and there are {len(rarity)} "
                    "classes. Give one for each class, in alphabetical order."
                )
        fitted = given._replace(lean=given.lean or 0.0)
        if not (given.temperature or given.shifts):
            temperatures, shifts = map(_rounded, temperatures_and_shifts(held_out, rarity))
            fitted = fitted._replace(temperature=temperatures, shifts=shifts)
        if given.threshold:
            return fitted
        probabilities = expit(fitted.applied(held_out.logits) + fitted.favours(rarity))
        thresholds = thresholds_of(probabilities, held_out.labels, rarity, goal)
        return fitted._replace(threshold=_rounded(thresholds))

    def calibrated(self, held_out: HeldOutLogits, calibration: Calibration) -> np.ndarray:
        return without_own_labels(held_out, calibration.applied(held_out.logits))

    def decision(self, held_out: HeldOutLogits, calibration: Calibration) -> Decision:
        return ChosenClasses.fit(held_out, calibration, self.at_least_one)


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(float(f"{value:.4g}") for value in values)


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
