"""Several labels a row, from the families' training to the decision."""

import numpy as np
import pytest
import tensorflow as tf
from encoded import corpora
from made_up import tagged_tickets
from scipy.special import expit
from sklearn.metrics import f1_score
from textmill.modules.errors import InputError
from textmill.modules.label_sets import NO_CLASS
from textmill.modules.models import BagOfWords, Cnn, Embedding, Logistic, NaiveBayes, Svm
from textmill.modules.tasks import MultiLabel, SingleLabel
from textmill.modules.tasks.calibration import ABSENT, Calibration, HeldOutLogits
from textmill.modules.tasks.chosen_classes import ChosenClasses
from textmill.modules.tuning import final_fit
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.search import Search


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    rows = (tagged_tickets(size, seed=size, noise=0.05) for size in (1500, 600, 1400))
    return corpora(tmp_path_factory.mktemp("tags"), *rows)


@pytest.mark.parametrize(
    "family",
    [
        NaiveBayes(),
        Logistic(),
        Svm(evidence=0.5, class_weights="balanced"),
        Embedding(dimension=16, units=16, learning_rate=0.02, epochs=4, anneal=True),
        BagOfWords(units=32, learning_rate=0.01, anneal=True),
        Cnn(filters=16, dimension=16, learning_rate=0.01, epochs=2, anneal=True),
    ],
    ids=lambda family: family.name,
)
def test_every_word_family_learns_calibrated_tags(tmp_path, parts, family):
    train, validation, unseen = parts
    [trial] = Search(HeldOut.validation(train, validation), 42, "micro_f1", tmp_path).run([family])
    tried = HeldOutLogits(trial.held_out, validation.labels)
    final = final_fit.fit(trial.final, train, validation, tried, seed=42, goal="micro_f1")
    logits = tf.constant(final.predictor.score(unseen.texts()))
    answer = train.task.decision(final.held_out, final.family.calibration)(logits, train.classes)

    right = (answer["chosen"].numpy() == unseen.labels).all(1)
    assert right.mean() > 0.75
    assert np.mean(answer["confidence"]) == pytest.approx(right.mean(), abs=0.06)
    assert expit(logits).mean(0) == pytest.approx(unseen.labels.mean(0), abs=0.05)


# From half of the rows down to one in 500, and from easy to hard.
SHARES, SKILLS = np.geomspace(0.5, 0.002, 12), np.tile([4.0, 2.0], 6)
RARITY = np.log(SHARES[0] / SHARES)


def scored(rows, seed):
    """Scores on a scale of their own, the labels, and each one's true probability."""
    random = np.random.default_rng(seed)
    labels = random.random((rows, len(SHARES))) < SHARES
    scores = SKILLS * labels + random.normal(size=labels.shape)
    truth = expit(SKILLS * scores - SKILLS**2 / 2 + np.log(SHARES / (1 - SHARES)))
    return HeldOutLogits(np.float32(scores / 7 - 1), labels), truth


def calibrated(goal, rows=5000, **given):
    return MultiLabel().calibration(scored(rows, 0)[0], RARITY, goal, Calibration(**given))


def test_each_class_gets_its_true_probabilities():
    new, truth = scored(5000, 1)
    probabilities = expit(calibrated("micro_f1").applied(new.logits))
    assert np.abs(probabilities - truth).mean(0).max() < 0.015


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_thresholds_beat_even_odds_on_new_rows_by_the_scores_of_scikit_learn(average):
    calibration, (new, _) = calibrated(f"{average}_f1"), scored(50_000, 1)
    logits = HeldOutLogits(calibration.applied(new.logits), new.labels)
    fitted, even = (MultiLabel().score(logits, bars) for bars in (calibration.bars, 0))
    assert fitted["validation_macro_f1"] > even["validation_macro_f1"] + 0.01
    assert fitted["validation_micro_f1"] > even["validation_micro_f1"] - 0.015
    theirs = f1_score(new.labels, logits.logits >= calibration.bars, average=average)
    assert fitted[f"validation_{average}_f1"] == pytest.approx(theirs)


