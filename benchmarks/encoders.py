"""What pretrained encoders bring: on short texts, from few labels, and in service."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import accuracy
from .harness import Bench, best_of, isolated, ratio, read_jsonl, textmill

SHORT_SETS = ("banking77", "clinc150", "sst2", "trec6", "tweet_emotion")


def short_texts(bench: Bench) -> Iterator[str]:
    sets = {name: accuracy.rows_of(bench, name) for name in SHORT_SETS}
    return accuracy.compared(bench, sets, are_short=True)


def few_labels(bench: Bench) -> Iterator[str]:
    for name in ("banking77", "clinc150"):
        few = [
            (row["text"], row["label"])
            for row in read_jsonl(bench.data / f"{name}_10shot.jsonl.gz")
        ]
        _, said = accuracy.run(
            bench, f"{name}-few", (few, accuracy.rows_of(bench, name)[1]), "auto"
        )
        yield f"{name}, ten labels a class: {said}"


def _workspace(bench: Bench, name: str) -> Path:
    """That of `short_texts`, if it ran."""
    if not (workspace := bench.scratch / f"{name}-auto").exists():
        accuracy.run(bench, name, accuracy.rows_of(bench, name), "auto")
    return workspace


def serving(bench: Bench) -> Iterator[str]:
    workspace, test = _workspace(bench, "banking77"), bench.scratch / "banking77-test.jsonl"
    theirs = float(bench.encoder_peer("onnx", test).output)
    rows, seconds, right, one_text = isolated(_served, workspace / "serving/1", test)
    rates = f"{theirs:,.0f} against {rows / seconds:,.0f} texts/s, at {right:.2%}"
    yield ratio("Banking77's raw test texts", "int8 MiniLM in ONNX", rows / theirs, seconds, rates)
    yield f"one text at a time: {1000 * one_text:.2f} ms on average"


def _served(version: Path, test: Path) -> tuple[int, float, float, float]:
    from textmill.serving import Classifier

    rows, model = list(map(json.loads, test.read_text().splitlines())), Classifier(version)
    texts = [row["text"] for row in rows]
    right = sum(x.label == row["label"] for x, row in zip(model.predict(texts), rows, strict=True))
    seconds = best_of(5, lambda: model.predict(texts))
    one_text = best_of(1, lambda: list(map(model.predict, texts))) / len(texts)
    return len(rows), seconds, right / len(rows), one_text


def sureness(bench: Bench) -> Iterator[str]:
    workspace = _workspace(bench, "banking77")
    again = ("--config", workspace / "runs/0001/config.yaml", "--precision", 0.98, "--json")
    yield f"banking77, precision 0.98: {json.loads(textmill('run', *again).output)['test']['sure']}"

    workspace = _workspace(bench, "clinc150")
    for part in ("test", "out_of_scope"):
        file = bench.data / f"clinc150_{part}.jsonl.gz"
        answers = json.loads(
            textmill("predict", "--input", file, "--json", "--workspace", workspace).output
        )
        yield f"clinc150, {part}: {sum(x['sure'] for x in answers) / len(answers):.1%} are sure"


def calibration(bench: Bench) -> Iterator[str]:
    """Each word family, untuned. `short_texts` gives the same figure for `auto`."""
    for name in ("banking77", "clinc150", "sst2", "tweet_emotion", "goemotions_polar"):
        train, test = (bench.data / f"{name}_{part}.jsonl.gz" for part in ("train", "test"))
        data = {"address": train, "test": test, "text": "text", "label": "label"}
        workspace = bench.scratch / f"{name}-families"
        yield f"{name}: {isolated(_errors_of_calibration, data, workspace)}"


def _errors_of_calibration(data: dict[str, Any], workspace: Path) -> dict[str, float]:
    from textmill.pipeline import Config, run

    errors = {}
    for family in ("embedding", "bag_of_words", "cnn", "naive_bayes", "logistic", "svm"):
        shutil.rmtree(workspace / "serving", ignore_errors=True)
        summary = run(Config(data=data, model={"name": family, "tune": False}, workspace=workspace))
        errors[family] = round(summary["test"]["calibration_error"], 3)
    return errors
