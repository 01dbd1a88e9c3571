"""TFMA's scores and the gate's verdicts, on tables of predictions made by hand."""

import apache_beam as beam
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sklearn
from textmill.modules.evaluation import gate, metrics, statistics
from textmill.modules.evaluation.settings import GateSettings
from textmill.pipeline.beam_options import beam_options


def table(labels, model, **more):
    columns = {"split": "test", "labeler": "", "unseen": True, "slice_0": "all"}
    return pd.DataFrame(columns | {"label": labels, "model": model} | more)


def wrong_on(rows, labels):
    return [{"a": "b", "b": "a"}[label] if n in rows else label for n, label in enumerate(labels)]


@pytest.fixture
def score(tmp_path):
    def compute(rows):
        pipeline = beam.Pipeline(argv=beam_options((), None))
        return metrics.compute(rows, ["region"], 50, pipeline, str(tmp_path))

    return compute


def failures(rows, scores, rivals=None, **settings):
    checks = gate.judge(GateSettings(**settings), rows, scores, rivals or gate.Rivals(), [])
    return {check.name: check.message for check in checks if not check.passed}


@pytest.mark.parametrize("classes", [["no", "yes"], ["01", "1", "é NA"]])
def test_the_scores_are_scikit_learns(score, classes):
    rng = np.random.default_rng(0)
    labels, regions = rng.choice(classes, 500), rng.choice(["", "1", "1.0", "eu"], 500)
    answers = np.where(rng.random(500) < 0.6, labels, rng.choice([*classes, "never a label"], 500))
    scores = score(table(labels, answers, slice_0=regions))["test/model"]

    assert scores["accuracy"] == pytest.approx(sklearn.accuracy_score(labels, answers))
    expected = sklearn.classification_report(labels, answers, output_dict=True, zero_division=0)
    assert scores["macro_f1"] == pytest.approx(expected["macro avg"]["f1-score"])
    assert scores["weighted_f1"] == pytest.approx(expected["weighted avg"]["f1-score"])
    assert scores["macro_f1_interval"][0] < scores["macro_f1"] < scores["macro_f1_interval"][1]
    for name, found in scores["classes"].items():
        theirs = [expected[name][key] for key in ("support", "precision", "recall", "f1-score")]
        assert list(found.values()) == pytest.approx(theirs)
    assert scores["slices"]["region"] == {
        value: {"rows": rows.sum(), "accuracy": pytest.approx(np.mean((labels == answers)[rows]))}
        for value in set(regions)
        for rows in [regions == value]
    }


def test_the_interval_and_the_paired_test_match_known_values():
    assert statistics.wilson_interval(0.8, 100) == pytest.approx([0.7112, 0.8666], abs=1e-4)
    leader, other = np.array([1] * 8 + [0] * 2 + [1] * 50, bool), np.array([0] * 8 + [1] * 52, bool)
    assert statistics.chance_of_lead(leader, other) == pytest.approx(56 / 1024)


@pytest.mark.parametrize(("found", "passes"), [(0, False), (3, False), (30, True)])
def test_a_model_must_clearly_beat_the_commonest_class(score, found, passes):
    rows = table(["b"] * 100 + ["a"] * 900, ["b"] * found + ["a"] * (1000 - found))
    assert (not failures(rows, score(rows))) == passes


def test_each_floor_names_its_figure_and_a_slice_of_one_row_does_not_block(score):
    labels = ["a", "b"] * 100
    regions = ["tiny", *["eu"] * 99, *["us"] * 100]
    rows = table(labels, wrong_on({0, *range(101, 141, 2)}, labels), slice_0=regions)
    scores = score(rows)
    assert scores["test/model"]["slices"]["region"]["tiny"] == {"rows": 1, "accuracy": 0}
    assert not failures(rows, scores, min_slice_accuracy=0.8, min_recall=0.8, min_accuracy=0.895)

    floors = dict.fromkeys(
        ["min_accuracy", "min_macro_f1", "min_recall", "min_slice_accuracy"], 0.9
    )
    failed = failures(rows, scores, **floors)
    assert "accuracy is 89.50%, below the floor of 90.00%" in failed["test_min_accuracy"]
    assert "macro-F1 is 89.40%" in failed["test_min_macro_f1"]
    assert "recall of 'b' is 80.00%" in failed["test_min_recall"]
    assert "region is 'us' is 80.00%" in failed["test_min_slice_accuracy"]


LABELS = ["a", "b"] * 500
SCORES = {
    "test/model": {
        **{"accuracy": 0.9, "macro_f1": 0.9, "classes": {}, "slices": {}},
        **{"majority_accuracy": 0.5, "majority_class": "a"},
    }
}


@pytest.mark.parametrize(
    ("ours", "passes"),
    [
        (range(105), True),  # Surely worse, but within the tolerance.
        (range(110), False),  # Past it, and on every row where they differ.
        (range(500, 610), True),  # As far past it, but within chance.
        (range(500, 640), False),
    ],
)
def test_a_drop_from_the_model_in_service(ours, passes):
    rows = table(LABELS, wrong_on(ours, LABELS), in_service=wrong_on(range(100), LABELS))
    assert (not failures(rows, SCORES, gate.Rivals({"in_service": 1}))) == passes


def test_small_drops_cannot_add_up():
    model, in_service, best = (wrong_on(range(count), LABELS) for count in (108, 104, 100))
    rows = table(LABELS, model, in_service=in_service, best=best)
    rivals = gate.Rivals({"in_service": 2, "best": 1})
    [(name, message)] = failures(rows, SCORES, rivals).items()
    assert name == "test_no_worse_than_best"
    assert "89.2% is worse than the 90.0% of version 1" in message
    assert gate.best_version(rows, rivals) == 1
    assert gate.best_version(rows.assign(model=LABELS), rivals) is None


def test_gold_rows_can_reject_a_model_that_copies_its_labeler_well(score):
    gold = table(LABELS[:100], ["a"] * 100, split="gold", labeler=["a", ""] * 50)
    rows = pd.concat([table(LABELS, LABELS), gold], ignore_index=True)
    scores = score(rows)
    assert list(failures(rows, scores)) == ["gold_beats_majority"]
    assert (scores["gold/labeler"]["rows"], scores["gold/labeler"]["accuracy"]) == (50, 1)
