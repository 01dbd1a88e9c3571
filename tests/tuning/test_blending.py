from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from encoded import corpora, fitting, logits_of
from made_up import tickets
from textmill.modules.models import Encoder, NaiveBayes, Svm
from textmill.modules.models.blend import Blend, Stage, _cascade
from textmill.modules.models.predictor import Predictor, Texts
from textmill.modules.tasks import SingleLabel
from textmill.modules.tasks.calibration import Calibration
from textmill.modules.tuning import blending, choice
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.trials import Trial

ROWS, CLASSES = 4000, 5
LABELS = np.arange(ROWS) % CLASSES


class Rows(HeldOut):
    task, labels, rarity = SingleLabel(), LABELS, np.zeros(CLASSES, np.float32)


HELD_OUT = Rows([])


def trial(family, skill, seed, megabytes=1):
    """Its mistakes are independent of any other's, and its logits are true log-odds."""
    noise = np.random.default_rng(seed).normal(size=(ROWS, CLASSES))
    logits = (skill * (skill * np.eye(CLASSES)[LABELS] + noise)).astype(np.float32)
    return Trial(
        family.name,
        family.model_dump(mode="json"),
        "accuracy",
        scores=HELD_OUT.score(logits, Calibration()),
        megabytes=megabytes,
        work=megabytes * 100_000,
        texts_per_second=1000 / megabytes,
        held_out=logits,
    )


@pytest.fixture(scope="module")
def members():
    trials = [
        trial(Encoder(encoder="a/large"), 2, seed=0, megabytes=100),
        trial(Svm(), 2.5, seed=1),
        trial(Svm(c=9), 1, seed=2),
        trial(Encoder(encoder="a/small"), 1.5, seed=3, megabytes=50),
    ]
    return blending.members_among(trials)


def test_a_blend_beats_its_members_and_spares_the_encoders_many_texts(members):
    assert [member.title for member in members] == ["svm", "a/small", "a/large"]
    blend = blending.blend(members, HELD_OUT, 0.9)
    accuracy = blend.scores["validation_accuracy"]
    assert accuracy > max(member.scores["validation_accuracy"] for member in members) + 0.05
    ideal = sum(member.held_out for member in members)
    assert accuracy == pytest.approx(np.mean(ideal.argmax(1) == LABELS), abs=0.004)
    assert blend.scores["answered_by_stage"][-1] < 0.6
    assert choice.best([*members, blend]) is blend


def test_a_blend_keeps_the_lean_that_the_user_set(members):
    leaning = [replace(each, settings=each.settings | {"lean": 0.7}) for each in members]
    assert blending.blend(leaning, HELD_OUT, 0.9).final.lean == 0.7


def test_an_encoder_that_adds_nothing_is_left_out(members):
    useless = trial(Encoder(encoder="a/useless"), 1, seed=4, megabytes=100)
    useless.held_out = np.roll(useless.held_out, 1, axis=0)
    assert len(blending.blend([*members[:2], useless], HELD_OUT, 0.9).final.stages) == 2
    assert blending.blend([members[0], useless], HELD_OUT, 0.9) is None


def test_the_graph_gives_the_scores_that_were_judged_whatever_the_batch(members):
    blend = blending.blend(members, HELD_OUT, 0.9)
    asked = []

    def predictor(member):
        def logits(texts):
            asked.append(len(texts.raw))
            return tf.gather(member.held_out, texts.raw)

        return Predictor(None, logits, [])

    def served(rows):
        predictors = list(map(predictor, members))
        texts = Texts(tf.constant(rows), None)
        return (
            _cascade(blend.final.stages, predictors, Rows.task.margins, [], texts)
            / blend.final.temperature
        )

    np.testing.assert_allclose(served(np.arange(ROWS)), blend.held_out, atol=1e-4)
    assert ROWS == asked[0] > asked[1] > asked[2]
    for row in range(30):
        np.testing.assert_allclose(served([row]), blend.held_out[[row]], atol=1e-4)


def test_the_fitted_blend_weighs_its_members_calibrated_scores(tmp_path):
    [corpus] = corpora(tmp_path, tickets(90))
    members = [Svm(temperature=0.1), NaiveBayes(temperature=4)]
    stages = [
        Stage(model=member.name, settings=member.model_dump(), weights=weights)
        for member, weights in zip(members, [(1,), (0.5, 0.25)], strict=True)
    ]
    svm, bayes, blend = (
        logits_of(next(family.fit(fitting(corpus))), corpus)
        for family in (*members, Blend(stages=stages))
    )
    np.testing.assert_allclose(blend, 0.5 * svm / 0.1 + 0.25 * bayes / 4, atol=1e-4)


def test_a_higher_precision_sends_more_texts_on(members):
    low, high = (blending.blend(members, HELD_OUT, precision) for precision in (0.9, 0.9995))
    assert high.scores["answered_by_stage"][0] < low.scores["answered_by_stage"][0] - 0.1
