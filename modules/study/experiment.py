"""Trains every candidate of a design and scores it on the test rows. No winner is picked."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score

from ..models.family import Checkpoint
from ..text.corpus import Corpus
from ..tuning.held_out import HeldOut
from ..tuning.search import Search
from .designs import Design

_SAMPLES = 10


def experiment(design: Design, search: Search, test: Corpus) -> list[dict[str, Any]]:
    [(whole, validation)] = search.held_out.folds
    # One draw for each row, so that a smaller share lies within every larger one.
    draws = np.random.default_rng(search.seed).random(len(whole))
    trials = []
    for share in design.shares:
        train = whole if share == 1 else whole.subset(draws < share)
        part = replace(
            search,
            held_out=HeldOut.validation(train, validation),
            store=search.store / f"share-{share}",
            observe=partial(_observe, train=train, test=test),
        )
        for trial in part.run(design.candidates):
            trials.append(trial.as_json() | {"share": share, "training_rows": len(train)})
    return trials


def _observe(checkpoint: Checkpoint, train: Corpus, test: Corpus) -> dict[str, Any]:
    predictor = checkpoint.predictor()
    answers = {corpus: predictor.score(corpus.texts()).argmax(1) for corpus in (train, test)}
    classes = range(len(test.classes))
    matrices = {c: confusion_matrix(c.labels, said, labels=classes) for c, said in answers.items()}
    texts = islice(test.texts(), _SAMPLES)
    return {
        "test_accuracy": float(np.mean(answers[test] == test.labels)),
        "test_weighted_f1": f1_score(test.labels, answers[test], average="weighted"),
        "training_confusion": matrices[train].tolist(),
        "test_confusion": matrices[test].tolist(),
        "samples": [
            [text[:200], test.classes[label], test.classes[answer]]
            for text, label, answer in zip(texts, test.labels, answers[test], strict=False)
        ],
    }
