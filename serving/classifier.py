"""Predictions and explanations from a pushed model, in this process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from ..modules.errors import InputError
from . import contract
from .explanation import Explanation, explain
from .session import Session
from .versions import Versions, read_card

T = TypeVar("T")
# What one call of the model takes, which bounds its memory.
BATCH_ROWS, BATCH_CHARACTERS = 512, 1_000_000
# One thread reads and writes the rows, and cannot keep more than these busy.
_THREADS = 4


class Prediction(NamedTuple):
    text: str
    label: str
    confidence: float


def find_model(path: str | Path) -> Path:
    """The model at `path`, or the one in service in that workspace or serving folder."""
    path = Path(path)
    if (path / "saved_model.pb").exists():
        return path
    for versions in (Versions(path / "serving"), Versions(path)):
        if (version := versions.in_service) is not None:
            return versions[version]
    raise InputError(
        f"There is no pushed model in {path}. Make one with `textmill run`, or name another "
        "workspace with --workspace."
    )


class Classifier:
    """A loaded model. `path` is a workspace, a serving folder or one version's folder."""

    def __init__(self, path: str | Path = contract.DEFAULT_WORKSPACE) -> None:
        self.folder: Any = find_model(path) if "://" not in str(path) else _remote(str(path))
        self.card = read_card(self.folder)
        self.classes: list[str] = self.card["classes"]
        self._session = Session(str(self.folder))
        self._names = np.array(self.classes, object)
        self._run([""])  # The first call builds the kernels.

    @overload
    def predict(self, texts: str) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str]) -> list[Prediction]: ...
    def predict(self, texts: str | Iterable[str]) -> Prediction | list[Prediction]:
        """One prediction for one text, or a list for many."""
        if isinstance(texts, str):
            [label], [confidence] = self.classify([texts])
            return Prediction(texts, label, round(float(confidence), 6))
        return [Prediction(*answer) for answer in self.stream(texts, lambda text: text)]

    def probabilities(self, texts: Sequence[str] | np.ndarray) -> np.ndarray:
        """A row for each text, and a column for each of `classes`."""
        logits = self.logits(texts)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def logits(self, texts: Iterable[str]) -> np.ndarray:
        """The scores before the softmax, which still differ where probabilities round to 1."""
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, not one text")
        parts = [self._run(batch) for batch in _batches(texts, len)]
        return np.concatenate(parts) if parts else np.empty((0, len(self.classes)), np.float32)

    def classify(self, texts: Sequence[str] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's class, and that class's probability."""
        scores = self.probabilities(texts)
        return self._names[scores.argmax(1)], scores.max(1)

    def stream(
        self, rows: Iterable[T], text_of: Callable[[T], str]
    ) -> Iterator[tuple[T, str, float]]:
        """Yields (row, label, confidence) in order, in level memory, on several cores."""

        def answer(batch: list[T]) -> Iterator[tuple[T, str, float]]:
            labels, confidences = self.classify(list(map(text_of, batch)))
            return zip(batch, labels, confidences.astype(float).round(6).tolist(), strict=True)

        cores = min(os.cpu_count() or 1, _THREADS)
        waiting: deque[Future[Iterator[tuple[T, str, float]]]] = deque()
        with ThreadPoolExecutor(cores) as threads:
            for batch in _batches(rows, lambda row: len(text_of(row))):
                waiting.append(threads.submit(answer, batch))
                if len(waiting) > 2 * cores:
                    yield from waiting.popleft().result()
            while waiting:
                yield from waiting.popleft().result()

    def _run(self, texts: list[Any]) -> np.ndarray:
        encoded = [x if isinstance(x, bytes) else str.encode(x, errors="replace") for x in texts]
        tensors = self.card["tensors"]
        return self._session.run(tensors["text"], encoded, [tensors["logits"]])[0]

    def explain(self, text: str) -> Explanation:
        """The prediction, with each word's share in it."""
        return explain(text, self.classes, self.logits)


def _remote(address: str) -> Any:
    """For the Evaluator, whose model may be in a bucket. It has TensorFlow's file systems."""
    from etils import epath

    return epath.Path(address)


def _batches(rows: Iterable[Any], size_of: Callable[[Any], int]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += size_of(row)
        if len(batch) == BATCH_ROWS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
