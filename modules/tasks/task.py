"""All that models and their tuning need to know about the kind of label.

`labels` is always an array with an entry for each row, in the task's own form. `logits` and
`scores` have a row for each text and a column for each class. `scores` are logits with the
calibration's offsets added, so that the answer follows from them alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_matrix

from ..label_sets import TaskName
from .calibration import Calibration, HeldOutLogits


class OutputLayer(NamedTuple):
    """A network's last layer, and how Keras is to train it."""

    units: int
    activation: str
    starting_biases: np.ndarray
    loss: Any
    accuracy: Any


class Decision(Protocol):
    """The ops that are exported. Nothing outside the graph decides again."""

    def __call__(self, logits: tf.Tensor, classes: list[str]) -> dict[str, tf.Tensor]:
        """The answer's outputs, which include `confidence` and `probabilities`."""

    def judged(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        """Each row's confidence, and whether its answer is right."""

    def evidence(self, logits: tf.Tensor) -> tf.Tensor:
        """For each text, a number that is low where it is of no known class."""

    @property
    def card(self) -> dict[str, Any]:
        """Its entries in the model card."""


class Task(ABC):
    name: ClassVar[TaskName]

    # Labels

    def suiting(self, names: Iterable[str]) -> "Task":
        """The task for a model that learns from rows with these stored labels."""
        return self

    @abstractmethod
    def encode(self, names: Iterable[str], classes: list[str]) -> np.ndarray:
        """The labels of rows as they are stored. See `label_sets`."""

    @abstractmethod
    def members(self, labels: np.ndarray, classes: int) -> csr_matrix:
        """A row for each class, with a 1 for each text that has it."""

    @abstractmethod
    def row_weights(self, labels: np.ndarray, class_weights: np.ndarray) -> np.ndarray: ...

    def targets(self, labels: np.ndarray, classes: int) -> np.ndarray:
        """A row for each text, with a 1 for each of its classes."""
        return self.members(labels, classes).T.toarray()

    def groups(self, labels: np.ndarray) -> np.ndarray:
        """A number for each row, which rows with the same label share."""
        return np.unique(labels, axis=0, return_inverse=True)[1].ravel()

    # Training

    @abstractmethod
    def output_layer(self, class_rows: np.ndarray, rows: int) -> OutputLayer:
        """For that many rows of each class, and in all. Its units are the last classes'."""

    @abstractmethod
    def by_class(self, outputs: tf.Tensor) -> tf.Tensor:
        """A logit for each class, from those of the last layer's units."""

    @abstractmethod
    def row_losses(self, logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor: ...

    @abstractmethod
    def contrast(self, inside: np.ndarray, outside: Callable[[], np.ndarray]) -> np.ndarray:
        """Each class's logit, from a log-likelihood given that class and one given its absence."""

    # Answers

    @abstractmethod
    def answers(self, scores: np.ndarray) -> np.ndarray:
        """In the form of labels."""

    @abstractmethod
    def margins(self, scores: tf.Tensor | np.ndarray) -> tf.Tensor:
        """How far each row's scores are from giving another answer."""

    @abstractmethod
    def confidences(self, logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The probability that these calibrated logits give to their own answer."""

    @abstractmethod
    def gains(self, scores: np.ndarray, truth: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """What each row's answer is worth, if `truth` are its true calibrated logits."""

    def is_right(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return (self.answers(scores) == labels).reshape(len(labels), -1).all(1)

    # Held-out rows

    @abstractmethod
    def losses_and_errors(self, held_out: HeldOutLogits) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log loss, and its gradient. No row counts without limit."""

    @abstractmethod
    def score(self, held_out: HeldOutLogits, bars: np.ndarray | float = 0) -> dict[str, float]:
        """`validation_loss`, and `validation_<goal>` for each goal."""

    @abstractmethod
    def calibration(
        self, held_out: HeldOutLogits, rarity: np.ndarray, goal: str, given: Calibration
    ) -> Calibration:
        """Fits what is not given."""

    def calibrated(self, held_out: HeldOutLogits, calibration: Calibration) -> np.ndarray:
        """The logits of the rows that `calibration` was fitted to, as new rows would get them."""
        return calibration.applied(held_out.logits)

    @abstractmethod
    def decision(self, held_out: HeldOutLogits, calibration: Calibration) -> Decision:
        """`held_out` is as the served model would give it."""
