"""Single passes over rows: activation, loss and AdaGrad, each with its neighbours fused in."""

import math

import numpy as np
from numpy.typing import NDArray

from sentitree.data.treebank import NO_LABEL, Floats, Indices
from sentitree.engine.ops import Activation
from sentitree.store.compiling import compiled

_RELU, _TANH = int(Activation.RELU), int(Activation.TANH)
_ZERO, _ONE = np.float32(0), np.float32(1)


@compiled
def add_rows(out: Floats, put: Indices, x: Floats, take: Indices) -> None:
    """out[put] += x[take], where `put` may repeat."""
    for i in range(len(put)):
        target, source = put[i], take[i]
        for j in range(out.shape[1]):
            out[target, j] += x[source, j]


@compiled
def activate(h: Floats, start: int, end: int, bias: Floats, activation: int) -> None:
    """h ← f(h + bias), in the rows start:end."""
    for n in range(start, end):
        if activation == _RELU:
            for j in range(h.shape[1]):
                value = h[n, j] + bias[0, j]
                h[n, j] = _ZERO if value < _ZERO else value  # NaN stays NaN
        elif activation == _TANH:
            for j in range(h.shape[1]):
                h[n, j] = math.tanh(h[n, j] + bias[0, j])
        else:
            for j in range(h.shape[1]):
                h[n, j] += bias[0, j]


@compiled
def activate_backward(
    h: Floats, delta: Floats, start: int, end: int, bias_grad: Floats, activation: int, l2: float
) -> None:
    """Takes `delta` from the gradient in h to the gradient before f. Masked units have h = 0."""
    penalty = np.float32(l2)
    for n in range(start, end):
        if activation == _RELU:
            for j in range(h.shape[1]):
                value = delta[n, j] + penalty * h[n, j]
                delta[n, j] = value if h[n, j] > _ZERO else _ZERO
        elif activation == _TANH:
            for j in range(h.shape[1]):
                delta[n, j] = (delta[n, j] + penalty * h[n, j]) * (_ONE - h[n, j] * h[n, j])
        else:
            for j in range(h.shape[1]):
                delta[n, j] += penalty * h[n, j]
        for j in range(h.shape[1]):
            bias_grad[0, j] += delta[n, j]


@compiled
def add_masked(out: Floats, x: Floats, keep: NDArray[np.bool_], scale: float) -> None:
    factor = np.float32(scale)
    for n in range(keep.shape[0]):
        for j in range(keep.shape[1]):
            out[n, j] += x[n, j] * factor * np.float32(keep[n, j])


@compiled
def mean_size(x: Floats, rows: Indices, width: int) -> float:
    sums = np.zeros(width, np.float32)
    for n in rows:
        for j in range(width):
            sums[j] += abs(x[n, j])
    total = 0.0
    for j in range(width):
        total += sums[j]
    return total / (len(rows) * width)


@compiled
def cross_entropy(
    logits: Floats, classes: int, label: Indices, roots: Indices, root_weight: float, grad: Floats
) -> float:
    """The summed loss of the labelled nodes. Writes its gradient."""
    weights = np.ones(len(label), np.float32)
    for root in roots:
        weights[root] = root_weight
    loss = 0.0
    for n in range(len(label)):
        if label[n] == NO_LABEL:
            continue
        top, total = logits[n, 0], _ZERO
        for j in range(1, classes):
            top = max(top, logits[n, j])
        for j in range(classes):
            grad[n, j] = math.exp(logits[n, j] - top)
            total += grad[n, j]
        loss += weights[n] * (math.log(total) + top - logits[n, label[n]])
        share = weights[n] / total
        for j in range(classes):
            grad[n, j] *= share
        grad[n, label[n]] -= weights[n]
    return loss


@compiled
def adagrad(
    w: Floats,
    grad: Floats,
    accumulator: Floats,
    rows: Indices,
    step: float,
    l2: float,
    anchor: float,
    scale: float,
) -> None:
    """One step on these rows. Clears their gradient."""
    rate, penalty, factor = np.float32(step), np.float32(l2), np.float32(scale)
    for n in rows:
        if anchor:
            grad[n, n] -= l2 * anchor
        for j in range(w.shape[1]):
            g = (grad[n, j] + penalty * w[n, j]) * factor
            total = accumulator[n, j] + g * g
            accumulator[n, j] = total
            w[n, j] -= rate * g / math.sqrt(total)
            grad[n, j] = _ZERO


@compiled
def distinct(rows: Indices, seen: NDArray[np.bool_]) -> Indices:
    """Each of `rows` once. `seen` is all false, before and after."""
    found, count = np.empty(len(rows), np.int32), 0
    for row in rows:
        found[count] = row
        count += not seen[row]
        seen[row] = True
    for row in rows:
        seen[row] = False
    return found[:count]


@compiled
def follow(average: Floats, w: Floats, decay: float) -> None:
    share = np.float32(1 - decay)
    for n in range(w.shape[0]):
        for j in range(w.shape[1]):
            average[n, j] += share * (w[n, j] - average[n, j])
