"""Suspect labels and the rows to label next, where a row has any number of classes."""

import numpy as np
import pytest
from scipy.special import expit
from textmill.modules.evaluation.label_doubt import chance_of_being_right
from textmill.modules.review import next_rows, suspects, tag_opinion

ROWS, CLASSES = 4000, 12


def scores_and_labels():
    random = np.random.default_rng(0)
    logits = 20 * random.normal(size=(ROWS, CLASSES)) - 20
    return (logits / 20 + 1).astype(np.float32), random.random(logits.shape) < expit(logits)


def test_missing_and_extra_classes_both_come_first_and_are_put_right():
    scores, truth = scores_and_labels()
    labels, planted = truth.copy(), np.flatnonzero(truth.any(1))[:200]
    missing, extra = planted[:100], planted[100:]
    labels[missing, scores[missing].argmax(1)] = False
    labels[extra, scores[extra].argmin(1)] = True

    found = tag_opinion.joined([scores], labels)
    chances, suggested = tag_opinion.judged(found.probabilities, labels)
    first = np.argsort(chances)[:200]
    assert min(np.isin(missing, first).mean(), np.isin(extra, first).mean()) > 0.5
    assert (suggested == truth).all(1)[planted].mean() > 0.8
    assert found.wrong_share is None


@pytest.mark.parametrize(("rows", "listed"), [(500, 200), (3000, 300), (1_000_000, 20_000)])
def test_with_no_estimate_a_tenth_of_the_rows_is_listed_within_bounds(rows, listed):
    assert suspects.most_listed(rows, wrong_share=None) == listed


def test_a_rare_class_is_less_suspect_than_a_missing_obvious_one():
    probabilities = np.full((2, 500), 0.002)
    probabilities[1, 1] = 0.95
    given = np.zeros((2, 500), bool)
    given[:, 0] = True
    rare, lacking = chance_of_being_right(probabilities, given)
    assert rare > 0.95 > 0.8 > lacking


def test_a_row_that_is_sure_of_two_classes_is_not_one_to_label():
    probabilities = np.array([[0.99, 0.99, 0.01]] * 9 + [[0.99, 0.01, 0.5]])
    assert next_rows.choose(["some text"] * 10, probabilities, 1, "multi_label") == [9]
