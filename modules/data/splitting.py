"""Decides each row's split from its text alone, so copies stay together and no old row moves."""

import hashlib
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ..section import Section
from .manifest import TEST, TRAIN, VALIDATION, digest

if TYPE_CHECKING:
    import numpy as np

_Part = Annotated[float, Field(gt=0, lt=1)]


class SplitSettings(Section):
    # Changing it moves rows between splits, which leaves fewer on which to compare models.
    seed: int = 0
    # The share of rows kept for the test, unless a test set is given.
    test: _Part = 0.2
    # The share of the remaining rows on which settings are chosen.
    validation: _Part = 0.1

    def split_of(self, key: bytes, *, hashed_test: bool = True) -> str:
        draws = hashlib.blake2b(b"%d:%b" % (self.seed, key), digest_size=8).digest()
        if hashed_test and int.from_bytes(draws[:4]) < self.test * 2**32:
            return TEST
        return VALIDATION if int.from_bytes(draws[4:]) < self.validation * 2**32 else TRAIN


def text_key(text: str) -> bytes:
    """The same for texts that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", text).casefold().encode()
    return hashlib.sha256(folded.translate(None, b" \t\n\r\v\f")).digest()[:16]


def key_numbers(keys: Iterable[bytes]) -> "np.ndarray":
    """The first half of each key, as the examples' KEY column holds it."""
    import numpy as np  # Only now, since the config imports this module.

    return np.frombuffer(b"".join(key[:8] for key in keys), "<i8")


def set_digest(keys: set[bytes]) -> str | None:
    """Names a test or gold set by its texts, in whatever order they come."""
    return digest(b"".join(sorted(keys)).hex()) if keys else None
