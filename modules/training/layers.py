"""The Keras pieces that more than one family uses."""

import tensorflow as tf
import tf_keras as keras

from ..text.tokens import Tokens


class MaskedAverage(keras.layers.GlobalAveragePooling1D):
    """Keras's own layer divides by zero on a text without words."""

    def call(self, inputs: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        real = tf.cast(mask, inputs.dtype)[..., tf.newaxis]
        return tf.reduce_sum(inputs * real, 1) / tf.maximum(tf.reduce_sum(real, 1), 1)


def output_layer(classes: int, seed: int) -> keras.layers.Dense:
    start = keras.initializers.GlorotUniform(seed)
    if classes == 2:
        return keras.layers.Dense(1, "sigmoid", kernel_initializer=start)
    return keras.layers.Dense(classes, "softmax", kernel_initializer=start)


def by_class(logits: tf.Tensor) -> tf.Tensor:
    """A sigmoid of z is the softmax of (0, z)."""
    return tf.pad(logits, [[0, 0], [1, 0]]) if logits.shape[1] == 1 else logits


def padded(tokens: Tokens, length: int | None = None) -> tf.Tensor:
    """One row of ids for each text, as long as `length` or else as the longest text."""
    width = length or tf.maximum(tf.reduce_max(tokens.positions) + 1, 1)
    places = tf.stack([tokens.rows, tokens.positions], 1)
    return tf.scatter_nd(places, tokens.ids, [tokens.size, width])
