"""Tells a stray class (a typo, a second header row, two rows among thousands) from a rare one."""

import re
from collections import Counter

from ..label_sets import TaskName
from .manifest import Stray

# A class with this many different texts is kept, unless it is a misspelling.
ENOUGH_TEXTS = 5
# How many times larger than a stray the typical class is, and the class that it misspells.
_TYPICAL_IS_LARGER, _SPELT_IS_LARGER = 10, 20
# Small classes that together hold more of the texts than this are what the data is made of.
_LONG_TAIL = 0.05
_SHORTEST_MISSPELT_WORD = 5


def find(
    texts: Counter[str], min_class_rows: int | None = None, task: TaskName = "single_label"
) -> list[str]:
    """The stray classes, given how many different texts each class has."""
    if min_class_rows:
        return sorted(name for name, count in texts.items() if count < min_class_rows)
    most = min(ENOUGH_TEXTS - 1, _typical_size(texts) / _TYPICAL_IS_LARGER)
    small = {name for name, count in texts.items() if count <= most}
    # Most tags are rare, and one that is rare takes nothing from the others.
    if task == "multi_label" or sum(texts[name] for name in small) > _LONG_TAIL * texts.total():
        small = set()
    return sorted(name for name in texts if name in small or misspells(name, texts))


def misspells(name: str, texts: Counter[str]) -> str | None:
    """The far larger class of which this one is a misspelling, if there is one."""
    larger = (other for other, count in texts.items() if count >= _SPELT_IS_LARGER * texts[name])
    return next((other for other in larger if is_typo(name, other)), None)


def describe(name: str, stray: Stray) -> str:
    rows = f"{stray.rows_left_out:,} row{'' if stray.rows_left_out == 1 else 's'}"
    misspelt = f", looks like a misspelt {stray.looks_like!r}" if stray.looks_like else ""
    return f"{name!r} ({rows}{misspelt})"


def _typical_size(texts: Counter[str]) -> int:
    """The size of the median text's class, which any number of strays cannot pull down."""
    remaining = texts.total() / 2
    for _, count in texts.most_common():
        if (remaining := remaining - count) <= 0:
            return count
    return 0


def is_typo(name: str, other: str) -> bool:
    """Strict, since rows are dropped: `tier1` is not `tier2`, nor `typical` `atypical`."""
    ours, theirs = (re.findall(r"[^\s_]+", each.casefold()) for each in (name, other))
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) != len(theirs):
        return False
    differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    return len(differing) == 1 and _one_slip_apart(*differing[0])


def _one_slip_apart(word: str, other: str) -> bool:
    """One letter is missing, added or wrong, or two are swapped, past the first of a long word."""
    start = next(at for at in range(len(word) + 1) if word[at : at + 1] != other[at : at + 1])
    if start == 0 or len(other) < _SHORTEST_MISSPELT_WORD:
        return False
    ours, theirs = word[start:], other[start:]
    missing, added = ours == theirs[1:], ours[1:] == theirs
    # A last letter that differs often tells two classes apart, as in `groupa` and `groupb`.
    wrong = ours[1:] == theirs[1:] != ""
    swapped = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
    letters = (ours[:1] + theirs[:1]).isalpha()
    return letters and (missing or added or wrong or swapped)
