"""The weights and Adam's moments that the kernel works on, to and from Keras's layout."""

import numpy as np

from . import kernel
from .kernel import BETA_1, BETA_2, Array, Weights

_CORRECTED_STEPS = 20_000  # By then Adam's bias correction is 1.


class KernelState:
    def __init__(
        self,
        keras_weights: list[Array],
        learning_rate: float,
        anneal_over: int | None = None,
        dropout: float = 0.0,
    ) -> None:
        """With `anneal_over`, the rate falls in a straight line to 0 at that step."""
        # In a bag of words the table is itself the hidden layer's matrix, so only a bias follows.
        table, *hidden, output, output_bias = keras_weights
        layers = (table, np.vstack(hidden).T, np.vstack([output, output_bias]).T)
        self._weights = Weights(*map(_aligned, layers))
        self._momentum, self._velocity, self._gradient = (
            Weights(*(_aligned(np.zeros_like(w)) for w in self._weights)) for _ in range(3)
        )
        # The step at which each row last had a gradient, and the number of steps made.
        self._last, self._steps = np.zeros(len(table), np.int64), 0
        steps = np.arange(1, (anneal_over or _CORRECTED_STEPS) + 1)
        self._rates = learning_rate * np.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)
        if anneal_over:
            self._rates *= 1 - (steps - 1) / anneal_over
        self._dropout = float(dropout)

    def train(
        self,
        window: tuple[Array, Array, Array],
        class_weights: Array,
        batch_size: int,
        seed: int = 0,
    ) -> tuple[float, int]:
        """Makes a step for each batch of (ids, row splits, labels). Returns the summed loss and
        the rows predicted rightly. `seed` draws the dropout."""
        loss, right, self._steps = kernel.train(
            self._weights, self._momentum, self._velocity, self._gradient,
            self._last, self._steps, self._rates,
            *window, class_weights.astype(np.float32), batch_size, self._dropout, seed,
        )  # fmt: skip
        return loss, right

    def keras_weights(self) -> list[Array]:
        """The weights as of now. Training goes on as if they had not been looked at."""
        table, hidden, output = (weights.copy() for weights in self._weights)
        moments = (self._momentum.table, self._velocity.table)
        kernel.catch_up_all(table, *moments, self._last, self._steps, self._rates)
        parts = (table, hidden[:, :-1].T, hidden[:, -1], output[:, :-1].T, output[:, -1])
        return [part for part in parts if part.size]


def _aligned(values: Array) -> Array:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    spare = np.empty(values.size + 16, np.float32)
    copy = spare[-spare.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[:] = values
    return copy
