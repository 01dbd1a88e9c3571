"""Convolutions of widths 3, 4 and 5 over word vectors, and optionally two more over those."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import FilePath, PositiveInt

from .family import Checkpoint, Fitting, Grid, Size
from .network.settings import DropoutRate, Network, VocabularySize

if TYPE_CHECKING:
    import tensorflow as tf
    import tf_keras as keras

    from ..tasks.task import OutputLayer
    from ..text.corpus import Corpus
    from ..text.tokens import Tokens
    from ..text.words import WordReader

FILTER_SIZES = (3, 4, 5)


def _batch_size(size: Size) -> int:
    return 256 if size.rows > 100_000 else 64 if size.rows > 10_000 else 32


def _epochs(size: Size) -> int:
    """Two classes are learnt in about 400 steps, and each further one takes some more."""
    steps = 400 + 15 * size.classes
    return min(max(2, round(steps * _batch_size(size) / size.rows)), 20)


class Cnn(Network):
    name = "cnn"

    vocabulary: VocabularySize = 20_000
    # The size of a word's vector. `vectors` brings its own.
    dimension: PositiveInt = 100
    # A GloVe or word2vec text file from which the word vectors start.
    vectors: FilePath | None = None
    filters: PositiveInt = 128
    dropout: DropoutRate = 0.2
    # Every text is cut or padded to this. None fits 95% of the training texts, up to 256 words.
    length: PositiveInt | None = None
    epochs: PositiveInt = 4
    # Adds two convolutions and a hidden layer, which need far more rows. Without them, each
    # filter's highest value goes straight to the output.
    deep: bool = False

    def untuned(self, size: Size) -> dict[str, Any]:
        if self.deep:
            return {}
        layers = {"dimension": 48, "filters": 64, "dropout": 0.5}
        steps = {"epochs": _epochs(size), "batch_size": _batch_size(size)}
        return layers | steps | {"learning_rate": 0.005, "anneal": True}

    def default_grid(self, size: Size) -> Grid:
        if self.deep:
            return {"dropout": [0.2, 0.5], "epochs": [10], "patience": [2]}
        return {"epochs": [_epochs(size), 2 * _epochs(size)]}

    @property
    def files(self) -> list[str]:
        return [str(self.vectors)] if self.vectors else []

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        from .network.keras_fit import fit

        return fit(self, fitting)

    def reader(self, corpus: Corpus) -> WordReader:
        import numpy as np

        length = self.length or int(np.clip(np.percentile(corpus.lengths, 95), 8, 256))
        return self._reader(corpus, self.vocabulary, length)

    def build(self, reader: WordReader, outputs: OutputLayer, seed: int) -> keras.Model:
        import tf_keras as keras
        from tf_keras import layers

        from ..text.word_vectors import starting_table
        from .network.layers import output_layer

        def convolve(size: int, inputs: tf.Tensor) -> tf.Tensor:
            return layers.Conv1D(self.filters, size, padding="same", activation="relu")(inputs)

        def pool(inputs: tf.Tensor) -> tf.Tensor:
            return layers.MaxPooling1D(5, padding="same")(inputs)

        table = starting_table(reader, self.vectors, self.dimension, seed)
        ids = keras.Input([reader.length], dtype="int64")
        words = layers.Embedding(*table.shape, weights=[table])(ids)
        found = [convolve(size, words) for size in FILTER_SIZES]
        if self.deep:
            joined = layers.Concatenate(axis=1)(list(map(pool, found)))
            first = pool(layers.Dropout(self.dropout)(convolve(5, joined)))
            second = layers.GlobalMaxPooling1D()(layers.Dropout(self.dropout)(convolve(5, first)))
            features = layers.Dense(128, "relu")(second)
        else:
            highest = layers.Concatenate()(list(map(layers.GlobalMaxPooling1D(), found)))
            features = layers.Dropout(self.dropout)(highest)
        return keras.Model(ids, output_layer(outputs, seed)(features))

    def inputs(self, reader: WordReader, tokens: Tokens) -> tf.Tensor:
        from .network.layers import padded

        # One fixed length, so that a text's score does not depend on the rest of its batch.
        return padded(tokens, reader.length)  # type: ignore[arg-type]
