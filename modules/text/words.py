"""A model's own view of Transform's ids: its vocabulary size, length, stems and stop words."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import tensorflow as tf

from . import negation
from .settings import FIRST_WORD, PADDING, UNKNOWN
from .tokens import Tokens

_DROPPED = -1


@dataclass(frozen=True)
class WordReader:
    vocabulary: tuple[str, ...] = field(repr=False)
    size: int
    length: int | None = None
    stop_words: bool = False
    stems: str | None = None
    bigrams: int = 0
    # Whether a negated word has an id of its own: its usual one, plus `size`.
    negations: bool = False

    @property
    def word_ids(self) -> int:
        """How many ids stand for single words. Those of pairs follow."""
        return 2 * self.size if self.negations else self.size

    @property
    def table(self) -> np.ndarray:
        """The model's id for each of Transform's, or -1 for a word that is dropped."""
        cleaned = _cleaned_ids(self.vocabulary, self.stop_words, self.stems)
        return np.where(cleaned < self.size, cleaned, UNKNOWN)

    def __call__(self, tokens: Tokens, *, blank: bool = False) -> Tokens:
        """With `blank`, words past the length may stay as padding, which beats cutting them."""
        ids = tokens.ids
        if self.stop_words or self.stems:
            ids = tf.gather(self.table, ids)
        own = tf.where(ids < self.size, ids, tf.cast(UNKNOWN, tf.int64))
        if self.negations:
            negated = negation.places(tokens, self.vocabulary)
            own = tf.tensor_scatter_nd_add(
                own, negated[:, tf.newaxis], tf.fill(tf.shape(negated), np.int64(self.size))
            )
        tokens = tokens._replace(ids=own)
        if self.stop_words:
            tokens = tokens.keep(ids != _DROPPED).renumbered()
        if self.length and blank and not self.bigrams:
            return tokens._replace(
                ids=tokens.ids * tf.cast(tokens.positions < self.length, tf.int64)
            )
        if self.length:
            tokens = tokens.keep(tokens.positions < self.length)
        return self._with_bigrams(tokens) if self.bigrams else tokens

    def coverage(self, batches: Iterable[Tokens]) -> dict[str, float]:
        """What the model does not see of these texts."""
        unknown = words = cut = rows = 0
        table = self.table
        for tokens in batches:
            ids = table[tokens.ids.numpy()]
            lengths = np.bincount(tokens.rows.numpy()[ids > 0], minlength=len(tokens.text))
            unknown += int(np.sum(ids == UNKNOWN))
            words += int(lengths.sum())
            cut += int(np.sum(lengths > (self.length or np.inf)))
            rows += len(lengths)
        return {"unknown_words": unknown / max(words, 1), "texts_cut_short": cut / rows}

    def _with_bigrams(self, tokens: Tokens) -> Tokens:
        """Puts before each word but the first the hash of it and the word before."""
        pairs = tf.concat([tf.constant([PADDING], tf.int64), tokens.ids], 0)[:-1] * 2_000_003
        hashed = self.word_ids + (pairs + tokens.ids) * 104_729 % 2_147_483_647 % self.bigrams
        hashed = tf.where(tokens.positions > 0, hashed, tf.cast(_DROPPED, tf.int64))

        def interleave(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
            return tf.reshape(tf.stack([first, second], 1), [-1])

        both = Tokens(
            interleave(hashed, tokens.ids),
            interleave(tokens.rows, tokens.rows),
            interleave(2 * tokens.positions - 1, 2 * tokens.positions),
            tokens.text,
        )
        return both.keep(both.ids != _DROPPED)


@lru_cache(maxsize=2)
def _cleaned_ids(vocabulary: tuple[str, ...], stop_words: bool, stems: str | None) -> np.ndarray:
    """Words with one stem share an id, and stems are ranked by their commonest word."""
    if not stop_words and not stems:
        return np.arange(FIRST_WORD + len(vocabulary))

    import snowballstemmer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    # The tokeniser decomposes accents, and Snowball's rules expect them composed.
    forms = [unicodedata.normalize("NFC", word) for word in vocabulary]
    if stems:
        forms = snowballstemmer.stemmer(stems).stemWords(forms)
    dropped = ENGLISH_STOP_WORDS if stop_words else frozenset()
    ranks: dict[str, int] = {}
    ids = [
        _DROPPED if word in dropped else FIRST_WORD + ranks.setdefault(form, len(ranks))
        for word, form in zip(vocabulary, forms, strict=True)
    ]
    return np.array([PADDING, UNKNOWN, *ids])
