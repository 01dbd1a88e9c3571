import numpy as np
import pytest
import tensorflow as tf
from encoded import corpora, words_of
from made_up import tickets
from scipy.special import softmax
from textmill.modules.models.sureness import SureRule
from textmill.modules.tasks.calibration import HeldOutLogits
from textmill.modules.tasks.single_label import BestClass
from textmill.modules.text import language
from textmill.modules.text.familiarity import Familiarity


@pytest.fixture(scope="module")
def graph_and_familiarity(tmp_path_factory):
    rows = tickets(300)
    # Foreign words turn up in any large vocabulary, rarely.
    rare = " ".join(f"word{number}" for number in range(3000))
    rows[0]["body"] += f" {rare} ich habe mein passwort vergessen"
    train, validation = corpora(tmp_path_factory.mktemp("rows"), rows, tickets(100, seed=1))
    return train.graph, Familiarity.of(len(train.graph.words), validation.batches())


def fitted(logits, labels, precision, familiarity):
    return SureRule.fit(BestClass(), HeldOutLogits(logits, labels), precision, familiarity)


def scored(rows, seed, classes=20):
    labels = np.arange(rows) % classes
    noise = np.random.default_rng(seed).normal(size=(rows, classes))
    return (3 * (3 * np.eye(classes)[labels] + noise)).astype(np.float32), labels


def sure_of(rule, graph, logits, texts=None):
    tokens = graph(tf.constant(texts or ["please refund my invoice"] * len(logits)))
    return rule(BestClass().evidence(logits), softmax(logits, axis=1).max(1), tokens).numpy()


@pytest.mark.parametrize("precision", [0.9, 0.98])
def test_sure_answers_keep_their_precision_on_new_rows(graph_and_familiarity, precision):
    graph, familiarity = graph_and_familiarity
    rule, (logits, labels) = fitted(*scored(3000, 0), precision, familiarity), scored(9000, 1)
    sure, right = sure_of(rule, graph, logits), logits.argmax(1) == labels
    assert right.mean() < 0.88
    assert precision - 0.005 < right[sure].mean() < precision + 0.02
    assert sure.mean() > 0.45


def test_too_few_rows_promise_nothing(graph_and_familiarity):
    graph, familiarity = graph_and_familiarity
    flawless = 30 * np.eye(20, dtype=np.float32)
    rule = fitted(flawless, np.arange(20), 0.95, familiarity)
    assert rule.least_confidence is None
    assert not sure_of(rule, graph, flawless).any()


def test_a_confident_answer_without_evidence_is_not_sure(graph_and_familiarity):
    graph, familiarity = graph_and_familiarity
    logits, labels = scored(3000, 0)
    rule = fitted(logits + 20 * np.eye(20)[labels], labels, 0.95, familiarity)
    weak_and_strong = np.outer([8, 30], np.eye(20)[0]).astype(np.float32)
    assert softmax(weak_and_strong, axis=1).max(1).min() > 0.99
    assert sure_of(rule, graph, weak_and_strong).tolist() == [False, True]


def test_texts_unlike_the_training_texts_are_never_sure(graph_and_familiarity):
    graph, familiarity = graph_and_familiarity
    rule = fitted(*scored(3000, 0), 0.9, familiarity)
    strange = ["", " !! ", "مرحبا بالعالم", "xqzt vbnm refund", "ich habe mein passwort vergessen"]
    usual = ["refund", "please refund my invoice, Xavier"]
    certain = np.tile(40 * np.eye(20, dtype=np.float32)[0], (7, 1))
    assert sure_of(rule, graph, certain, strange + usual).tolist() == [False] * 5 + [True] * 2


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Why is my card not working at the café? 😍", True),
        ("Warum ist die Karte in dem Laden nicht gegangen?", False),
        ("Почему моя карта не работает?", False),
        ("Why is my card declined? ¿Por qué no funciona la tarjeta?", False),
    ],
)
def test_english_is_told_from_other_languages_and_from_a_mix(text, english):
    [words] = words_of([text])
    signs = np.bincount(language.kinds_of(words)[2:], minlength=3)
    assert language.is_english(english=signs[0], foreign=signs[1], words=len(words)) == english
