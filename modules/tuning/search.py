"""The grid search: every candidate is trained, and scored on the held-out rows."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from joblib import cpu_count

from ..data.manifest import digest
from ..models import Family
from ..models.family import Checkpoint, Fitting
from ..models.predictor import Predictor
from ..terminal import progress
from . import trials
from .held_out import HeldOut
from .learning_curve import LearningCurve
from .trials import Trial

# An encoder takes a hundred times as long for each.
_TIMED_TEXTS, _TIMED_TEXTS_OF_ENCODERS = 512, 96


@dataclass
class Search:
    held_out: HeldOut
    seed: int
    goal: str
    # Finished trials are kept here, so that a stopped search resumes.
    store: Path
    # More to record of each trial's model. Only a study, which picks no winner, sets it.
    observe: Callable[[Checkpoint], dict[str, Any]] | None = None

    def run(self, candidates: list[Family]) -> list[Trial]:
        groups = _sharing_a_training(candidates)
        self._bake_off = len(set(map(type, candidates))) > 1
        self._costs: dict[Any, tuple[float, int, int]] = {}
        self._stopped = threading.Event()
        passes = sum(_longest(group).passes for group in groups)
        self._bar = progress(f"{len(candidates)} trials", passes * self.held_out.training_rows)
        side_by_side = all(family.shares_cores for family in candidates)
        with self._bar, ThreadPoolExecutor(cpu_count() if side_by_side else 1) as threads:
            try:
                finished = list(threads.map(self._resume, groups))
            except BaseException:
                self._stopped.set()
                threads.shutdown(cancel_futures=True)
                raise
        by_family: dict[Family, Trial] = {}
        for group, results in zip(groups, finished, strict=True):
            by_family.update(zip(group, results, strict=True))
        return [by_family[family] for family in candidates]

    def _resume(self, group: list[Family]) -> list[Trial]:
        named = [[family.name, family.model_dump(mode="json")] for family in group]
        key = digest(named, self.seed, self.goal, self._bake_off, len(self.held_out.folds))
        path = self.store / f"{key}.npz"
        if finished := trials.load(path):
            self._bar.update(_longest(group).passes * self.held_out.training_rows)
            return finished
        finished = self._train(group)
        trials.save(finished, path)
        return finished

    def _train(self, group: list[Family]) -> list[Trial]:
        longest, curve = _longest(group), LearningCurve(group, self.held_out, self.goal)
        for checkpoints in self._epochs(longest):
            if not curve.add(checkpoints):
                break
            if self.observe and any(family.passes == len(curve) for family in group):
                curve.epochs[-1] |= self.observe(checkpoints[0])
            if curve.has_stalled():
                break
        self._bar.update((longest.passes - len(curve)) * self.held_out.training_rows)
        finished = [curve.trial(family) for family in group]
        if self._bake_off:
            # Heads over one encoder all cost the same.
            alike = getattr(longest, "reading", longest)
            if alike not in self._costs:
                self._costs[alike] = _cost_of(checkpoints[0].predictor(), self.held_out)
            for trial in finished:
                trial.megabytes, trial.texts_per_second, trial.work = self._costs[alike]
        return finished

    def _epochs(self, family: Family) -> Iterator[tuple[Checkpoint, ...]]:
        """The folds train in step, so that each epoch is judged on all their rows."""
        fittings = (Fitting(*fold, self.seed, self._advance) for fold in self.held_out.folds)
        return zip(*map(family.fit, fittings), strict=True)

    def _advance(self, rows: float) -> None:
        # Ctrl-C reaches only the main thread.
        if self._stopped.is_set():
            raise InterruptedError
        self._bar.update(rows)


def _cost_of(predictor: Predictor, held_out: HeldOut) -> tuple[float, int, int]:
    """Its megabytes, the raw texts that it classifies in a second, and its work."""
    count = _TIMED_TEXTS_OF_ENCODERS if predictor.encoders else _TIMED_TEXTS
    texts = list(islice(held_out.folds[0].held_out.texts(), count))
    predictor.score(texts[:1])
    began = time.perf_counter()
    speed = len(predictor.score(texts)) / (time.perf_counter() - began)
    return round(predictor.megabytes, 2), round(speed), predictor.work


def _sharing_a_training(candidates: list[Family]) -> list[list[Family]]:
    """Candidates that differ only in epochs are checkpoints of one training."""
    groups = defaultdict(list)
    for family in candidates:
        ignored = {"epochs"} if family.shares_epochs else set()
        groups[digest(family.name, family.model_dump(mode="json", exclude=ignored))].append(family)
    return list(groups.values())


def _longest(group: list[Family]) -> Family:
    return max(group, key=lambda family: family.passes)
