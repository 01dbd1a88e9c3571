"""One class's linear model by dual coordinate descent, as in liblinear, compiled by numba.

scikit-learn's liblinear copies the whole matrix for each class, and its threads share one random
state. A test holds these weights to its own. The methods are those of Hsieh et al. (2008) for the
squared hinge loss, and of Yu, Huang and Lin (2011) for the logistic loss.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...compiled import compiled

Array = np.ndarray
_compiled = partial(compiled, fastmath=True, error_model="numpy")
_MOST_ROUNDS, _MOST_PASSES, _NEWTON_STEPS = 20, 200, 50
# An SVM starts, roughly, on its class's rows and this many times as many others.
_FIRST_OTHERS, _FIRST_AIM = 10, 0.5


class Problem(NamedTuple):
    """The nth row has `values[starts[n] : starts[n + 1]]`, in those `columns`."""

    values: Array
    columns: Array
    starts: Array
    # For each row: 1 or -1, and how much its loss counts.
    signs: Array
    costs: Array
    # For each column, the square of what its values are multiplied by.
    stretch: Array


@_compiled
def _score(problem: Problem, weights: Array, row: int) -> float:
    """The last weight is the bias."""
    total = weights[-1]
    for place in range(problem.starts[row], problem.starts[row + 1]):
        total += weights[problem.columns[place]] * problem.values[place]
    return total * problem.signs[row]


@_compiled
def _squared_length(problem: Problem, row: int) -> float:
    total = np.float32(1)
    for place in range(problem.starts[row], problem.starts[row + 1]):
        total += problem.stretch[problem.columns[place]] * problem.values[place] ** 2
    return float(total)


@_compiled
def _add(problem: Problem, weights: Array, row: int, amount: float) -> None:
    change = np.float32(amount * problem.signs[row])
    for place in range(problem.starts[row], problem.starts[row + 1]):
        column = problem.columns[place]
        weights[column] += change * problem.values[place] * problem.stretch[column]
    weights[-1] += change


@_compiled
def _shuffle(rows: Array) -> None:
    for last in range(len(rows) - 1, 0, -1):
        other = int(np.random.random() * (last + 1))
        rows[last], rows[other] = rows[other], rows[last]


@_compiled
def _gradient(problem: Problem, weights: Array, multipliers: Array, row: int) -> float:
    return _score(problem, weights, row) - 1 + multipliers[row] / (2 * problem.costs[row])


@_compiled
def _descend(
    problem: Problem, weights: Array, multipliers: Array, rows: Array
) -> tuple[int, float]:
    """One pass. Returns how many rows still matter, which it puts first, and the worst gradient."""
    _shuffle(rows)
    kept, steepest = 0, 0.0
    for row in rows:
        gradient = _gradient(problem, weights, multipliers, row)
        if multipliers[row] > 0 or gradient < 0:
            curvature = _squared_length(problem, row) + 1 / (2 * problem.costs[row])
            change = max(-gradient / curvature, -multipliers[row])
            multipliers[row] += change
            _add(problem, weights, row, change)
            rows[kept], kept, steepest = row, kept + 1, max(steepest, abs(gradient))
    return kept, steepest


@_compiled
def svm(problem: Problem, tolerance: float, seed: int) -> Array:
    """Most rows lie well on their own side. It works on the others, and then looks for more."""
    np.random.seed(seed)  # numba's own generator, of which each thread has one.
    weights = np.zeros(len(problem.stretch) + 1, np.float32)
    multipliers = np.zeros(len(problem.signs))
    is_member = problem.signs > 0
    first = np.random.random(len(is_member)) < _FIRST_OTHERS * is_member.mean()
    rows, aim = np.flatnonzero(is_member | first), _FIRST_AIM
    for _ in range(_MOST_ROUNDS):
        for _ in range(_MOST_PASSES):
            kept, steepest = _descend(problem, weights, multipliers, rows)
            rows = rows[:kept]
            if steepest <= aim:
                break
        rows, found, steepest = np.empty(len(multipliers), np.int64), 0, 0.0
        for row in range(len(rows)):
            gradient = _gradient(problem, weights, multipliers, row)
            if multipliers[row] > 0 or gradient < 0:
                rows[found], found, steepest = row, found + 1, max(steepest, abs(gradient))
        if steepest <= tolerance:
            break
        rows, aim = rows[:found], max(steepest / 10, tolerance / 2)
    return weights


@_compiled
def _best_odds(odds: float, cost: float, score: float, length: float) -> float:
    """Solves one row's problem for the log-odds of its multiplier's share of `cost`."""
    rest = score - length * cost / (1 + np.exp(-odds))
    # The answer lies between these, and Newton's steps are kept there by halving.
    low, high = -rest - length * cost, -rest
    for _ in range(_NEWTON_STEPS):
        share = 1 / (1 + np.exp(-odds))
        gradient = odds + rest + length * cost * share
        if abs(gradient) < 1e-3:
            break
        low, high = (low, min(odds, high)) if gradient > 0 else (max(odds, low), high)
        odds -= gradient / (1 + length * cost * share * (1 - share))
        odds = odds if low <= odds <= high else (low + high) / 2
    return min(max(odds, -60.0), 60.0)


@_compiled
def logistic(problem: Problem, tolerance: float, seed: int) -> Array:
    np.random.seed(seed)
    weights, rows = np.zeros(len(problem.stretch) + 1, np.float32), np.arange(len(problem.signs))
    odds = np.full(len(rows), -60.0)
    lengths = np.array([_squared_length(problem, row) for row in rows])
    for _ in range(_MOST_PASSES):
        _shuffle(rows)
        steepest = 0.0
        for row in rows:
            score, cost, before = _score(problem, weights, row), problem.costs[row], odds[row]
            odds[row] = _best_odds(before, cost, score, lengths[row])
            change = 1 / (1 + np.exp(-odds[row])) - 1 / (1 + np.exp(-before))
            steepest = max(steepest, abs(max(-score, -60.0) - before))
            _add(problem, weights, row, cost * change)
        if steepest <= tolerance:
            break
    return weights
