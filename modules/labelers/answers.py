"""Picks the configured labeler, and turns its answers into classes."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ..data.manifest import digest
from ..models.encoder import hub
from . import function, vader
from .answer_cache import AnswerCache
from .protocol import Labeler
from .settings import LEXICONS, LabelerSettings
from .user_files import digest_of


def labeler_of(settings: LabelerSettings, cache: Path | None = None) -> Labeler:
    """Any labeler but `classes.Matcher`, which must first see the texts.

    The answers of a function that takes lists are kept under `cache`.
    """
    if settings.name == "textblob":
        from .textblob.polarity import polarities

        return polarities
    if settings.name == "vader":
        return vader.scores
    loaded = function.load(settings.name)
    if not settings.batch_size:
        return loaded.one_by_one
    folder = cache and cache / digest(settings.name, function.fingerprint(settings.name))
    return AnswerCache(loaded.all_at_once, settings.batch_size, folder)


def label_texts(
    settings: LabelerSettings, texts: Sequence[str], labeler: Labeler | None = None
) -> tuple[list[str | None], list[float | None]]:
    """Each text's class (None where the labeler abstains) and score (None where it gives none)."""
    answers = (labeler or labeler_of(settings))(texts)
    labels = [settings.class_of(a) if isinstance(a, float) else a for a in answers]
    return labels, [a if isinstance(a, float) else None for a in answers]


def check(settings: LabelerSettings) -> None:
    """Raises InputError, before any work is done, if the user's function cannot be loaded."""
    if settings.is_function:
        function.load(settings.name)


def fingerprint(settings: LabelerSettings) -> str:
    """Changes with the code or the weights behind the labeler. The settings are not part of it."""
    if settings.classes:
        folders = filter(None, map(hub.folder_named, settings.encoders))
        return digest_of(folder / file for folder in folders for file in hub.FILES)
    if not settings.is_function:
        return _release(settings.name)
    # A user's function often wraps a built-in labeler, so their versions count for it too.
    return " ".join([function.fingerprint(settings.name), *map(_release, LEXICONS)])


def files(settings: LabelerSettings) -> set[Path]:
    """The user's own code behind the labeler."""
    return function.files(settings.name) if settings.is_function else set()


def _release(name: str) -> str:
    return f"{name}-{version(LEXICONS[name])}"
