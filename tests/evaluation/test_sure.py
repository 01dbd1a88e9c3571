"""The scores of confidence and `sure`, and the gate's check of them."""

import numpy as np
import pandas as pd
import pytest
from textmill.modules.evaluation.reliability import Reliability
from textmill.modules.evaluation.sure_check import sure_precision


def answers(right, wrong, **more):
    columns = {"split": "test", "label": "a", "sure": True, "confidence": 0.9}
    model = ["a"] * right + ["b"] * wrong
    return pd.DataFrame(columns | {"model": model, "key": range(right + wrong)} | more)


def passes(table, precision=0.95):
    card = {"classes": ["a", "b"], "sure": {"precision": precision}}
    return all(check["passed"] for check in sure_precision(card, table))


def test_the_scores_agree_with_a_direct_count_however_the_rows_are_batched():
    rng = np.random.default_rng(0)
    confidence = np.append(rng.beta(3, 0.5, 2999), 1).astype(np.float32)
    right, sure = rng.random(3000) < confidence**2, confidence > 0.9
    counted = Reliability()
    for part in np.array_split(np.arange(3000), 7):
        counted.add(right[part], confidence[part], sure[part])
    scores, curves = counted.scores(3000), counted.curves()

    tenth = np.minimum(confidence * 10, 9).astype(int)
    gaps = [abs(np.sum(right[tenth == n] - confidence[tenth == n])) for n in range(10)]
    assert scores["calibration_error"] == pytest.approx(sum(gaps) / 3000, abs=1e-5)
    assert scores["sure"]["rows"] == sure.sum()
    assert scores["sure"]["share"] == pytest.approx(sure.mean())
    assert scores["sure"]["precision"] == pytest.approx(right[sure].mean())
    by_confidence = right[np.argsort(-confidence)]
    for share, precision in curves["coverage"]:
        assert precision == pytest.approx(by_confidence[: round(3000 * share)].mean())
    assert curves["coverage"][-1][0] == 1


def test_without_a_sure_answer_there_is_no_precision_and_no_check():
    table = answers(5, 5, sure=False)
    sure = Reliability.of(table).scores(10)["sure"]
    assert sure == {"rows": 0, "share": 0, "precision": None, "precision_interval": None}
    assert list(sure_precision({"classes": ["a"], "sure": {"precision": 0.95}}, table)) == []


@pytest.mark.parametrize(
    ("precision", "right", "wrong", "expected"),
    [
        (0.95, 94_000, 6000, True),
        (0.99, 98_000, 2000, True),
        (0.95, 17, 3, True),
        (0.95, 880, 120, False),
        (0.95, 12, 8, False),
        (0.99, 960, 40, False),
    ],
)
def test_only_a_clear_miss_is_rejected(precision, right, wrong, expected):
    assert passes(answers(right, wrong), precision) == expected


@pytest.mark.parametrize(
    "excuse", [{"split": "gold"}, {"sure": False}, {"label": "never learnt"}, {"key": -1}]
)
def test_mistakes_that_the_promise_does_not_cover(excuse):
    def with_mistakes(**more):
        return pd.concat(
            [answers(100, 0), answers(0, 50, **{"key": range(100, 150)} | more)], ignore_index=True
        )

    assert not passes(with_mistakes())
    assert passes(with_mistakes(**excuse))
