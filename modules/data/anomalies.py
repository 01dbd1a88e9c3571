"""Finds what is wrong with the data before any training, alone and against the last pushed run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from ..errors import InputError
from .manifest import ABSTAINED, GOLD, SPLITS, TEST, TRAIN, VALIDATION, Manifest

MAX_CLASSES = 2000
MIN_ROWS = {TRAIN: 10, VALIDATION: 1, TEST: 2}
RARE_CLASS_ROWS = 10
# A class this small in the last run can be absent from the next by chance.
ESTABLISHED_CLASS_ROWS = 20


class Anomaly(NamedTuple):
    grave: bool
    message: str


def check_usable(manifest: Manifest) -> None:
    """Refuses data from which no model can be trained and tested. Nothing overrides this."""
    counts = manifest.class_counts(*SPLITS)
    left_out = f" Left out: {_counted(manifest.skipped)}." if manifest.skipped else ""
    if any(manifest.rows(split) < least for split, least in MIN_ROWS.items()):
        sizes = _counted({split: manifest.rows(split) for split in SPLITS})
        raise InputError(
            f"Too few rows for three splits: {counts.total():,} of {manifest.read:,} are usable "
            f"({sizes}).{left_out} Give at least 100 different texts"
            + (", or raise --limit." if manifest.limited else ".")
        )
    learnable = manifest.class_counts(TRAIN)
    if len(learnable) < 2:
        fix = (
            "If the file is sorted by class, --limit takes only the first: raise it, drop it or "
            "shuffle the file."
            if manifest.limited
            else "Check the label column or the labeler, or add rows of another class."
        )
        raise InputError(
            f"The training rows have only one class, {_names(learnable)}, and a classifier needs "
            f"two. {fix}"
        )
    if len(counts) > MAX_CLASSES or len(counts) > counts.total() / 2:
        raise InputError(too_many_classes(len(counts), counts.total()))
    classes = manifest.classes
    strangers = {
        GOLD: set(manifest.counts.get(GOLD, ())) - set(classes),
        # Some unseen test classes are merely rare, and count as mistakes of the model.
        TEST: set() if set(manifest.counts[TEST]) & set(classes) else set(manifest.counts[TEST]),
    }
    for split, names in strangers.items():
        if names:
            raise InputError(
                f"The {split} rows have classes that the training data lacks: {_names(names)}. "
                f"The training classes are {_names(classes)}. Rename them to match."
            )


def too_many_classes(classes: int, rows: int) -> str:
    return (
        f"The labels make {classes:,} classes in {rows:,} rows; the limit is {MAX_CLASSES:,} "
        "classes, with two rows a class on average. Check that --label names the class column, "
        "not an id or a text."
    )


def profile(manifest: Manifest, text_bytes: float) -> dict[str, Any]:
    """What a pushed model remembers of its data. It holds no text: the model may be shared."""
    return {
        "rows": manifest.read,
        "classes": dict(sorted(manifest.class_counts(*SPLITS).items())),
        "mean_text_bytes": round(text_bytes, 1),
    }


def find(manifest: Manifest, now: dict[str, Any], before: dict[str, Any] | None) -> list[Anomaly]:
    return [*_within(manifest), *(_since(now, before) if before else ())]


def _within(manifest: Manifest) -> Iterator[Anomaly]:
    unusable = {why: n for why, n in manifest.skipped.items() if not why.startswith("repeats_")}
    share = sum(unusable.values()) / manifest.read
    if share > 0.1:
        fix = (
            "Set labeler.neutral to give a class to rows without a score, or use --label"
            if ABSTAINED in unusable
            else "Check the text and label columns"
        )
        yield Anomaly(
            share > 0.5, f"{share:.0%} of rows are left out ({_counted(unusable)}). {fix}."
        )
    counts = manifest.class_counts(*SPLITS)
    rare = [name for name, rows in counts.items() if rows < RARE_CLASS_ROWS]
    if rare:
        yield Anomaly(False, f"Fewer than {RARE_CLASS_ROWS} rows for {_names(rare)}.")
    yield from _misspelt(counts)


def _misspelt(counts: Counter[str]) -> Iterator[Anomaly]:
    """A class that differs from a larger one only in case, or slightly from a far larger one."""
    seen: dict[str, str] = {}
    for name, rows in counts.most_common():
        folded = name.casefold()
        far_larger = [key for key, other in seen.items() if counts[other] > 10 * rows][:50]
        matches = [folded] if folded in seen else get_close_matches(folded, far_larger, 1, 0.85)
        for match in matches:
            yield Anomaly(False, f"The class {name!r} looks like a misspelt {seen[match]!r}.")
        seen.setdefault(folded, name)


def _since(now: dict[str, Any], before: dict[str, Any]) -> Iterator[Anomaly]:
    new, old = now["classes"], before["classes"]
    if gone := old.keys() - new.keys():
        grave = any(old[name] >= ESTABLISHED_CLASS_ROWS for name in gone)
        yield Anomaly(grave, f"Classes of the model in service are gone: {_names(gone)}.")
    if added := new.keys() - old.keys():
        yield Anomaly(False, f"Classes are new since the model in service: {_names(added)}.")
    new_rows, old_rows = sum(new.values()), sum(old.values())
    if new_rows < old_rows / 2:
        yield Anomaly(False, f"Usable rows fell from {old_rows:,} to {new_rows:,}.")
    for name in sorted(new.keys() & old.keys()):
        was, is_now = old[name] / old_rows, new[name] / new_rows
        if abs(was - is_now) > 0.15:
            yield Anomaly(False, f"The share of {name!r} went from {was:.0%} to {is_now:.0%}.")
    was, is_now = before["mean_text_bytes"], now["mean_text_bytes"]
    if not was / 2 <= is_now <= was * 2:
        yield Anomaly(False, f"The mean text went from {was:,.0f} to {is_now:,.0f} bytes.")


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _names(names: Iterable[str], most: int = 8) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - most:,} more" if len(ordered) > most else ""
    return ", ".join(map(repr, ordered[:most])) + more
