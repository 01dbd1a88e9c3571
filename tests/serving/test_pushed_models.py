"""What holds for the pushed model of every family."""

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from made_up import SECRET
from sklearn import metrics
from textmill.modules.models import FAMILIES
from textmill.serving import Classifier


@pytest.fixture(scope="module", params=[*FAMILIES, "embedding/keras"])
def model(request, pushed):
    return pushed(request.param)


@pytest.fixture(scope="module")
def classifier(model):
    return Classifier(model.folder)


def test_it_learns_and_answers_new_sentences(model, classifier):
    assert model.summary["test"]["accuracy"] > 0.95
    texts = ["please refund my invoice payment", "crash and timeout error again"]
    assert [answer.label for answer in classifier.predict(texts)] == ["billing", "outage"]


def test_tensorflows_python_loads_it_and_agrees(model, classifier):
    texts = list(model.predictions["text"])
    served = tf.saved_model.load(str(model.folder)).signatures["serving_default"](
        tf.constant(texts)
    )
    np.testing.assert_allclose(served["probabilities"], classifier.probabilities(texts), atol=1e-5)


def test_the_scores_are_scikit_learns_on_the_pushed_models_answers(model, classifier):
    table, test = model.predictions, model.summary["test"]
    answers = [answer.label for answer in classifier.predict(table["text"])]
    assert answers == table["model"].tolist()
    assert test["accuracy"] == pytest.approx(metrics.accuracy_score(table["label"], answers))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ÉCOLE", "école"),
        ("e\u0301cole", "école"),
        ("don’t", "don't"),
        ("refund\u00a0invoice", "refund invoice"),
        ("login😍", "login 😍"),
        ("refund\n", "refund"),
    ],
)
def test_spellings_of_the_same_words_score_the_same(classifier, one, other):
    first, second, nothing = classifier.probabilities([one, other, ""])
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert not np.allclose(first, nothing, atol=1e-4)


@pytest.mark.parametrize(
    "texts", [[""], ["   "], ["!!!"], ["zzyzx qwfp"], [b"\xff\xfe bad", "\x00"]]
)
def test_texts_without_known_words_get_probabilities(classifier, texts):
    np.testing.assert_allclose(classifier.probabilities(texts).sum(1), 1, atol=1e-5)


def test_no_texts_get_no_answers(classifier):
    assert classifier.probabilities([]).shape == (0, 3)


def test_a_score_does_not_depend_on_the_batch(classifier):
    alone = classifier.probabilities(["my password is slow"])
    batched = classifier.probabilities(["", "my password is slow", "refund é " * 3000])
    np.testing.assert_allclose(batched[1], alone[0], atol=1e-5)


def test_the_explanation_names_the_word_that_decides(classifier):
    text = "hello please refund the invoice for today thanks"
    explanation = classifier.explain(text)
    assert explanation.label == classifier.predict(text).label == "billing"
    assert [text[w.start : w.start + len(w.word)] for w in explanation.words] == text.split()
    assert max(explanation.words, key=lambda word: word.share).word in ("refund", "invoice")
    assert sum(abs(word.share) for word in explanation.words) == pytest.approx(1)


def test_no_word_of_the_training_texts_is_readable_in_the_folder(model):
    content = b"".join(path.read_bytes() for path in model.folder.rglob("*") if path.is_file())
    assert b"billing" in content, "class names are"
    assert [word for word in (SECRET, "overcharged", "宕机") if word.encode() in content] == []


def test_a_data_frame_is_read_by_the_columns_of_training(classifier):
    frame = pd.DataFrame({"id": [7, 8], "body": ["refund my invoice", np.nan]})
    assert classifier.predict(frame) == classifier.predict(["refund my invoice", ""])
