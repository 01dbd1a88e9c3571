"""Finds what is wrong with the data itself, before any training."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from ..errors import InputError
from ..label_sets import TaskName
from . import strays
from .findings import LEFT_OUT, Anomaly, first_of, grave, names, rename_option, warning
from .manifest import (
    ABSTAINED,
    BEYOND_SAMPLE,
    BLANK_LABEL,
    GOLD,
    SPLITS,
    STRAY,
    TEST,
    TRAIN,
    VALIDATION,
    Manifest,
)

MAX_CLASSES = 2000
MIN_ROWS = {TRAIN: 10, VALIDATION: 1, TEST: 2}
RARE_CLASS_ROWS = 10
_STRAYS_NAMED = 20


def check_usable(manifest: Manifest) -> None:
    """Refuses data from which no model can be trained and tested. Nothing overrides this."""
    _check_rows(manifest)
    _check_training_classes(manifest)
    counts = manifest.class_counts(*SPLITS)
    if len(counts) > MAX_CLASSES or len(counts) > counts.total() / 2:
        raise InputError(too_many_classes(len(counts), manifest.rows(*SPLITS)))
    _check_held_out_classes(manifest)


def _check_rows(manifest: Manifest) -> None:
    rows = manifest.rows(*SPLITS)
    left_out = f" Left out: {_counted(manifest.skipped)}." if manifest.skipped else ""
    if any(manifest.rows(split) < least for split, least in MIN_ROWS.items()):
        sizes = _counted({split: manifest.rows(split) for split in SPLITS})
        raise InputError(
            f"Too few rows for three splits: {rows:,} of {manifest.read:,} are usable "
            f"({sizes}).{left_out} Give at least 100 different texts"
            + (", or raise --limit." if manifest.limited else ".")
        )


def _check_training_classes(manifest: Manifest) -> None:
    learnable = manifest.class_counts(TRAIN)
    # With several labels a row, one class will do, as long as some rows lack it.
    if all(count == manifest.rows(TRAIN) for count in learnable.values()):
        fix = (
            "If the file is sorted by class, --limit takes only the first: raise it, drop it or "
            "shuffle the file."
            if manifest.limited
            else "Check the label column or the labeler, or add rows of another class."
        )
        why = "".join(f" {anomaly['message']}" for anomaly in _strays(manifest))
        label = "class" if len(learnable) == 1 else "set of classes"
        raise InputError(
            f"The training rows have only one {label}, {names(learnable) or 'the empty one'}, and "
            f"a classifier needs two. {fix}{why}"
        )


def _check_held_out_classes(manifest: Manifest) -> None:
    classes = manifest.classes
    for split in (GOLD, TEST):
        given = manifest.class_counts(split).keys()
        unknown = given - set(classes)
        # Some unseen classes are merely rare, and count as mistakes of the model.
        may_be_rare = split == TEST or manifest.task == "multi_label"
        if unknown and (unknown == given or not may_be_rare):
            raise InputError(
                f"The {split} rows have classes that the training data lacks: {names(unknown)}. "
                f"The training classes are {names(classes)}. "
                + (_unmatched(manifest) or "Match them with data.rename.")
            )


def too_many_classes(classes: int, rows: int) -> str:
    return (
        f"The labels make {classes:,} classes in {rows:,} rows; the limit is {MAX_CLASSES:,} "
        "classes, with two rows a class on average. Check that --label names the class column, "
        "not an id or a text. If a cell holds several classes, as `a|b`, pass --label-separator."
    )


def find(manifest: Manifest) -> Iterator[Anomaly]:
    yield from _left_out(manifest)
    yield from _strays(manifest)
    counts = manifest.class_counts(*SPLITS)
    if rare := [name for name, rows in counts.items() if rows < RARE_CLASS_ROWS]:
        yield warning("rare_classes", f"Fewer than {RARE_CLASS_ROWS} rows for {names(rare)}.")
    if unmatched := _unmatched(manifest):
        yield warning("unmatched_classes", unmatched)
    if not _named_classes(manifest):
        yield from _misspelt(counts, manifest.task)
    if texts := manifest.conflicts.texts:
        yield warning(
            "conflicting_labels",
            f"{texts:,} {'text has' if texts == 1 else 'texts have'} conflicting labels, in "
            f"{manifest.conflicts.rows:,} rows. The report shows some.",
        )


def _named_classes(manifest: Manifest) -> list[str]:
    """Those of `--class`, under the names that the model knows them by."""
    return [manifest.rename.get(name, name) for name in (manifest.labeler or {}).get("classes", ())]


def _unmatched(manifest: Manifest) -> str | None:
    if missing := set(_named_classes(manifest)) - set(manifest.classes):
        return f"No text was matched to {names(missing)}. Describe it, as --class NAME=DESCRIPTION."
    return None


def _left_out(manifest: Manifest) -> Iterator[Anomaly]:
    # With named classes, the share on which the labeler abstains is a setting.
    meant = ("repeats_", BEYOND_SAMPLE, *([ABSTAINED] if _named_classes(manifest) else []))
    unusable = {why: n for why, n in manifest.skipped.items() if not why.startswith(meant)}
    # Those are the rows still to be labelled. `changes.missing_labels` notices a sudden rise.
    unusable.pop(BLANK_LABEL, None)
    share = sum(unusable.values()) / manifest.read
    if share > 0.1:
        fix = (
            "Set labeler.neutral to give a class to rows without a score, or use --label"
            if ABSTAINED in unusable
            else "Check the text and label columns"
        )
        message = f"{share:.0%} of rows are left out ({_counted(unusable)}). {fix}."
        yield grave(LEFT_OUT, message) if share > 0.5 else warning(LEFT_OUT, message)


def _strays(manifest: Manifest) -> Iterator[Anomaly]:
    found = {name: stray for name, stray in manifest.strays.items() if stray.rows_left_out}
    if not found:
        return
    listed = [strays.describe(name, stray) for name, stray in found.items()]
    spelt = {name: stray.looks_like for name, stray in found.items() if stray.looks_like}
    fix = rename_option(manifest.rename, spelt) if spelt else "--set data.min_class_rows=1"
    lost = "rows" if STRAY in manifest.skipped else "labels"
    shown = first_of(listed, _STRAYS_NAMED)
    yield warning(STRAY, f"Left out as stray classes: {shown}. Add {fix} to keep the {lost}.")


def _misspelt(counts: Counter[str], task: TaskName) -> Iterator[Anomaly]:
    """A class that differs from a larger one only in case, or slightly from a far larger one."""
    seen: dict[str, str] = {}
    for name, rows in counts.most_common():
        folded = name.casefold()
        far_larger = [key for key, other in seen.items() if counts[other] > 10 * rows][:50]
        matches = [folded] if folded in seen else get_close_matches(folded, far_larger, 1, 0.85)
        if task == "multi_label":  # Among hundreds of tags, many are merely alike.
            matches = [match for match in matches if strays.is_typo(folded, match)]
        for match in matches:
            message = f"The class {name!r} looks like a misspelt {seen[match]!r}."
            yield warning("misspelt_class", message)
        seen.setdefault(folded, name)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
