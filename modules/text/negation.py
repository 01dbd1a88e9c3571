"""Finds the words that a negation turns round: "not good", "not a good", "never really good"."""

from functools import lru_cache

import numpy as np
import tensorflow as tf

from .settings import FIRST_WORD
from .tokens import Tokens

# As in TextBlob, "n't" is not among them.
_NEGATIONS = ("not", "no", "never")
# A negation reaches over one of these, of the words in -ly, or of those with one letter.
_ADVERBS = ("very", "too", "much", "more", "most", "pretty")
_PLAIN, _NEGATES, _CARRIES = range(3)


def places(tokens: Tokens, vocabulary: tuple[str, ...]) -> tf.Tensor:
    """Where the negated words are in `tokens`, whose ids are Transform's. None is listed twice."""
    roles = _roles(vocabulary)
    # Comparing every word with a few ids is far faster than looking each one up.
    negates = tf.zeros_like(tokens.ids, tf.bool)
    for negation in np.flatnonzero(roles == _NEGATES):
        negates |= tokens.ids == negation
    # A negation stops at the next text's first word, and at the end of the batch.
    goes_on = tf.pad(tokens.positions > 0, [[0, 1]])

    def following(places: tf.Tensor) -> tf.Tensor:
        return _those(places + 1, tf.gather(goes_on, places + 1))

    first = following(tf.where(negates)[:, 0])
    second = following(_those(first, tf.gather(roles, tf.gather(tokens.ids, first)) == _CARRIES))
    return tf.concat([first, second], 0)


def _those(values: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    """tf.boolean_mask, in fewer ops."""
    return tf.gather_nd(values, tf.where(wanted))


@lru_cache(maxsize=2)
def _roles(vocabulary: tuple[str, ...]) -> np.ndarray:
    def role(word: str) -> int:
        if word in _NEGATIONS:
            return _NEGATES
        return _CARRIES if len(word) == 1 or word in _ADVERBS or word.endswith("ly") else _PLAIN

    return np.array([*[_PLAIN] * FIRST_WORD, *map(role, vocabulary)], np.uint8)
