"""Counts and TF-IDF of word and character n-grams, as the ops that the served model runs too."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
import tensorflow as tf
from joblib import Parallel, delayed

from ...text.tokens import TOKENS_SPEC, Tokens

CHARACTER_SIZES = (3, 4, 5)
# A key is a 40-bit hash, with one more bit to mark characters. The row goes in the bits above.
_HASHES, _MULTIPLIER = 2**40 - 87, 4_194_301
_CHARACTERS, _KEYS = 2**40, 2**41


class Ngrams(NamedTuple):
    """Which n-grams are counted, and how they are weighed."""

    longest: int
    characters: bool
    tfidf: bool


class Counts(NamedTuple):
    """Each row's distinct n-grams, as `row * _KEYS + key`, and how often each occurs."""

    found: tf.Tensor
    times: tf.Tensor
    rows: tf.Tensor

    def of_rows(self, wanted: np.ndarray) -> "Counts":
        """`wanted` is true or false for each row."""
        rows, keys = np.divmod(self.found, _KEYS)
        renumbered, kept = np.cumsum(wanted) - 1, wanted[rows]
        found, times = renumbered[rows[kept]] * _KEYS + keys[kept], np.asarray(self.times)[kept]
        return Counts(*map(tf.constant, (found, times, wanted.sum())))


def count(tokens: Tokens, ngrams: Ngrams) -> Counts:
    found = _ngrams(tokens.ids, tokens.rows, range(1, ngrams.longest + 1))
    if ngrams.characters:
        found += [keys + _CHARACTERS for keys in _ngrams(*_characters(tokens), CHARACTER_SIZES)]
    distinct, _, times = tf.unique_with_counts(tf.concat(found, 0))
    return Counts(distinct, times, tokens.size)


def count_all(counter: Callable[[Tokens], Counts], batches: Iterable[Tokens]) -> list[Counts]:
    return _on_each_core(counter, TOKENS_SPEC, batches)


class Vectoriser(tf.Module):
    """Keeps the n-grams found in most training rows. Words and characters weigh the same."""

    def __init__(self, training: list[Counts], *, tfidf: bool, most: int, min_rows: int) -> None:
        super().__init__()
        # The extra key keeps the table from being empty when no text has a word.
        seen = np.concatenate([*(np.asarray(x.found) % _KEYS for x in training), [-1] * min_rows])
        keys, found_in = np.unique(seen, return_counts=True)
        kept = np.argsort(-found_in, kind="stable")[: min(most, np.sum(found_in >= min_rows))]
        rows = sum(int(batch.rows) for batch in training)
        self.width, self._tfidf = len(kept), tfidf
        self.idf = tf.Variable(np.log((1 + rows) / (1 + found_in[kept])) + 1, dtype=tf.float32)
        self.columns = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(keys[kept], np.arange(len(kept))), -1
        )

    def __call__(self, counts: Counts) -> tf.SparseTensor:
        columns = self.columns.lookup(counts.found % _KEYS)
        known = tf.where(columns >= 0)[:, 0]
        found, times, columns = (tf.gather(x, known) for x in (counts.found, counts.times, columns))
        values = tf.cast(times, tf.float32)
        if self._tfidf:
            values = (1 + tf.math.log(values)) * tf.gather(self.idf, columns)
            blocks = found // _CHARACTERS
            squares = tf.math.unsorted_segment_sum(values**2, blocks, 2 * counts.rows)
            values *= tf.gather(tf.math.rsqrt(squares), blocks)
        shape = tf.stack([counts.rows, self.width])
        return tf.SparseTensor(tf.stack([found // _KEYS, columns], 1), values, shape)

    def matrix(self, batches: list[Counts]) -> scipy.sparse.csr_matrix:
        def as_scipy(x: tf.SparseTensor) -> scipy.sparse.csr_matrix:
            shape = tuple(x.dense_shape.numpy())
            return scipy.sparse.csr_matrix((x.values.numpy(), x.indices.numpy().T), shape)

        spec = Counts(*(tf.TensorSpec([None] * x.ndim, x.dtype) for x in batches[0]))
        return scipy.sparse.vstack(_on_each_core(self.__call__, spec, batches, as_scipy), "csr")


def _on_each_core(
    ops: Callable[[Any], Any], spec: Any, batches: Iterable[Any], finish: Callable = lambda x: x
) -> list[Any]:
    """These ops use one core each, and release the GIL."""
    graph = tf.function(ops, input_signature=[spec], autograph=False).get_concrete_function()
    work = delayed(lambda batch: finish(graph(batch)))
    return Parallel(-1, prefer="threads")(map(work, batches))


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
