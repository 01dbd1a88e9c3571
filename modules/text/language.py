"""Tells English from other languages, well enough to choose an encoder."""

import re
from collections.abc import Sequence

import numpy as np

from .settings import FIRST_WORD

_ENGLISH = """
    the and of to is you that it for with this what how my be are have not can i from why at or
    but your they when does
"""
# Other languages' commonest words, where they are written in ASCII.
_FOREIGN = """
    der die das und ist nicht ich ein mit de la el que les et le un una il di che per een het niet
    och att det ikke nie jest yang dan bir ve para por
"""
ENGLISH, FOREIGN, NEITHER = range(3)


def kinds_of(vocabulary: Sequence[str]) -> np.ndarray:
    """What each of Transform's ids is a sign of."""
    known = dict.fromkeys(_ENGLISH.split(), ENGLISH) | dict.fromkeys(_FOREIGN.split(), FOREIGN)

    def kind(word: str) -> int:
        return FOREIGN if word[:1].isalpha() and not word.isascii() else known.get(word, NEITHER)

    return np.array([*[NEITHER] * FIRST_WORD, *map(kind, vocabulary)], np.int8)


def are_english(texts: Sequence[str]) -> bool:
    """For raw texts, before Transform has counted their words."""
    words = [word for text in texts for word in re.findall(r"\w+", text[:300].lower())]
    english, foreign, _ = np.bincount(kinds_of(words), minlength=3).tolist()
    return is_english(english=english, foreign=foreign, words=len(words))


def is_english(*, english: int, foreign: int, words: int) -> bool:
    """A mix of languages is not, nor are bare keywords, which could be of any."""
    return english >= max(0.05 * words, 6 * foreign)
