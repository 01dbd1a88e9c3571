"""How likely a row's set of classes is to be right, given each class's probability.

The least likely of its classes would not do as a measure. Where there are many, most are unlikely,
so rows with a rare class would come first, and those that lack an obvious one last.
"""

import numpy as np

# How often each kind of mistake is taken to be made: a class too many, one too few, or a swap.
_EXTRA, _MISSING, _SWAPPED = 0.02, 0.01, 0.01
_LEAST_PROBABILITY = 1e-6


def chance_of_being_right(probabilities: np.ndarray, given: np.ndarray) -> np.ndarray:
    """By Bayes' rule, where a label has at most one mistake, and any class may be the wrong one."""
    probabilities = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    odds, sizes = probabilities / (1 - probabilities), given.sum(1)
    # How many times likelier the set becomes without one of its classes, and with another.
    without = np.sum(given / odds, 1) / given.shape[1]
    with_another = np.max(~given * odds, 1)
    wrong = (
        _EXTRA * without
        + _MISSING * with_another / (sizes + 1)
        + _SWAPPED * without * with_another / np.maximum(sizes, 1)
    )
    return 1 / (1 + wrong)
