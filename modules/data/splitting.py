"""Decides each row's split from its text alone, so copies stay together and no old row moves."""

import hashlib
import unicodedata
from typing import Annotated

from pydantic import Field

from ..section import Section
from .manifest import TEST, TRAIN, VALIDATION

_Part = Annotated[float, Field(gt=0, lt=1)]


class SplitSettings(Section):
    # Changing it moves rows between splits, so the model in service can no longer be compared.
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
