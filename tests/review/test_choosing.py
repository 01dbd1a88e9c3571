"""The out-of-fold scores, the estimate of wrong labels, and the rows to label next."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB
from textmill.modules.data.unlabelled import Unlabelled
from textmill.modules.models.encoder.head import Examples
from textmill.modules.models.encoder.self_training import with_guessed_rows
from textmill.modules.review import next_rows, opinion, out_of_fold
from textmill.modules.tasks import SingleLabel


@pytest.fixture
def random():
    return np.random.default_rng(0)


def model_of(probabilities):
    def classify(texts):
        return ["abc"[n] for n in probabilities(texts).argmax(1)], probabilities(texts).max(1)

    return SimpleNamespace(probabilities=probabilities, classify=classify)


def words(random, rows):
    lengths = random.integers(0, 12, rows)
    ids = random.integers(0, 300, lengths.sum())
    return out_of_fold.word_features([(ids, np.append(0, np.cumsum(lengths)))])


def test_naive_bayes_scores_each_row_as_a_model_fitted_without_it(random):
    features, labels = words(random, 80), random.integers(0, 3, 80)
    scores = out_of_fold.naive_bayes(features, np.eye(3, dtype=np.float32)[labels])
    for row in (0, 41, 79):
        others = np.arange(80) != row
        model = MultinomialNB(alpha=0.2).fit(features[others], labels[others])
        assert scores[row] == pytest.approx((features[row] @ model.feature_log_prob_.T)[0], 1e-4)


def test_vector_ridge_scores_each_row_as_a_model_fitted_without_it(random):
    vectors, targets = random.normal(size=(60, 1, 9)), np.eye(3)[random.integers(0, 3, 60)]
    scores = out_of_fold.vector_ridge(vectors, targets)
    centred = (vectors - vectors.mean(0))[:, 0]
    inputs = np.c_[centred / np.linalg.norm(centred, axis=1, keepdims=True), np.ones(60)]
    model = Ridge(0.7, fit_intercept=False).fit(inputs[1:], targets[1:])
    assert np.sinh(scores[0]) * 0.15 == pytest.approx(model.predict(inputs[:1])[0], abs=1e-4)


def test_word_ridge_learns_nothing_of_a_row_from_its_own_label(random):
    labels = random.integers(0, 2, 1000)
    scores = out_of_fold.word_ridge(words(random, 1000), np.eye(2, dtype=np.float32)[labels])
    assert np.mean(scores.argmax(1) == labels) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("share", [0, 0.1])
def test_the_estimate_counts_wrong_labels_and_not_hard_texts(random, share):
    logits = 4 * random.normal(size=(6000, 4))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(1)
    assert np.mean(truth != logits.argmax(1)) > 0.15
    labels = np.where(random.random(6000) < share, (truth + random.integers(1, 4, 6000)) % 4, truth)
    found = opinion.joined([logits, random.normal(size=logits.shape)], labels)
    assert found.wrong_share == pytest.approx(share, abs=0.015)


def test_the_next_rows_are_unsure_and_not_all_alike():
    texts = [f"where is my parcel {n}" for n in range(6)] + ["reset the password", "reset password"]
    probabilities = [[0.5, 0.5, 0]] * 6 + [[0, 0.45, 0.55]] * 2 + [[0.98, 0.01, 0.01]] * 20
    chosen = next_rows.choose(texts + ["an easy one"] * 20, np.array(probabilities), 2)
    assert chosen[0] < 6 <= chosen[1] < 8


@pytest.mark.parametrize(("count", "every"), [(1, 1), (1, 5), (30, 5), (2000, 5)])
def test_rows_bound_for_the_test_are_taken_as_they_come(count, every):
    def probabilities(texts):
        first = np.array([int(text) / 4000 for text in texts])
        return np.stack([first, 1 - first], 1)

    rows = [Unlabelled(str(n), f"f:{n}", (n + 1) % every == 0) for n in range(count)]
    listed = next_rows.listing(rows, model_of(probabilities), "single_label")
    assert len({row["text"] for row in listed}) == min(count, 200)
    for_test = [row["text"] for row in listed if row["why"] != "unsure"]
    assert for_test == [row.text for row in rows[:200] if row.is_for_test]
    assert all(int(row["text"]) >= count - 1000 for row in listed if row["why"] == "unsure")


def test_self_training_adds_the_surer_half_of_each_class(random):
    def vectors(labels, spread):
        noise = random.normal(size=(len(labels), 1, 8)) * np.reshape(spread, (-1, 1, 1))
        return (np.eye(8)[labels][:, np.newaxis] + noise).astype(np.float32)

    labels, hidden = np.arange(30) % 2, np.repeat([0, 1], [160, 40])
    unlabelled = vectors(hidden, np.tile([0.02, 0.4], 100))
    examples = Examples(vectors(labels, 0.05), labels, SingleLabel(), np.ones(2))
    rows, guessed, *_ = with_guessed_rows(examples, unlabelled, 0)
    assert np.array_equal(guessed[:30], labels)
    assert np.bincount(guessed[30:]) == pytest.approx([80, 20], abs=4)
    assert np.array_equal(rows[30:, 0, :2].argmax(1), guessed[30:])


def test_a_first_round_takes_easy_classes_too():
    def probabilities(texts):
        found = [[0, 0, 1.0] if "easy" in text else [0.5, 0.5, 0] for text in texts]
        return np.reshape(found, (-1, 3))

    model = model_of(probabilities)
    rows = [Unlabelled(f"{'hard' if n % 3 else 'easy'} text{n}", "f:1", False) for n in range(1500)]
    for first_round in (True, False):
        listed = next_rows.listing(rows, model, "single_label", first_round=first_round)
        assert ("c" in [row["suggested"] for row in listed[:5]]) == first_round
