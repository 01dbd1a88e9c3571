"""Which of the commonest words a text holds, through one wide Dense layer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from ..family import Checkpoint, Fitting, Grid, Size
from ..network.settings import DropoutRate, VocabularySize
from .settings import Pooled

if TYPE_CHECKING:
    import tensorflow as tf
    import tf_keras as keras

    from ...tasks.task import OutputLayer
    from ...text.corpus import Corpus
    from ...text.tokens import Tokens
    from ...text.words import WordReader


class BagOfWords(Pooled):
    name = "bag_of_words"

    vocabulary: VocabularySize = 1000
    units: PositiveInt = 512
    dropout: DropoutRate = 0.0
    epochs: PositiveInt = 2

    def default_grid(self, size: Size) -> Grid:
        return {"vocabulary": [1000, 5000], "dropout": [0.0, 0.5], "epochs": [2, 4]}

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        from .fitting import fit

        return fit(self, fitting)

    def reader(self, corpus: Corpus) -> WordReader:
        return self._reader(corpus, self.vocabulary)

    def build(self, reader: WordReader, outputs: OutputLayer, seed: int) -> keras.Model:
        import tf_keras as keras

        from ..network.layers import output_layer

        return keras.Sequential(
            [
                keras.Input([self.vocabulary]),
                keras.layers.Dense(
                    self.units, "relu", True, keras.initializers.GlorotUniform(seed + 1)
                ),
                keras.layers.Dropout(self.dropout),
                output_layer(outputs, seed),
            ]
        )

    def inputs(self, reader: WordReader, tokens: Tokens) -> tf.Tensor:
        import tensorflow as tf

        places = tf.stack([tokens.rows, tokens.ids], 1)
        ones = tf.ones_like(tokens.ids, tf.float32)
        return tf.minimum(tf.scatter_nd(places, ones, [tokens.size, self.vocabulary]), 1)

    def hidden(self, matrices: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
        import tensorflow as tf

        found, _ = tf.unique(tokens.rows * self.vocabulary + tokens.ids)
        ids, rows = found % self.vocabulary, found // self.vocabulary
        return tf.sparse.segment_sum(matrices[0], ids, rows, num_segments=tokens.size)
