"""The Keras pieces that the families are built from."""

import tensorflow as tf
import tf_keras as keras

from ...tasks.task import OutputLayer
from ...text.tokens import Tokens


class AveragePooling(keras.layers.Layer):
    """GlobalAveragePooling1D over real words, without its batch x length x dimension input."""

    def call(self, vectors: tf.Tensor, places: tf.SparseTensor) -> tf.Tensor:
        rows, size = places.indices[:, 0], places.dense_shape[0]
        return tf.sparse.segment_mean(vectors, places.values, rows, num_segments=size)


def output_layer(outputs: OutputLayer, seed: int) -> keras.layers.Dense:
    return keras.layers.Dense(
        outputs.units,
        outputs.activation,
        kernel_initializer=keras.initializers.GlorotUniform(seed),
        bias_initializer=keras.initializers.Constant(outputs.starting_biases),
    )


def padded(tokens: Tokens, length: int) -> tf.Tensor:
    """One row of `length` ids for each text."""
    places = tf.stack([tokens.rows, tokens.positions], 1)
    return tf.scatter_nd(places, tokens.ids, [tokens.size, length])
