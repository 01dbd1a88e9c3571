"""`auto` against fastText and scikit-learn, and each family alone, on the same rows."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from . import peers
from .harness import Bench, best_of, isolated, read_jsonl, textmill

# Each set's text and label columns. One without a test part is cut at its first 80% of rows.
SETS = {
    "imdb": ("text", "label"),
    "stackoverflow_16k": ("post", "tags"),
    "stackoverflow_titles": ("post", "tags"),
    "huffpost_headlines_41": ("headline", "label"),
}
FASTTEXT_SETTINGS = [{}, {"epoch": 25, "lr": 0.5}, {"epoch": 25, "lr": 0.5, "wordNgrams": 2}]

Rows = list[tuple[str, str]]


def against_peers(bench: Bench) -> Iterator[str]:
    ratios = []
    for name in SETS:
        train, test = _rows(bench, name)
        fasttext, svm = _fasttext(bench, train, test), _svm(train, test)
        ours, said = _textmill(bench, name, "auto")
        ratios.append((1 - ours) / (1 - fasttext))
        yield f"{name}: fastText {fasttext:.2%}, TF-IDF SVM {svm:.2%}, textmill {said}"
    yield f"auto makes {1 - mean(ratios):.1%} fewer errors than fastText (mean of the ratios)"


def families(bench: Bench) -> Iterator[str]:
    from textmill.modules.models import FAMILIES

    yield f"imdb: {_textmill(bench, 'imdb', 'embedding')[1]}"
    for family in FAMILIES:
        said = _textmill(bench, "stackoverflow_titles", family)[1]
        workspace, texts = (
            bench.scratch / f"stackoverflow_titles-{family}",
            bench.scratch / "stackoverflow_titles-train.jsonl",
        )
        one, rate = isolated(_speeds, workspace, texts)
        yield f"stackoverflow_titles: {said}; one text {one:.2f} ms, many {rate:,.0f} a second"


def _speeds(workspace: Path, file: Path) -> tuple[float, float]:
    from textmill.serving import Classifier

    model, texts = Classifier(workspace), [json.loads(line)["text"] for line in file.open()]
    one = best_of(3, lambda: [model.predict(text) for text in texts[:1000]])
    return one, len(texts) / best_of(3, lambda: model.predict(texts))


def _rows(bench: Bench, name: str) -> tuple[Rows, Rows]:
    def read(path: Path) -> Rows:
        text, label = SETS[name]
        return [(row[text], str(row[label])) for row in read_jsonl(path)]

    if (whole := bench.data / f"{name}.jsonl.gz").exists():
        rows = read(whole)
        return rows[: len(rows) * 4 // 5], rows[len(rows) * 4 // 5 :]
    return read(bench.data / f"{name}_train.jsonl.gz"), read(bench.data / f"{name}_test.jsonl.gz")


def _textmill(bench: Bench, name: str, model: str) -> tuple[float, str]:
    train, test = (bench.scratch / f"{name}-{part}.jsonl" for part in ("train", "test"))
    for path, rows in zip((train, test), _rows(bench, name), strict=True):
        path.write_text("".join(json.dumps({"text": x, "label": y}) + "\n" for x, y in rows))
    shutil.rmtree(bench.scratch / f"{name}-{model}", ignore_errors=True)
    run = textmill(
        *("run", train, "--test", test, "--text", "text", "--label", "label", "--model", model),
        *("--json", "--workspace", bench.scratch / f"{name}-{model}"),
    )
    summary = json.loads(run.output)
    accuracy = summary["test"]["accuracy"]
    return (
        accuracy,
        f"{accuracy:.2%} ({summary['model']}, {run.seconds:.0f} s, {run.gibibytes:.1f} GiB)",
    )


def _fasttext(bench: Bench, train: Rows, test: Rows) -> float:
    """Its best setting is picked on the test rows, which favours it."""
    train_file = peers.write(bench.scratch / "train.txt", train, punctuation=True)
    test_file = peers.write(bench.scratch / "test.txt", test, punctuation=True)
    return max(
        isolated(peers.train_and_test, train_file, test_file, each)[1] for each in FASTTEXT_SETTINGS
    )


def _svm(train: Rows, test: Rows) -> float:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"[\w#+']+")
    model = make_pipeline(words, LinearSVC()).fit(*zip(*train, strict=True))
    return model.score(*zip(*test, strict=True))
