"""The Keras pieces that the families are built from."""

import tensorflow as tf
import tf_keras as keras

from ..text.tokens import Tokens


class AveragePooling(keras.layers.Layer):
    """GlobalAveragePooling1D over real words, without its batch x length x dimension input."""

    def call(self, vectors: tf.Tensor, places: tf.SparseTensor) -> tf.Tensor:
        rows, size = places.indices[:, 0], places.dense_shape[0]
        return tf.sparse.segment_mean(vectors, places.values, rows, num_segments=size)


def output_layer(classes: int, seed: int) -> keras.layers.Dense:
    start = keras.initializers.GlorotUniform(seed)
    if classes == 2:
        return keras.layers.Dense(1, "sigmoid", kernel_initializer=start)
    return keras.layers.Dense(classes, "softmax", kernel_initializer=start)


def by_class(logits: tf.Tensor) -> tf.Tensor:
    """A sigmoid of z is the softmax of (0, z)."""
    return tf.pad(logits, [[0, 0], [1, 0]]) if logits.shape[1] == 1 else logits


def padded(tokens: Tokens, length: int) -> tf.Tensor:
    """One row of `length` ids for each text."""
    places = tf.stack([tokens.rows, tokens.positions], 1)
    return tf.scatter_nd(places, tokens.ids, [tokens.size, length])
