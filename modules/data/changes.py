"""Finds the labels and classes that have gone since the version in service, and where to."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from scipy.stats import poisson

from ..label_sets import TaskName
from . import strays
from .findings import (
    CLASS_COLLAPSED,
    CLASS_GONE,
    LEFT_OUT,
    TASK_CHANGED,
    Anomaly,
    first_of,
    grave,
    names,
    rename_option,
    warning,
)
from .manifest import BLANK_LABEL, SPLITS, Manifest
from .tidying import renamed

# A class this large is missed when it is gone, however few rows are read.
ESTABLISHED_CLASS_ROWS = 20
# A class has collapsed with less than this share of the rows that it should have.
_COLLAPSED = 1 / 3
# How often chance may make any class seem so, as when fewer rows are read.
_COLLAPSE_CHANCE = 0.01
_COLLAPSES_NAMED = 8
# Labels are missing where their share of the rows has fallen to this part of what it was.
_SOME_MISSING, _MOST_MISSING = 0.9, 0.5
_ANSWERS = {"single_label": "one class", "multi_label": "a list of classes"}

# Says, of those classes whose texts now have another class, which one.
Trace = Callable[[list[str]], dict[str, str]]


def find(manifest: Manifest, before: Mapping[str, int], trace: Trace) -> Iterator[Anomaly]:
    """`before` has the rows of each class in the data of the version in service."""
    old = renamed(before, manifest.rename)
    # With the strays, since a class can become one by collapsing.
    new = manifest.class_counts(*SPLITS)
    new.update(manifest.stray_rows)
    gone = sorted(name for name in old if not new[name])
    # Release 0.1.0 served stray classes, and they are no loss.
    meant = old.keys() - set(strays.find(old, task=manifest.task))
    collapsed = sorted(name for name in meant if new[name] and _has_collapsed(name, old, new))
    went_to = trace(gone + collapsed) if gone or collapsed else {}

    def fix(classes: list[str]) -> str:
        moved = {name: went_to[name] for name in classes if name in went_to}
        if not moved:
            return ""
        where = names(set(moved.values()))
        option = rename_option(manifest.rename, moved)
        return f" The texts turn up under {where}. Add {option} if that is a rename or a merge."

    if gone:
        message = f"Classes of the model in service are gone: {names(gone)}.{fix(gone)}"
        missed = any(
            old[name] >= ESTABLISHED_CLASS_ROWS or _has_collapsed(name, old, new)
            for name in meant.intersection(gone)
        )
        yield grave(CLASS_GONE, message) if missed else warning(CLASS_GONE, message)
    if collapsed:
        falls = [f"{name!r} from {old[name]:,} rows to {new[name]:,}" for name in collapsed]
        listed = first_of(falls, _COLLAPSES_NAMED)
        message = f"Classes have collapsed while the rest have not: {listed}."
        yield grave(CLASS_COLLAPSED, message + fix(collapsed))


def other_task(manifest: Manifest, before: TaskName, separator: str | None) -> Iterator[Anomaly]:
    """The two tasks' models have different outputs. `separator` is that of the earlier run."""
    if manifest.task == before:
        return
    if before == "single_label":
        fix = "names the first row with several classes, and takes one with none as unlabelled"
    else:
        fix = "keeps to several labels, although no row has them"
    option = f"--set data.task={before}"
    if before == "multi_label" and separator and not manifest.label_separator:
        option, fix = f"--label-separator {shlex.quote(separator)}", "reads the labels as before"
    yield grave(
        TASK_CHANGED,
        f"The model in service gives {_ANSWERS[before]} for each text, and this run's would give "
        f"{_ANSWERS[manifest.task]}, in other outputs than its clients read. {option} {fix}.",
    )


def missing_labels(manifest: Manifest, before: Mapping[str, Any]) -> Iterator[Anomaly]:
    """Blank labels are normal, unless they are sudden. `before` is the card's profile."""
    blank = manifest.skipped.get(BLANK_LABEL, 0)
    old, new = before.get("labelled") or sum(before["classes"].values()), manifest.rows(*SPLITS)
    # Copies of test rows and the like are no part of either share.
    share, old_share = new / (new + blank), old / before["rows"]
    if share >= _SOME_MISSING * old_share:
        return
    message = (
        f"{1 - share:.0%} of rows are left out for a blank label ({blank:,} rows), and {new:,} "
        f"have one. The data of the model in service had {old:,} labels in {before['rows']:,} rows."
    )
    # New rows without labels lower the share too, but not the number.
    if share < _MOST_MISSING * old_share and new < _SOME_MISSING * old:
        yield grave(LEFT_OUT, f"{message} Check the label column.")
    else:
        yield warning(LEFT_OUT, message)


def _has_collapsed(name: str, old: Counter[str], new: Counter[str]) -> bool:
    # Growth elsewhere is no fall here, but a fall everywhere is no collapse.
    rest = (new.total() - new[name]) / max(old.total() - old[name], 1)
    expected = old[name] * min(rest, 1)
    if new[name] >= _COLLAPSED * expected:
        return False
    return poisson.cdf(new[name], expected) < _COLLAPSE_CHANCE / len(old)