def test_a_class_with_few_rows_stays_near_the_common_threshold():
    def gap(rows):
        *_, easy, hard = calibrated("macro_f1", rows).threshold
        return abs(easy - hard)

    assert gap(300) < 0.05
    assert gap(100_000) > 0.2


def test_classes_that_a_fold_never_saw_do_not_upset_the_others():
    (logits, labels), _ = scored(5000, 0)
    logits[:, 6:] = ABSENT
    upset = MultiLabel().calibration(
        HeldOutLogits(logits, labels), RARITY, "micro_f1", Calibration()
    )
    new, truth = scored(5000, 1)
    assert np.abs(expit(upset.applied(new.logits)) - truth).mean(0)[:6].max() < 0.015


def test_held_out_rows_are_not_flattered_by_their_own_calibration():
    def useless(seed):
        random = np.random.default_rng(seed)
        return HeldOutLogits(
            np.float32(random.normal(size=(200, 300))), random.random((200, 300)) < 0.01
        )

    task, held_out, new = MultiLabel(), useless(0), useless(1)
    calibration = task.calibration(held_out, np.zeros(300), "micro_f1", Calibration())

    def loss(logits):
        return task.score(held_out._replace(logits=logits))["validation_loss"]

    honest = loss(calibration.applied(new.logits)[:, ::-1])
    flattered, told = (
        loss(calibration.applied(held_out.logits)),
        loss(task.calibrated(held_out, calibration)),
    )
    assert flattered < honest - 1
    assert told == pytest.approx(honest, abs=0.3)


def test_confidence_allows_for_classes_that_exclude_each_other():
    def one_of_six(seed):
        random = np.random.default_rng(seed)
        labels = np.eye(6, dtype=bool)[random.integers(6, size=4000)]
        scores = 2 * labels + random.normal(size=labels.shape)
        return HeldOutLogits(np.float32(2 * scores - 2 - np.log(5)), labels)

    fitted = MultiLabel().decision(one_of_six(0), Calibration(threshold=0.3))
    confidence, right = fitted.judged(one_of_six(1))
    as_if_independent, _ = ChosenClasses(fitted.thresholds, False).judged(one_of_six(1))
    sure = confidence > 0.5
    assert confidence[sure].mean() == pytest.approx(right[sure].mean(), abs=0.03)
    assert confidence[~sure].mean() == pytest.approx(right[~sure].mean(), abs=0.05)
    assert as_if_independent[sure].mean() < right[sure].mean() - 0.1


def test_a_given_threshold_is_kept_and_a_list_must_fit_the_classes():
    assert calibrated("micro_f1", threshold=0.8).threshold == 0.8
    with pytest.raises(InputError, match="has 2 values, and there are 12 classes"):
        calibrated("micro_f1", threshold=(0.2, 0.8))
    one_each = HeldOutLogits(np.eye(2), np.arange(2))
    with pytest.raises(InputError, match="for rows with several labels"):
        SingleLabel().calibration(one_each, np.zeros(2), "accuracy", Calibration(threshold=0.8))


@pytest.mark.parametrize(("stored", "given"), [(["a", NO_CLASS], ""), (["a", "b"], "b")])
def test_an_empty_answer_is_given_only_if_some_training_row_has_no_class(stored, given):
    task, logits = MultiLabel().suiting(iter(stored)), np.float32([[-3, -1, -2], [1, -1, 2]])
    answer = ChosenClasses((0.5,) * 3, task.at_least_one)(tf.constant(logits), ["a", "b", "c"])
    assert answer["labels"].numpy().astype(str).tolist() == [[given, "", ""], ["c", "a", ""]]
    assert np.array_equal(answer["chosen"], task.answers(logits))
