"""What the Keras families share: their training settings."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ..word_family import WordFamily

if TYPE_CHECKING:
    import tf_keras as keras

    from ...tasks.task import OutputLayer
    from ...text.corpus import Corpus
    from ...text.tokens import Tokens
    from ...text.words import WordReader

VocabularySize = Annotated[int, Field(ge=3, le=2_000_000)]
DropoutRate = Annotated[float, Field(ge=0, lt=1)]


class Network(WordFamily):
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 32
    optimizer: Literal["adam", "adamax", "nadam", "rmsprop", "sgd"] = "adam"
    learning_rate: PositiveFloat = 0.001
    # Stops after this many epochs without a better validation score, and keeps the best epoch.
    patience: PositiveInt | None = None
    # Lowers the learning rate in a straight line, to 0 at the end of the last epoch.
    anneal: bool = False

    @property
    def shares_epochs(self) -> bool:
        return not self.anneal

    def annealing_steps(self, corpus: Corpus) -> int | None:
        batches = math.ceil(len(corpus) / self.batch_size)
        return self.epochs * batches if self.anneal else None

    @property
    def needs_validation(self) -> bool:
        return self.patience is not None

    @abstractmethod
    def build(self, reader: WordReader, outputs: OutputLayer, seed: int) -> keras.Model:
        """The untrained layers."""

    @abstractmethod
    def inputs(self, reader: WordReader, tokens: Tokens) -> Any:
        """The layers' input, from the ids that `reader` gave."""
