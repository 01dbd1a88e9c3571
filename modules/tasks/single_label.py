"""One class for each text. A row's label is the place of its class."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_matrix
from scipy.special import softmax

from ..errors import InputError
from ..evaluation.statistics import macro_f1
from .calibration import Calibration, HeldOutLogits
from .task import Decision, OutputLayer, Task
from .temperature import lean_of, temperature_of

# A class may be missing from a fold. So no row counts as less likely than this in a blend's loss,
# and no class as further behind the best than this in a text's evidence.
_FLOOR, _FARTHEST = 1e-4, 40.0


class SingleLabel(Task):
    name = "single_label"

    def encode(self, names: Iterable[str], classes: list[str]) -> np.ndarray:
        places = {name: place for place, name in enumerate(classes)}
        return np.fromiter(map(places.__getitem__, names), np.int32)

    def members(self, labels: np.ndarray, classes: int) -> csr_matrix:
        ones, rows = np.ones(len(labels), np.float32), np.arange(len(labels))
        return csr_matrix((ones, (labels, rows)), (classes, len(labels)))

    def row_weights(self, labels: np.ndarray, class_weights: np.ndarray) -> np.ndarray:
        return class_weights[labels]

    def output_layer(self, class_rows: np.ndarray, rows: int) -> OutputLayer:
        if (classes := len(class_rows)) == 2:
            return OutputLayer(1, "sigmoid", np.zeros(1), "binary_crossentropy", "accuracy")
        loss = "sparse_categorical_crossentropy"
        return OutputLayer(classes, "softmax", np.zeros(classes), loss, "accuracy")

    def by_class(self, outputs: tf.Tensor) -> tf.Tensor:
        """A sigmoid of z is the softmax of (0, z)."""
        return tf.pad(outputs, [[0, 0], [1, 0]]) if outputs.shape[1] == 1 else outputs

    def row_losses(self, logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)

    def contrast(self, inside: np.ndarray, outside: Callable[[], np.ndarray]) -> np.ndarray:
        """The softmax already sets each class against the others."""
        return inside

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(1)

    def margins(self, scores: tf.Tensor | np.ndarray) -> tf.Tensor:
        top = tf.math.top_k(scores, 2).values
        return top[:, 0] - top[:, 1]

    def confidences(self, logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return softmax(logits + offsets, axis=1).max(1)

    def gains(self, scores: np.ndarray, truth: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Under a lean, a right answer of a rare class gains more."""
        answers = self.answers(scores)
        return softmax(truth, axis=1)[np.arange(len(truth)), answers] * np.exp(offsets)[answers]

    def losses_and_errors(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        errors = softmax(held_out.logits, axis=1)
        labelled = np.arange(len(errors)), held_out.labels
        given = errors[labelled]
        errors[labelled] -= 1
        errors *= (given / (given + _FLOOR))[:, np.newaxis]
        return -np.log(given + _FLOOR), errors

    def score(self, held_out: HeldOutLogits, bars: np.ndarray | float = 0) -> dict[str, float]:
        logits, labels = held_out
        answers, given = logits.argmax(1), softmax(logits, axis=1)[np.arange(len(labels)), labels]
        return {
            "validation_loss": float(-np.log(np.maximum(given, 1e-7)).mean()),
            "validation_accuracy": float(np.mean(answers == labels)),
            "validation_macro_f1": macro_f1(labels, answers, logits.shape[1]),
        }

    def calibration(
        self, held_out: HeldOutLogits, rarity: np.ndarray, goal: str, given: Calibration
    ) -> Calibration:
        if given.threshold or given.shifts or isinstance(given.temperature, tuple):
            raise InputError(
                "A threshold, shifts and a list of temperatures are for rows with several labels, "
                "and these have one each. Remove them from model.settings. To hold answers back, "
                "use --precision."
            )
        logits, labels = held_out
        temperature, lean = given.temperature or temperature_of(logits, labels), given.lean
        if lean is None:
            lean = 0.0 if goal == "accuracy" else lean_of(logits / temperature, labels, rarity)
        return Calibration(temperature, lean)

    def decision(self, held_out: HeldOutLogits, calibration: Calibration) -> Decision:
        return BestClass()


class BestClass(NamedTuple):
    """The decision for the class with the highest logit."""

    def __call__(self, logits: tf.Tensor, classes: list[str]) -> dict[str, tf.Tensor]:
        # Not the Softmax op, which oneDNN hands to other threads however few the scores are.
        odds = tf.exp(logits - tf.reduce_max(logits, 1, keepdims=True))
        probabilities = odds / tf.reduce_sum(odds, 1, keepdims=True)
        best = tf.argmax(logits, 1)
        return {
            "label": tf.gather(classes, best),
            "confidence": tf.gather(probabilities, best, batch_dims=1),
            "probabilities": probabilities,
        }

    def judged(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        logits, labels = held_out
        return softmax(logits, axis=1).max(1), logits.argmax(1) == labels

    def evidence(self, logits: tf.Tensor) -> tf.Tensor:
        """How far the best class stands above them all.

        Confidence only sets it against the next few, so a text of no class can still get plenty.
        """
        behind = tf.reduce_max(logits, 1, keepdims=True) - logits
        return tf.reduce_mean(tf.minimum(behind, _FARTHEST), 1)

    @property
    def card(self) -> dict[str, Any]:
        return {}
