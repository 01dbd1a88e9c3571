"""What every kind of model offers to the Tuner and the Trainer."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import field_validator

from ..section import Section

if TYPE_CHECKING:
    import numpy as np
    import tensorflow as tf

    from ..text.tokens import Tokens
    from ..text.words import WordReader
    from ..training.corpus import Corpus

Grid = dict[str, list[Any]]


class Size(NamedTuple):
    """What decides which models suit the data. Never the clock, so that a seed repeats."""

    rows: int
    words: int
    bytes: int
    classes: int
    has_labels: bool


class Job(NamedTuple):
    train: Corpus
    # None in the final fit, where the validation rows are part of `train`.
    validation: Corpus | None
    seed: int
    # Called with the number of rows learnt from, as training goes.
    advance: Callable[[float], object]


class Predictor(NamedTuple):
    """Ops from Transform's tokens to each class's score before the softmax, and their state."""

    logits: Callable[[Tokens], tf.Tensor]
    variables: list[tf.Variable]
    tables: list[Any]

    @property
    def megabytes(self) -> float:
        return sum(v.shape.num_elements() * v.dtype.size for v in self.variables) / 1e6


@dataclass
class Checkpoint:
    """A model after some epochs. `predictor` holds only until the next one is asked for."""

    loss: float | None
    accuracy: float
    validation: np.ndarray | None
    predictor: Callable[[], Predictor]
    # Settings found on the validation rows, which the final fit must be told.
    learned: dict[str, Any] = field(default_factory=dict)


class Family(Section):
    """A kind of model, with its settings as fields."""

    # `balanced` makes each class count the same in training, however few rows it has.
    class_weights: Literal["balanced"] | None = None
    # Drops scikit-learn's English stop words.
    stop_words: bool = False
    # The language whose Snowball stems replace words, such as `english`.
    stems: str | None = None

    @field_validator("stems")
    @classmethod
    def _is_a_snowball_language(cls, language: str | None) -> str | None:
        if language is not None:
            from snowballstemmer import algorithms

            if language not in algorithms():
                raise ValueError(f"{language!r} is not one of {', '.join(sorted(algorithms()))}")
        return language

    @classmethod
    @abstractmethod
    def default_grid(cls, size: Size) -> Grid: ...

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        """What `auto` tries of this family, or None if it does not suit the data."""
        return None

    @abstractmethod
    def fit(self, job: Job) -> Iterator[Checkpoint]:
        """Trains, and yields after each of `passes`."""

    @abstractmethod
    def reader(self, corpus: Corpus) -> WordReader: ...

    @property
    def passes(self) -> int:
        return getattr(self, "epochs", 1)

    @property
    def needs_validation(self) -> bool:
        """Whether even a single setting must first be tried on the validation rows."""
        return False

    @property
    def shares_epochs(self) -> bool:
        """Whether a training with fewer epochs is the start of one with more."""
        return True

    @property
    def shares_cores(self) -> bool:
        """Whether trials use one core each and give the same result side by side."""
        return False

    @property
    def files(self) -> list[str]:
        """The files, beside the data, whose content decides the result."""
        return []

    def weight_of_classes(self, corpus: Corpus) -> np.ndarray:
        import numpy as np

        rows = np.maximum(np.bincount(corpus.labels, minlength=len(corpus.classes)), 1)
        return rows.mean() / rows if self.class_weights else np.ones(len(rows))
