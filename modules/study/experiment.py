"""Trains every candidate of a design and scores it on the test rows. No winner is picked."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf
from etils import epath
from sklearn.metrics import confusion_matrix, f1_score

from ..data import shards
from ..data.manifest import LABEL, TEXT
from ..models.family import Checkpoint
from ..text.tokens import TOKENS_SPEC
from ..training.corpus import Corpus
from ..training.search import Search
from .designs import Design

_SAMPLES = 10


def experiment(
    design: Design, search: Search, test: Corpus, scratch: epath.Path
) -> list[dict[str, Any]]:
    trials = []
    for share in design.shares:
        train = _part(search.train, share, search.seed, scratch / f"share-{share}")
        part = replace(
            search,
            train=train,
            store=search.store / f"share-{share}",
            observe=lambda checkpoint, train=train: _observe(checkpoint, train, test),  # type: ignore[misc]
        )
        for trial in part.run(design.candidates):
            trials.append(asdict(trial) | {"share": share, "training_rows": len(train.labels)})
    return trials


def _part(corpus: Corpus, share: float, seed: int, folder: epath.Path) -> Corpus:
    """A random part of the rows. A smaller one lies within every larger one."""
    if share == 1:
        return corpus
    random, path = np.random.default_rng(seed), folder / "part.parquet"
    batches = (
        {name: column.filter(keep) for name, column in batch.items()}
        for batch in shards.read(corpus.files)
        for keep in [pa.array(random.random(len(batch[LABEL])) < share)]
    )
    shards.write(path, batches)
    return Corpus([path], corpus.classes, list(corpus.vocabulary))


def _observe(checkpoint: Checkpoint, train: Corpus, test: Corpus) -> dict[str, Any]:
    logits = tf.function(checkpoint.predictor().logits, [TOKENS_SPEC], autograph=False)
    answers = {
        corpus: np.concatenate([np.argmax(logits(x), 1) for x in corpus.batches(text=True)])
        for corpus in (train, test)
    }
    classes = range(len(test.classes))
    matrices = {c: confusion_matrix(c.labels, said, labels=classes) for c, said in answers.items()}
    texts = shards.as_text(next(shards.read(test.files, [TEXT]))[TEXT])[:_SAMPLES]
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
