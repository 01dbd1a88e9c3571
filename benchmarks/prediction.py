"""The pushed model in use: as a SavedModel, on a file, on one text, and behind the server."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from . import peers, server_load
from .harness import Bench, best_of, isolated, ratio, read_jsonl, textmill, timed
from .whole_runs import job, stock

TEXTS, BATCH = 20_000, 512


def _workspace(bench: Bench) -> Path:
    return bench.workspace("posts", *job(bench, 100_000), "--no-tune")


def saved_model(bench: Bench) -> Iterator[str]:
    if not (bench.scratch / "stock").exists():
        stock(bench, bench.scratch / "stock", 5000)
    [theirs] = (bench.scratch / "stock").glob("root/Trainer/model/*/Format-Serving")
    ours = _workspace(bench) / "serving" / "1"
    seconds = [isolated(_signature, model, bench.posts, cores=1) for model in (theirs, ours)]
    rates = "{:,.0f} against {:,.0f} posts/s".format(*(TEXTS / each for each in seconds))
    yield ratio(f"the SavedModel on {TEXTS:,} raw posts, one core", "stock", *seconds, rates)


def _signature(folder: Path, posts: Path) -> float:
    """Each model's best of two batch sizes. Requests are built before the clock starts."""
    import tensorflow as tf

    model = tf.saved_model.load(str(folder))
    serve = model.signatures["serving_default"]
    requests = [post["content"].encode() for post in read_jsonl(posts, TEXTS)]
    [name] = serve.structured_input_signature[1]
    if name == "examples":
        requests = list(map(_as_example, requests))

    def seconds(size: int) -> float:
        batches = [tf.constant(requests[i : i + size]) for i in range(0, TEXTS, size)]
        # By keyword: given by position, TensorFlow first prints the batch into an error message.
        return best_of(5, lambda: [serve(**{name: batch}) for batch in batches])

    return min(seconds(BATCH), seconds(BATCH // 8))


def _as_example(text: bytes) -> bytes:
    import tensorflow as tf

    example = tf.train.Example()
    example.features.feature["content"].bytes_list.value.append(text)
    return example.SerializeToString()


def whole_file(bench: Bench) -> Iterator[str]:
    from textmill.modules.labelers import LabelerSettings, label_texts

    texts = [post["content"] for post in read_jsonl(bench.posts, 80_000)]
    labels, _ = label_texts(LabelerSettings(neutral="negative"), texts)
    train = peers.write(
        bench.scratch / "train.txt", zip(texts, labels, strict=True), punctuation=False
    )
    model, output = bench.scratch / "fasttext.bin", bench.scratch / "predicted.jsonl"
    isolated(peers.train_and_save, train, str(model))
    command = (
        "predict",
        "--input",
        bench.posts,
        "--output",
        output,
        "--workspace",
        _workspace(bench),
    )
    theirs = min(
        timed(sys.executable, peers.__file__, model, bench.posts, output.with_stem("fasttext"))
        for _ in range(3)
    )
    ours = min(textmill(*command) for _ in range(3))
    memory = f"{theirs.gibibytes:.1f} GiB against {ours.gibibytes:.1f}"
    yield ratio("predict --input, 200,000 posts", "fastText", theirs.seconds, ours.seconds, memory)


def latency(bench: Bench) -> Iterator[str]:
    workspace = _workspace(bench)
    median, slowest = isolated(_one_text, workspace, bench.posts)
    yield f"one post through Classifier: median {median:.2f} ms, 99th percentile {slowest:.2f} ms"
    bare = min(timed(sys.executable, "-c", "import tensorflow") for _ in range(5))
    ours = min(textmill("predict", "I love it", "--workspace", workspace) for _ in range(5))
    yield f'predict "text": {ours.seconds:.2f} s; importing TensorFlow alone {bare.seconds:.2f} s'
    yield f"--help: {best_of(5, lambda: textmill('--help')):.2f} s"


def _one_text(workspace: Path, posts: Path) -> tuple[float, float]:
    from textmill.serving import Classifier

    classifier = Classifier(workspace)
    texts = [post["content"] for post in read_jsonl(posts, 2000)]
    times = [1000 * best_of(1, lambda text=text: classifier.predict(text)) for text in texts]
    return statistics.median(times), statistics.quantiles(times, n=100)[-1]


def server(bench: Bench) -> Iterator[str]:
    found = server_load.measure(_workspace(bench))
    yield f"the embedded server, across a push and a rollback: {found}"
