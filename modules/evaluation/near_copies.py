"""Finds the test texts that are all but training texts, as those written from a template are."""

import re
from collections.abc import Mapping
from math import ceil

import numpy as np
from etils import epath
from sklearn.feature_extraction.text import HashingVectorizer

from ..data.census import split_files
from ..data.manifest import TEST, TRAIN, VALIDATION, Manifest
from ..data.sampling import CHARACTERS_KEPT, sample, texts_at

# Two texts are near copies if they share this much of their words (Dice's coefficient).
NEAR = 0.8
# The most rows and characters to look at. A template is common, so a sample holds it.
_TRAINING_BUDGET, _TEST_BUDGET = (10_000, 2_000_000), (2000, 1_000_000)
_ROWS_AT_ONCE = 200
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
_NUMBER = re.compile(r"\b\w*\d\w*", re.ASCII)


def examine(examples: epath.Path, manifest: Manifest, text_bytes: float) -> dict[int, bool]:
    """Whether each test row is a near copy, by its position. Of many rows, only a sample."""
    length = np.clip(text_bytes, 1, CHARACTERS_KEPT)
    most_training, most_test = (
        int(min(rows, characters / length)) for rows, characters in (_TRAINING_BUDGET, _TEST_BUDGET)
    )
    training_rows = manifest.rows(TRAIN) + manifest.rows(VALIDATION)
    training, _ = sample(split_files(examples, (TRAIN, VALIDATION)), training_rows, most_training)
    positions = range(0, manifest.rows(TEST), ceil(manifest.rows(TEST) / most_test))
    texts = texts_at(set(positions), split_files(examples, [TEST]))
    near = are_near_copies([text[:CHARACTERS_KEPT] for text in texts.values()], training)
    return dict(zip(texts, near.tolist(), strict=True))


def share(examined: Mapping[int, bool]) -> float:
    return sum(examined.values()) / max(len(examined), 1)


def are_near_copies(texts: list[str], training: list[str]) -> np.ndarray:
    words = HashingVectorizer(
        preprocessor=_with_numbers_alike, token_pattern=_WORD, binary=True, norm=None, dtype="f"
    )
    ours, theirs = words.transform(texts), words.transform(training).T.tocsr()
    their_sizes = theirs.getnnz(axis=0)
    near = []
    for first in range(0, len(texts), _ROWS_AT_ONCE):
        some = ours[first : first + _ROWS_AT_ONCE]
        shared = (some @ theirs).toarray()
        sizes = some.getnnz(axis=1)[:, None] + their_sizes
        near.append((2 * shared / np.maximum(sizes, 1.0)).max(axis=1) >= NEAR)
    return np.concatenate(near)


def _with_numbers_alike(text: str) -> str:
    return _NUMBER.sub("0", text.lower())
