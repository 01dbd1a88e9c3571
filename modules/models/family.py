"""What every kind of model offers to the Tuner and the Trainer."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field, FiniteFloat, PositiveFloat

from ..data.manifest import TRAIN, VALIDATION, Manifest
from ..label_sets import TaskName
from ..section import Section

if TYPE_CHECKING:
    import numpy as np

    from ..tasks.calibration import Calibration
    from ..text.corpus import Corpus
    from .predictor import Predictor

# The values to try for each setting.
Grid = dict[str, list[Any]]
Threshold = Annotated[float, Field(gt=0, lt=1)]


class Size(NamedTuple):
    """What decides which models suit the data. Never the clock, so that a seed repeats."""

    rows: int
    words: int
    bytes: int
    classes: int
    has_labels: bool
    english: bool = True
    # The share of the rows that are of the commonest class.
    commonest: float = 0.0
    # The rows of the rarest class.
    rarest: float = math.inf
    # How many times each trial is trained, and whether encoders take their part of the time.
    folds: int = 1
    beside_encoders: bool = False
    # How many of the rows are sentences of others, and whether the model is to beat its labeler.
    sentences: int = 0
    is_student: bool = False
    # The texts without a label that were kept, beside `rows`.
    unlabelled: int = 0
    task: TaskName = "single_label"

    @classmethod
    def of(cls, manifest: Manifest) -> Size:
        counts = manifest.class_counts(TRAIN, VALIDATION)
        rows = manifest.rows(TRAIN, VALIDATION)
        whole = manifest.rows(VALIDATION) if manifest.sentences.alone else rows
        return cls(
            rows=whole + manifest.sentences.added,
            words=manifest.words,
            bytes=manifest.text_bytes,
            classes=len(counts),
            has_labels=manifest.has_labels,
            english=manifest.english,
            commonest=max(counts.values()) / rows,
            rarest=min(counts.values()),
            sentences=manifest.sentences.added,
            is_student=manifest.is_student,
            unlabelled=manifest.unlabelled if manifest.has_labels else 0,
            task=manifest.task,
        )


class Fitting(NamedTuple):
    """What one call of `Family.fit` works on."""

    train: Corpus
    # Rows to score and not to learn from. None in the final fit.
    held_out: Corpus | None
    seed: int
    # Called with the number of rows learnt from, as training goes.
    advance: Callable[[float], object] = lambda _rows: None


@dataclass
class Checkpoint:
    """A model after some epochs. `predictor` holds only until the next one is asked for."""

    # On the training rows.
    loss: float | None
    accuracy: float
    # The logits of the held-out rows.
    held_out: np.ndarray | None
    predictor: Callable[[], Predictor]


class Family(Section):
    """A kind of model, with its settings as fields."""

    # What `--model` calls it.
    name: ClassVar[str]

    # `balanced` makes each class count the same in training, however few rows it has.
    class_weights: Literal["balanced"] | None = None
    # Divides the scores before they become probabilities. None fits it on the held-out rows, and
    # with several labels a row it fits one for each class.
    temperature: PositiveFloat | tuple[PositiveFloat, ...] | None = None
    # How far the scores favour rare classes: 1 undoes the classes' shares. None is 0, unless the
    # goal is macro-F1, to which it is then fitted on the held-out rows.
    lean: FiniteFloat | None = None
    # These two are for several labels a row, and None fits them on the held-out rows. First, what
    # is added to each class's score after the temperature.
    shifts: tuple[FiniteFloat, ...] | None = None
    # The probability from which a class is given: one for all the classes, or one for each.
    threshold: Threshold | tuple[Threshold, ...] | None = None

    @abstractmethod
    def default_grid(self, size: Size) -> Grid: ...

    def untuned(self, size: Size) -> dict[str, Any]:
        """The defaults that depend on the data."""
        return {}

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        """What `auto` tries of this family, or None if it does not suit the data."""
        return None

    @abstractmethod
    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        """Trains, and yields after each of `passes`."""

    def without_idle_settings(self) -> Family:
        """With those that change nothing at their defaults, so that no trial repeats another."""
        return self

    def coverage(self, corpus: Corpus) -> dict[str, float]:
        """The shares of `unknown_words` and of `texts_cut_short`, if the model has such."""
        return {}

    @property
    def passes(self) -> int:
        return getattr(self, "epochs", 1)

    @property
    def needs_validation(self) -> bool:
        """Whether even a single setting must first be tried on held-out rows."""
        return False

    @property
    def shares_epochs(self) -> bool:
        """Whether a training with fewer epochs is the start of one with more."""
        return True

    @property
    def is_quick(self) -> bool:
        """Whether it trains so quickly that a trial, or one for each fold, costs little."""
        return False

    @property
    def shares_cores(self) -> bool:
        """Whether trials use one core each and give the same result side by side."""
        return False

    @property
    def files(self) -> list[str]:
        """The files, beside the data, whose content decides the result."""
        return []

    @property
    def calibration(self) -> Calibration:
        from ..tasks.calibration import Calibration

        return Calibration(self.temperature, self.lean, self.shifts, self.threshold)

    def weight_of_classes(self, corpus: Corpus) -> np.ndarray:
        import numpy as np

        rows = np.maximum(corpus.class_rows, 1)
        return rows.mean() / rows if self.class_weights else np.ones(len(rows))
