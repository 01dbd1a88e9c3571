"""Networks that add up a row of a table for each word, which a CPU trains faster than Keras can."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .family import Checkpoint, Job
from .network import Network

if TYPE_CHECKING:
    import tensorflow as tf

    from ..text.tokens import Tokens


class Pooled(Network):
    @property
    def shares_cores(self) -> bool:
        """The compiled kernel has only Adam, and leaves a GPU to Keras."""
        import tensorflow as tf

        return self.optimizer == "adam" and not tf.config.get_visible_devices("GPU")

    def fit(self, job: Job) -> Iterator[Checkpoint]:
        from ..training import kernel_fit

        return kernel_fit.fit(self, job) if self.shares_cores else super().fit(job)

    def served(self, matrices: list[tf.Tensor]) -> list[tf.Tensor]:
        """What `hidden` takes, from Keras's matrices up to the hidden layer."""
        return matrices

    @abstractmethod
    def hidden(self, matrices: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
        """The hidden layer before its bias, from the ids that `reader` gave."""
