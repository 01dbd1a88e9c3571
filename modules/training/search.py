"""The grid search: every candidate is scored on the validation rows, never on the test rows."""

import json
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from joblib import cpu_count

from ..data.manifest import digest
from ..errors import InputError
from ..evaluation.statistics import macro_f1
from ..models import FAMILIES, Family, name_of
from ..models.family import Checkpoint, Job
from ..terminal import progress
from ..text.tokens import TOKENS_SPEC
from .corpus import Corpus


@dataclass
class Trial:
    model: str
    settings: dict[str, Any]
    # One entry for each epoch, with `loss`, `accuracy` and the validation scores.
    curve: list[dict[str, float | None]] = field(default_factory=list)
    # The scores of the epoch that counts. None if training diverged.
    scores: dict[str, Any] | None = None
    learned: dict[str, Any] = field(default_factory=dict)
    megabytes: float | None = None
    texts_per_second: float | None = None

    @property
    def final(self) -> Family:
        """The settings with which to fit again, once there are no validation rows."""
        return FAMILIES[self.model](**{**self.settings, **self.learned})


@dataclass
class Search:
    train: Corpus
    validation: Corpus
    seed: int
    goal: str
    # Finished trials are kept here, so that a stopped search resumes.
    store: Path
    # More to record of each trial's model. Only a study, which picks no winner, sets it.
    observe: Callable[[Checkpoint], dict[str, Any]] | None = None

    def run(self, candidates: list[Family]) -> list[Trial]:
        # Candidates that differ only in epochs are checkpoints of one training.
        groups = defaultdict(list)
        for family in candidates:
            ignored = {"epochs": 0} if family.shares_epochs else {}
            groups[digest(name_of(family), _settings(family) | ignored)].append(family)
        self._bake_off = len(set(map(type, candidates))) > 1
        self._stopped = threading.Event()
        passes = sum(max(family.passes for family in group) for group in groups.values())
        self._bar = progress(f"{len(candidates)} trials", passes * len(self.train.labels))
        side_by_side = all(family.shares_cores for family in candidates)
        with self._bar, ThreadPoolExecutor(cpu_count() if side_by_side else 1) as threads:
            try:
                finished = list(threads.map(self._resume, groups.values()))
            except BaseException:
                self._stopped.set()
                threads.shutdown(cancel_futures=True)
                raise
        trials = {
            family: trial
            for group, results in zip(groups.values(), finished, strict=True)
            for family, trial in zip(group, results, strict=True)
        }
        return [trials[family] for family in candidates]

    def best(self, trials: list[Trial]) -> Trial:
        scored = [(trial, trial.scores) for trial in trials if trial.scores]
        if not scored:
            raise InputError(
                "Training diverged in every trial. Lower model.settings.learning_rate."
            )
        top = max(scores[f"validation_{self.goal}"] for _, scores in scored)
        # Among different families a few validation rows would decide by luck. Within half a
        # standard error of the top, the steadier log loss decides.
        bake_off = len({trial.model for trial in trials}) > 1
        luck = bake_off * math.sqrt(top * (1 - top) / len(self.validation.labels)) / 2
        tied = [pair for pair in scored if pair[1][f"validation_{self.goal}"] >= top - luck]
        return min(tied, key=lambda pair: pair[1]["validation_loss"])[0]

    def _resume(self, group: list[Family]) -> list[Trial]:
        names = [[name_of(family), _settings(family)] for family in group]
        path = self.store / f"{digest(names, self.seed, self.goal, self._bake_off)}.json"
        if path.exists():
            self._bar.update(max(family.passes for family in group) * len(self.train.labels))
            return [Trial(**values) for values in json.loads(path.read_text())]
        trials = self._train(group)
        self.store.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps([asdict(trial) for trial in trials]))
        path.with_suffix(".part").replace(path)
        return trials

    def _train(self, group: list[Family]) -> list[Trial]:
        longest = max(group, key=lambda family: family.passes)
        patience = getattr(longest, "patience", None)
        curve: list[dict[str, Any]] = []
        for checkpoint in longest.fit(Job(self.train, self.validation, self.seed, self._advance)):
            if not np.isfinite(checkpoint.validation).all():  # type: ignore[arg-type]
                break
            curve.append(_score(checkpoint, self.validation.labels))
            if self.observe and any(family.passes == len(curve) for family in group):
                curve[-1] |= self.observe(checkpoint)
            if patience and self._stalled(curve, patience):
                break
        self._bar.update((longest.passes - len(curve)) * len(self.train.labels))
        cost = self._measure(checkpoint) if self._bake_off else {}
        trials = [Trial(name_of(f), _settings(f), curve[: f.passes], **cost) for f in group]
        for family, trial in zip(group, trials, strict=True):
            if patience and trial.curve:
                epochs = self._best_epoch(trial.curve)
                trial.scores, trial.learned = (
                    curve[epochs - 1],
                    {"epochs": epochs, "patience": None},
                )
            elif len(trial.curve) == family.passes:
                trial.scores, trial.learned = trial.curve[-1], checkpoint.learned
        return trials

    def _advance(self, rows: float) -> None:
        # Ctrl-C reaches only the main thread.
        if self._stopped.is_set():
            raise InterruptedError
        self._bar.update(rows)

    def _best_epoch(self, curve: list[dict[str, Any]]) -> int:
        scores = [(epoch[f"validation_{self.goal}"], -epoch["validation_loss"]) for epoch in curve]
        return 1 + scores.index(max(scores))

    def _stalled(self, curve: list[dict[str, Any]], patience: int) -> bool:
        """A small model's score can sit still for epochs while its loss is falling."""
        lowest_loss = 1 + int(np.argmin([epoch["validation_loss"] for epoch in curve]))
        return len(curve) - max(self._best_epoch(curve), lowest_loss) >= patience

    def _measure(self, checkpoint: Checkpoint) -> dict[str, Any]:
        predictor, tokens = checkpoint.predictor(), next(self.validation.batches(text=True))
        predict = tf.function(predictor.logits, [TOKENS_SPEC], autograph=False)
        predict(tokens)
        began = time.perf_counter()
        rate = len(predict(tokens)) / (time.perf_counter() - began)
        return {"megabytes": round(predictor.megabytes, 2), "texts_per_second": round(rate)}


def _settings(family: Family) -> dict[str, Any]:
    return family.model_dump(mode="json")


def _score(checkpoint: Checkpoint, labels: np.ndarray) -> dict[str, float | None]:
    probabilities = np.asarray(checkpoint.validation)
    answers, classes = probabilities.argmax(1), probabilities.shape[1]
    given = probabilities[np.arange(len(labels)), labels]
    return {
        **training_scores(checkpoint),
        "validation_loss": float(-np.log(np.maximum(given, 1e-7)).mean()),
        "validation_accuracy": float(np.mean(answers == labels)),
        "validation_macro_f1": macro_f1(labels, answers, classes),
    }


def training_scores(checkpoint: Checkpoint) -> dict[str, float | None]:
    loss = None if checkpoint.loss is None else float(checkpoint.loss)
    return {"loss": loss, "accuracy": float(checkpoint.accuracy)}
