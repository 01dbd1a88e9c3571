"""`auto` against fastText, with several labels a row."""

import json
import shutil
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from . import peers
from .harness import Bench, isolated, read_jsonl, step_seconds, textmill

SETS = ("goemotions", "reuters90", "nlupp_banking")
_FASTTEXT_SETTINGS = [{"epoch": n, "lr": 0.5, "dim": 50} for n in (5, 25, 100)]
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


def against_fasttext(bench: Bench) -> Iterator[str]:
    for name in SETS:
        train, test = (bench.data / f"{name}_{part}.jsonl.gz" for part in ("train", "test"))
        shutil.rmtree(workspace := bench.scratch / f"{name}-auto", ignore_errors=True)
        columns = ("--text", "text", "--label", "labels")
        done = textmill("run", train, "--test", test, *columns, "--json", "--workspace", workspace)
        summary = json.loads(done.output)
        ours = summary["test"]
        micro, macro = _fasttext(bench, list(read_jsonl(train)), list(read_jsonl(test)))
        yield (
            f"{name}: fastText {micro:.1%} / {macro:.1%}, textmill {ours['micro_f1']:.2%} / "
            f"{ours['macro_f1']:.2%}, exact match {ours['exact_match']:.1%}, sure {ours['sure']}, "
            f"calibration error {ours['calibration_error']:.3f} ({summary['model']}, "
            f"{done.seconds:.0f} s, {done.gibibytes:.1f} GiB; {step_seconds(summary)})"
        )


def _fasttext(bench: Bench, train: list[dict], test: list[dict]) -> tuple[float, float]:
    """Its best micro-F1 and best macro-F1, each with a setting picked on the test rows."""
    rows = ((row["text"], row["labels"]) for row in train)
    file = peers.write(bench.scratch / "train.txt", rows, punctuation=True)
    coding, texts = MultiLabelBinarizer(), [row["text"] for row in test]
    labels = coding.fit_transform(row["labels"] for row in test)
    answers = []
    for settings in _FASTTEXT_SETTINGS:
        found = isolated(peers.tag_probabilities, file, texts, list(coding.classes_), settings)
        answers += [np.array(found) >= threshold for threshold in _THRESHOLDS]
    micro, macro = (
        max(f1_score(labels, each, average=average, zero_division=0) for each in answers)
        for average in ("micro", "macro")
    )
    return micro, macro
