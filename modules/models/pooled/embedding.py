"""The four-layer model: Embedding, average pooling, Dense with ReLU, Dense with sigmoid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import NonNegativeInt, PositiveInt

from ..family import Checkpoint, Fitting, Grid, Size
from ..network.settings import VocabularySize
from .settings import Pooled

if TYPE_CHECKING:
    import tensorflow as tf
    import tf_keras as keras

    from ...tasks.task import OutputLayer
    from ...text.corpus import Corpus
    from ...text.tokens import Tokens
    from ...text.words import WordReader


# On 500 classes, twice as many took nearly twice as long and were no more accurate.
_MOST_UNITS = 128
# The most that pairs of words add to the table, which training holds several times over.
_MOST_WEIGHTS = 32_000_000


def _for_given_labels(size: Size) -> Grid:
    """People's labels are noisier than a lexicon's, so the table is narrow and stops early.

    Of ten hidden units, the few that speak for one class can all switch off; of 64 they do not.
    """
    return {
        "dimension": [_dimension(size)],
        "units": [min(max(64, size.classes), _MOST_UNITS)],
        "length": [5000],
        "epochs": [50],
        "patience": [4],
    }


def _for_a_labeler(size: Size) -> dict[str, Any]:
    """A lexicon gives each word one number, so a narrow table of many words copies it best."""
    return {
        "vocabulary": 20_000,
        "dimension": 16 if size.classes <= 3 else _dimension(size),
        "length": 5000,
        "negations": True,
        "epochs": _epochs(size),
        "batch_size": _batch_size(size),
        "learning_rate": 0.01,
        "anneal": True,
    }


def _batch_size(size: Size) -> int:
    return 512 if size.rows > 200_000 else 128 if size.rows > 20_000 else 32


def _epochs(size: Size) -> int:
    """Enough for about 2,000 steps."""
    return min(max(2, round(2000 * _batch_size(size) / size.rows)), 20)


def _dimension(size: Size) -> int:
    return 32 if size.classes <= 50 else 128


class Embedding(Pooled):
    name = "embedding"

    vocabulary: VocabularySize = 5000
    dimension: PositiveInt = 128
    # The hidden layer's units. None is one for each class, from 10 to 128.
    units: PositiveInt | None = None
    # Words past this many are not read.
    length: PositiveInt = 512
    # How many hashed ids pairs of words share. 0 reads single words only.
    bigrams: NonNegativeInt = 0
    # Whether a word after `not`, `no` or `never` has an id of its own.
    negations: bool = False

    def untuned(self, size: Size) -> dict[str, Any]:
        return {} if size.has_labels else _for_a_labeler(size)

    def default_grid(self, size: Size) -> Grid:
        if not size.has_labels:
            return {"epochs": [_epochs(size), 2 * _epochs(size)], "learning_rate": [0.003, 0.01]}
        return {
            "vocabulary": [5000, 20_000],
            "bigrams": [0, min(_MOST_WEIGHTS // 2 // _dimension(size), size.words // 4)],
            "batch_size": [128, 256] if size.rows > 10_000 else [8, 32],
            **_for_given_labels(size),
        }

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        # Where an encoder is affordable this trails the linear families, so it must be cheap.
        if size.beside_encoders and size.rows * size.classes * size.folds > 200_000:
            return None
        if size.rows > 100_000:
            bigrams = _MOST_WEIGHTS // _dimension(size)
            wide = {"vocabulary": [50_000], "bigrams": [0, bigrams], "batch_size": [256]}
            return wide | _for_given_labels(size) | {"epochs": [20], "patience": [2]}
        return {
            "vocabulary": [20_000],
            "batch_size": [128 if size.rows > 10_000 else 16],
        } | _for_given_labels(size)

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        from .fitting import fit

        return fit(self, fitting)

    def reader(self, corpus: Corpus) -> WordReader:
        reader = self._reader(corpus, self.vocabulary, self.length, self.bigrams)
        return replace(reader, negations=self.negations)

    def build(self, reader: WordReader, outputs: OutputLayer, seed: int) -> keras.Model:
        import tf_keras as keras

        from ..network.layers import AveragePooling, output_layer

        starts, rows = keras.initializers, reader.word_ids + self.bigrams
        units = self.units or min(max(10, outputs.units), _MOST_UNITS)
        table = keras.layers.Embedding(rows, self.dimension, starts.RandomUniform(seed=seed))
        hidden = keras.layers.Dense(units, "relu", True, starts.GlorotUniform(seed + 1))
        words = keras.Input([], dtype="int64")
        places = keras.Input([None], dtype="int64", sparse=True)
        pooled = AveragePooling()(table(words), places)
        return keras.Model((words, places), output_layer(outputs, seed + 2)(hidden(pooled)))

    def inputs(self, reader: WordReader, tokens: Tokens) -> tuple[tf.Tensor, tf.SparseTensor]:
        """The batch's distinct words, and where each text's words are among them."""
        import tensorflow as tf

        words, places = tf.unique(tokens.ids, tf.int64)
        indices = tf.stack([tokens.rows, tokens.positions], 1)
        return words, tf.SparseTensor(indices, places, [tokens.size, 2 * self.length])

    def served(self, matrices: list[tf.Tensor]) -> list[tf.Tensor]:
        """Pooling is linear, so mean(E[ids]) W is mean((E W)[ids]), and E W may be far narrower.

        One more column, of ones, counts the words. The row of padding is all zeros.
        """
        import tensorflow as tf

        table, *layers = matrices
        if layers[0].shape[1] < self.dimension:
            table = table @ layers.pop()
        counted = tf.pad(table[1:], [[0, 0], [0, 1]], constant_values=1)
        return [tf.pad(counted, [[1, 0], [0, 0]]), *layers]

    def hidden(self, matrices: list[tf.Tensor], tokens: Tokens) -> tf.Tensor:
        import tensorflow as tf

        table, *layers = matrices
        sums = tf.sparse.segment_sum(table, tokens.ids, tokens.rows, num_segments=tokens.size)
        pooled = sums[:, :-1] / tf.maximum(sums[:, -1:], 1)
        return pooled @ layers[0] if layers else pooled
