"""Adam on the four-layer embedding model, compiled by numba: Keras's result, without its waste.

Keras builds a batch x length x dimension tensor, and moves every row of the table at every step.
Here words are summed straight into the average, and a row that is not in the batch is left alone:
its momentum is still moving it, and `_catch_up` applies all those moves when it is next needed.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7  # Keras's defaults.
_HORIZON = 160  # BETA_1 ** 160 is below float32's precision.
_CORRECTED_STEPS = 20_000  # By then Adam's bias correction is 1.
Array = np.ndarray
_f32 = np.float32
_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class Weights(NamedTuple):
    table: Array  # vocabulary x dimension
    hidden: Array  # units x (dimension + 1), with the bias last
    output: Array  # outputs x (units + 1)


class Trainer:
    def __init__(self, keras_weights: list[Array], learning_rate: float) -> None:
        table, hidden, hidden_bias, output, output_bias = keras_weights
        self._weights = Weights(
            table.copy(),
            np.ascontiguousarray(np.vstack([hidden, hidden_bias]).T),
            np.ascontiguousarray(np.vstack([output, output_bias]).T),
        )
        self._momentum, self._velocity, self._gradient = (
            Weights(*(np.zeros(w.shape, _f32) for w in self._weights)) for _ in range(3)
        )
        # The step at which each row last had a gradient, and the number of steps made.
        self._last, self._steps = np.zeros(len(table), np.int64), 0
        steps = np.arange(1, _CORRECTED_STEPS + 1)
        self._rates = learning_rate * np.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)

    def train(
        self,
        ids: Array,
        splits: Array,
        labels: Array,
        class_weights: Array,
        batch_size: int,
    ) -> tuple[float, int]:
        """Makes a step for each batch. Returns the summed loss and the rows predicted rightly."""
        state = (self._weights, self._momentum, self._velocity, self._gradient)
        data = (ids, splits, labels, class_weights.astype(_f32), batch_size)
        loss, right, self._steps = _train(*state, self._last, self._steps, self._rates, *data)
        return loss, right

    def keras_weights(self) -> list[Array]:
        """The weights as of now. Training goes on as if they had not been looked at."""
        table, hidden, output = (weights.copy() for weights in self._weights)
        moments = (self._momentum.table, self._velocity.table)
        _catch_up_all(table, *moments, self._last, self._steps, self._rates)
        return [table, hidden[:, :-1].T, hidden[:, -1], output[:, :-1].T, output[:, -1]]


@_compiled
def _catch_up(
    table: Array, momentum: Array, velocity: Array, row: int, since: int, now: int, rates: Array
) -> None:
    """Applies steps `since` to `now` - 1, whose momentum and velocity only decayed.

    They sum to m * sum(rate * b1^k / (sqrt(v) * r^k + eps)), with r = sqrt(b2). r^k hardly changes
    while b1^k matters, so its weighted mean stands in for it, to within 3e-5 of the move.
    """
    total, weighted, decay, root = 0.0, 0.0, 1.0, 1.0
    for step in range(since, min(now, since + _HORIZON)):
        rate = rates[min(step, _CORRECTED_STEPS - 1)] * decay
        total += rate
        weighted += rate * root
        decay *= BETA_1
        root *= np.sqrt(BETA_2)
    if total > 0:
        pull, shrink = _f32(total), _f32(weighted / total)
        for d in range(table.shape[1]):
            spread = np.sqrt(velocity[row, d]) * shrink + _f32(EPSILON)
            table[row, d] -= pull * momentum[row, d] / spread


@_compiled
def _catch_up_all(
    table: Array, momentum: Array, velocity: Array, last: Array, now: int, rates: Array
) -> None:
    for row in range(len(table)):
        _catch_up(table, momentum, velocity, row, last[row], now, rates)


@_compiled
def _forward(layer: Array, inputs: Array, outputs: Array) -> None:
    for unit in range(len(layer)):
        total = _f32(0)
        for i in range(len(inputs)):
            total += layer[unit, i] * inputs[i]
        outputs[unit] = total + layer[unit, len(inputs)]


@_compiled
def _backward(
    layer: Array, gradient: Array, inputs: Array, errors: Array, input_errors: Array
) -> None:
    input_errors[:] = 0
    for unit in range(len(layer)):
        error = errors[unit]
        for i in range(len(inputs)):
            gradient[unit, i] += error * inputs[i]
            input_errors[i] += error * layer[unit, i]
        gradient[unit, len(inputs)] += error


@_compiled
def _cross_entropy(logits: Array, label: int, errors: Array) -> tuple[float, bool]:
    """Fills in the loss's gradient, and returns the loss and whether the answer is right."""
    if len(logits) == 1:
        margin = np.float64(logits[0] if label else -logits[0])
        errors[0] = (-1 if label else 1) / (1 + np.exp(min(margin, 40.0)))
        return max(-margin, 0.0) + np.log1p(np.exp(-abs(margin))), margin > 0
    best, total = np.argmax(logits), 0.0
    for k in range(len(logits)):
        errors[k] = np.exp(max(logits[k] - logits[best], -40.0))
        total += errors[k]
    for k in range(len(logits)):
        errors[k] = errors[k] / total - (k == label)
    return np.log(total) + logits[best] - logits[label], best == label


