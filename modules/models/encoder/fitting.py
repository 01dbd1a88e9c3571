"""Fits a head over a frozen encoder, or the head and the encoder together."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...text.corpus import Corpus
from ...text.names import as_words
from ..family import Checkpoint, Fitting
from ..predictor import Predictor
from . import fine_tuning, hub, transformer
from .fine_tuning import LinearHead, Schedule
from .head import Examples, Head, Regression
from .reading import Reading
from .self_training import with_guessed_rows

# The training accuracy is only shown, so it is taken from about this many rows.
_SCORED_ROWS = 1000


class HeadSettings(NamedTuple):
    penalty: float
    class_names: bool
    self_training: bool
    class_weights: np.ndarray


def frozen(reading: Reading, settings: HeadSettings, fitting: Fitting) -> Iterator[Checkpoint]:
    train, held_out = fitting.train, fitting.held_out
    sample = slice(None, None, max(1, len(train) // _SCORED_ROWS))

    def prepare() -> tuple[Regression, np.ndarray]:
        vectors = reading.vectors_of(train)
        examples = Examples(vectors, train.labels, train.task, settings.class_weights)
        if settings.class_names:
            names = _vectors_of_names(reading.pretrained_of(train), reading, tuple(train.classes))
            examples = examples.with_more(names, train.task.encode(train.classes, train.classes))
        if settings.self_training:
            examples = with_guessed_rows(examples, reading.unlabelled_of(train), fitting.seed)
        return Regression(examples, fitting.seed), vectors[sample].copy()

    key = (
        reading,
        settings.class_names,
        settings.self_training,
        *settings.class_weights,
        fitting.seed,
    )
    regression, scored = train.prepared(key, prepare)
    head = regression.head(settings.penalty)
    accuracy = float(train.task.is_right(head.score(scored), train.labels[sample]).mean())
    fitting.advance(len(train))

    def predictor() -> Predictor:
        pretrained = reading.pretrained_of(train)
        model = transformer.frozen(pretrained, reading)
        return _predictor(train, pretrained, model, head)

    logits = None if held_out is None else head.score(reading.vectors_of(held_out))
    yield Checkpoint(None, accuracy, logits, predictor)


def fine_tuned(reading: Reading, schedule: Schedule, fitting: Fitting) -> Iterator[Checkpoint]:
    pretrained, vectors = reading.pretrained_of(fitting.train), reading.vectors_of(fitting.train)
    model = transformer.Transformer(pretrained, reading, own_weights=True)
    head = LinearHead(vectors, fitting.train)
    predictor = _predictor(fitting.train, pretrained, model, head)
    for loss, accuracy in fine_tuning.epochs(model, head, vectors, schedule, fitting):
        logits = None if fitting.held_out is None else predictor.score(fitting.held_out.texts())
        yield Checkpoint(loss, accuracy, logits, lambda: predictor)


@lru_cache(maxsize=1)
def _vectors_of_names(
    pretrained: hub.Pretrained, reading: Reading, classes: tuple[str, ...]
) -> np.ndarray:
    vectors = transformer.frozen(pretrained, reading).embed(list(map(as_words, classes)))
    return vectors.numpy().astype(np.float16)


def _predictor(
    corpus: Corpus,
    pretrained: hub.Pretrained,
    model: transformer.Transformer,
    head: Head | LinearHead,
) -> Predictor:
    return Predictor(
        corpus.graph,
        lambda texts: head(model.embed(texts.raw)),
        [*model.variables, *head.variables],
        resources=[model.tokeniser.table],
        identity=[pretrained.revision],
        encoders=[pretrained.provenance],
        work=model.work,
    )
