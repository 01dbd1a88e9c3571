"""Naive Bayes, logistic regression and a linear SVM."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ...errors import InputError
from ...text.settings import FIRST_WORD
from ..family import Checkpoint, Fitting, Grid, Size
from ..word_family import WordFamily

if TYPE_CHECKING:
    import numpy as np

    from ...text.corpus import Corpus
    from ...text.words import WordReader
    from .features import Rows
    from .one_against_rest import Solver

# Every row is held in memory. These hold a run to about 4 GiB.
MAX_WORDS, MAX_CHARACTER_BYTES = 25_000_000, 12_000_000
# Past this a trial takes over ten seconds, so `auto` makes fewer of them.
_LIGHT_WORK = 3e8
# A class with no more rows than this learns much from its name.
_FEW_ROWS = 5
# From this many words a text, single words often tell many classes apart better than pairs do.
_LONG_TEXT = 80


def _richest_features(size: Size) -> str | None:
    if size.bytes <= MAX_CHARACTER_BYTES and _work("char_tfidf", size) <= 6e8:
        return "char_tfidf"
    if size.words <= MAX_WORDS and _work("ngram_tfidf", size) <= 2e9:
        return "ngram_tfidf"
    return None


def _grid_of(size: Size) -> Grid:
    """What logistic regression and the SVM try, beside their `c`."""
    richest = _richest_features(size) or "ngram_tfidf"
    grid: Grid = {"features": [richest], "evidence": [0.5, 1.0, 0.0]}
    if not _is_light(richest, size):
        grid["evidence"] = [0.5]
        if size.words >= _LONG_TEXT * size.rows and size.classes > 2:
            grid["features"].append("word_tfidf")
    return grid | {"class_names": [size.rarest <= _FEW_ROWS]}


def _is_light(features: str, size: Size) -> bool:
    return _work(features, size) * size.folds <= _LIGHT_WORK / (3 if size.beside_encoders else 1)


def _work(features: str, size: Size) -> float:
    """About how many feature values one fit goes through: each class is a pass over them all."""
    values = 2.5 * size.bytes if features == "char_tfidf" else 1.5 * size.words
    return values * (size.classes if size.classes > 2 else 1)


class Linear(WordFamily):
    # `ngram_tfidf` adds pairs of words; `char_tfidf` adds runs of 3 to 5 characters as well.
    features: Literal["counts", "word_tfidf", "ngram_tfidf", "char_tfidf"] = "ngram_tfidf"
    # Fewer are kept where there are so many classes that the weights would pass 100 MB.
    max_features: PositiveInt = 1_000_000
    # Whether each class's name is one more training row.
    class_names: bool = False

    @property
    def is_quick(self) -> bool:
        return True

    @abstractmethod
    def solve(self, rows: Rows, fitting: Fitting) -> tuple[np.ndarray, np.ndarray]:
        """The weights (features x classes) and biases that give the logits."""

    def reader(self, corpus: Corpus) -> WordReader:
        return self._reader(corpus, FIRST_WORD + len(corpus.graph.words))

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        from .features import NGRAMS, Counter, features_of, rows_of
        from .weights import checkpoint_of

        corpus = fitting.train
        self._check_size(corpus)
        counter = Counter(self.reader(corpus), NGRAMS[self.features])
        features = features_of(fitting, counter, self.max_features)
        rows = rows_of(
            corpus, counter, features, self.weight_of_classes(corpus), names=self.class_names
        )
        weights, biases = self.solve(rows, fitting)
        yield checkpoint_of(weights, biases, counter, features, corpus)

    def _check_size(self, corpus: Corpus) -> None:
        # A word with its space is about five bytes. The margin lets through all that `auto` picks.
        limit = MAX_CHARACTER_BYTES // 2 if self.features == "char_tfidf" else MAX_WORDS
        if (words := corpus.lengths.sum()) > limit:
            raise InputError(
                f"The training rows have {words:,} words, and {self.features} features are fitted "
                f"in memory, on up to {limit:,}. Use --model embedding or auto, or --limit."
            )


class NaiveBayes(Linear):
    name = "naive_bayes"

    features: Literal["counts", "word_tfidf", "ngram_tfidf", "char_tfidf"] = "counts"
    # What is added to every count.
    alpha: PositiveFloat = 1.0

    def default_grid(self, size: Size) -> Grid:
        return {"features": ["counts", "word_tfidf", "ngram_tfidf"], "alpha": [0.03, 0.1, 1.0]}

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        features = _richest_features(size)
        return {"features": [features], "alpha": [0.03, 0.1]} if features else None

    def solve(self, rows: Rows, fitting: Fitting) -> tuple[np.ndarray, np.ndarray]:
        from . import naive_bayes

        return naive_bayes.fit(self.alpha, rows, fitting)


class OneAgainstRest(Linear):
    # Higher fits the training rows more closely.
    c: PositiveFloat = 1.0
    # Scales each feature by its naive-Bayes evidence for the class, to this power. 0 is off.
    evidence: Annotated[float, Field(ge=0, le=2)] = 0.0

    @property
    @abstractmethod
    def solver(self) -> Solver: ...

    def solve(self, rows: Rows, fitting: Fitting) -> tuple[np.ndarray, np.ndarray]:
        from . import one_against_rest

        return one_against_rest.fit(self.solver, self.c, self.evidence, rows, fitting)


class Logistic(OneAgainstRest):
    name = "logistic"

    c: PositiveFloat = 10.0

    def default_grid(self, size: Size) -> Grid:
        return _grid_of(size) | {"c": [3.0, 10.0, 100.0]}

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        features = _richest_features(size)
        if not features or not _is_light(features, size):
            return None
        return _grid_of(size) | {"evidence": [0.5], "c": [10.0]}

    @property
    def solver(self) -> Solver:
        from .solver import logistic

        return logistic


class Svm(OneAgainstRest):
    name = "svm"

    def default_grid(self, size: Size) -> Grid:
        return _grid_of(size) | {"c": [0.15, 0.5]}

    @classmethod
    def bake_off_grid(cls, size: Size) -> Grid | None:
        return cls().default_grid(size) if _richest_features(size) else None

    @property
    def solver(self) -> Solver:
        from .solver import svm

        return svm
