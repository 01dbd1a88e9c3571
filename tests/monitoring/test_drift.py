"""The comparison behind `drift`, on made-up answers."""

import numpy as np
import pytest
from textmill.modules.monitoring.copies import Copies
from textmill.modules.monitoring.drift import compare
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
