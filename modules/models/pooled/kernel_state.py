"""The weights and Adam's moments that the kernel works on, to and from Keras's layout."""

import numpy as np

from . import kernel
from .kernel import BETA_1, BETA_2, Adam, Array, Rows, Schedule, Weights

_CORRECTED_STEPS = 20_000  # By then Adam's bias correction is 1.


class KernelState:
    def __init__(
        self,
        keras_weights: list[Array],
        learning_rate: float,
        *,
        batch_size: int,
        softmax: bool,
        anneal_over: int | None = None,
        dropout: float = 0.0,
    ) -> None:
        """With `anneal_over`, the rate falls in a straight line to 0 at that step."""
        # In a bag of words the table is itself the hidden layer's matrix, so only a bias follows.
        table, *hidden, output, output_bias = keras_weights
        layers = (table, np.vstack(hidden).T, np.vstack([output, output_bias]).T)
        self._weights = Weights(*map(_aligned, layers))

        def zeros() -> Weights:
            return Weights(*(_aligned(np.zeros_like(layer)) for layer in self._weights))

        self._adam = Adam(zeros(), zeros(), zeros(), last=np.zeros(len(table), np.int64))
        self._steps = 0
        rates = _rates(learning_rate, anneal_over)
        self._schedule = Schedule(rates, batch_size, float(dropout), softmax)

    def train(
        self, ids: Array, splits: Array, labels: Array, row_weights: Array, seed: int = 0
    ) -> tuple[float, int]:
        """Makes a step for each batch of the rows, with dropout drawn from `seed`.

        Returns the summed loss and the number of rows predicted rightly.
        """
        labels = labels.reshape(len(labels), -1).astype(np.int32)
        rows = Rows(ids, splits, labels, row_weights.astype(np.float32))
        loss, right, self._steps = kernel.train(
            self._weights, self._adam, self._schedule, rows, self._steps, seed
        )
        return loss, right

    def keras_weights(self) -> list[Array]:
        """The weights as of now. Training goes on as if they had not been looked at."""
        table, hidden, output = (weights.copy() for weights in self._weights)
        kernel.catch_up_all(table, self._adam, self._steps, self._schedule.rates)
        parts = (table, hidden[:, :-1].T, hidden[:, -1], output[:, :-1].T, output[:, -1])
        return [part for part in parts if part.size]


def _rates(learning_rate: float, anneal_over: int | None) -> Array:
    steps = np.arange(1, (anneal_over or _CORRECTED_STEPS) + 1)
    rates = learning_rate * np.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)
    return rates * (1 - (steps - 1) / anneal_over) if anneal_over else rates


def _aligned(values: Array) -> Array:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    spare = np.empty(values.size + 16, np.float32)
    copy = spare[-spare.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[:] = values
    return copy
