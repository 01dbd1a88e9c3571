"""The settings of the `encoder` family, and its two ways of fitting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from ..family import Checkpoint, Family, Fitting, Grid, Size
from . import defaults, hub

if TYPE_CHECKING:
    from .reading import Reading

# Every row's vectors are held in memory.
MAX_ROWS = 500_000
_PENALTIES, _GLANCE_PENALTY = [0.03, 0.3, 1.5], 0.1
# Beside more labels than these, guessed ones add little.
_MOST_ROWS_TO_SELF_TRAIN = 2500
# Too smooth to copy a labeler's mistakes. Chosen against people's labels: agreement would undo it.
_STUDENT = {"penalty": 300, "class_weights": "balanced", "lean": 0}
# The settings that only one way of fitting reads.
_OF_THE_FROZEN = {"penalty", "class_names", "self_training"}
_OF_FINE_TUNING = {"epochs", "batch_size", "learning_rate"}


class Encoder(Family):
    name = "encoder"

    # A folder, or a name on the Hugging Face hub with an optional @revision.
    encoder: str = defaults.STRONG
    # A text is cut after this many of the encoder's word pieces.
    pieces: Annotated[int, Field(ge=8, le=512)] = defaults.MOST_PIECES
    # What is put before every text. None is what the encoder asks for.
    prefix: str | None = None
    # How many of its layers run. None is all. 0 only averages the pieces' own vectors.
    layers: NonNegativeInt | None = None
    # Higher makes the frozen encoder's head smoother.
    penalty: PositiveFloat = 0.3
    # Whether each class's name is one more training row for the frozen encoder's head.
    class_names: bool = False
    # Whether the unlabelled texts that a first head is surest of are training rows too.
    self_training: bool = False
    # Trains the encoder's own weights too. The last three settings are for that alone.
    fine_tune: bool = False
    epochs: PositiveInt = 3
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5

    @field_validator("encoder")
    @classmethod
    def _is_a_folder_or_a_name(cls, name: str) -> str:
        return hub.checked_name(name)

    def untuned(self, size: Size) -> dict[str, Any]:
        return {"encoder": defaults.for_language(size)[0]} | (_STUDENT if size.is_student else {})

    def default_grid(self, size: Size) -> Grid:
        if size.is_student:
            return {}
        names = defaults.affordable(size)
        likeliest = defaults.for_language(size)[:1]
        grid: Grid = {"encoder": names if len(names) > 1 else likeliest}
        if defaults.has_few_labels(size):
            grid["class_names"] = [True, False]
        if size.rows <= min(size.unlabelled, _MOST_ROWS_TO_SELF_TRAIN):
            grid["self_training"] = [False, True]
        return grid | {"penalty": _PENALTIES}

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        names = defaults.affordable(size)
        return cls().default_grid(size) | {"encoder": names} if names else None

    @property
    def passes(self) -> int:
        return self.epochs if self.fine_tune else 1

    @property
    def shares_epochs(self) -> bool:
        return False

    @property
    def is_quick(self) -> bool:
        return not self.fine_tune

    @property
    def files(self) -> list[str]:
        folder = hub.folder_named(self.encoder)
        paths = [folder / file for file in hub.FILES] if folder else []
        return [str(path) for path in paths if path.is_file()]

    @property
    def reading(self) -> Reading:
        from .reading import Reading

        return Reading(self.encoder, self.pieces, self.prefix, self.layers)

    def first_glance(self) -> Encoder:
        """The same encoder without layers. It is nearly free, and spares the rest many texts."""
        changes = {"layers": 0, "fine_tune": False, "penalty": _GLANCE_PENALTY}
        return self.model_copy(update=changes).without_idle_settings()

    def without_idle_settings(self) -> Encoder:
        unused = _OF_THE_FROZEN if self.fine_tune else _OF_FINE_TUNING
        return Encoder(**self.model_dump(exclude=unused))

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        from . import fitting as ways

        class_weights = self.weight_of_classes(fitting.train)
        if not self.fine_tune:
            return ways.frozen(
                self.reading,
                ways.HeadSettings(
                    self.penalty, self.class_names, self.self_training, class_weights
                ),
                fitting,
            )
        schedule = ways.Schedule(self.epochs, self.batch_size, self.learning_rate, class_weights)
        return ways.fine_tuned(self.reading, schedule, fitting)
