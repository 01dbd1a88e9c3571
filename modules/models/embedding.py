"""The four-layer model: Embedding, average pooling, Dense with ReLU, Dense with sigmoid."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import NonNegativeInt, PositiveInt

from .family import Checkpoint, Grid, Job, Size
from .network import Network, VocabularySize

if TYPE_CHECKING:
    import tensorflow as tf
    import tf_keras as keras

    from ..text.tokens import Tokens
    from ..text.words import WordReader
    from ..training.corpus import Corpus


def _for_given_labels(size: Size) -> Grid:
    """People's labels are noisier than a lexicon's, so the table is narrow and stops early.

    Of ten hidden units, the few that speak for one class can all switch off; of 64 they do not.
    """
    units = max(64, size.classes)
    return {"dimension": [32], "units": [units], "length": [5000], "epochs": [50], "patience": [4]}


class Embedding(Network):
    vocabulary: VocabularySize = 5000
    dimension: PositiveInt = 128
    # The hidden layer's units. None is 10, or one for each class where there are more.
    units: PositiveInt | None = None
    # Words past this many are not read.
    length: PositiveInt = 512
    # How many hashed ids pairs of words share. 0 reads single words only.
    bigrams: NonNegativeInt = 0

    @classmethod
    def default_grid(cls, size: Size) -> Grid:
        if not size.has_labels:
            return {"epochs": [10, 20, 30], "batch_size": [32, 64, 128]}
        return {
            "vocabulary": [5000, 20_000],
            "bigrams": [0, min(500_000, size.words // 4)],
            "batch_size": [128, 256] if size.rows > 10_000 else [8, 32],
            **_for_given_labels(size),
        }

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        if size.rows > 100_000:
            wide = {"vocabulary": [50_000], "bigrams": [0, 1_000_000], "batch_size": [256]}
            return wide | _for_given_labels(size) | {"epochs": [20], "patience": [2]}
        return {
            "vocabulary": [20_000],
            "batch_size": [128 if size.rows > 10_000 else 16],
        } | _for_given_labels(size)

    @property
    def shares_cores(self) -> bool:
        return self.optimizer == "adam"

    def reader(self, corpus: Corpus) -> WordReader:
        return self._reader(corpus, self.vocabulary, self.length, self.bigrams)

    def build(self, reader: WordReader, classes: int, seed: int) -> keras.Model:
        import tf_keras as keras

        from ..training.layers import MaskedAverage, output_layer

        table = keras.initializers.RandomUniform(seed=seed)
        hidden = keras.initializers.GlorotUniform(seed + 1)
        return keras.Sequential(
            [
                keras.Input([None], dtype="int64"),
                keras.layers.Embedding(
                    self.vocabulary + self.bigrams, self.dimension, table, mask_zero=True
                ),
                MaskedAverage(),
                keras.layers.Dense(self.units or max(10, classes), "relu", True, hidden),
                output_layer(classes, seed + 2),
            ]
        )

    def inputs(self, reader: WordReader, tokens: Tokens) -> tf.Tensor:
        from ..training.layers import padded

        return padded(tokens)

    def fit(self, job: Job) -> Iterator[Checkpoint]:
        from ..training import embedding_fit

        return embedding_fit.fit(self, job) if self.shares_cores else super().fit(job)
