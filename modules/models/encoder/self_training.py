"""Turns the unlabelled texts that a head is surest of into more training rows."""

import math

import numpy as np

from .head import Examples, Regression

# The first head's. Whatever penalty the second is tried with, its rows are the same.
_PENALTY = 0.3
# Of each label, so that the easy ones do not crowd out the rest.
_SHARE_TAKEN = 0.5


def with_guessed_rows(examples: Examples, unlabelled: np.ndarray, seed: int) -> Examples:
    """The labelled rows, and after them the surer half of the texts taken for each label."""
    if not len(unlabelled):
        return examples
    task, scores = examples.task, Regression(examples, seed).head(_PENALTY).score(unlabelled)
    guesses = task.answers(scores)
    groups, surest_first = task.groups(guesses), np.argsort(-task.margins(scores), kind="stable")
    by_label = (surest_first[groups[surest_first] == group] for group in np.unique(groups))
    taken = np.concatenate([rows[: math.ceil(_SHARE_TAKEN * len(rows))] for rows in by_label])
    return examples.with_more(unlabelled[taken], guesses[taken])
