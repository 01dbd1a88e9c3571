"""Runs the configured labeler on a batch of texts."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import user_function
from .settings import BUILT_IN, LabelerSettings


def label_texts(
    settings: LabelerSettings, texts: Sequence[str]
) -> tuple[list[str | None], list[float | None]]:
    """Each text's class (None where the labeler abstains) and score (None where it gives none)."""
    answers = _answers(settings.name, texts)
    labels = [settings.class_of(a) if isinstance(a, float) else a for a in answers]
    return labels, [a if isinstance(a, float) else None for a in answers]


def check(settings: LabelerSettings) -> None:
    """Raises InputError, before any work is done, if the user's function cannot be loaded."""
    if settings.name not in BUILT_IN:
        user_function.load(settings.name)


def fingerprint(settings: LabelerSettings) -> str:
    """Changes with the code behind the labeler. The settings are not part of it."""
    if settings.name in BUILT_IN:
        return _release(settings.name)
    # A user's function often wraps a built-in labeler, so their versions count for it too.
    return " ".join([user_function.fingerprint(settings.name), *map(_release, BUILT_IN)])


def files(settings: LabelerSettings) -> set[Path]:
    """The user's own files behind the labeler."""
    return set() if settings.name in BUILT_IN else user_function.files(settings.name)


def _release(name: str) -> str:
    return f"{name}-{version(BUILT_IN[name])}"


def _answers(name: str, texts: Sequence[str]) -> Sequence[str | float | None]:
    if name == "textblob":
        from .fast_textblob.polarity import polarities

        return polarities(texts)
    if name == "vader":
        return [float(_vader().polarity_scores(text)["compound"]) for text in texts]
    return list(map(user_function.load(name).answer, texts))


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
