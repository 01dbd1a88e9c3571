"""Training alone, from encoded text: against Keras's `fit`, and against fastText."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import peers
from .harness import Bench, best_of, isolated, ratio
from .whole_runs import job

STEP_ROWS = 20_000
# Chosen on the validation rows.
AGAINST_FASTTEXT = {
    "vocabulary": 20_000,
    "dimension": 16,
    "length": 100_000,
    "batch_size": 128,
    "learning_rate": 0.005,
}


def steps(bench: Bench) -> Iterator[str]:
    workspace = bench.workspace("steps", *job(bench, STEP_ROWS), "--no-tune")
    for batch_size in (32, 128):
        rows, theirs, ours = isolated(_epochs, workspace, batch_size)
        rates = f"{rows / theirs:,.0f} against {rows / ours:,.0f} rows/s"
        yield ratio(f"an epoch at batch {batch_size}", "Keras fit", theirs, ours, rates)


def against_fasttext(bench: Bench) -> Iterator[str]:
    workspace = bench.workspace("all-posts", *job(bench, 200_000), "--no-tune")
    score, theirs, epochs, reached, ours = isolated(_race, workspace, bench.scratch)
    scores = f"{score:.2%} against {reached:.2%} after {epochs} epochs"
    yield ratio("training to fastText's score", "fastText", theirs, ours, scores)


def _outputs(workspace: Path) -> dict[str, Any]:
    from etils import epath

    used = map(epath.Path, json.loads((workspace / "runs/latest/artifacts.json").read_text()))
    return {path.parent.name: path for path in used}


def _corpus(workspace: Path) -> Any:
    from textmill.modules.training.corpus import Corpus

    outputs = _outputs(workspace)
    return Corpus.open(
        outputs["transformed_examples"], outputs["transform_graph"], "train", "validation"
    )


def _epochs(workspace: Path, batch_size: int) -> tuple[int, float, float]:
    """The best of three epochs on each side. Keras gets its rows padded and in memory."""
    import numpy as np
    import tf_keras as keras
    from textmill.modules.models import Embedding
    from textmill.modules.models.family import Job
    from textmill.modules.training.layers import padded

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
    epochs = family.fit(Job(corpus, None, 42, lambda _: None))
    return len(ids), theirs, best_of(3, lambda: next(epochs))


def _race(workspace: Path, scratch: Path) -> tuple[float, float, int, float, float]:
    """Both start from tokenised text on disk. Scoring is outside both times."""
    import numpy as np
    import tensorflow as tf
    from textmill.modules import shards
    from textmill.modules.models import Embedding
    from textmill.modules.models.family import Job
    from textmill.modules.text.tokens import Encoder
    from textmill.pipeline.precompile import precompile

    outputs = _outputs(workspace)

    def rows(*splits: str) -> list[tuple[str, str]]:
        files = [
            p for s in splits for p in shards.paths(shards.split_folder(outputs["labelled"], s))
        ]
        columns = (
            (shards.as_text(b["text"]), shards.as_text(b["label"])) for b in shards.read(files)
        )
        return [row for texts, labels in columns for row in zip(texts, labels, strict=True)]

    test = rows("test")
    train_file = peers.write(scratch / "train.txt", rows("train", "validation"), punctuation=False)
    began = time.perf_counter()
    model = peers.train(train_file, dim=10, epoch=5)
    theirs = time.perf_counter() - began
    score = model.test(peers.write(scratch / "test.txt", test, punctuation=False))[1]

    tokens = Encoder(outputs["transform_graph"])(tf.constant([text for text, _ in test]))
    family = Embedding(**AGAINST_FASTTEXT)
    precompile()
    ours, began = 0.0, time.perf_counter()
    corpus = _corpus(workspace)
    for epochs, checkpoint in enumerate(family.fit(Job(corpus, None, 42, lambda _: None)), 1):  # noqa: B007
        ours += time.perf_counter() - began
        answers = np.array(corpus.classes)[np.argmax(checkpoint.predictor().logits(tokens), 1)]
        reached = float(np.mean(answers == [label for _, label in test]))
        if reached >= score:
            break
        began = time.perf_counter()
    return score, theirs, epochs, reached, ours
