"""How scores and labels are worded in messages."""

from ..label_sets import unpacked
from .card import Goal

F1_NAMES = {"micro_f1": "micro-F1", "macro_f1": "macro-F1"}
_PARTS_LISTED = 8


def score_words(goal: Goal, score: float) -> str:
    """How a check's message begins."""
    return f"A {F1_NAMES[goal]} of {score:.1%}" if goal in F1_NAMES else f"{score:.1%}"


def label_words(label: str) -> str:
    """In quotes, for the middle of a sentence."""
    return " + ".join(map(repr, unpacked(label))) or "no class"


def plain_label(label: str) -> str:
    return plain_classes(unpacked(label))


def plain_classes(classes: list[str]) -> str:
    return " + ".join(classes) or "(no class)"


def listed(parts: list[str]) -> str:
    more = f"; and {len(parts) - _PARTS_LISTED:,} more" if len(parts) > _PARTS_LISTED else ""
    return "; ".join(parts[:_PARTS_LISTED]) + more
