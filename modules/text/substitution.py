"""Replaces characters by table, in a graph. Core TensorFlow cannot normalise Unicode."""

from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from .tokens import first_places

NOT_ASCII = r"[^\x00-\x7f]"
# Cuts a text around its matches. One that the text holds itself is lost.
_CUT = "\x01"


def substitute(texts: tf.Tensor, pattern: str, table: Mapping[str, str]) -> tf.Tensor:
    """Replaces each match of the RE2 `pattern` that is a key of `table`."""
    if not table:
        return texts
    with tf.init_scope():
        keys = hashed(list(table)).numpy()
    order = np.argsort(keys)
    keys, replacements = keys[order], np.array(list(table.values()), object)[order]

    cut = tf.strings.regex_replace(texts, pattern, _CUT + r"\0" + _CUT)
    places, parts, _ = tf.raw_ops.StringSplit(input=cut, delimiter=_CUT)
    wanted, keys = hashed(parts), tf.constant(keys)
    found = tf.minimum(first_places(keys, wanted), len(table) - 1)
    parts = tf.where(tf.gather(keys, found) == wanted, tf.gather(replacements, found), parts)
    return tf.strings.unsorted_segment_join(parts, places[:, 0], tf.size(texts))


def hashed(strings: tf.Tensor | list) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(strings, 2**63 - 1)
