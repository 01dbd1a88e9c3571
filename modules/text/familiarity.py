"""How like the training texts a text is, by how rare its words were in them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from .settings import FIRST_WORD, UNKNOWN
from .tokens import Tokens

# An unknown word counts as this much rarer, in logs, than the rarest known one.
_UNKNOWN_EXTRA = 2.0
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
        rarity = _rarities(words)
        sums = np.hstack([_sums_by_text(rarity[tokens.ids], tokens) for tokens in batches])
        lengths, totals, squares = sums[:, sums[0] > 0]
        if not lengths.size:
            return cls(words, float(rarity.mean()), 1.0, 1.0)
        means = totals / lengths
        within = np.sum(squares - totals * means) / max(np.sum(lengths - 1), 1)
        # What is left of the means' variance, once their few words are allowed for.
        between = np.mean((means - means.mean()) ** 2 - within / lengths)
        return cls(
            words,
            float(means.mean()),
            float(max(within, _LEAST_WITHIN)),
            float(max(between, _LEAST_BETWEEN)),
        )

    def __call__(self, tokens: Tokens) -> dict[str, tf.Tensor]:
        """`known_words` is their share. `strangeness` is in standard deviations above the usual."""
        rarity = _rarities(self.words)
        is_known = np.arange(len(rarity)) >= FIRST_WORD
        table = np.stack([np.ones_like(rarity), is_known, rarity - self.mean], 1, dtype=np.float32)
        sums = tf.sparse.segment_sum(table, tokens.ids, tokens.rows, num_segments=tokens.size)
        length, known, excess = tf.unstack(sums, 3, axis=1)
        length = tf.maximum(length, 1)
        variance = self.variance_between + self.variance_within / length
        return {
            "known_words": known / length,
            "strangeness": excess / length * tf.math.rsqrt(variance),
        }


def _rarities(words: int) -> np.ndarray:
    rarity = np.log1p(np.arange(FIRST_WORD + words))
    rarity[UNKNOWN] = rarity[-1] + _UNKNOWN_EXTRA
    return rarity


def _sums_by_text(rarity: np.ndarray, tokens: Tokens) -> np.ndarray:
    """Each text's number of words, the sum of their rarities, and that of the squares."""
    return np.stack(
        [np.bincount(tokens.rows, rarity**power, len(tokens.text)) for power in range(3)]
    )
