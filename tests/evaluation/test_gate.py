"""TFMA's scores and the gate's verdicts, on tables of predictions made by hand."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from prediction_tables import compared, failed, rivals_of, scored, table
from sklearn import metrics as sklearn
from textmill.modules.evaluation import comparison, gate, near_copies, statistics, views
from textmill.modules.evaluation.fairness import Rival
from textmill.modules.evaluation.settings import GateSettings
from textmill.modules.evaluation.statistics import percentile_interval


def wrong_on(rows, labels):
    return [{"a": "b", "b": "a"}[label] if n in rows else label for n, label in enumerate(labels)]


@pytest.fixture
def score(tmp_path):
    return partial(scored, tmp_path)


def failures(rows, scores, rivals=None, goal="accuracy", **settings):
    return failed(gate.judge(GateSettings(**settings), goal, rows, scores, rivals or gate.Rivals()))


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
    said = failures(rows, scores, **floors)
    assert "accuracy is 89.50%, below the floor of 90.00%" in said["test_min_accuracy"]
    assert "macro-F1 is 89.40%" in said["test_min_macro_f1"]
    assert "recall of 'b' is 80.00%" in said["test_min_recall"]
    assert "region is 'us' is 80.00%" in said["test_min_slice_accuracy"]


LABELS = ["a", "b"] * 500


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
    assert (not failed(compared(rows))) == passes


def test_small_drops_cannot_add_up():
    model, in_service, best = (wrong_on(range(count), LABELS) for count in (110, 105, 100))
    rows = table(LABELS, model, in_service=in_service, best=best)
    rivals = rivals_of(rows, in_service=2, best=1)
    [(name, message)] = failed(compared(rows, rivals)).items()
    assert name == "test_no_worse_than_best"
    assert "89.0% is worse than the 90.0% of version 1" in message
    assert gate.best_version("accuracy", rows, rivals) == 1
    assert gate.best_version("accuracy", rows.assign(model=LABELS), rivals) is None


@pytest.mark.slow
def test_equal_models_are_seldom_rejected_night_after_night():
    """A lucky model stays in service, and the luckiest becomes the best version."""
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(6):
        # Each model misses the same hard rows, and half of 150 others.
        wrong = ({*range(50), *np.flatnonzero(rng.random(150) < 0.5) + 50} for _ in range(26))
        models = [wrong_on(rows, LABELS) for rows in wrong]
        versions = {"in_service": 0}
        for night, model in enumerate(models[1:], 1):
            rows = table(LABELS, model, **{column: models[n] for column, n in versions.items()})
            rivals = rivals_of(rows, **versions)
            if failed(compared(rows, rivals)):
                rejected += 1
            else:
                best = gate.best_version("accuracy", rows, rivals)
                versions = {"in_service": night} | ({} if best is None else {"best": best})
    assert rejected < 150 / 20


def test_gold_rows_can_reject_a_model_that_copies_its_labeler_well(score):
    gold = table(LABELS[:100], ["a"] * 100, split="gold", labeler=["a", ""] * 50)
    rows = pd.concat([table(LABELS, LABELS), gold], ignore_index=True)
    scores = score(rows)
    assert list(failures(rows, scores)) == ["gold_beats_majority"]
    assert (scores["gold/labeler"]["rows"], scores["gold/labeler"]["accuracy"]) == (50, 1)


def test_copies_count_once_in_the_test_and_the_intervals(score):
    once = table(LABELS[:20], wrong_on(range(6), LABELS[:20]))
    rows = pd.concat([once] * 20, ignore_index=True)
    scores = score(rows)
    assert "70.0% on 20 test rows does not" in failures(rows, scores)["test_beats_majority"]
    assert (scores["test/model"]["rows"], scores["test/distinct"]["rows"]) == (400, 20)
    for interval in ("accuracy_interval", "macro_f1_interval"):
        assert scores["test/model"][interval] == pytest.approx(scores["test/distinct"][interval])


def test_a_text_counts_with_its_commonest_label_whatever_the_order_of_the_file():
    rows = table(["a"] * 200 + ["b"] * 201, "a", key=[*range(200), *range(200), 0])
    kept, backwards = gate.distinct(rows), gate.distinct(rows[::-1].reset_index(drop=True))
    labels = dict(zip(kept["key"], kept["label"], strict=True))
    assert labels == dict(zip(backwards["key"], backwards["label"], strict=True))
    assert labels[0] == "b"
    assert 70 < Counter(labels.values())["a"] < 130


def rare(found, false_alarms):
    """Answers for 20 rows of a rare class, and 980 others."""
    return (
        ["b"] * found + ["a"] * (20 - found) + ["b"] * false_alarms + ["a"] * (980 - false_alarms)
    )


RARE = rare(20, 0)


@pytest.mark.parametrize(
    ("found", "false_alarms", "passes"),
    [(7, 3, True), (10, 25, True), (0, 0, False), (1, 30, False), (12, 500, False)],
)
def test_a_rare_class_is_judged_by_macro_f1(found, false_alarms, passes):
    rows = table(RARE, rare(found, false_alarms))
    assert gate.beats_majority(GateSettings(), "macro_f1", "test", rows)["passed"] == passes
    assert not gate.beats_majority(GateSettings(), "accuracy", "test", rows)["passed"]


@pytest.mark.slow
def test_guessing_does_not_pass_for_macro_f1_more_often_than_its_level():
    rng = np.random.default_rng(0)
    guesses = (table(LABELS[:60], rng.choice(["a", "b"], 60)) for _ in range(40))
    passes = [gate.beats_majority(GateSettings(), "macro_f1", "test", g)["passed"] for g in guesses]
    assert sum(passes) <= 3


def test_the_goal_decides_which_model_is_worse():
    timid, bold = rare(1, 0), rare(18, 38)
    assert failed(compared(table(RARE, bold, in_service=timid)))
    assert not failed(compared(table(RARE, bold, in_service=timid), goal="macro_f1"))
    said = failed(compared(table(RARE, timid, in_service=bold), goal="macro_f1"))
    ours, theirs = (sklearn.f1_score(RARE, each, average="macro") for each in (timid, bold))
    assert f"{ours:.1%} is worse than the {theirs:.1%}" in said["test_no_worse_than_in_service"]


def many_classes(lost, size=20):
    """150 classes. The model misses `lost` rows of one, and gets as many others newly right."""
    labels = [f"c{n // size}" for n in range(150 * size)]
    theirs = [
        "c0" if n % size == 0 and size <= n <= size * lost else x for n, x in enumerate(labels)
    ]
    return table(labels, ["c1"] * lost + labels[lost:], in_service=theirs)


@pytest.mark.parametrize(
    ("lost", "size", "passes"), [(7, 20, True), (14, 20, False), (7, 7, False), (3, 3, True)]
)
def test_a_class_that_is_lost_is_named_though_the_whole_is_as_good(lost, size, passes):
    said = failed(compared(many_classes(lost, size)))
    assert list(said) == ([] if passes else ["test_class_recall"])
    assert passes or f"'c0' from {size} to {size - lost} of {size}" in said["test_class_recall"]


def test_recall_may_be_traded_for_precision():
    labels = ["b"] * 100 + ["a"] * 900
    rows = table(labels, ["b"] * 80 + ["a"] * 920, in_service=["b"] * 400 + ["a"] * 600)
    assert not failed(compared(rows))


@pytest.mark.parametrize(("found", "passes"), [(100, True), (10, False)])
def test_rows_drawn_by_a_new_class_are_excused_only_if_it_is_learnt(found, passes):
    model = ["new"] * 20 + LABELS[20:] + ["new"] * found + ["a"] * (100 - found)
    rows = table(LABELS + ["new"] * 100, model, in_service=LABELS + ["a"] * 100)
    whole, _ = compared(rows, rivals_of(rows, new=["new"]))
    assert whole["passed"] == passes
    assert "98.0%" in whole["message"]
    assert "the same 1,000 test rows" in whole["message"]


def test_rows_that_the_rival_was_trained_on_are_left_out():
    def rows(unseen):
        # The rival remembers the others, and is otherwise as good as the model.
        model = wrong_on(range(0, 1000, 5), LABELS)
        theirs = model[:unseen] + LABELS[unseen:]
        return table(
            LABELS, model, in_service=theirs, unseen_by_in_service=np.arange(1000) < unseen
        )

    whole, _ = compared(rows(200))
    assert "80.0% is no worse than the 80.0%" in whole["message"]
    assert "only 19 of 1,000 test rows are fair" in failed(compared(rows(19)))["comparable"]

    # Without a record, all rows are used, which can only favour the rival.
    released = gate.Rivals({"in_service": Rival("in_service", 1, frozenset("ab"), recorded=False)})
    assert "test_no_worse_than_in_service" in failed(compared(rows(0), released))
    assert not failed(compared(rows(0).assign(model=LABELS), released))


def test_swapped_labels_are_caught_unless_the_test_rows_kept_theirs():
    rows = table(wrong_on(range(1000), LABELS), wrong_on(range(1000), LABELS), in_service=LABELS)
    rivals = rivals_of(rows)
    rivals.moves = Counter({("a", "b"): 90, ("a", "a"): 10, ("b", "b"): 100})
    assert "90 of 100 from 'a' to 'b'" in failed(compared(rows, rivals))["labels_kept"]
    assert not failed(compared(table(LABELS, LABELS, in_service=LABELS), rivals))


def test_a_fault_in_every_row_is_caught_by_the_score_that_the_rival_once_had(score):
    answers = wrong_on(range(350), LABELS)
    rows = table(LABELS, answers, in_service=answers)
    rival = rivals_of(rows).by_column["in_service"]
    scores = score(rows, rival)
    said = failed(comparison.score_kept("accuracy", {"accuracy": 0.9}, scores, rival))
    assert "65.0% is far below the 90.0%" in said["score_kept"]
    assert not failed(comparison.score_kept("accuracy", {"accuracy": 0.8}, scores, rival))


def test_near_copies_are_found_and_the_others_scored_apart(score):
    training = [
        "Your order 1234 for Ann has been shipped today",
        "请尽快退还我的订单款项",
        "help",
        "!",
    ]
    texts = [
        "your order A-99 for Bob has been shipped today",
        "请尽快退还我的订单款",
        "Your order has not come and I want my money",
        "help me please",
        "?",
    ]
    assert near_copies.are_near_copies(texts, training).tolist() == [1, 1, 0, 0, 0]

    rows = table(LABELS[:100], wrong_on(range(10), LABELS[:100]))
    novel = score(rows, near={n: n >= 20 for n in range(100)})["test/novel"]
    assert (novel["rows"], novel["accuracy"]) == (20, 0.5)
    assert "test/novel" not in views.views(rows, None, {n: n < 5 for n in range(100)})


def test_a_flawless_few_rows_do_not_promise_a_flawless_f1():
    assert percentile_interval(np.ones(500), 53) == pytest.approx([0.932, 1], abs=0.001)
    assert percentile_interval(np.zeros(500), 53) == pytest.approx([0, 0.068], abs=0.001)
