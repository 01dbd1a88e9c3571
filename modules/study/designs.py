"""What each document's experiment trains."""

from itertools import product
from typing import NamedTuple

from ..models import BagOfWords, Cnn, Embedding, Family, Logistic, NaiveBayes, Svm

SEEDS = (42, 58, 84)


class Design(NamedTuple):
    candidates: list[Family]
    # The shares of the training rows on which every candidate is trained.
    shares: tuple[float, ...] = (1.0,)


def _reddit() -> Design:
    grid = product((10, 20, 30), (32, 64, 128))
    return Design([Embedding(epochs=n, batch_size=size, restarts=0) for n, size in grid])


def _stackoverflow() -> Design:
    return Design([BagOfWords()])


def _news() -> Design:
    cleaning: dict = {"stop_words": True, "stems": "english"}
    features: dict = {
        "counts": {},
        "word_tfidf": {"max_features": 5000},
        "ngram_tfidf": {"max_features": 5000},
    }
    linear = [
        kind(features=name, **limit, **cleaning)
        for name, limit in features.items()
        for kind in (NaiveBayes, Logistic, Svm)
    ]
    return Design(
        [*linear, *(Cnn(deep=True, epochs=n, **cleaning) for n in (2, 4, 6, 8))], (0.25, 0.5, 1.0)
    )


def _imdb() -> Design:
    optimizers: tuple = ("rmsprop", "adamax")
    grid = product((100, 200, 500), optimizers)
    return Design([Embedding(length=n, optimizer=name, batch_size=128) for n, name in grid])


DESIGNS = {"reddit": _reddit, "stackoverflow": _stackoverflow, "news": _news, "imdb": _imdb}
