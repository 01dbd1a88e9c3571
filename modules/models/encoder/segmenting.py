"""Cuts words into an encoder's pieces, by WordPiece's rule or by SentencePiece's.

All the words lie in one vector of code points, each behind a START. A piece is then a place in
that vector and a length, and every candidate is looked up at once.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import tensorflow as tf

START = "▁"
_NONE = -1


class Segmenter(ABC):
    def __init__(self, pieces: dict[str, int], unknown: int) -> None:
        """A piece that begins a word begins with START."""
        self._unknown = unknown
        self._longest = max(map(len, pieces))
        # A piece's key is the sum of its code points, each times the factor of its place.
        self._factors = np.random.default_rng(0).integers(
            2**64, size=self._longest, dtype=np.uint64
        )
        points = np.array(list(pieces), f"<U{self._longest}").view(np.uint32)
        keys = (points.reshape(len(pieces), -1) @ self._factors).view(np.int64)
        ids = np.fromiter(pieces.values(), np.int32)
        self.table = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(keys, ids), _NONE
        )

    def __call__(self, words: tf.Tensor) -> tf.RaggedTensor:
        """The ids of each word's pieces."""
        splits, points = tf.raw_ops.UnicodeDecode(
            input=START + words, input_encoding="UTF-8", Tsplits=tf.int32
        )
        places = tf.range(tf.size(points))[:, tf.newaxis] + tf.range(self._longest)
        windows = tf.gather(
            tf.pad(points, [[0, self._longest]], constant_values=ord(START)), places
        )
        keys = tf.cumsum(tf.cast(windows, tf.uint64) * self._factors, axis=1)
        ids = self._choose(self.table.lookup(tf.bitcast(keys, tf.int64)), splits)
        by_word = tf.RaggedTensor.from_row_splits(ids, splits, validate=False)
        return tf.ragged.boolean_mask(by_word, by_word.with_values(ids != _NONE))

    @abstractmethod
    def _choose(self, candidates: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
        """An id at one place for each chosen piece, and _NONE elsewhere.

        `candidates[p, n]` is the piece of n + 1 characters that starts at p, and the words start
        at `splits`.
        """


class WordPiece(Segmenter):
    """Takes the longest piece, again and again. A word with a gap is unknown as a whole."""

    def __init__(self, model: dict[str, Any]) -> None:
        inner, vocabulary = model["continuing_subword_prefix"], model["vocab"]
        pieces = {
            piece.removeprefix(inner)
            if piece.startswith(inner) and piece != inner
            else START + piece: id_
            for piece, id_ in vocabulary.items()
            if START not in piece
        }
        super().__init__(pieces, vocabulary[model["unk_token"]])
        self._longest_word = model["max_input_chars_per_word"]

    def _choose(self, candidates: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
        starts, ends = splits[:-1], splits[1:]
        lengths = tf.where(candidates != _NONE, tf.range(1, self._longest + 1), 1)
        longest = tf.reduce_max(lengths, axis=1)
        ids = tf.gather(candidates, longest - 1, batch_dims=1)
        too_long = ends - starts - 1 > self._longest_word
        taken = _walk(starts, tf.where(too_long, starts, ends), longest)

        word_of = tf.repeat(tf.range(tf.size(starts)), ends - starts)
        gaps = tf.cast(taken & (ids == _NONE), tf.int32)
        failed = too_long | (tf.math.unsorted_segment_sum(gaps, word_of, tf.size(starts)) > 0)
        ids = tf.where(taken & ~tf.gather(failed, word_of), ids, _NONE)
        first = tf.where(failed, self._unknown, tf.gather(ids, starts))
        return tf.tensor_scatter_nd_update(ids, starts[:, tf.newaxis], first)


class Unigram(Segmenter):
    """Takes the pieces whose scores add up highest, found by Viterbi's method."""

    def __init__(self, model: dict[str, Any]) -> None:
        pieces, scores = zip(*model["vocab"], strict=True)
        within_a_word = {p: id_ for id_, p in enumerate(pieces) if p and START not in p[1:]}
        super().__init__(within_a_word, model["unk_id"])
        self._scores = np.array(scores, np.float64)
        self._scores[self._unknown] = min(scores) - 10

    def _choose(self, candidates: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
        starts, ends = splits[:-1], splits[1:]
        singles = tf.where(candidates[:, :1] == _NONE, self._unknown, candidates[:, :1])
        candidates = tf.concat([singles, candidates[:, 1:]], 1)
        longest = self._best_lengths(candidates, starts, ends)
        # Back from each word's last character, which is where a chosen piece ends.
        taken = _walk(ends - 1, starts - 1, -longest)
        places = tf.range(tf.size(longest))
        ids = tf.gather_nd(candidates, tf.stack([places - longest + 1, longest - 1], 1))
        ids = tf.where(taken, ids, _NONE)
        # A run of unknown characters is one piece.
        is_unknown = ids == self._unknown
        return tf.where(is_unknown & tf.roll(is_unknown, 1, 0), _NONE, ids)

    def _best_lengths(self, candidates: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
        """For each place, the length of the last piece of the best cut that ends with it."""
        # Longest first, since of equal cuts SentencePiece keeps that with the longer last piece.
        lengths = tf.range(self._longest, 0, -1)
        scores = tf.constant(self._scores)

        def advance(step: tf.Tensor, totals: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, ...]:
            places = tf.boolean_mask(starts + step, starts + step < ends)[:, tf.newaxis]
            firsts = tf.maximum(places - lengths + 1, 0)
            ids = tf.gather(tf.reshape(candidates, [-1]), firsts * self._longest + lengths - 1)
            before = tf.gather(totals, tf.maximum(firsts - 1, 0))
            sums = tf.where(lengths <= step, before, 0) + tf.gather(scores, tf.maximum(ids, 0))
            sums = tf.where((ids != _NONE) & (lengths <= step + 1), sums, np.float64(-np.inf))
            top, winner = tf.math.top_k(sums)
            totals = tf.tensor_scatter_nd_update(totals, places, top[:, 0])
            best = tf.tensor_scatter_nd_update(best, places, self._longest - winner[:, 0])
            return step + 1, totals, best

        size, steps = tf.shape(candidates)[:1], tf.reduce_max(ends - starts)
        state = (0, tf.zeros(size, tf.float64), tf.ones(size, tf.int32))
        return tf.while_loop(lambda step, *_: step < steps, advance, state)[-1]


def _walk(starts: tf.Tensor, stops: tf.Tensor, jumps: tf.Tensor) -> tf.Tensor:
    """Which places are visited, going from each start by `jumps[place]` until its stop."""

    def arrived(places: tf.Tensor, stops: tf.Tensor, visited: tf.Tensor) -> tuple[tf.Tensor, ...]:
        going = tf.where(places != stops)
        return tf.gather_nd(places, going), tf.gather_nd(stops, going), visited

    def jump(places: tf.Tensor, stops: tf.Tensor, visited: tf.Tensor) -> tuple[tf.Tensor, ...]:
        visited = tf.tensor_scatter_nd_update(visited, places[:, tf.newaxis], tf.ones_like(places))
        return arrived(places + tf.gather(jumps, places), stops, visited)

    *_, visited = tf.while_loop(
        lambda places, *_: tf.size(places) > 0,
        jump,
        arrived(starts, stops, tf.zeros_like(jumps)),
        shape_invariants=(tf.TensorShape([None]),) * 3,
    )
    return visited > 0
