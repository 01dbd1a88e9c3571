"""Whether the newest version is clearly better or worse than an older one, on the same texts."""

from typing import NamedTuple

from ..evaluation import statistics
from ..evaluation.matches import Pairings, f1_lead
from ..label_sets import TaskName

_CLEAR_CHANCE = 0.05


class _Lead(NamedTuple):
    is_newests: bool
    # How often equal versions would give the one that leads so large a lead.
    chance: float
    evidence: str


def compared(newest: int, older: int, rows: Pairings, task: TaskName) -> str:
    """`rows` go by their label, the older version's answer, and the newest one's."""
    lead = _LEADS[task](rows)
    chance = min(1, 2 * lead.chance)
    verdict = "is not clearly better or worse than"
    if chance < _CLEAR_CHANCE:
        verdict = "is clearly better than" if lead.is_newests else "is clearly worse than"
    return (
        f"Version {newest} {verdict} version {older}: {lead.evidence} "
        f"({statistics.p_value(chance)})."
    )


def _in_accuracy(rows: Pairings) -> _Lead:
    wins = sum(count for (label, old, new), count in rows.items() if new == label != old)
    losses = sum(count for (label, old, new), count in rows.items() if old == label != new)
    chance = statistics.chance_of_wins(max(wins, losses), min(wins, losses))
    evidence = f"it alone is right on {wins:,} texts, and alone wrong on {losses:,}"
    return _Lead(wins > losses, chance, evidence)


def _in_micro_f1(rows: Pairings) -> _Lead:
    theirs, ours, chance = f1_lead("micro_f1", rows)
    if ours > theirs:
        turned = {(label, new, old): count for (label, old, new), count in rows.items()}
        *_, chance = f1_lead("micro_f1", turned)
    return _Lead(ours > theirs, chance, f"its micro-F1 is {ours:.1%} against {theirs:.1%}")


_LEADS = {"single_label": _in_accuracy, "multi_label": _in_micro_f1}
