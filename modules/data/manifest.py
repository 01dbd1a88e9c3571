"""The record that travels with the examples: where the rows came from and what became of them."""

import hashlib
import json
from collections import Counter
from typing import Any

from etils import epath
from pydantic import BaseModel

TRAIN, VALIDATION, TEST, GOLD = "train", "validation", "test", "gold"
SPLITS = (TRAIN, VALIDATION, TEST)

# Columns of the examples. LABELER, in the gold split only, is the labeler's own answer.
TEXT, LABEL, LABELER = "text", "label", "labeler"
# The reason to skip a row that the labeler gave no class.
ABSTAINED = "labeler_abstained"
_FILE_NAME = "manifest.json"
# A file that a step leaves in an artifact that must not be reused, as it may do better next time.
PROVISIONAL = "provisional"


def slice_column(position: int) -> str:
    """Users' column names may clash with ours or be no valid tensor names, so we number them."""
    return f"slice_{position}"


def digest(*parts: Any) -> str:
    """A short, stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class SplitRule(BaseModel):
    """Which texts are kept from training. Two models compare fairly only if this agrees."""

    seed: int
    test_share: float
    # The hash of the texts of a given test set, which then replaces the hashed share.
    test_set: str | None = None
    gold_set: str | None = None


class Manifest(BaseModel):
    source: str
    notes: list[str]
    # The columns that were joined into each text, in order.
    text_columns: list[str]
    slices: list[str]
    split_rule: SplitRule
    # The hash of the rows that were read, and of those rows with all that was done to them since.
    content: str
    lineage: str
    read: int
    skipped: dict[str, int]
    # The first few places, as file:line, of each reason to skip.
    skipped_at: dict[str, list[str]]
    has_labels: bool
    limited: bool
    # From the Labeler on: who labelled (None for given labels), and each split's class counts.
    labeler: dict[str, Any] | None = None
    counts: dict[str, dict[str, int]] = {}
    # From Transform on: the words, bytes and language of the training and validation rows.
    words: int = 0
    text_bytes: int = 0
    english: bool = True

    @classmethod
    def load(cls, folder: epath.PathLike) -> "Manifest":
        return cls.model_validate_json((epath.Path(folder) / _FILE_NAME).read_text())

    def save(self, folder: epath.PathLike) -> None:
        (epath.Path(folder) / _FILE_NAME).write_text(self.model_dump_json())

    def rows(self, split: str) -> int:
        return sum(self.counts.get(split, {}).values())

    def class_counts(self, *splits: str) -> Counter[str]:
        return sum((Counter(self.counts.get(split, {})) for split in splits), Counter())

    @property
    def classes(self) -> list[str]:
        """The classes that a model can learn, in the order of its outputs."""
        return sorted(self.class_counts(TRAIN, VALIDATION))

    def row_summary(self) -> dict[str, Any]:
        rows = {split: self.rows(split) for split in SPLITS}
        return {"read": self.read, **rows, "skipped": self.skipped, "skipped_at": self.skipped_at}
