"""A row's classes as one string, so that a row with several is stored and compared like any other.

One class is just its name. Two labels are equal exactly when they hold the same classes.
"""

from collections.abc import Iterable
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
