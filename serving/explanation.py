"""Explains any kind of model in one way: leave a word out, and see how the answer moves."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from ..modules.errors import InputError
from ..modules.text.settings import STANDS_ALONE

# Each word costs one more prediction of the whole text.
MAX_WORDS = 2000
_LETTER = r"[[\p{L}\p{N}\p{M}#+]--[" + STANDS_ALONE + "]]"
_WORD = regex.compile(
    rf"[{STANDS_ALONE}]\p{{M}}*|{_LETTER}+(?:['’]{_LETTER}+)*", flags=regex.VERSION1
)


class Word(NamedTuple):
    word: str
    start: int
    # Above 0 the word speaks for the answer, below 0 against it. The sizes add up to 1.
    share: float


class Explanation(NamedTuple):
    text: str
    label: str
    confidence: float
    words: list[Word]

    def as_json(self) -> dict:
        return self._asdict() | {"words": [word._asdict() for word in self.words]}


def texts_to_score(text: str) -> Iterator[str]:
    """The text, then the text without each of its words."""
    words = list(_WORD.finditer(text))
    if len(words) > MAX_WORDS:
        raise InputError(
            f"This text has {len(words):,} words, and up to {MAX_WORDS:,} can be explained. "
            "Explain a part of it."
        )
    without = (f"{text[: word.start()]} {text[word.end() :]}" for word in words)
    return chain([text], without)


def explain(text: str, classes: list[str], logits: np.ndarray) -> Explanation:
    """`logits` has a row for each of `texts_to_score`, which the server scores in slices."""
    words = list(_WORD.finditer(text))
    scores = logits.astype(np.float64)
    answer = int(scores[0].argmax())
    # In log-odds, since a confident answer's probability hardly moves.
    odds = scores[:, answer] - np.logaddexp.reduce(np.delete(scores, answer, axis=1), axis=1)
    effects = odds[0] - odds[1:]
    total = np.abs(effects).sum()
    # Below this the differences are rounding, and no word matters.
    shares = effects / total if total > 1e-5 else np.zeros(len(words))
    found = [Word(w[0], w.start(), float(s)) for w, s in zip(words, shares, strict=True)]
    return Explanation(text, classes[answer], float(1 / (1 + np.exp(-odds[0]))), found)
