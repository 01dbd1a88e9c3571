"""TFMA's scores and the gate's verdicts, where a row has any number of labels."""

import json
from collections import Counter
from itertools import combinations, compress
from types import SimpleNamespace

import numpy as np
import pytest
from prediction_tables import compared, failed, rivals_of, scored, table
from sklearn import metrics as sklearn
from textmill.modules.evaluation import gate
from textmill.modules.evaluation.constant_answer import best_constant
from textmill.modules.evaluation.matches import cells_of
from textmill.modules.evaluation.scoring import SCORERS
from textmill.modules.evaluation.settings import GateSettings
from textmill.modules.evaluation.sure_check import sure_precision
from textmill.modules.label_sets import NO_CLASS, packed
from textmill.modules.monitoring import two_versions

TASK = "multi_label"
NAMES = ["01", "1", "a, b", "never given", "never true", "é NA"]
# How common each of ten classes is.
SHARES = np.array([0.5, 0.4, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1, 0.05, 0.02])


def labels_of(flags, names=None):
    return [packed(compress(names or "abcdefghij", row)) for row in flags]


def truth(rng, rows=1000):
    return rng.random((rows, len(SHARES))) < SHARES


def model_of(flags, rng, missed=0.15):
    """It misses this share of each class, and wrongly adds about as many rows."""
    return flags ^ (rng.random(flags.shape) < np.where(flags, missed, missed * SHARES))


def against(flags, ours, theirs, goal="micro_f1", new=()):
    rows = table(labels_of(flags), labels_of(ours), in_service=labels_of(theirs))
    return compared(rows, rivals_of(rows, new, TASK), goal)


def beats(flags, answers, goal):
    rows = table(labels_of(flags), labels_of(answers))
    return gate.beats_majority(GateSettings(), goal, "test", rows, TASK)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    rng = np.random.default_rng(0)
    flags = rng.random((400, 6)) < [0.5, 0.2, 0.1, 0.05, 0, 0.02]
    answers = (flags ^ (rng.random(flags.shape) < 0.1)) & [True, True, True, False, True, True]
    regions = rng.choice(["", "1", "1.0", "eu"], 400)
    regions[np.flatnonzero(~flags.any(1) & ~answers.any(1))[0]] = "nil"
    rows = table(labels_of(flags, NAMES), labels_of(answers, NAMES), slice_0=regions)
    scores = scored(tmp_path_factory.mktemp("tfma"), rows, task=TASK)
    return SimpleNamespace(flags=flags, answers=answers, rows=rows, scores=scores)


@pytest.mark.parametrize("by", ["TFMA", "counting"])
def test_the_scores_are_scikit_learns(measured, by):
    scores = measured.scores["test/model"]
    if by == "counting":
        cells = cells_of(measured.rows, "label", "model")
        scores = SCORERS[TASK].scores(cells, SCORERS[TASK].counted(cells), 400)
    flags, answers = measured.flags, measured.answers
    expected = sklearn.classification_report(
        flags, answers, target_names=NAMES, output_dict=True, zero_division=0
    )
    assert scores["exact_match"] == pytest.approx(sklearn.accuracy_score(flags, answers))
    for average in ("micro", "macro", "weighted"):
        assert scores[f"{average}_f1"] == pytest.approx(expected[f"{average} avg"]["f1-score"])
    for key in ("micro_f1", "macro_f1", "accuracy"):
        assert scores[f"{key}_interval"][0] < scores[key] < scores[f"{key}_interval"][1]
    assert list(scores["classes"]) == NAMES
    counts = sklearn.multilabel_confusion_matrix(flags, answers)
    for (name, found), [[_, added], [_, right]] in zip(
        scores["classes"].items(), counts, strict=True
    ):
        theirs = [expected[name][key] for key in ("support", "precision", "recall", "f1-score")]
        assert list(found.values()) == pytest.approx([*theirs, right, added])
    assert "u001f" not in json.dumps(scores)


def test_the_interval_holds_the_macro_f1_of_a_long_tail():
    cells = {("common", "common"): 100} | {(f"rare {n}", NO_CLASS): 1 for n in range(200)}
    scores = SCORERS[TASK].scores(cells, SCORERS[TASK].counted(cells), 300)
    low, high = scores["macro_f1_interval"]
    assert low < scores["macro_f1"] == pytest.approx(1 / 201) and scores["macro_f1"] < high


