"""Labels for texts that have none: from TextBlob, VADER, class names or the user's own function."""

from .answers import check, files, fingerprint, label_texts, labeler_of
from .protocol import Labeler
from .settings import LabelerSettings

__all__ = [
    "Labeler",
    "LabelerSettings",
    "check",
    "files",
    "fingerprint",
    "label_texts",
    "labeler_of",
]
