"""Rounds of labelling, with the run's own head and choice of rows but without the pipeline."""

import numpy as np
import pandas as pd
from scipy.special import softmax
from textmill.modules.models.encoder import defaults, hub, transformer
from textmill.modules.models.encoder.family import Encoder
from textmill.modules.models.encoder.head import Examples, Head, Regression
from textmill.modules.models.encoder.self_training import with_guessed_rows
from textmill.modules.review import next_rows
from textmill.modules.tasks import SingleLabel
from textmill.modules.tasks.temperature import temperature_of

from .harness import Bench, read_jsonl

_POOL, _SELF_TRAINED = 5000, 2500


class Labelling:
    """The training rows' labels are hidden until they are asked for."""

    def __init__(self, bench: Bench, name: str, encoder: str) -> None:
        train, test = (
            pd.DataFrame(read_jsonl(bench.data / f"{name}_{part}.jsonl.gz"))
            for part in ("train", "test")
        )
        rows = pd.concat([train, test], ignore_index=True)
        self.texts, self.labels = rows["text"].to_numpy(), pd.factorize(rows["label"])[0]
        self.train, self.test = np.split(np.arange(len(rows)), [len(train)])
        self.weights = np.ones(self.labels.max() + 1)
        reading = Encoder(encoder=getattr(defaults, encoder)).reading
        model = transformer.frozen(hub.find(reading.encoder), reading)
        order = np.argsort(list(map(len, self.texts)))
        parts = np.array_split(self.texts[order], len(order) // 128)
        vectors = np.concatenate([model.embed(part.tolist()) for part in parts])
        self.vectors = vectors[np.argsort(order)].astype(np.float16)

    def curve(self, seed: int, start: int, rounds: int, chooses: bool) -> list[float]:
        order = np.random.default_rng(seed).permutation(self.train)
        known, scores = order[:start], []
        for _ in range(rounds + 1):
            head = self._head(self._examples(known))
            scores.append(self._accuracy(head))
            pool, picked = order[~np.isin(order, known)][:_POOL], range(next_rows.ROWS)
            if chooses:
                logits = head.score(self.vectors[pool]) / self._temperature(known)
                picked = next_rows.choose(self.texts[pool], softmax(logits, 1), next_rows.ROWS)
            known = np.append(known, pool[picked])
        return scores

    def self_trained(self, seed: int, start: int) -> float:
        known, rest = np.split(np.random.default_rng(seed).permutation(self.train), [start])
        rows = with_guessed_rows(self._examples(known), self.vectors[rest[:_SELF_TRAINED]], 0)
        return self._accuracy(self._head(rows))

    def _examples(self, rows: np.ndarray) -> Examples:
        return Examples(self.vectors[rows], self.labels[rows], SingleLabel(), self.weights)

    def _head(self, examples: Examples) -> Head:
        return Regression(examples, 0).head(Encoder().penalty)

    def _accuracy(self, head: Head) -> float:
        return np.mean(head.score(self.vectors[self.test]).argmax(1) == self.labels[self.test])

    def _temperature(self, known: np.ndarray) -> float:
        held_out, rest = known[::5], np.delete(known, slice(None, None, 5))
        logits = self._head(self._examples(rest)).score(self.vectors[held_out])
        return temperature_of(logits, self.labels[held_out])
