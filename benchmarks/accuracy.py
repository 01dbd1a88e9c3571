"""`auto` against fastText and scikit-learn, and each family alone, on the same rows."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import pandas as pd
from textmill.modules.data.splitting import text_key
from textmill.modules.models import FAMILIES

from . import peers
from .harness import Bench, isolated, read_jsonl, step_seconds, textmill

# Each set's text and label columns. One without a test part is cut at its first 80% of rows.
SETS = {
    "imdb": ("text", "label"),
    "stackoverflow_16k": ("post", "tags"),
    "stackoverflow_titles": ("post", "tags"),
    "huffpost_headlines_41": ("headline", "label"),
}
FASTTEXT_SETTINGS = [{}, {"epoch": 25, "lr": 0.5}, {"epoch": 25, "lr": 0.5, "wordNgrams": 2}]
FASTTEXT_ON_SHORT_TEXTS = [{"epoch": 100, "lr": 1.0, "wordNgrams": size} for size in (1, 2)]

Rows = list[tuple[str, str]]


def against_peers(bench: Bench) -> Iterator[str]:
    return compared(bench, {name: rows_of(bench, name) for name in SETS})


def shapes(bench: Bench) -> Iterator[str]:
    """Posts and their titles, with the subreddit as the class."""
    posts = pd.DataFrame(read_jsonl(bench.posts)).rename(columns={"subreddit": "label"})

    def largest(classes: int) -> pd.DataFrame:
        return posts[posts["label"].isin(posts["label"].value_counts().index[:classes])]

    few, first_words = largest(20), posts["title"].str.split().str[:3].str.join(" ")
    joined = few.groupby([few.groupby("label").cumcount() // 20, "label"])["content"].agg(" ".join)
    cases = {
        "short-texts": largest(50).assign(text=first_words),
        "long-texts": joined.rename("text").reset_index("label"),
        "many-classes": largest(500).assign(text=posts["title"]),
    }
    return compared(bench, {name: _cut(_distinct(table)) for name, table in cases.items()})


def _distinct(table: pd.DataFrame) -> Rows:
    """Short titles often repeat, and only the peers would learn from copies of test texts."""
    first = table[~table["text"].map(text_key).duplicated().to_numpy()]
    return list(zip(first["text"], first["label"], strict=True))


def compared(
    bench: Bench, sets: dict[str, tuple[Rows, Rows]], *, are_short: bool = False
) -> Iterator[str]:
    ratios = []
    for name, (train, test) in sets.items():
        settings = FASTTEXT_SETTINGS + (FASTTEXT_ON_SHORT_TEXTS if are_short else [])
        peers_said = {
            "fastText": _fasttext(bench, train, test, settings),
            "TF-IDF SVM": _svm(train, test),
        }
        ours, said = run(bench, name, (train, test), "auto")
        if are_short:
            peer = bench.encoder_peer("logistic", *_files(bench, name))
            peers_said["MiniLM with logistic regression"] = float(peer.output), peer.seconds
        ratios.append((1 - ours) / (1 - peers_said["fastText"][0]))
        theirs = ", ".join(f"{k} {score:.2%} ({s:.0f} s)" for k, (score, s) in peers_said.items())
        yield f"{name}, {len(train):,} + {len(test):,} rows: {theirs}, textmill {said}"
    yield f"auto makes {1 - mean(ratios):.1%} fewer errors than fastText (mean of the ratios)"


def families(bench: Bench) -> Iterator[str]:
    runs = [("imdb", "embedding"), *(("stackoverflow_titles", family) for family in FAMILIES)]
    for name, family in runs:
        yield f"{name}: {run(bench, name, rows_of(bench, name), family)[1]}"


def _cut(rows: Rows) -> tuple[Rows, Rows]:
    return rows[: len(rows) * 4 // 5], rows[len(rows) * 4 // 5 :]


def rows_of(bench: Bench, name: str) -> tuple[Rows, Rows]:
    def read(path: Path) -> Rows:
        text, label = SETS.get(name, ("text", "label"))
        return [(row[text], str(row[label])) for row in read_jsonl(path)]

    if (whole := bench.data / f"{name}.jsonl.gz").exists():
        return _cut(read(whole))
    return read(bench.data / f"{name}_train.jsonl.gz"), read(bench.data / f"{name}_test.jsonl.gz")


def _files(bench: Bench, name: str) -> list[Path]:
    return [bench.scratch / f"{name}-{part}.jsonl" for part in ("train", "test")]


def run(bench: Bench, name: str, parts: tuple[Rows, Rows], model: str) -> tuple[float, str]:
    train, test = _files(bench, name)
    for path, rows in zip((train, test), parts, strict=True):
        path.write_text("".join(json.dumps({"text": x, "label": y}) + "\n" for x, y in rows))
    shutil.rmtree(bench.scratch / f"{name}-{model}", ignore_errors=True)
    done = textmill(
        *("run", train, "--test", test, "--text", "text", "--label", "label", "--model", model),
        *("--json", "--workspace", bench.scratch / f"{name}-{model}"),
    )
    summary = json.loads(done.output)
    accuracy = summary["test"]["accuracy"]
    cost = f"{done.seconds:.0f} s, {done.gibibytes:.1f} GiB; {step_seconds(summary)}"
    calibration = f"calibration error {summary['test']['calibration_error']:.3f}"
    return accuracy, f"{accuracy:.2%} ({summary['model']}, {calibration}, {cost})"


def _fasttext(bench: Bench, train: Rows, test: Rows, settings: list[dict]) -> tuple[float, float]:
    """The score of its best setting, picked on the test rows, and the seconds to train all."""
    train_file = peers.write(bench.scratch / "train.txt", train, punctuation=True)
    test_file = peers.write(bench.scratch / "test.txt", test, punctuation=True)
    runs = [isolated(peers.train_and_test, train_file, test_file, s) for s in settings]
    return max(score for _, score in runs), sum(seconds for seconds, _ in runs)


def _svm(train: Rows, test: Rows) -> tuple[float, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    began = time.perf_counter()
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"[\w#+']+")
    model = make_pipeline(words, LinearSVC()).fit(*zip(*train, strict=True))
    seconds = time.perf_counter() - began
    return model.score(*zip(*test, strict=True)), seconds
