"""The labeler's part of the config."""

from typing import Self

from pydantic import FiniteFloat, field_validator, model_validator

from ..section import Section

POSITIVE = "positive"
NEGATIVE = "negative"
# Each built-in labeler, and the distribution whose version decides its scores.
BUILT_IN = {"textblob": "textblob", "vader": "vaderSentiment"}


class LabelerSettings(Section):
    """Which labeler runs, and how its scores become classes."""

    # `textblob`, `vader`, or your function as `package.module.function` or `module:function`.
    name: str = "textblob"
    # A score above this is `positive`.
    positive_above: FiniteFloat = 0.0
    # A score below this is `negative`.
    negative_below: FiniteFloat = 0.0
    # The class of any other score, such as `neutral` or `negative`. None abstains on those rows.
    neutral: str | None = None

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

    @model_validator(mode="after")
    def _thresholds_do_not_cross(self) -> Self:
        if self.negative_below > self.positive_above:
            raise ValueError(
                f"negative_below ({self.negative_below}) is more than positive_above "
                f"({self.positive_above}), so a score between them would have both classes. "
                "Lower the first or raise the second"
            )
        return self

    def class_of(self, score: float) -> str | None:
        """The class that these thresholds give to a score, or None to abstain."""
        if score > self.positive_above:
            return POSITIVE
        if score < self.negative_below:
            return NEGATIVE
        return self.neutral
