"""Packed labels as a table of true and false, a row for each and a column for each class."""

from collections.abc import Sequence

import numpy as np

from .label_sets import packed, unpacked


def table_of(labels: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """A class that is not among `classes` leaves no mark."""
    places = {name: place for place, name in enumerate(classes)}
    table = np.zeros((len(labels), len(classes)), bool)
    for row, label in zip(table, labels, strict=True):
        row[[places[name] for name in unpacked(label) if name in places]] = True
    return table


def labels_of(table: np.ndarray, classes: Sequence[str]) -> list[str]:
    names = np.array(classes, object)
    return [packed(names[row]) for row in table]