def test_each_slice_has_its_scores(measured):
    slices = measured.scores["test/model"]["slices"]["region"]
    assert len(slices) == 5
    for value, found in slices.items():
        rows = (measured.rows["slice_0"] == value).to_numpy()
        both = measured.flags[rows], measured.answers[rows]
        micro = sklearn.f1_score(*both, average="micro", zero_division=0)
        expected = {
            "rows": rows.sum(),
            "accuracy": sklearn.accuracy_score(*both),
            "micro_f1": micro,
        }
        assert found == pytest.approx(expected)


def test_the_floor_on_micro_f1(measured):
    micro = measured.scores["test/model"]["micro_f1"]

    def failures(floor):
        settings, rows = GateSettings(min_micro_f1=floor), measured.rows
        return failed(
            gate.judge(settings, "micro_f1", rows, measured.scores, gate.Rivals(), (), TASK)
        )

    assert not failures(micro - 0.001)
    assert f"micro-F1 is {micro:.2%}, below" in failures(micro + 0.001)["test_min_micro_f1"]


@pytest.mark.slow
def test_rows_with_no_class_at_all_score_nothing_and_are_rejected(tmp_path):
    rows = table([NO_CLASS] * 30, NO_CLASS)
    scores = scored(tmp_path, rows, task=TASK)
    assert [scores["test/model"][key] for key in ("micro_f1", "macro_f1", "accuracy")] == [0, 0, 1]
    checks = gate.judge(GateSettings(), "micro_f1", rows, scores, gate.Rivals(), (), TASK)
    assert list(failed(checks)) == ["test_beats_majority"]


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_no_constant_set_beats_the_one_that_is_found(average):
    flags = truth(np.random.default_rng(0), 200)[:, ::2]
    sets = (list(each) for size in range(6) for each in combinations(range(5), size))
    constants = (np.tile(np.isin(range(5), each), (200, 1)) for each in sets)
    best = max(sklearn.f1_score(flags, c, average=average, zero_division=0) for c in constants)
    assert best_constant(f"{average}_f1", flags.sum(0), 200).score == pytest.approx(best)


@pytest.mark.parametrize("goal", ["micro_f1", "macro_f1", "accuracy"])
def test_only_a_model_that_reads_the_text_beats_the_trivial_one(goal):
    rng = np.random.default_rng(0)
    flags = truth(rng, 150)
    assert beats(flags, model_of(flags, rng), goal)["passed"]
    blind = [np.tile(least <= SHARES, (150, 1)) for least in (0, 0.2, 0.3, 1)]
    for answers in [*blind, rng.permutation(flags), blind[2] | truth(rng, 150)]:
        assert not beats(flags, answers, goal)["passed"]


def test_the_message_names_the_constant_set():
    flags = np.array([[1, 1, 0]] * 40 + [[1, 0, 1]] * 10, bool)
    said = beats(flags, flags, "micro_f1")["message"]
    assert (
        "micro-F1 of 100.0% on 50 test rows clearly beats the 90.0% of always answering 'a' + 'b'"
        in said
    )


@pytest.mark.parametrize("goal", ["micro_f1", "macro_f1"])
@pytest.mark.slow
def test_a_weaker_model_is_rejected_and_equal_ones_seldom_are(goal):
    rng = np.random.default_rng(0)
    flags = truth(rng, 500)
    theirs, weaker = model_of(flags, rng), model_of(flags, rng, missed=0.27)
    scores = [sklearn.f1_score(flags, each, average=goal[:5]) for each in (weaker, theirs)]
    said = failed(against(flags, weaker, theirs, goal))["test_no_worse_than_in_service"]
    assert "{:.1%} is worse than the {:.1%}".format(*scores) in said
    equals = (against(flags, model_of(flags, rng), model_of(flags, rng), goal) for _ in range(8))
    assert sum(bool(failed(checks)) for checks in equals) <= 1


@pytest.mark.parametrize(("fault", "name"), [("lost", "recall"), ("flooded", "precision")])
def test_a_broken_class_is_named_though_the_whole_is_as_good(fault, name):
    rng = np.random.default_rng(0)
    flags = truth(rng)
    theirs, ours = model_of(flags, rng), model_of(flags, rng, missed=0.12)
    ours[:, -1] = False if fault == "lost" else ours[:, -1] | (rng.random(1000) < 0.05)
    [(check, message)] = failed(against(flags, ours, theirs)).items()
    assert check == f"test_class_{name}"
    assert "clearly falls: 'j' " in message


