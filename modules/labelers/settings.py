"""The labeler's part of the config."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, PositiveInt, field_validator, model_validator

from ..models.encoder import hub
from ..section import Section
from ..text.names import as_words

POSITIVE = "positive"
NEGATIVE = "negative"
# The labelers that score sentiment, and the distribution whose version decides their scores.
LEXICONS = {"textblob": "textblob", "vader": "vaderSentiment"}
CLASSES = "classes"
BUILT_IN = (*LEXICONS, CLASSES)
# Sentences are learnt from beside the rows, or in place of them.
SentenceUse = Literal["added", "alone"]


class LabelerSettings(Section):
    """Which labeler runs, and how its scores become classes."""

    # `textblob`, `vader`, `classes`, or your function as `module.function` or `module:function`.
    name: str = "textblob"
    # A score above this is `positive`.
    positive_above: FiniteFloat = 0.0
    # A score below this is `negative`.
    negative_below: FiniteFloat = 0.0
    # The class of any other score, such as `neutral` or `negative`. None abstains on those rows.
    neutral: str | None = None
    # Whether it also labels sentences of the training texts. None does where a lexicon labels.
    sentences: bool | None = None
    # Your function takes lists of up to this many texts, and its answers are kept. None: one text.
    batch_size: PositiveInt | None = None
    # The classes to match texts to, each with a description or None.
    classes: dict[str, str | None] = Field(default_factory=dict)
    # The encoders that do so. Empty is model.settings.encoder, or two for the texts' language.
    encoders: tuple[str, ...] = ()
    # The share of each class's texts, those closest to another class, on which it abstains.
    unsure: Annotated[float, Field(ge=0, le=0.9)] = 0.1

    @model_validator(mode="before")
    @classmethod
    def _classes_choose_their_labeler(cls, values: Any) -> Any:
        return (
            {"name": CLASSES} | values
            if isinstance(values, dict) and values.get(CLASSES)
            else values
        )

    @field_validator("classes", mode="before")
    @classmethod
    def _may_be_a_list_of_names(cls, classes: Any) -> Any:
        return dict.fromkeys(map(str, classes)) if isinstance(classes, list | tuple) else classes

    @field_validator("classes")
    @classmethod
    def _can_be_told_apart(cls, classes: dict[str, str | None]) -> dict[str, str | None]:
        if len(classes) == 1:
            raise ValueError("a classifier needs two classes. Name another with --class")
        if not all(name and name == name.strip() for name in classes):
            raise ValueError("a class needs a name, with no space around it")
        by_words: dict[str, str] = {}
        for name, description in classes.items():
            if (twin := by_words.setdefault(_in_words(name, description), name)) != name:
                raise ValueError(f"{twin!r} and {name!r} read the same. Drop or describe one")
        return classes

    @field_validator("name")
    @classmethod
    def _is_built_in_or_a_path(cls, name: str) -> str:
        if name in BUILT_IN:
            return name
        parts = name.replace(":", ".", 1).split(".")
        if len(parts) < 2 or name.endswith(".py") or not all(map(str.isidentifier, parts)):
            raise ValueError(
                f"{name!r} is not a labeler. Use textblob, vader, or the dotted path of your own "
                "function: rules.label for the function `label` in rules.py"
            )
        if parts[0] == "__main__":
            raise ValueError(
                f"worker processes cannot import {name}. Move the function to a file of its own, "
                f"such as rules.py, and name it rules.{parts[-1]}"
            )
        return name

    @field_validator("neutral")
    @classmethod
    def _is_not_blank(cls, neutral: str | None) -> str | None:
        if neutral is not None and not neutral.strip():
            raise ValueError("a class needs a name. Use null to leave neutral rows out")
        return neutral and neutral.strip()

    @field_validator("encoders")
    @classmethod
    def _are_encoders(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(hub.checked_name, dict.fromkeys(names)))

    @model_validator(mode="after")
    def _thresholds_do_not_cross(self) -> Self:
        if self.negative_below > self.positive_above:
            raise ValueError(
                f"negative_below ({self.negative_below}) is more than positive_above "
                f"({self.positive_above}), so a score between them would have both classes. "
                "Lower the first or raise the second"
            )
        return self

    @model_validator(mode="after")
    def _settings_suit_the_labeler(self) -> Self:
        if self.classes and self.name != CLASSES:
            raise ValueError(f"--class and the labeler {self.name} cannot both label. Drop one")
        if self.name == CLASSES and not self.classes:
            raise ValueError("name the classes, as in --class billing --class outage")
        if self.classes and (self.neutral or self.sentences):
            raise ValueError("`neutral` and `sentences` do not go with --class. Drop them")
        if self.batch_size and not self.is_function:
            raise ValueError("`batch_size` is for a function of your own. Name it as labeler.name")
        return self

    @property
    def is_function(self) -> bool:
        return self.name not in BUILT_IN

    @property
    def descriptions(self) -> dict[str, str]:
        """The words that stand for each class."""
        return {name: _in_words(name, description) for name, description in self.classes.items()}

    def sentence_use(self, model: str | None) -> SentenceUse | None:
        """A function is not asked unbidden: it may be paid by the call, or know only whole rows."""
        is_lexicon = self.name in LEXICONS
        if model == "encoder" and is_lexicon and self.sentences is not False:
            return "alone"
        by_default = is_lexicon and model in (None, "embedding")
        return "added" if (by_default if self.sentences is None else self.sentences) else None

    def class_of(self, score: float) -> str | None:
        """The class that these thresholds give to a score, or None to abstain."""
        if score > self.positive_above:
            return POSITIVE
        if score < self.negative_below:
            return NEGATIVE
        return self.neutral


def _in_words(name: str, description: str | None) -> str:
    return f"{as_words(name)}: {description}" if description else as_words(name)
