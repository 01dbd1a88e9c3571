"""Scores pushed versions on newly labelled rows, all on the same ones."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..modules import sources
from ..modules.data.anomalies import MAX_CLASSES
from ..modules.data.findings import names, renamed_again
from ..modules.data.training_record import SplitRecord
from ..modules.errors import InputError
from ..modules.evaluation.card import task_name_of, thresholds_of
from ..modules.evaluation.scores import Scores
from ..modules.label_sets import TaskName, renamed_label, unpacked
from ..modules.monitoring.tally import Answers, Batch, Tally
from ..modules.sources.labels import TruthSpellings
from .new_rows import in_words, new_rows, sound_version
from .pushed_version import PushedVersion
from .versions import Versions

_MAY_HAVE_LEARNT = "perhaps_trained_on"


class Evaluation(Scores, total=False):
    """One version's scores. docs/monitoring.md explains each key."""

    version: int
    in_service: bool
    model: str
    # That of its sure answers, as asked for. None for a version of release 0.1.0.
    precision: float | None
    task: TaskName
    thresholds: dict[str, float]
    source: str
    left_out: dict[str, int]
    comparison: str | None
    notes: list[str]
    report: str


def evaluate(
    versions: Versions, numbers: Sequence[int], data: sources.DataSettings
) -> tuple[list[Evaluation], list[dict[str, Any]]]:
    """Each version's scores, oldest first, and its details for the report."""
    complete = versions.complete()
    numbers = sorted(set(numbers)) or complete[-1:]
    if missing := set(numbers) - set(complete):
        raise InputError(f"There is no version {min(missing)}. There are {complete}.")
    rename = _todays_names(versions, numbers, data.rename)
    pushed = [sound_version(versions, number, rename) for number in numbers]
    task, newest = _task(pushed), pushed[-1].card["data"]
    label, separator = newest.get("label_columns", []), newest.get("label_separator")
    reading = {"task": task, "label_separator": data.label_separator or separator}
    data = data.model_copy(update=reading)
    notes, rows = sources.open_for_model(data, _text_columns(pushed, data), label)

    left_out: Counter[str] = Counter()
    tally = _tally(_answered(rows, pushed, rename, left_out), pushed, left_out)
    if not tally.rows:
        raise InputError(
            f"{data.address} has no row to score ({in_words(left_out)}). Give labelled rows that "
            "were not trained on."
        )
    results: list[Evaluation] = []
    for version in pushed:
        scores, card = tally.scores(version.number, task), version.card
        thresholds = {rename.get(name, name): at for name, at in thresholds_of(card).items()}
        found: Any = {
            "version": version.number,
            # With one label a row it is accuracy. With several, the scores replace it.
            "micro_f1": scores["accuracy"],
            **{key: value for key, value in scores.items() if key != "slices"},
            "sure": scores["sure"] if "sure" in card else None,
            "precision": card["sure"]["precision"] if "sure" in card else None,
            "in_service": version.number == complete[-1],
            "model": card.get("model", ""),
            "task": task,
            "thresholds": thresholds,
            "source": data.address,
            "left_out": dict(left_out),
            "comparison": tally.comparison(version.number, task),
            "notes": [*notes, *_notes(version, scores, left_out)],
        }
        results.append(found)
    return results, [tally.versions[number].details(task) for number in numbers]


def _todays_names(
    versions: Versions, numbers: list[int], given: Mapping[str, str]
) -> dict[str, str]:
    """The renamings that these versions and the one in service were trained with, then `given`."""
    cards = [*map(versions.card, numbers), *filter(None, [versions.current_card()])]
    # `True` and `true` are one class.
    rename = {
        word: name
        for card in cards
        for name in TruthSpellings.WORDS.intersection(card["classes"])
        for word in TruthSpellings.WORDS
        if word.lower() == name.lower()
    }
    for added in (*(card["data"].get("rename", {}) for card in cards), given):
        rename = renamed_again(rename, added)
    return rename


def _text_columns(pushed: list[PushedVersion], data: sources.DataSettings) -> list[str]:
    named = {each.number: each.card["data"].get("text_columns") for each in pushed}
    columns = {tuple(found): number for number, found in named.items() if found}
    if len(columns) > 1 and not data.text:
        listed = " and ".join(f"version {n} on {list(found)}" for found, n in columns.items())
        raise InputError(
            f"The versions were trained on different columns: {listed}. Name the text's columns "
            "with --text, or evaluate each alone."
        )
    return list(next(iter(columns), ()))


def _answered(
    rows: Iterator[sources.Row],
    pushed: list[PushedVersion],
    rename: Mapping[str, str],
    left_out: Counter[str],
) -> Iterator[Batch]:
    classes: set[str] = set()
    for batch in new_rows(rows, pushed, left_out):
        labels = [renamed_label(str(row.label), rename) for row in batch.rows]
        classes.update(*map(unpacked, set(labels)))
        if len(classes) > 2 * MAX_CLASSES:
            raise InputError(
                f"The labels have over {2 * MAX_CLASSES:,} different values, so they are no "
                "classes. Name another column with --label."
            )
        answers = {each.number: Answers(*each.answers(batch.texts)) for each in pushed}
        yield Batch(batch.texts, batch.keys, np.array(labels, object), answers)
    if classes and not any(classes & each.classes for each in pushed):
        raise InputError(
            f"No label ({names(classes, 4)}) is one of the model's classes "
            f"({names(pushed[-1].classes, 4)}). Name another column with --label, or match the "
            "names with --set 'data.rename={old: new}'."
        )


def _tally(batches: Iterator[Batch], pushed: list[PushedVersion], left_out: Counter[str]) -> Tally:
    """A version of release 0.1.0 knows only which texts its split rule would have held out.

    Keeping to those would waste most of a new file, so that is done only if the others score
    higher, as its training rows would.
    """
    unrecorded = [each for each in pushed if isinstance(each.record, SplitRecord)]
    whole, held_out = (Tally([each.number for each in pushed]) for _ in range(2))
    for batch in batches:
        whole.add(batch)
        if unrecorded:
            held_out.add(batch.where(np.all([v.unseen(batch.texts) for v in unrecorded], axis=0)))
    if any(whole.shows_learning(each.number, held_out) for each in unrecorded):
        left_out[_MAY_HAVE_LEARNT] = whole.rows - held_out.rows
        return held_out
    return whole


def _task(pushed: list[PushedVersion]) -> TaskName:
    """One label is a set of one, so versions of both tasks are scored on sets."""
    tasks = {task_name_of(each.card) for each in pushed}
    return tasks.pop() if len(tasks) == 1 else "multi_label"


def _notes(version: PushedVersion, scores: Scores, left_out: Counter[str]) -> Iterator[str]:
    name, classes = f"Version {version.number}", scores["classes"]
    if unknown := classes.keys() - version.classes:
        rows = sum(classes[label]["rows"] for label in unknown)
        yield (
            f"{name} does not know {names(unknown)}, whose {rows:,} rows count as mistakes. "
            "data.rename matches renamed classes."
        )
    if isinstance(version.record, SplitRecord):
        scored = "rows that it may have learnt are scored too"
        if left_out[_MAY_HAVE_LEARNT]:
            scored = "it seems to have learnt some of these. Only those it held out are scored"
        yield f"{name} has no record of its training texts, and {scored}."
    if "sure" not in version.card:
        yield f"{name} is of release 0.1.0, and does not say when it is sure."
    elif version.card["labeler"]:
        yield f"{name} learnt a labeler's labels, so its confidence and `sure` mean agreement."
