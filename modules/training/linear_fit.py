"""Fits a linear family on Transform's features, calibrates it, and turns it into ops."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf
from scipy.optimize import brentq
from scipy.sparse import csr_matrix
from scipy.special import softmax

from ..errors import InputError
from ..models.family import Checkpoint, Job, Predictor
from ..models.linear import MAX_CHARACTER_BYTES, MAX_WORDS, Linear
from ..text.ngrams import Counts, Recipe, Vectoriser, count, count_all
from ..text.tokens import Tokens
from .corpus import Corpus

RECIPES = {
    "counts": Recipe(longest_ngram=1, characters=False, tfidf=False),
    "word_tfidf": Recipe(longest_ngram=1, characters=False, tfidf=True),
    "ngram_tfidf": Recipe(longest_ngram=2, characters=False, tfidf=True),
    "char_tfidf": Recipe(longest_ngram=2, characters=True, tfidf=True),
}
MAX_WEIGHTS = 25_000_000
# At a time. Counting n-grams slows down once a batch outgrows the processor's cache.
_ROWS, _WORDS = 10_000, 30_000


def fit(linear: Linear, job: Job) -> Checkpoint:
    recipe, reader = RECIPES[linear.features], linear.reader(job.train)

    def counter(tokens: Tokens) -> Counts:
        return count(reader(tokens), recipe)

    vectoriser, train, validation = job.train.prepared(
        (recipe, linear.max_features, reader), lambda: _features(linear, counter, job)
    )
    labels = job.train.labels
    weights, biases = linear.solve(train, linear.weight_of_classes(job.train)[labels], job)
    weights, biases = weights.astype(np.float32), biases.astype(np.float32)
    # In parts, since there may be many classes.
    parts = (train[first : first + _ROWS] for first in range(0, len(labels), _ROWS))
    answers = np.concatenate([(part @ weights + biases).argmax(1) for part in parts])
    accuracy = float(np.mean(answers == labels))

    temperature, probabilities = linear.temperature or 1.0, None
    if job.validation:
        scores = validation @ weights + biases
        temperature = linear.temperature or _calibrate(scores, job.validation.labels)
        probabilities = softmax(scores / temperature, axis=1)

    def predictor() -> Predictor:
        table, offsets = tf.Variable(weights), tf.Variable(biases)

        def run(tokens: Tokens) -> tf.Tensor:
            scores = tf.sparse.sparse_dense_matmul(vectoriser(counter(tokens)), table) + offsets
            return scores / temperature

        return Predictor(run, [table, offsets, vectoriser.idf], [vectoriser.columns])

    return Checkpoint(None, accuracy, probabilities, predictor, {"temperature": temperature})


def _features(
    linear: Linear, counter: Callable[[Tokens], Counts], job: Job
) -> tuple[Vectoriser, csr_matrix, csr_matrix | None]:
    recipe, train = RECIPES[linear.features], job.train
    # A word with its space is about five bytes. The margin lets through all that `auto` picks.
    limit = MAX_CHARACTER_BYTES // 2 if recipe.characters else MAX_WORDS
    if (words := train.lengths.sum()) > limit:
        raise InputError(
            f"The training rows have {words:,} words, and {linear.features} features are fitted "
            f"in memory, on up to {limit:,}. Use --model embedding or auto, or --limit."
        )

    def counted(corpus: Corpus) -> list[Counts]:
        return count_all(counter, corpus.batches(text=recipe.characters, words=_WORDS))

    counts = counted(train)
    vectoriser = Vectoriser(
        counts,
        tfidf=recipe.tfidf,
        most=min(linear.max_features, MAX_WEIGHTS // len(train.classes)),
        # In a small set, even what was seen once is worth keeping.
        min_rows=2 if len(train.labels) > 2000 else 1,
    )
    validation = job.validation and vectoriser.matrix(counted(job.validation))
    return vectoriser, vectoriser.matrix(counts), validation


def _calibrate(scores: np.ndarray, labels: np.ndarray) -> float:
    """The temperature at which mean confidence equals accuracy. It changes no answer."""
    # Smoothed, so that a flawless few rows give no certainty.
    accuracy = (np.sum(scores.argmax(1) == labels) + 1) / (len(labels) + 2)

    def excess(log_temperature: float) -> float:
        return softmax(scores / np.exp(log_temperature), axis=1).max(1).mean() - accuracy

    coldest, warmest = -6.0, 8.0
    # A model that is no better than chance has no such temperature.
    if excess(coldest) * excess(warmest) >= 0:
        return float(np.exp(warmest))
    return float(f"{np.exp(brentq(excess, coldest, warmest)):.4g}")
