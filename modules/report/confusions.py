"""What is mistaken for what, from the number of rows with each label and answer."""

from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Any

from ..evaluation.words import plain_label
from ..label_sets import unpacked

# Rows with more classes than this are counted with those that have this many.
MOST_CLASSES = 6


def of_classes(cells: Mapping[tuple[str, str], int]) -> dict[str, Any]:
    return {"confusion": [[*map(plain_label, pair), rows] for pair, rows in sorted(cells.items())]}


def of_sets(cells: Mapping[tuple[str, str], int]) -> dict[str, Any]:
    """A swap is a class that a row missed, and one that it was wrongly given."""
    swaps: Counter[tuple[str, str]] = Counter()
    labelled: Counter[int] = Counter()
    answered: Counter[int] = Counter()
    for pair, rows in cells.items():
        label, answer = (set(unpacked(each)) for each in pair)
        swaps.update(dict.fromkeys(product(label - answer, answer - label), rows))
        labelled[min(len(label), MOST_CLASSES)] += rows
        answered[min(len(answer), MOST_CLASSES)] += rows
    sizes = range(max(labelled | answered) + 1)
    return {
        "swaps": [[*pair, rows] for pair, rows in sorted(swaps.items())],
        "classes_per_row": [[size, labelled[size], answered[size]] for size in sizes],
    }
