"""The comparison behind `drift`, on made-up answers."""

from itertools import compress

import numpy as np
import pytest
from textmill.modules.label_sets import packed
from textmill.modules.monitoring.copies import Copies
from textmill.modules.monitoring.drift import compare, compare_with_label_counts
from textmill.modules.monitoring.traffic import TrafficCounter


def traffic(rng, rows, *, mix=(0.6, 0.3, 0.1), sure=0.8, length=60, foreign=0.0, copies=1):
    columns = [
        rng.integers(2**62, size=rows),
        rng.choice([f"class {n}" for n in range(len(mix))], rows, p=mix),
        rng.random(rows) < sure,
        np.ceil(length * rng.lognormal(0, 0.6, rows)),
        np.where(rng.random(rows) < foreign, 0.1, rng.binomial(12, 0.97, rows) / 12),
    ]
    keys, *columns = (np.repeat(column, copies) for column in columns)
    counter = TrafficCounter()
    admitted = counter.admit(keys)
    counter.add(*(column[admitted] for column in columns))
    return counter.traffic()


def drifted(then, now):
    return [measure["name"] for measure in compare(then, now) if measure["drifted"]]


@pytest.mark.parametrize(("rows", "copies"), [(1, 1), (15, 1), (300, 1), (40, 25)])
def test_chance_alone_seldom_alarms(rows, copies):
    rng = np.random.default_rng(rows)
    alarms = [drifted(traffic(rng, 150), traffic(rng, rows, copies=copies)) for _ in range(25)]
    assert sum(map(bool, alarms)) <= 1


def test_huge_samples_do_not_alarm_on_a_trivial_difference():
    rng = np.random.default_rng(0)
    slightly = {"mix": (0.57, 0.32, 0.11), "sure": 0.78, "length": 63, "foreign": 0.002}
    assert drifted(traffic(rng, 150_000), traffic(rng, 150_000, **slightly)) == []


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ({"mix": (0.4, 0.5, 0.1)}, ["answers"]),
        ({"mix": (0.56, 0.28, 0.1, 0.06)}, ["answers"]),
        ({"sure": 0.6}, ["sure"]),
        ({"sure": 0.99}, []),
        ({"length": 40}, ["lengths"]),
        ({"length": 90}, ["lengths"]),
        ({"foreign": 0.05}, ["new_words"]),
    ],
)
def test_each_change_is_found_under_its_own_name(change, names):
    rng = np.random.default_rng(0)
    assert drifted(traffic(rng, 1000), traffic(rng, 1000, **change)) == names


def test_a_flood_of_one_text_is_drift_and_hides_no_other():
    rng = np.random.default_rng(0)
    then, copies = traffic(rng, 1000), [5000] + [1] * 999
    assert drifted(then, traffic(rng, 1000, copies=copies)) == ["copies"]
    assert drifted(then, traffic(rng, 1000, copies=copies, sure=0.5)) == ["sure", "copies"]


def test_copies_are_counted_across_batches():
    copies = Copies()
    assert copies.add(np.array([7, 8, 7])).tolist() == [1, 1, 2]
    assert copies.add(np.array([9, 7])).tolist() == [1, 3]
    assert (copies.effective_rows(), copies.effective_rows(most=1)) == (round(25 / 11), 3)


def tagged(rng, rows, rates=(0.4, 0.3, 0.1), *, copies_of_a_class=1):
    given = np.repeat(rng.random((rows, len(rates))) < rates, copies_of_a_class, axis=1)
    names = [f"class {n}" for n in range(given.shape[1])]
    counter = TrafficCounter()
    counter.admit(np.arange(rows))
    answers = np.array([packed(compress(names, row)) for row in given], object)
    counter.add(answers, np.ones(rows, bool), np.full(rows, 50), np.ones(rows))
    return counter.traffic()


def tags_drifted(then, now):
    return [each["name"] for each in compare_with_label_counts(then, now) if each["drifted"]]


def test_a_row_counts_for_each_of_its_classes():
    rng = np.random.default_rng(0)
    both, none = tagged(rng, 50, (1, 1, 0)), tagged(rng, 40, (0, 0, 0))
    assert (both["rows"], both["answers"]) == (50, {"class 0": 50, "class 1": 50})
    answers, counts, *_ = compare_with_label_counts(both, none)
    assert answers["message"].startswith(
        "The furthest apart: no class 100.0%, against 0.0%; 'class 0' 0.0%, against 100.0%"
    )
    assert counts["message"] == "The mean text is given 0.00 classes, against 2.00."


@pytest.mark.parametrize("copies", [1, 6])
def test_classes_that_come_together_raise_no_more_false_alarms(copies):
    rng = np.random.default_rng(copies)
    samples = [[tagged(rng, n, copies_of_a_class=copies) for n in (150, 60)] for _ in range(30)]
    assert sum(bool(tags_drifted(*pair)) for pair in samples) <= 1


def test_a_new_mix_and_more_labels_a_text_are_found_apart():
    rng = np.random.default_rng(0)
    assert tags_drifted(tagged(rng, 1000), tagged(rng, 1000, (0.1, 0.3, 0.4))) == ["answers"]
    fewer, more = (tagged(rng, 1000, [rate] * 10) for rate in (0.4, 0.6))
    assert tags_drifted(fewer, more) == ["labels"]
