"""Counts and TF-IDF of word and character n-grams, as the ops that the served model runs too."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse
import tensorflow as tf

from .tokens import TOKENS_SPEC, Tokens

CHARACTER_SIZES = (3, 4, 5)
# A key is a 40-bit hash, with one more bit to mark characters. The row goes in the bits above.
_HASHES, _MULTIPLIER = 2**40 - 87, 4_194_301
_CHARACTERS, _KEYS = 2**40, 2**41


class Recipe(NamedTuple):
    longest_ngram: int
    characters: bool
    tfidf: bool


class Vectoriser(tf.Module):
    """Keeps the n-grams found in most training rows. Words and characters weigh the same."""

    def __init__(
        self,
        recipe: Recipe,
        read: Callable[[Tokens], Tokens],
        batches: Iterable[Tokens],
        *,
        most: int,
        min_rows: int,
    ) -> None:
        super().__init__()
        self._count = lambda tokens: _count(read(tokens), recipe)
        self._tfidf = recipe.tfidf
        count = tf.function(self._count, input_signature=[TOKENS_SPEC], autograph=False)
        seen, rows = [], 0
        for tokens in batches:
            seen.append(count(tokens)[1].numpy())
            rows += len(tokens.text)
        # The extra key keeps the table from being empty when no text has a word.
        keys, found_in = np.unique(np.concatenate([*seen, [-1] * min_rows]), return_counts=True)
        kept = np.argsort(-found_in, kind="stable")[: min(most, np.sum(found_in >= min_rows))]
        self.width = len(kept)
        self.idf = tf.Variable(np.log((1 + rows) / (1 + found_in[kept])) + 1, dtype=tf.float32)
        self.columns = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(keys[kept], np.arange(len(kept))), -1
        )

    def __call__(self, tokens: Tokens) -> tf.SparseTensor:
        rows, keys, counts = self._count(tokens)
        columns = self.columns.lookup(keys)
        known = tf.where(columns >= 0)[:, 0]
        rows, keys, counts, columns = (tf.gather(x, known) for x in (rows, keys, counts, columns))
        values = tf.cast(counts, tf.float32)
        if self._tfidf:
            values = (1 + tf.math.log(values)) * tf.gather(self.idf, columns)
            blocks = 2 * rows + keys // _CHARACTERS
            squares = tf.math.unsorted_segment_sum(values**2, blocks, 2 * tokens.size)
            values *= tf.gather(tf.math.rsqrt(squares), blocks)
        shape = tf.stack([tokens.size, self.width])
        return tf.SparseTensor(tf.stack([rows, columns], 1), values, shape)

    def matrix(self, batches: Iterable[Tokens]) -> scipy.sparse.csr_matrix:
        vectorise = tf.function(self.__call__, input_signature=[TOKENS_SPEC], autograph=False)
        parts = [
            scipy.sparse.csr_matrix(
                (x.values.numpy(), x.indices.numpy().T), tuple(x.dense_shape.numpy())
            )
            for x in map(vectorise, batches)
        ]
        return scipy.sparse.vstack(parts, format="csr")


def _count(tokens: Tokens, recipe: Recipe) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each distinct (row, key) of the batch, and how often it occurs."""
    found = _ngrams(tokens.ids, tokens.rows, range(1, recipe.longest_ngram + 1))
    if recipe.characters:
        found += [keys + _CHARACTERS for keys in _ngrams(*_characters(tokens), CHARACTER_SIZES)]
    distinct, _, counts = tf.unique_with_counts(tf.concat(found, 0))
    return distinct // _KEYS, distinct % _KEYS, counts


def _ngrams(values: tf.Tensor, rows: tf.Tensor, sizes: Iterable[int]) -> list[tf.Tensor]:
    """A rolling hash: each pass makes every n-gram one longer."""
    found, hashes, starts = [], values, rows
    for size in range(1, max(sizes) + 1):
        if size > 1:
            hashes = (hashes[:-1] * _MULTIPLIER + values[size - 1 :]) % _HASHES
            starts = starts[:-1]
        if size in sizes:
            within_row = tf.where(starts == rows[size - 1 :])[:, 0]
            found.append(tf.gather(starts * _KEYS + hashes, within_row))
    return found


def _characters(tokens: Tokens) -> tuple[tf.Tensor, tf.Tensor]:
    """Code points and their rows, with one space at each end and for each run of blanks."""
    spaced = tf.strings.regex_replace(" " + tokens.text + " ", r"[\x00- ]{2,}|[\x00-\x1f]", " ")
    splits, points = tf.raw_ops.UnicodeDecode(input=spaced, input_encoding="UTF-8")
    row_starts = tf.scatter_nd(
        splits[:-1, tf.newaxis], tf.ones_like(splits[:-1]), tf.shape(points, tf.int64)
    )
    return tf.cast(points, tf.int64), tf.cumsum(row_starts) - 1
