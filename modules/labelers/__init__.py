"""Labels for texts that have none: from TextBlob, VADER or the user's own function."""

from .answers import check, files, fingerprint, label_texts
from .settings import LabelerSettings

__all__ = ["LabelerSettings", "check", "files", "fingerprint", "label_texts"]
