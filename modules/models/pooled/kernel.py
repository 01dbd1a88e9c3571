"""Adam on `embedding` and `bag_of_words`, compiled by numba: Keras's result, without its waste.

Keras moves every row of the table at every step. Here a row that is not in the batch is left
alone: its momentum is still moving it, and `_catch_up` applies all those moves when it is next
needed. The passes share one file because numba's cache sees no other's edits.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...compiled import compiled

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7  # Keras's defaults.
_HORIZON = 160  # BETA_1 ** 160 is below float32's precision.
Array = np.ndarray
_f32 = np.float32
_compiled = partial(compiled, fastmath=True, error_model="numpy")


class Weights(NamedTuple):
    table: Array  # vocabulary x dimension
    hidden: Array  # units x (dimension + 1), with the bias last; in a bag of words, only the bias
    output: Array  # outputs x (units + 1)


class Adam(NamedTuple):
    momentum: Weights
    velocity: Weights
    # Of the batch at hand. The table's is kept by slot, so that it stays in the cache.
    gradient: Weights
    # The step at which each row of the table last had a gradient.
    last: Array


class Schedule(NamedTuple):
    # The rate of each step, with Adam's bias correction. The last one holds from then on.
    rates: Array
    batch_size: int
    dropout: float
    # Whether the outputs share a softmax, or each has a sigmoid of its own.
    softmax: bool


class Rows(NamedTuple):
    """The nth text has the ids `ids[splits[n] : splits[n + 1]]`."""

    ids: Array
    splits: Array
    # For each text: its class's place under a softmax, and else 0 or 1 for each output.
    labels: Array
    weights: Array


class Activations(NamedTuple):
    """One text's values in each layer, and the loss's gradient with respect to each."""

    pooled: Array
    pooled_errors: Array
    units: Array
    unit_errors: Array
    logits: Array
    errors: Array


class Batch(NamedTuple):
    """Room for a batch's words."""

    # Each word's slot in the gradient, or -1; and the word in each slot.
    slots: Array
    words: Array
    # For the text at hand: each word's count, its distinct words, and their weights in it.
    counts: Array
    distinct: Array
    shares: Array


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
        rate = rates[min(step, len(rates) - 1)] * decay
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
def catch_up_all(table: Array, adam: Adam, now: int, rates: Array) -> None:
    momentum, velocity, last = adam.momentum.table, adam.velocity.table, adam.last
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
def _sigmoid_loss(logits: Array, label: Array, errors: Array) -> tuple[float, bool]:
    """Fills in the loss's gradient, and returns the loss and whether the answer is right."""
    loss, right = 0.0, True
    for k in range(len(logits)):
        margin = min(float(logits[k] if label[k] else -logits[k]), 40.0)
        tail = np.exp(-abs(margin))
        errors[k] = (-1 if label[k] else 1) * (tail if margin > 0 else 1) / (1 + tail)
        loss += max(-margin, 0.0) + np.log1p(tail)
        right &= margin > 0
    return loss, right


@_compiled
def _softmax_loss(logits: Array, label: int, errors: Array) -> tuple[float, bool]:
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
def _count(words: Array, counts: Array, distinct: Array, shares: Array, bag: bool) -> int:
    """Lists a text's distinct words with their weights in it, padded to a multiple of four."""
    found = 0
    for word in words:
        distinct[found] = word
        found += counts[word] == 0
        counts[word] += 1
    for i in range(found):
        shares[i] = _f32(1) if bag else counts[distinct[i]] / _f32(len(words))
        counts[distinct[i]] = 0
    while found % 4:
        distinct[found], shares[found], found = distinct[0], 0, found + 1
    return found


@_compiled
def _pool(table: Array, words: Array, shares: Array, pooled: Array) -> None:
    """Four words at a time, since the loop waits on memory rather than on arithmetic."""
    pooled[:] = 0
    for i in range(0, len(words), 4):
        a, b, c, d = table[words[i]], table[words[i + 1]], table[words[i + 2]], table[words[i + 3]]
        sa, sb, sc, sd = shares[i], shares[i + 1], shares[i + 2], shares[i + 3]
        for j in range(len(pooled)):
            pooled[j] += a[j] * sa + b[j] * sb + c[j] * sc + d[j] * sd


@_compiled
def _unpool(gradient: Array, slots: Array, words: Array, shares: Array, errors: Array) -> None:
    for i in range(len(words)):
        row, share = gradient[slots[words[i]]], shares[i]
        for j in range(len(errors)):
            row[j] += errors[j] * share


