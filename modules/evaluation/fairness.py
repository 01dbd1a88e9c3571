"""The rows on which a model and an earlier version can be compared fairly."""

from dataclasses import dataclass

import pandas as pd

from ..data.manifest import KEY, LABEL, TEST
from ..label_sets import NO_CLASS, TaskName, packed, unpacked
from .predictions import SPLIT, is_right, unseen_column
from .scores import BEST, MODEL

# Fewer fair texts than this are too few, unless they are half of the test texts.
FEWEST_TEXTS = 20


@dataclass(frozen=True)
class Rival:
    # IN_SERVICE or BEST: its column in the table of predictions.
    column: str
    version: int
    # The classes that it and the new model both know, and those that only the new model does.
    shared: frozenset[str]
    new: frozenset[str] = frozenset()
    # Whether it has a record of its training texts. Versions of release 0.1.0 have none.
    recorded: bool = True
    # The new model's, by whose rules the two are compared.
    task: TaskName = "single_label"

    def __str__(self) -> str:
        role = "the best so far" if self.column == BEST else "in service"
        return f"version {self.version}, {role}"


def fair_rows(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """Those of one split's rows whose class both models know, and that neither was trained on."""
    known = _IN_SHARED_CLASSES[rival.task](rows, rival)
    unseen = known[known[unseen_column(rival.column)]]
    is_test = (rows[SPLIT] == TEST).all()
    if rival.recorded or are_enough(unseen, rows) or not is_test:
        return unseen
    # Rows that it may have learnt can only favour it, so keeping up with it there is safe.
    return known


def _rows_of_shared_classes(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    return rows[rows[LABEL].isin(rival.shared)]


def _shared_part_of_rows(rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """Several labels do not compete, so every row counts, without the classes that one lacks."""
    columns = rows[[LABEL, MODEL, rival.column]]
    labels = pd.unique(columns.to_numpy().ravel())
    parts = {label: packed(rival.shared.intersection(unpacked(label))) for label in labels}
    shared = rows.assign(**{name: column.map(parts) for name, column in columns.items()})
    # With no class left, any two models would seem equal.
    return shared if (shared[LABEL] != NO_CLASS).any() else shared[:0]


_IN_SHARED_CLASSES = {"single_label": _rows_of_shared_classes, "multi_label": _shared_part_of_rows}


def are_enough(fair: pd.DataFrame, rows: pd.DataFrame) -> bool:
    return fair[KEY].nunique() >= min(FEWEST_TEXTS, rows[KEY].nunique() / 2)


def without_new_classes(fair: pd.DataFrame, rows: pd.DataFrame, rival: Rival) -> pd.DataFrame:
    """The fair rows, less those that the model gives to a new class that it has learnt well.

    A new class draws some rows from its neighbours, which the rival had no way to get wrong. One
    whose answers are mostly wrong is noise, and the rows that it draws still count.
    """
    precision = pd.Series(is_right(rows)).groupby(rows[MODEL].to_numpy()).mean()
    learnt = rival.new.intersection(precision.index[precision > 0.5])
    kept = fair[~fair[MODEL].isin(learnt)]
    return kept if are_enough(kept, fair) else fair


def why_unfair(rows: pd.DataFrame, rival: Rival) -> str:
    known = _IN_SHARED_CLASSES[rival.task](rows, rival)
    reasons = {
        "of classes that the two do not share": len(known) < len(rows),
        "texts that it may have been trained on": not known[unseen_column(rival.column)].all(),
    }
    return ", or ".join(reason for reason, holds in reasons.items() if holds)
