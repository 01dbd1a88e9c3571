"""Pretrained word vectors, from a GloVe or word2vec text file."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from . import tokeniser
from .settings import FIRST_WORD
from .words import WordReader


def starting_table(reader: WordReader, path: Path | None, dimension: int, seed: int) -> np.ndarray:
    """Random vectors, replaced by the file's for the words that it has."""
    found = _read(path, reader) if path else {}
    if found:
        dimension = len(next(iter(found.values())))
    table = np.random.default_rng(seed).uniform(-0.05, 0.05, (reader.size, dimension))
    for place, vector in found.items():
        table[place] = vector
    return table.astype(np.float32)


def _read(path: Path, reader: WordReader) -> dict[int, np.ndarray]:
    places = dict(zip(reader.vocabulary, reader.table[FIRST_WORD:].tolist(), strict=True))
    found: dict[int, np.ndarray] = {}
    dimension = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            word, _, numbers = line.rstrip().replace("\t", " ").partition(" ")
            if not numbers or (number == 1 and word.isdigit() and numbers.isdigit()):
                continue  # word2vec starts with its number of words and their size.
            dimension = dimension or len(numbers.split())
            place = places.get(_as_token(word), 0)
            # A line with more fields is a phrase with spaces, as GloVe 840B has.
            if place < FIRST_WORD or place in found or len(numbers.split()) > dimension:
                continue
            try:
                found[place] = np.array(numbers.split(), np.float32).reshape(dimension)
            except ValueError as error:
                raise InputError(
                    f"{path}:{number} is not a word and {dimension} numbers. `vectors` takes a "
                    "GloVe or word2vec file in text form, uncompressed."
                ) from error
    if not found:
        raise InputError(
            f"{path} has no vector for any word of the data. `vectors` takes a GloVe or word2vec "
            "file in text form, uncompressed, in the language of the texts."
        )
    return found


def _as_token(word: str) -> str:
    return word.lower() if word.isascii() else tokeniser.fold(word).strip()
