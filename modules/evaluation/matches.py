"""How answers match labels class by class, whether a row has one class or several."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ..label_sets import unpacked
from . import statistics
from .card import Goal

# The number of rows, by their label and answer.
Cells = Mapping[tuple[str, str], int]
# The same, by their label and the answers of two models.
Pairings = Mapping[tuple[str, str, str], int]


class ClassCounts(NamedTuple):
    """For each class: the rows that have it, that are given it, and both."""

    labelled: np.ndarray
    answered: np.ndarray
    found: np.ndarray

    def f1_by_class(self) -> np.ndarray:
        return statistics.f1(self.found, self.labelled + self.answered)

    def f1(self, goal: Goal) -> float:
        """Macro-F1 is over the classes that occur as a label or as an answer."""
        either = self.labelled + self.answered
        if not either.any():
            return 0.0
        if goal == "macro_f1":
            return float(np.nanmean(self.f1_by_class()))
        return float(2 * self.found.sum() / either.sum())

    def of_labelled_classes(self) -> "ClassCounts":
        return ClassCounts(*(counts[self.labelled > 0] for counts in self))


class Matches:
    """Three tables of 0 and 1: `labelled`, `answered` and `found`, which is both.

    Each has a row for each class of `names`, and a column for each pair of a label and an answer.
    """

    def __init__(self, labels: ArrayLike, answers: ArrayLike) -> None:
        (self.labelled, self.answered), self.names = indicators(labels, answers)
        self.found = self.labelled * self.answered

    @classmethod
    def of_cells(cls, cells: Cells) -> tuple["Matches", np.ndarray]:
        """With the rows of each pair."""
        pairs = sorted(cells)
        return cls(*zip(*pairs, strict=True)), np.array([cells[pair] for pair in pairs])

    def counts(self, rows: np.ndarray) -> ClassCounts:
        """`rows` says how often each pair occurs."""
        return ClassCounts(self.labelled @ rows, self.answered @ rows, self.found @ rows)

    def resampled_f1(self, goal: Goal, rows: np.ndarray, effective_rows: int) -> np.ndarray:
        """The F1 of each bootstrap sample."""
        samples = statistics.resampled(rows, effective_rows)
        return np.array([self.counts(sample).f1(goal) for sample in samples])


def indicators(*columns: ArrayLike) -> tuple[list[csr_array], list[str]]:
    """Each column of labels as a table of classes by rows, and the classes' names."""
    joined = np.concatenate([np.asarray(column, object) for column in columns])
    # Each different label is unpacked once, into a row of `by_label`.
    numbers, labels = pd.factorize(joined)
    sets = [unpacked(label) for label in labels]
    held = np.array([name for each in sets for name in each], object)
    names, places = np.unique(held, return_inverse=True)
    starts = np.cumsum([0, *map(len, sets)])
    by_label = csr_array((np.ones(len(held), int), places, starts), (len(sets), len(names)))
    return [by_label[part].T.tocsr() for part in np.split(numbers, len(columns))], names.tolist()


def cells_of(rows: pd.DataFrame, labels: str, answers: str) -> Cells:
    return rows.groupby([labels, answers]).size().to_dict()


class Luck(NamedTuple):
    """How much larger than the test rows alone explain a lead between equal models may be."""

    times: float = 1
    plus: float = 0


NO_LUCK = Luck()


def f1_lead(goal: Goal, rows: Pairings, luck: Luck = NO_LUCK) -> tuple[float, float, float]:
    """Both models' F1, and how often trading whole answers at random gives the first such a lead.

    Macro-F1 is over the classes that occur as labels, so that it has the same terms for both.
    """
    labels, first, second = zip(*rows, strict=True)
    matches, counts = Matches(labels + labels, first + second), np.array(list(rows.values()))

    def score(of_first: np.ndarray) -> float:
        """If so many rows of each pairing get the first's answer, and the rest the second's."""
        counted = matches.counts(np.concatenate([of_first, counts - of_first]))
        return (counted.of_labelled_classes() if goal == "macro_f1" else counted).f1(goal)

    first_score, second_score = score(counts), score(np.zeros_like(counts))
    leads = (score(counts - traded) - score(traded) for traded in statistics.halved(counts))
    by_luck = [luck.times * lead + luck.plus for lead in leads]
    chance = statistics.chance_of_reaching(first_score - second_score, by_luck)
    return first_score, second_score, chance


def pairings_of(labels: pd.Series, first: pd.Series, second: pd.Series) -> Pairings:
    numbers, names = statistics.numbered(labels, first, second)
    rows, counts = np.unique(numbers, axis=1, return_counts=True)
    return dict(zip(map(tuple, names[rows.T]), counts.tolist(), strict=True))
