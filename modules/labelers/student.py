"""What an encoder learns from, and is scored on, when a lexicon labels.

It is right more often than its teacher if it sees only what the teacher is sure of. Encoding is
slow, so every part of the data is bounded.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from etils import epath

from ..data import shards
from ..data.census import Census, split_files
from ..data.manifest import BEYOND_SAMPLE, KEY, LABEL, TEST, VALIDATION, Manifest
from ..errors import InputError
from .settings import NEGATIVE, POSITIVE

MOST_SENTENCES = 6000
_CLEAR_SCORE = 0.45
_MOST_CHARACTERS = 200
_LEAST_OF_A_CLASS = 5
_MOST_TEXTS = {VALIDATION: 500, TEST: 2000}


class Sample:
    """Takes short, clearly polar sentences, each once, and as many of each class as it can."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._most = MOST_SENTENCES // len(classes)
        self._taken: Counter[str | None] = Counter()
        self._seen: set[str] = set()

    def takes(self, text: str, label: str | None, score: float | None) -> bool:
        is_clear = abs(score or 0) > _CLEAR_SCORE or label not in (POSITIVE, NEGATIVE)
        has_room = self._taken[label] < self._most and len(text) <= _MOST_CHARACTERS
        if not (is_clear and has_room) or text in self._seen:
            return False
        self._taken[label] += 1
        self._seen.add(text)
        return True


def check_enough(counts: Counter[str]) -> None:
    if sum(count >= _LEAST_OF_A_CLASS for count in counts.values()) < 2:
        found = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"
        raise InputError(
            f"An encoder learns from clearly polar sentences, and needs {_LEAST_OF_A_CLASS} of "
            f"each class. The training texts have {found}. Give more texts, or learn from whole "
            "rows with --set labeler.sentences=false."
        )


def bound_held_out(examples: epath.Path, manifest: Manifest) -> None:
    """Keeps the texts with the lowest keys, a random sample in which copies stay together."""
    for split, most in _MOST_TEXTS.items():
        keys = np.unique(Census.read(examples, [split], list(manifest.counts[split])).keys)
        # A test set that the user gave is scored whole.
        if len(keys) > most and not (split == TEST and manifest.split_rule.test_set):
            before = manifest.rows(split)
            manifest.counts[split] = _keep_below(keys[most], split_files(examples, [split]))
            left_out = manifest.skipped.get(BEYOND_SAMPLE, 0) + before - manifest.rows(split)
            manifest.skipped[BEYOND_SAMPLE] = left_out


def _keep_below(key: int, files: list[epath.Path]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for path in files:
        batches = []
        for batch in shards.read([path]):
            keep = pa.array(batch[KEY].flatten().to_numpy() < key)
            batches.append({name: column.filter(keep) for name, column in batch.items()})
            counts.update(shards.as_text(batches[-1][LABEL]))
        path.unlink()
        shards.write(path, batches)
    return dict(counts)
