"""Predictions and explanations from a pushed model, in this process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np

from . import contract
from .answer_formats import Evidence, answer_format_of, sure_in
from .explanation import AnyExplanation, texts_to_score, words_of
from .prediction import AnyPrediction
from .session import Session
from .texts import texts_of
from .versions import Versions, read_card

T = TypeVar("T")
# What one call of the model takes, which bounds its memory.
BATCH_ROWS, BATCH_CHARACTERS = 512, 1_000_000
# One thread reads and writes the rows, and cannot keep more than these busy with a word model.
_THREADS = 4
# These spend their time on strings and look-ups, where the others multiply large matrices.
_LIGHT_FAMILIES = ("embedding", "logistic", "naive_bayes", "svm")


def find_model(path: str | Path) -> Path:
    """The model at `path`, or the one in service in that workspace or serving folder."""
    path = Path(path)
    if (path / "saved_model.pb").exists():
        return path
    versions = Versions.find(path)
    return versions[versions.complete()[-1]]


class Classifier:
    """A loaded model. `path` is a workspace, a serving folder or one version's folder.

    `alone_in_process` suits TensorFlow's threads to this model, which would slow later training.
    """

    def __init__(
        self, path: str | Path = contract.DEFAULT_WORKSPACE, *, alone_in_process: bool = False
    ) -> None:
        self.folder: Any = find_model(path) if "://" not in str(path) else _remote(str(path))
        self.card = read_card(self.folder)
        self.classes: list[str] = self.card["classes"]
        is_cascade = self.card.get("model") == "blend"
        is_light = alone_in_process and self.card.get("model") in _LIGHT_FAMILIES
        # A cascade's encoders get few texts at a time, so their ops are small too.
        self._session = Session(
            str(self.folder), is_cascade=is_cascade, has_small_ops=is_light or is_cascade
        )
        cores = os.cpu_count() or 1
        self._threads = cores if self.card.get("encoders") else min(cores, _THREADS)
        # Each signature's SignatureDef, by name.
        self.signatures = self._session.signatures
        self.answer_format = answer_format_of(self.card)
        # The models of release 0.1.0 have no `sure`.
        outputs = self.signatures[contract.PREDICT_SIGNATURE].outputs
        self._answer_outputs = [name for name in self.answer_format.outputs if name in outputs]
        self.answers([""])  # The first call builds the kernels.

    @overload
    def predict(self, texts: str) -> AnyPrediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str]) -> list[AnyPrediction]: ...
    def predict(self, texts: str | Iterable[str]) -> AnyPrediction | list[AnyPrediction]:
        """One prediction for one text, or a list for a list, a column or a table of them."""
        if isinstance(texts, str):
            return self._predictions([texts], [texts])[0]
        return list(self.stream(self._texts(texts), lambda text: text))

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text, and a column for each of `classes`."""
        return self.outputs(texts, names=["probabilities"])["probabilities"]

    def logits(self, texts: Iterable[str]) -> np.ndarray:
        """The scores before the softmax or sigmoid, which differ where probabilities round to 1."""
        return self.outputs(texts, contract.LOGITS_SIGNATURE)["logits"]

    def classify(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's label, and the confidence in it."""
        return self.answers(texts)[:2]

    def answers(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's label, the confidence in it, and whether the model is sure of it.

        Several classes come as one string, which `label_sets.unpacked` turns into a list.
        """
        found = self.outputs(texts, names=self._answer_outputs)
        return self.answer_format.packed(found), found["confidence"], sure_in(found)

    def familiarity(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """Each text's `known_words` and `strangeness`. A model of release 0.1.0 cannot say."""
        return self.outputs(texts, contract.FAMILIARITY_SIGNATURE)

    def outputs(
        self,
        texts: Iterable[str | bytes],
        signature: str = contract.PREDICT_SIGNATURE,
        names: Sequence[str] | None = None,
    ) -> dict[str, np.ndarray]:
        """What the graph gives, as TF Serving would. Only the named outputs are computed."""
        tensors = self.signatures[signature]
        [feed] = (tensor.name for tensor in tensors.inputs.values())
        names = names or sorted(tensors.outputs)
        fetches = [tensors.outputs[name].name for name in names]
        run = partial(self._run, feed, fetches)
        parts = list(self._in_order(run, batches(self._texts(texts), len)))
        if not parts:
            # Some kernels fail on an empty batch.
            return {name: rows[:0] for name, rows in self.outputs([""], signature, names).items()}
        joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return dict(zip(names, joined, strict=True))

    def stream(self, rows: Iterable[T], text_of: Callable[[T], str]) -> Iterator[AnyPrediction]:
        """Each row's prediction, with the row as its text: in order and in level memory."""

        def answer(batch: list[T]) -> list[AnyPrediction]:
            return self._predictions(batch, list(map(text_of, batch)))

        parts = batches(rows, lambda row: len(text_of(row)))
        return chain.from_iterable(self._in_order(answer, parts))

    def _in_order(self, work: Callable[[list], T], parts: Iterator[list]) -> Iterator[T]:
        """Several batches share the cores. A single one waits for no thread."""
        first = list(islice(parts, 2))
        if len(first) < 2:
            yield from map(work, first)
            return
        waiting: deque[Future[T]] = deque()
        with ThreadPoolExecutor(self._threads) as threads:
            for batch in chain(first, parts):
                waiting.append(threads.submit(work, batch))
                if len(waiting) > 2 * self._threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()

    def _predictions(self, rows: list[Any], texts: list[str]) -> list[AnyPrediction]:
        return self.answer_format.predictions(rows, self.outputs(texts, names=self._answer_outputs))

    def _texts(self, given: Iterable[Any]) -> Iterator[Any]:
        return texts_of(given, self.card.get("data", {}).get("text_columns"))

    def _run(self, feed: str, fetches: list[str], texts: list[Any]) -> list[np.ndarray]:
        encoded = [x if isinstance(x, bytes) else str.encode(x, errors="replace") for x in texts]
        return self._session.run(feed, encoded, fetches)

    def explain(self, text: str) -> AnyExplanation:
        """The prediction, with each word's share in it."""
        logits, known = self.logits(texts_to_score(text)), None
        if contract.FAMILIARITY_SIGNATURE in self.signatures:
            known = self.familiarity(words_of(text))["known_words"]
        # Any other set of outputs would have TensorFlow optimise the graph once more.
        found = self.outputs([text], names=self._answer_outputs)
        [prediction] = self.answer_format.predictions([text], found)
        answer = {name: rows[0] for name, rows in found.items()} | prediction._asdict()
        return self.answer_format.explanation(Evidence(text, answer, logits, known))


def _remote(address: str) -> Any:
    """For the Evaluator, whose model may be in a bucket. It has TensorFlow's file systems."""
    from etils import epath

    return epath.Path(address)


def batches(rows: Iterable[Any], size_of: Callable[[Any], int]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += size_of(row)
        if len(batch) == BATCH_ROWS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
