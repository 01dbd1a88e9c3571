"""Compares texts from production with the rows that a version was tested on."""

from collections.abc import Mapping
from functools import partial
from typing import TypedDict

import numpy as np

from ..evaluation.card import Card
from . import change
from .change import Distance, Sample
from .traffic import NO_ANSWER, Traffic

# For each of up to seven tests, so that together they raise a false alarm under one time in twenty.
_CHANCE = 0.006
# Less is trivial, however many rows prove it: Cohen's h, and the share of answers that moved.
_SMALL, _SMALL_MOVE = 0.2, 0.15
# One text is a flood if its share of the rows has grown by this much.
_FLOOD = 0.25
# Where only the mean length is known: the factor that is drift, and the texts needed to say so.
_LENGTH_FACTOR, _FEWEST_TEXTS = 2, 30
_CLASSES_NAMED = 3


class Measure(TypedDict):
    name: str
    drifted: bool
    message: str


def compare(then: Traffic, now: Traffic) -> list[Measure]:
    drifted = partial(_counts_drifted, then, now)
    # A row with several classes counts for each. These counts too are thinned to one for each
    # independent row, so classes that come together are no stronger evidence than one.
    answers = _aligned(then["answers"], now["answers"])
    sure = [[each["sure"], each["rows"] - each["sure"]] for each in (then, now)]
    return [
        _measure(
            "answers",
            drifted(*answers, change.moved, _SMALL_MOVE)
            or drifted(*answers, change.of_any_category, _SMALL),
            _mix_in_words(then["answers"], then["rows"], now),
        ),
        # More sure answers, or fewer new words, are no cause for alarm.
        _measure(
            "sure",
            drifted(sure[0], sure[1], change.upwards, _SMALL),
            f"{now['sure'] / now['rows']:.1%} of the answers are sure, against "
            f"{then['sure'] / then['rows']:.1%}.",
        ),
        _measure(
            "lengths",
            drifted(then["lengths"], now["lengths"], change.either_way, _SMALL),
            f"The mean text has {now['mean_length']:,.0f} characters, against "
            f"{then['mean_length']:,.0f}.",
        ),
        _measure(
            "new_words",
            drifted(then["new_words"], now["new_words"], change.upwards, _SMALL),
            f"{now['mean_new_words']:.1%} of the mean text's words are new to the model, against "
            f"{then['mean_new_words']:.1%}.",
        ),
        _flood(then["commonest_text"], then["all_rows"], now),
    ]


def compare_with_label_counts(then: Traffic, now: Traffic) -> list[Measure]:
    """For a model that gives several labels: every class can grow, and their mix stay the same."""
    answers, *others = compare(then, now)
    before, after = then["label_counts"], now["label_counts"]
    drifted = _counts_drifted(then, now, before, after, change.either_way, _SMALL)
    message = (
        f"The mean text is given {_mean_labels(now):.2f} classes, against {_mean_labels(then):.2f}."
    )
    return [answers, _measure("labels", drifted, message), *others]


COMPARISONS = {"single_label": compare, "multi_label": compare_with_label_counts}


def compare_with_card(card: Card, now: Traffic, mean_bytes: float) -> list[Measure]:
    """For a version of release 0.1.0, which knows only its rows' labels and their mean length."""
    profile, test = card["data"]["profile"], card["scores"]["test"]
    labels, answers = _aligned(profile["classes"], now["answers"])
    samples = Sample(labels, sum(labels)), Sample(answers, now["effective_rows"])
    # Its mistakes alone can set its answers that far from the labels.
    least = _SMALL_MOVE + 1 - test["accuracy"]
    usual = profile["mean_text_bytes"]
    ratio = mean_bytes / usual
    return [
        _measure(
            "answers",
            _is_drift(*samples, change.moved, least),
            _mix_in_words(profile["classes"], sum(labels), now),
        ),
        _measure(
            "lengths",
            now["effective_rows"] >= _FEWEST_TEXTS and max(ratio, 1 / ratio) > _LENGTH_FACTOR,
            f"The mean text has {mean_bytes:,.0f} bytes, against {usual:,.0f}.",
        ),
        _flood(1, test["rows"], now),
    ]


def _counts_drifted(
    then: Traffic,
    now: Traffic,
    before: list[int],
    after: list[int],
    distance: Distance,
    least: float,
) -> bool:
    samples = Sample(before, then["effective_rows"]), Sample(after, now["effective_rows"])
    return _is_drift(*samples, distance, least)


def _is_drift(then: Sample, now: Sample, distance: Distance, least: float) -> bool:
    found = change.change(then, now, distance)
    return found.chance < _CHANCE and found.size >= least


def _flood(copies_then: int, rows_then: int, now: Traffic) -> Measure:
    copies, rows = now["commonest_text"], now["all_rows"]
    # The first of its rows is no copy.
    before = Sample([rows_then - copies_then + 1, copies_then - 1], rows_then)
    found = change.change(before, Sample([rows - copies + 1, copies - 1], rows), change.upwards)
    grown = (copies - 1) / rows - (copies_then - 1) / rows_then
    message = f"The commonest text makes up {copies:,} of {rows:,} rows."
    drifted = found.chance < _CHANCE and grown >= _FLOOD
    return _measure("copies", drifted, message if copies > 1 else "No text is repeated.")


def _aligned(then: Mapping[str, int], now: Mapping[str, int]) -> tuple[list[int], list[int]]:
    names = sorted({*then, *now})
    return [then.get(name, 0) for name in names], [now.get(name, 0) for name in names]


def _mean_labels(traffic: Traffic) -> float:
    answers = traffic["answers"]
    return (sum(answers.values()) - answers.get(NO_ANSWER, 0)) / traffic["rows"]


def _mix_in_words(answers_then: Mapping[str, int], rows_then: int, now: Traffic) -> str:
    names = sorted({*answers_then, *now["answers"]})
    shown = ["no class" if name == NO_ANSWER else repr(name) for name in names]
    counts_then, counts_now = _aligned(answers_then, now["answers"])
    before, after = np.divide(counts_then, rows_then), np.divide(counts_now, now["rows"])
    furthest = np.argsort(-np.abs(after - before), kind="stable")[:_CLASSES_NAMED]
    listed = (f"{shown[at]} {after[at]:.1%}, against {before[at]:.1%}" for at in furthest)
    return f"The furthest apart: {'; '.join(listed)}."


def _measure(name: str, drifted: bool, message: str) -> Measure:
    return {"name": name, "drifted": bool(drifted), "message": message}
