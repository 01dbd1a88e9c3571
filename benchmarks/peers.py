"""fastText, used as its tutorial does: lower case, with punctuation set apart.

python peers.py MODEL POSTS.jsonl.gz OUTPUT.jsonl    does the job of `textmill predict --input`
"""

import string
import sys
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import fasttext
import orjson
from xopen import xopen

_BLANKS = bytes.maketrans(b"\n\r", b"  ")
_MARKS = [(mark.encode(), f" {mark} ".encode()) for mark in string.punctuation if mark not in "#+"]
_SEPARATORS = b"\n\r" + b"".join(mark for mark, _ in _MARKS)
_WORDS_ONLY = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def tokenise(text: str, *, punctuation: bool) -> str:
    """Without punctuation this is one table look-up, the fastest way that Python has."""
    encoded = text.lower().encode().translate(_BLANKS if punctuation else _WORDS_ONLY)
    for mark, spaced in _MARKS if punctuation else ():
        encoded = encoded.replace(mark, spaced)
    return encoded.decode()


def write(path: Path, rows: Iterable[tuple[str, Any]], *, punctuation: bool) -> str:
    with path.open("w") as file:
        for text, label in rows:
            marks = (f"__label__{name}" for name in (label if isinstance(label, list) else [label]))
            print(*marks, tokenise(text, punctuation=punctuation), file=file)
    return str(path)


def train(path: str, **settings: Any) -> Any:
    return fasttext.train_supervised(path, **{"thread": 2, "verbose": 0} | settings)


def train_and_test(
    train_file: str, test_file: str, settings: dict[str, Any]
) -> tuple[float, float]:
    """Seconds of training, and accuracy. Call it in a fresh process: with fewer than ten threads
    fastText leaves part of its table unset, and used memory then gives NaN."""
    began = time.perf_counter()
    model = train(train_file, **settings)
    return time.perf_counter() - began, model.test(test_file)[1]


def tag_probabilities(
    train_file: str, texts: list[str], classes: list[str], settings: dict[str, Any]
) -> list[list[float]]:
    """One against all. It is not timed, so it has the threads to set all of its table."""
    model = train(train_file, loss="ova", thread=12, **settings)
    found = model.predict([tokenise(text, punctuation=True) for text in texts], k=-1)
    rows = (dict(zip(*row, strict=True)) for row in zip(*found, strict=True))
    return [[float(row.get(f"__label__{name}", 0)) for name in classes] for row in rows]


def train_and_save(train_file: str, target: str) -> None:
    train(train_file, dim=10, epoch=5).save_model(target)


def predict_file(model_path: str, source: str, target: str) -> None:
    model = fasttext.load_model(model_path)
    with xopen(source, "rb") as lines, Path(target).open("wb") as output:
        while rows := list(map(orjson.loads, islice(lines, 4096))):
            labels, scores = model.predict(
                [tokenise(row["content"], punctuation=False) for row in rows]
            )
            for row, [label], [score] in zip(rows, labels, scores, strict=True):
                row["predicted_label"], row["confidence"] = label[9:], float(score)
                output.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    predict_file(*sys.argv[1:])
