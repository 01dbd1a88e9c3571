"""What Transform gives to every model."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

IDS = "ids"


class Tokens(NamedTuple):
    """A batch of texts, flat: the nth token is `ids[n]`, at `positions[n]` in row `rows[n]`."""

    ids: tf.Tensor
    rows: tf.Tensor
    positions: tf.Tensor
    text: tf.Tensor

    @property
    def size(self) -> tf.Tensor:
        return tf.size(self.text, tf.int64)

    def keep(self, mask: tf.Tensor) -> "Tokens":
        kept = tf.where(mask)[:, 0]
        ids, rows, positions = (tf.gather(part, kept) for part in self[:3])
        return Tokens(ids, rows, positions, self.text)

    def renumbered(self) -> "Tokens":
        """Closes the gaps that `keep` leaves in the positions."""
        starts = first_places(self.rows, tf.range(self.size))
        places = tf.range(tf.size(self.rows, tf.int64))
        return self._replace(positions=places - tf.gather(starts, self.rows))

    def row_splits(self) -> np.ndarray:
        return np.searchsorted(self.rows, np.arange(len(self.text) + 1))

    @classmethod
    def from_splits(
        cls, ids: np.ndarray, splits: np.ndarray, text: np.ndarray | None = None
    ) -> "Tokens":
        """The nth text has `ids[splits[n] : splits[n + 1]]`."""
        ids, splits = ids[splits[0] : splits[-1]], splits - splits[0]
        rows = np.repeat(np.arange(len(splits) - 1), np.diff(splits))
        text = np.full(len(splits) - 1, b"", object) if text is None else text
        parts = (ids.astype(np.int64), rows, np.arange(len(ids)) - splits[rows], text)
        return cls(*map(tf.constant, parts))


def first_places(ordered: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """tf.searchsorted for vectors, in half the ops, which is what one short text waits for."""
    places = tf.raw_ops.LowerBound(
        sorted_inputs=tf.reshape(ordered, [1, -1]),
        values=tf.reshape(values, [1, -1]),
        out_type=tf.int64,
    )
    return tf.reshape(places, [-1])


_NUMBERS = tf.TensorSpec([None], tf.int64)
TOKENS_SPEC = Tokens(_NUMBERS, _NUMBERS, _NUMBERS, tf.TensorSpec([None], tf.string))
