"""`tree_scan` in compiled code: up the forest one height at a time, and down again."""

import numpy as np
from numpy.typing import NDArray

from sentitree.data.treebank import Floats, Indices
from sentitree.engine.ops import Leaves
from sentitree.engine.passes import activate, activate_backward
from sentitree.engine.products import add_product
from sentitree.store.compiling import compiled

_COMPUTED, _ABSENT = int(Leaves.COMPUTED), int(Leaves.ABSENT)
Edges = tuple[Indices, Indices, Indices]  # parents, children, and where each height's edges start


@compiled
def state_edges(child: Indices, levels: Indices, leaves: int) -> Edges:
    """The edges of one side that carry a state."""
    first = levels[1] if leaves == _ABSENT else 0
    parents, children = np.empty(len(child), np.int32), np.empty(len(child), np.int32)
    starts = np.zeros(len(levels), np.int32)
    count = 0
    for level in range(1, len(levels) - 1):
        for node in range(levels[level], levels[level + 1]):
            parents[count], children[count] = node, child[node]
            count += child[node] >= first
        starts[level + 1] = count
    return parents[:count], children[:count], starts


@compiled
def word_edges(child: Indices, leaf_word: Indices, words: int) -> tuple[Indices, Indices, Indices]:
    """The edges of one side that carry a word: parents, distinct words, and each edge's word."""
    leaves = len(leaf_word)
    parents, distinct = np.empty(leaves, np.int32), np.empty(words, np.int32)
    which, place = np.empty(leaves, np.int32), np.full(words, -1, np.int32)
    count, seen = 0, 0
    for node in range(leaves, len(child)):
        if child[node] < leaves:
            word = leaf_word[child[node]]
            if place[word] < 0:
                place[word], distinct[seen] = seen, word
                seen += 1
            parents[count], which[count] = node, place[word]
            count += 1
    return parents[:count], distinct[:seen], which[:count]


@compiled
def scan_up(
    h: Floats,
    width: int,
    levels: Indices,
    edges: tuple[Edges, Edges],
    weights: tuple[Floats, Floats],
    bias: Floats,
    activation: int,
    leaves: int,
    keep: NDArray[np.bool_],
    mask_row: Indices,
) -> None:
    """Turns `h` from the drive into the states. An empty `keep` is no mask."""
    for level in range(0 if leaves == _COMPUTED else 1, len(levels) - 1):
        for side in range(2):
            parents, children, starts = edges[side]
            here = slice(starts[level], starts[level + 1])
            add_product(h, parents[here], h, children[here], weights[side], width)
        activate(h, levels[level], levels[level + 1], bias, activation)
        if len(keep):
            for n in range(levels[level], levels[level + 1]):
                row = mask_row[n]
                for j in range(width):
                    h[n, j] *= np.float32(keep[row, j])


@compiled
def scan_down(
    h: Floats,
    delta: Floats,
    width: int,
    levels: Indices,
    edges: tuple[Edges, Edges],
    transposed: tuple[Floats, Floats],
    bias_grad: Floats,
    activation: int,
    leaves: int,
    l2: float,
) -> None:
    """Turns `delta` from the gradient in the states into the gradient in the drive."""
    for level in range(len(levels) - 2, -1 if leaves == _COMPUTED else 0, -1):
        activate_backward(h, delta, levels[level], levels[level + 1], bias_grad, activation, l2)
        for side in range(2):
            parents, children, starts = edges[side]
            here = slice(starts[level], starts[level + 1])
            add_product(delta, children[here], delta, parents[here], transposed[side], width)
