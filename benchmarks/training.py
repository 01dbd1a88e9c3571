"""Training alone, from encoded text: against Keras's `fit`, and against fastText."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from textmill.pipeline import artifacts

from . import peers
from .harness import Bench, best_of, isolated, ratio
from .whole_runs import job

STEP_ROWS = 20_000
# The peers are given no sentences.
_POSTS_ONLY = ("--no-tune", "--set", "labeler.sentences=false")
# Chosen on the validation rows.
AGAINST_FASTTEXT = {
    "vocabulary": 10_000,
    "dimension": 32,
    "length": 100_000,
    "batch_size": 256,
    "learning_rate": 0.03,
    "anneal": True,
    "epochs": 3,
}


def steps(bench: Bench) -> Iterator[str]:
    workspace = bench.workspace("steps", *job(bench, STEP_ROWS), *_POSTS_ONLY)
    for batch_size in (32, 128):
        rows, theirs, ours = isolated(_epochs, workspace, batch_size)
        rates = f"{rows / theirs:,.0f} against {rows / ours:,.0f} rows/s"
        yield ratio(f"an epoch at batch {batch_size}", "Keras fit", theirs, ours, rates)


def against_fasttext(bench: Bench) -> Iterator[str]:
    workspace = bench.workspace("all-posts", *job(bench, 200_000), *_POSTS_ONLY)
    files = [
        peers.write(bench.scratch / f"{splits[0]}.txt", _rows(workspace, splits), punctuation=False)
        for splits in (("train", "validation"), ("test",))
    ]
    runs = [isolated(peers.train_and_test, *files, {"dim": 10, "epoch": 5}) for _ in range(3)]
    theirs, score = min(seconds for seconds, _ in runs), median(score for _, score in runs)
    ours, reached = min(isolated(_ours, workspace) for _ in range(3))
    scores = f"{score:.2%} against {reached:.2%}{'' if reached >= score else ', which falls short'}"
    yield ratio("training on 200,000 posts", "fastText", theirs, ours, scores)


def _rows(workspace: Path, splits: tuple[str, ...]) -> list[tuple[str, str]]:
    from textmill.modules.data import shards

    labelled = artifacts.outputs(workspace / "runs/latest")["labelled"]
    files = [
        path for split in splits for path in shards.paths(shards.split_folder(labelled, split))
    ]
    columns = ((shards.as_text(b["text"]), shards.as_text(b["label"])) for b in shards.read(files))
    return [row for texts, labels in columns for row in zip(texts, labels, strict=True)]


def _corpus(workspace: Path) -> Any:
    from textmill.modules.text.corpus import Corpus
    from textmill.modules.text.transform_graph import TransformGraph

    outputs = artifacts.outputs(workspace / "runs/latest")
    return Corpus.open(
        outputs["transformed_examples"],
        TransformGraph(outputs["transform_graph"]),
        "train",
        "validation",
    )


def _epochs(workspace: Path, batch_size: int) -> tuple[int, float, float]:
    """The best of three epochs on each side. Keras gets its rows padded and in memory."""
    import numpy as np
    import tf_keras as keras
    from textmill.modules.models import Embedding
    from textmill.modules.models.family import Fitting
    from textmill.modules.models.network.layers import padded

    corpus, family = _corpus(workspace), Embedding(batch_size=batch_size)
    ids = np.concatenate(
        [padded(family.reader(corpus)(tokens), 512) for tokens in corpus.batches()]
    )
    plain = keras.Sequential(
        [
            keras.layers.Embedding(5000, 128),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(10, "relu"),
            keras.layers.Dense(1, "sigmoid"),
        ]
    )
    plain.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    theirs = best_of(3, lambda: plain.fit(ids, corpus.labels, batch_size, verbose=0))
    epochs = family.fit(Fitting(corpus, None, 42))
    return len(ids), theirs, best_of(3, lambda: next(epochs))


def _ours(workspace: Path) -> tuple[float, float]:
    """As fastText's, the time runs from tokenised text on disk to a trained model."""
    import numpy as np
    from textmill.modules.models import Embedding
    from textmill.modules.models.family import Fitting
    from textmill.pipeline.precompile import precompile

    texts, labels = zip(*_rows(workspace, ("test",)), strict=True)
    precompile()
    began, corpus = time.perf_counter(), _corpus(workspace)
    *_, trained = Embedding(**AGAINST_FASTTEXT).fit(Fitting(corpus, None, 42))
    seconds = time.perf_counter() - began
    answers = np.array(corpus.classes)[np.argmax(trained.predictor().score(texts), 1)]
    return seconds, float(np.mean(answers == labels))