@_compiled
def _learn_dense(
    weights: Weights,
    gradient: Weights,
    label: Array,
    weight: Any,
    schedule: Schedule,
    layers: Activations,
) -> tuple[float, bool]:
    """Takes one example from its pooled vector to its loss, and back to that vector's gradient."""
    pooled, pooled_errors, units, unit_errors, logits, errors = layers
    dropout = schedule.dropout
    bag, boost = weights.hidden.shape[1] == 1, _f32(1 / (1 - dropout))
    if not bag:
        _forward(weights.hidden, pooled, units)
    for unit in range(len(units)):
        total = pooled[unit] + weights.hidden[unit, 0] if bag else units[unit]
        units[unit] = max(total, _f32(0))
    for unit in range(len(units) if dropout else 0):
        units[unit] *= boost * (np.random.random() >= dropout)
    _forward(weights.output, units, logits)
    if schedule.softmax:
        loss, right = _softmax_loss(logits, label[0], errors)
    else:
        loss, right = _sigmoid_loss(logits, label, errors)
    for k in range(len(errors)):
        errors[k] *= weight
    _backward(weights.output, gradient.output, units, errors, unit_errors)
    for unit in range(len(units)):
        unit_errors[unit] *= boost * (units[unit] > 0)
    if not bag:
        _backward(weights.hidden, gradient.hidden, pooled, unit_errors, pooled_errors)
    for unit in range(len(units) if bag else 0):
        pooled_errors[unit] = unit_errors[unit]
        gradient.hidden[unit, 0] += unit_errors[unit]
    return loss, right


@_compiled
def _room(weights: Weights) -> tuple[Activations, Batch]:
    words, size = weights.table.shape
    units, outputs = len(weights.hidden), len(weights.output)
    layers = Activations(
        np.empty(size, _f32),
        np.empty(size, _f32),
        np.empty(units, _f32),
        np.empty(units, _f32),
        np.empty(outputs, _f32),
        np.empty(outputs, _f32),
    )
    batch = Batch(
        np.full(words, -1, np.int32),
        np.empty(words, np.uint32),
        np.zeros(words, np.int32),
        np.empty(words + 4, np.uint32),
        np.empty(words + 4, _f32),
    )
    return layers, batch


@_compiled
def _step(weights: Weights, adam: Adam, batch: Batch, used: int, step: int, rates: Array) -> None:
    """Takes in the batch's gradient. The table's rows move later, when they are next needed."""
    momentum, velocity, gradient, last = adam
    table_m, table_v, table_gradient = momentum.table, velocity.table, gradient.table
    slots = batch.slots
    for slot, word in enumerate(batch.words[:used]):
        _update_moments(table_m, table_v, word, table_gradient, slot, step - last[word])
        slots[word], last[word] = -1, step
    for layer in range(1, 3):
        # Every weight of a dense layer has a gradient, so the layer is one long row.
        dense_m, dense_v = momentum[layer].reshape(1, -1), velocity[layer].reshape(1, -1)
        _update_moments(dense_m, dense_v, 0, gradient[layer].reshape(1, -1), 0, 1)
        _catch_up(weights[layer].reshape(1, -1), dense_m, dense_v, 0, step, step + 1, rates)


@_compiled
def train(
    weights: Weights, adam: Adam, schedule: Schedule, rows: Rows, step: int, seed: int
) -> tuple[float, int, int]:
    """Returns the summed loss, the rows predicted rightly, and the number of the next step."""
    np.random.seed(seed)  # numba's own generator, of which each thread has one.
    ids, splits, labels, row_weights = rows
    rates, batch_size = schedule.rates, schedule.batch_size
    momentum, velocity, gradient, last = adam
    table, table_m, table_v = weights.table, momentum.table, velocity.table
    layers, batch = _room(weights)
    slots, slot_words, counts, distinct, shares = batch
    total_loss, total_right, bag = 0.0, 0, weights.hidden.shape[1] == 1
    for first in range(0, len(labels), batch_size):
        end, used = min(first + batch_size, len(labels)), 0
        for row in range(first, end):
            text = ids[splits[row] : splits[row + 1]]
            words = distinct[: _count(text, counts, distinct, shares, bag)]
            for word in words:
                if slots[word] < 0:
                    slots[word], slot_words[used] = used, word
                    used += 1
                    _catch_up(table, table_m, table_v, word, last[word], step, rates)
            label, weight = labels[row], row_weights[row]
            _pool(table, words, shares, layers.pooled)
            share = _f32(weight / (end - first))
            loss, right = _learn_dense(weights, gradient, label, share, schedule, layers)
            _unpool(gradient.table, slots, words, shares, layers.pooled_errors)
            total_loss += weight * loss
            total_right += right
        _step(weights, adam, batch, used, step, rates)
        step += 1
    return total_loss, total_right, step
