"""Each class's held-out scores as a histogram, so that fitting costs the same for any rows."""

from typing import NamedTuple

import numpy as np


class Histogram(NamedTuple):
    """Each field has a row for each class, and a column for each bin."""

    rows: np.ndarray
    # How many of those rows have the class, and the sum of all their values.
    members: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, edges: np.ndarray) -> "Histogram":
        """`edges` are evenly spaced starts of the bins. The first and last bin take the rest."""
        shape = (labels.shape[1], len(edges))
        bins = np.clip((values - edges[0]) / (edges[1] - edges[0]), 0, len(edges) - 1)
        cells = (bins.astype(np.int32) + np.arange(shape[0], dtype=np.int32) * shape[1]).ravel()
        counted = (None, labels.ravel(), values.ravel())
        return cls(*(np.bincount(cells, each, np.prod(shape)).reshape(shape) for each in counted))
