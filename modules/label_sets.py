"""A row's classes as one string, so that a row with several is stored and compared like any other.

One class is just its name. Two labels are equal exactly when they hold the same classes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

TaskName = Literal["single_label", "multi_label"]

# ASCII's unit separator. Python counts it as white space, so no tidied class name holds it.
JOINT = "\x1f"
# No class applies. A row that nobody has labelled has "" instead.
NO_CLASS = JOINT


def packed(classes: Iterable[str]) -> str:
    return JOINT.join(sorted(set(classes))) or NO_CLASS


def unpacked(label: str) -> list[str]:
    return [name for name in label.split(JOINT) if name]


def is_one_class(label: str) -> bool:
    return JOINT not in label


def renamed_label(label: str, names: Mapping[str, str]) -> str:
    """The label with each class under its new name."""
    if is_one_class(label):
        return names.get(label, label)
    return packed(names.get(name, name) for name in unpacked(label))


def class_counts(label_counts: Mapping[str, int]) -> Counter[str]:
    """The rows of each class, given those of each label. A row counts for all of its classes."""
    counts: Counter[str] = Counter()
    for label, rows in label_counts.items():
        for name in unpacked(label):
            counts[name] += rows
    return counts


def as_cell(label: str, task: TaskName) -> str | list[str]:
    """The label as a table holds it, in a form that is read back as the same."""
    return unpacked(label) if task == "multi_label" else label