@pytest.mark.parametrize("new", [[], ["j"]])
def test_a_class_with_no_f1_to_lose_may_not_flood_the_answers(new):
    rng = np.random.default_rng(0)
    flags = truth(rng)
    theirs = model_of(flags, rng) & (SHARES[-1] < SHARES)
    ours = theirs.copy()
    ours[:, -1] = rng.random(1000) < 0.3
    assert list(failed(against(flags, ours, theirs, "macro_f1", new))) == ["test_class_precision"]
    ours[:, -1] = flags[:, -1] | (rng.random(1000) < 0.06)
    assert not failed(against(flags, ours, theirs, "macro_f1", new))


def test_swapped_tags_are_caught_though_no_row_has_one_alone():
    before = ["ac", "bc"] * 50
    rows = table([packed(x) for x in before[::-1]], "c", in_service=[packed(x) for x in before])
    rivals = rivals_of(rows, task=TASK)
    rivals.moves = Counter({("a", "b"): 90, ("a", "a"): 10, ("c", "c"): 200})
    assert "90 of 100 from 'a' to 'b'" in failed(compared(rows, rivals))["labels_kept"]
    assert "labels_kept" not in failed(compared(rows.assign(label=rows["in_service"]), rivals))


def test_evaluate_compares_two_versions_by_micro_f1_and_not_by_exact_match():
    # The older one is right on 40 rows and empty on 60. The newer misses one class of three.
    rows = {
        (packed("abc"), old, packed("ab")): n for old, n in ((packed("abc"), 40), (NO_CLASS, 60))
    }
    said = two_versions.compared(2, 1, rows, TASK)
    assert "is clearly better than version 1: its micro-F1 is 80.0% against 57.1%" in said
    turned = {(label, new, old): count for (label, old, new), count in rows.items()}
    assert "is clearly worse than" in two_versions.compared(2, 1, turned, TASK)


def test_a_threshold_may_trade_recall_for_precision():
    flags = np.arange(1000)[:, None] < [100, 500]
    bold, timid = (np.arange(1000)[:, None] < [rows, 500] for rows in (140, 70))
    for ours, theirs in ((bold, timid), (timid, bold)):
        assert not [name for name in failed(against(flags, ours, theirs)) if "class" in name]


def test_a_new_class_on_every_row_hides_nothing():
    rng = np.random.default_rng(0)
    flags = truth(rng)
    theirs = model_of(flags, rng)
    ours = theirs.copy()
    flags[:, 0], ours[:, 0], theirs[:, 0] = True, True, False
    whole, *others = against(flags, ours, theirs, new=["a"])
    assert "no worse than" in whole["message"]
    assert "the same 1,000 test rows. Only the classes that both know" in whole["message"]
    assert not failed(others)
    ours[:, 5] = False
    assert "'f' from" in failed(against(flags, ours, theirs, new=["a"]))["test_class_recall"]
    assert list(failed(against(flags, ours, theirs, new="abcdefghij"))) == ["comparable"]


def test_must_pass_wants_exactly_the_classes_listed():
    model = SimpleNamespace(classify=lambda texts: (np.array(list(map(packed, texts))), None))
    wanted = {"ab": ["old", "a"], "a": "a", "": [], "abc": ["a", "b"], "c": []}
    checks = list(gate.must_pass(GateSettings(must_pass=wanted), model, {"old": "b"}))
    assert [check["passed"] for check in checks] == [True, True, True, False, False]
    assert checks[3]["message"] == "'abc' must be 'a' + 'b', and the model says 'a' + 'b' + 'c'."
    assert checks[4]["message"] == "'c' must be no class, and the model says 'c'."


@pytest.mark.parametrize(("label", "passes"), [("ab", False), ("", False), ("az", True)])
def test_a_sure_answer_must_have_the_whole_set_right_if_it_was_taught(label, passes):
    rows = table(["a"] * 100 + [packed(label)] * 50, "a")
    [check] = sure_precision({"classes": ["a", "b"], "sure": {"precision": 0.95}}, rows)
    assert check["passed"] == passes
