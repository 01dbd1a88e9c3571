"""Networks that add up a row of a table for each word, which a CPU trains faster than Keras can."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from pydantic import NonNegativeInt

from ..network.settings import Network

if TYPE_CHECKING:
    import tensorflow as tf

    from ...text.tokens import Tokens


class Pooled(Network):
    # How often training starts again, more gently, if every hidden unit has switched off.
    restarts: NonNegativeInt = 3

    @property
    def uses_kernel(self) -> bool:
        """The compiled kernel has only Adam. It is used beside a GPU too."""
        return self.optimizer == "adam"

    @property
    def shares_cores(self) -> bool:
        return self.uses_kernel

    def served(self, matrices: list[tf.Tensor]) -> list[tf.Tensor]:
        """What `hidden` takes, from Keras's matrices up to the hidden layer."""
        return matrices

    @abstractmethod
    def hidden(self, matrices: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
        """The hidden layer before its bias, from the ids that `reader` gave."""
