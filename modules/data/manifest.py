"""The record that travels with the examples: where the rows came from and what became of them."""

import hashlib
import json
from collections import Counter
from typing import Any

from etils import epath
from pydantic import BaseModel

from ..label_sets import TaskName

TRAIN, VALIDATION, TEST, GOLD = "train", "validation", "test", "gold"
SPLITS = (TRAIN, VALIDATION, TEST)
# Beside the splits: sentences of the training texts, which Transform adds to the training rows.
SENTENCES = "sentences"

# Columns of the examples. LABELER, in the gold split only, is the labeler's own answer.
# KEY is a 64-bit hash of the text, which its copies share.
TEXT, LABEL, LABELER, KEY = "text", "label", "labeler", "key"
# Where labels are given, each row's `file:line`.
PLACE = "place"
# The split, in ExampleGen's examples only, with a sample of the rows skipped for a blank label.
UNLABELLED, BLANK_LABEL = "unlabelled", "blank_label"
# Reasons to skip a row: the labeler gave it no class, or its class is a stray one.
ABSTAINED, STRAY = "labeler_abstained", "stray_class"
# Another: it is held out, and more than an encoder can score in good time.
BEYOND_SAMPLE = "beyond_the_encoders_sample"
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
    """Which texts are kept from training."""

    seed: int
    test_share: float
    # The hash of the texts of a given test set, which then replaces the hashed share.
    test_set: str | None = None
    gold_set: str | None = None


class Stray(BaseModel):
    """A class that is too small to be meant."""

    # With several labels a row, these rows stay, and only lose this class.
    rows_left_out: int
    # The far larger class of which it seems to be a misspelling.
    looks_like: str | None = None


class Conflicts(BaseModel):
    """The texts whose copies have different labels."""

    texts: int = 0
    rows: int = 0
    # The keys of a few, for the report to show.
    examples: list[int] = []


class Sentences(BaseModel):
    """The sentences that a labeler also labelled. They are no rows of the data."""

    # How many training rows were cut up, and how many of their sentences were and were not used.
    rows: int = 0
    added: int = 0
    left_out: int = 0
    # Whether the model learns from them alone, and not from the training rows too.
    alone: bool = False


class Manifest(BaseModel):
    source: str
    notes: list[str]
    # The columns that were joined into each text, in order.
    text_columns: list[str]
    label_columns: list[str] = []
    label_separator: str | None = None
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
    # Whether a row has exactly one class, or any number of them.
    task: TaskName = "single_label"
    # With any number: each split's rows, which its class counts then do not add up to.
    split_rows: dict[str, int] = {}
    # The rows of the split of that name.
    unlabelled: int = 0
    limited: bool
    # The settings of these names, which the Labeler carries out.
    rename: dict[str, str] = {}
    min_class_rows: int | None = None
    # From the Labeler on: who labelled (None for given labels), and each split's class counts.
    labeler: dict[str, Any] | None = None
    counts: dict[str, dict[str, int]] = {}
    strays: dict[str, Stray] = {}
    conflicts: Conflicts = Conflicts()
    sentences: Sentences = Sentences()
    # From Transform on: the words, bytes and language of the training and validation rows.
    words: int = 0
    text_bytes: int = 0
    english: bool = True

    @classmethod
    def load(cls, folder: epath.PathLike) -> "Manifest":
        return cls.model_validate_json((epath.Path(folder) / _FILE_NAME).read_text())

    def save(self, folder: epath.PathLike) -> None:
        (epath.Path(folder) / _FILE_NAME).write_text(self.model_dump_json())

    def rows(self, *splits: str) -> int:
        return sum(self.split_rows.get(s) or self.class_counts(s).total() for s in splits)

    def class_counts(self, *splits: str) -> Counter[str]:
        """The rows of each class. A row counts for each of its classes."""
        return sum((Counter(self.counts.get(split, {})) for split in splits), Counter())

    @property
    def classes(self) -> list[str]:
        """The classes that a model can learn, in the order of its outputs."""
        return sorted(self.class_counts(TRAIN, VALIDATION))

    @property
    def is_student(self) -> bool:
        """Whether the model is to beat its labeler, rather than to copy it."""
        return self.sentences.alone

    @property
    def stray_rows(self) -> dict[str, int]:
        """How many rows of each stray class were left out."""
        return {name: s.rows_left_out for name, s in self.strays.items() if s.rows_left_out}

    def row_summary(self) -> dict[str, Any]:
        rows = {split: self.rows(split) for split in SPLITS}
        return {
            "read": self.read,
            **rows,
            "skipped": self.skipped,
            "skipped_at": self.skipped_at,
            "stray_classes": self.stray_rows,
            "conflicts": self.conflicts.model_dump(exclude={"examples"}),
            "sentences": self.sentences.model_dump(),
        }