@_compiled
def _update_moments(
    momentum: Array, velocity: Array, row: int, gradient: Array, slot: int, steps: int
) -> None:
    """Decays a row's moments by `steps` steps, and moves the gradient into them."""
    keep_m = _f32(BETA_1**steps if steps < _HORIZON else 0)
    keep_v = _f32(BETA_2**steps)
    for d in range(momentum.shape[1]):
        g = gradient[slot, d]
        momentum[row, d] = keep_m * momentum[row, d] + _f32(1 - BETA_1) * g
        velocity[row, d] = keep_v * velocity[row, d] + _f32(1 - BETA_2) * g * g
        gradient[slot, d] = 0


@_compiled
def _learn_row(
    weights: Weights,
    gradient: Weights,
    words: Array,
    slots: Array,
    label: int,
    weight: Any,
    scratch: tuple[Array, ...],
) -> tuple[float, bool]:
    """Adds one example's gradient. The table's is kept by slot, so that it stays in the cache."""
    pooled, pooled_errors, units, unit_errors, logits, errors = scratch
    table, table_gradient, share = weights.table, gradient.table, _f32(1 / max(len(words), 1))
    pooled[:] = 0
    for word in words:
        for d in range(len(pooled)):
            pooled[d] += table[word, d] * share
    _forward(weights.hidden, pooled, units)
    for unit in range(len(units)):
        units[unit] = max(units[unit], _f32(0))
    _forward(weights.output, units, logits)
    loss, right = _cross_entropy(logits, label, errors)
    for k in range(len(errors)):
        errors[k] *= weight
    _backward(weights.output, gradient.output, units, errors, unit_errors)
    for unit in range(len(units)):
        unit_errors[unit] *= units[unit] > 0
    _backward(weights.hidden, gradient.hidden, pooled, unit_errors, pooled_errors)
    for word in words:
        slot = slots[word]
        for d in range(len(pooled)):
            table_gradient[slot, d] += pooled_errors[d] * share
    return loss, right


@_compiled
def _train(
    weights: Weights,
    momentum: Weights,
    velocity: Weights,
    gradient: Weights,
    last: Array,
    step: int,
    rates: Array,
    ids: Array,
    splits: Array,
    labels: Array,
    class_weights: Array,
    batch_size: int,
) -> tuple[float, int, int]:
    size, units, outputs = weights.table.shape[1], len(weights.hidden), len(weights.output)
    scratch = (
        np.empty(size, _f32), np.empty(size, _f32), np.empty(units, _f32), np.empty(units, _f32),
        np.empty(outputs, _f32), np.empty(outputs, _f32),
    )  # fmt: skip
    slots, seen = np.full(len(last), -1, np.int32), np.empty(len(last), np.int32)
    total_loss, total_right = 0.0, 0
    for first in range(0, len(labels), batch_size):
        end, count = min(first + batch_size, len(labels)), 0
        for word in ids[splits[first] : splits[end]]:
            if slots[word] < 0:
                slots[word], seen[count], count = count, word, count + 1
                _catch_up(
                    weights.table, momentum.table, velocity.table, word, last[word], step, rates
                )
        for row in range(first, end):
            words, weight = ids[splits[row] : splits[row + 1]], class_weights[labels[row]]
            share = _f32(weight / (end - first))
            loss, right = _learn_row(weights, gradient, words, slots, labels[row], share, scratch)
            total_loss, total_right = total_loss + weight * loss, total_right + right
        for slot in range(count):
            word = seen[slot]
            _update_moments(
                momentum.table, velocity.table, word, gradient.table, slot, step - last[word]
            )
            slots[word], last[word] = -1, step
        for layer in range(1, 3):
            for unit in range(len(weights[layer])):
                _update_moments(momentum[layer], velocity[layer], unit, gradient[layer], unit, 1)
                _catch_up(
                    weights[layer], momentum[layer], velocity[layer], unit, step, step + 1, rates
                )
        step += 1
    return total_loss, total_right, step
