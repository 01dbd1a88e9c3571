"""How like the training texts a text is, by how rare its words were in them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from .settings import FIRST_WORD, UNKNOWN
from .tokens import Tokens, first_places

# An unknown word counts as this many times further down the vocabulary than its last word.
_UNKNOWN_IS_RARER = math.exp(2)
# Texts from templates vary so little that one new name would make a text strange.
_LEAST_WITHIN, _LEAST_BETWEEN = 2.0, 0.05


class Familiarity(NamedTuple):
    """What is usual for the rarity of words: the log of their rank in the vocabulary."""

    words: int
    mean: float
    # Among the words of a text, and among the means of long texts.
    variance_within: float
    variance_between: float

    @classmethod
    def of(cls, words: int, batches: Iterable[Tokens]) -> "Familiarity":
        """From texts that had no part in the vocabulary, which has that many `words`."""

        def moments(tokens: Tokens) -> list[tf.Tensor]:
            rarity = _rarity(tokens, words)
            return [_sum_by_text(rarity**power, tokens) for power in range(3)]

        sums = np.hstack([np.array(moments(tokens), np.float64) for tokens in batches])
        lengths, totals, squares = sums[:, sums[0] > 0]
        if not lengths.size:
            return cls(words, math.log1p(words), _LEAST_WITHIN, _LEAST_BETWEEN)
        means = totals / lengths
        within = float(np.sum(squares - totals * means) / max(np.sum(lengths - 1), 1))
        # What is left of the means' variance, once their few words are allowed for.
        between = float(np.mean((means - means.mean()) ** 2 - within / lengths))
        return cls(
            words, float(means.mean()), max(within, _LEAST_WITHIN), max(between, _LEAST_BETWEEN)
        )

    def __call__(self, tokens: Tokens) -> dict[str, tf.Tensor]:
        """`known_words` is their share. `strangeness` is in standard deviations above the usual."""
        starts = first_places(tokens.rows, tf.range(tokens.size + 1))
        length = tf.maximum(tf.cast(starts[1:] - starts[:-1], tf.float32), 1)
        known = _sum_by_text(tf.cast(tokens.ids != UNKNOWN, tf.float32), tokens)
        excess = _sum_by_text(_rarity(tokens, self.words) - self.mean, tokens) / length
        variance = self.variance_between + self.variance_within / length
        return {"known_words": known / length, "strangeness": excess / tf.sqrt(variance)}


def _rarity(tokens: Tokens, words: int) -> tf.Tensor:
    """Worked out for each word, which is several times faster than looking it up."""
    ranks = tf.cast(tokens.ids, tf.float32) + 1
    unknown = (FIRST_WORD + words) * _UNKNOWN_IS_RARER
    return tf.math.log(tf.where(tokens.ids == UNKNOWN, unknown, ranks))


def _sum_by_text(values: tf.Tensor, tokens: Tokens) -> tf.Tensor:
    sums = tf.math.segment_sum(values, tokens.rows)
    # The last texts may have no words.
    return tf.pad(sums, [[0, tf.size(tokens.text) - tf.size(sums)]])
