"""The words that the report shows for each class."""

import numpy as np
from textmill.modules.report.telling_words import telling_words

# The class `rare` never leads.
SCORES = {"the": [0, 0, -9], "of": [0, 0, -9], "to": [0, 0, -9], "x": [1, 0, -2], "y": [3, 1, -9]}


def told(task):
    scores = np.array(list(SCORES.values()), float)
    return telling_words(list(SCORES), ["a", "b", "rare"], lambda words: scores, task)


def test_with_one_label_a_word_tells_of_the_class_that_it_gets():
    assert told("single_label") == {"a": ["y", "x"], "b": [], "rare": []}


def test_with_several_labels_it_tells_of_each_class_that_it_raises():
    assert told("multi_label") == {"a": ["y", "x"], "b": ["y"], "rare": ["x"]}
