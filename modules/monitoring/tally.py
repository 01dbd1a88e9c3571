"""Scores several versions on the same labelled rows, a batch at a time."""

from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import fisher_exact

from ..evaluation.reliability import Reliability
from ..evaluation.scores import Scores
from ..evaluation.scoring import SCORERS
from ..label_sets import TaskName
from ..report.details import ROWS_SHOWN, shown
from ..report.layouts import LAYOUTS
from .copies import Copies
from .two_versions import compared

# A version that does better on the rows that it may have learnt, with this chance, did learn some.
_LEARNT_CHANCE = 0.05


class Answers(NamedTuple):
    labels: np.ndarray
    confidences: np.ndarray
    sure: np.ndarray


class Batch(NamedTuple):
    texts: np.ndarray
    keys: np.ndarray
    labels: np.ndarray
    # By version.
    answers: Mapping[int, Answers]

    def where(self, kept: np.ndarray) -> "Batch":
        answers = {n: Answers(*(part[kept] for part in each)) for n, each in self.answers.items()}
        return Batch(self.texts[kept], self.keys[kept], self.labels[kept], answers)


class VersionTally:
    def __init__(self) -> None:
        self.cells: Counter[tuple[str, str]] = Counter()
        self.reliability = Reliability()
        self.mistakes: list[dict[str, Any]] = []
        # The different texts, by their label, its answer and the newest version's.
        self.pairings: Counter[tuple[str, str, str]] = Counter()

    @property
    def right(self) -> int:
        """Of the different texts."""
        return sum(rows for (label, ours, _), rows in self.pairings.items() if ours == label)

    def keep_mistakes(self, wrong: Batch, version: int) -> None:
        """Only the most confident so far."""
        said, confidences, _ = wrong.answers[version]
        rows = zip(wrong.texts, wrong.labels, said, confidences.tolist(), strict=True)
        self.mistakes += (
            {"text": text, "label": label, "model": answer, "confidence": confidence}
            for text, label, answer, confidence in rows
        )
        self.mistakes.sort(key=lambda row: -row["confidence"])
        del self.mistakes[ROWS_SHOWN:]

    def details(self, task: TaskName) -> dict[str, Any]:
        """As a run's report has them."""
        mistakes = [shown(row, task) for row in self.mistakes]
        wrong = sum(rows for (label, answer), rows in self.cells.items() if label != answer)
        return {
            **LAYOUTS[task].confusions(self.cells),
            "mistakes": {"count": wrong, "rows": mistakes},
            "reliability": self.reliability.curves(),
        }


class Tally:
    def __init__(self, versions: list[int]) -> None:
        self.versions = {number: VersionTally() for number in versions}
        self._copies, self._texts = Copies(), 0

    @property
    def rows(self) -> int:
        return self._copies.rows

    def add(self, batch: Batch) -> None:
        is_first = self._copies.add(batch.keys) == 1
        self._texts += int(is_first.sum())
        newest = batch.answers[max(self.versions)].labels
        for number, tally in self.versions.items():
            answers = batch.answers[number]
            right = answers.labels == batch.labels
            tally.cells.update(zip(batch.labels, answers.labels, strict=True))
            tally.reliability.add(right, answers.confidences, answers.sure)
            pairings = zip(batch.labels, answers.labels, newest, strict=True)
            tally.pairings.update(compress(pairings, is_first))
            tally.keep_mistakes(batch.where(is_first & ~right), number)

    def scores(self, version: int, task: TaskName) -> Scores:
        tally, evidence = self.versions[version], self._copies.effective_rows()
        scorer = SCORERS[task]
        scores = scorer.scores(tally.cells, scorer.counted(tally.cells), evidence)
        scores.update(tally.reliability.scores(evidence))  # type: ignore[typeddict-item]
        return scores

    def comparison(self, version: int, task: TaskName) -> str | None:
        if version == (newest := max(self.versions)):
            return None
        return compared(newest, version, self.versions[version].pairings, task)

    def shows_learning(self, version: int, held_out: "Tally") -> bool:
        """Whether the version is right more often outside `held_out`, a part of these rows."""
        inside = held_out.versions[version].right
        outside = self.versions[version].right - inside
        counts = [
            [outside, self._texts - held_out._texts - outside],
            [inside, held_out._texts - inside],
        ]
        return bool(fisher_exact(np.maximum(counts, 0), "greater").pvalue < _LEARNT_CHANCE)
