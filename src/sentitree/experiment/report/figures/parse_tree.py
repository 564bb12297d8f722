"""The parse tree of Irsoy and Cardie's Figure 3, with the nodes numbered as in its plots."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from sentitree.experiment.report.figures.sketching import GREY, LIGHT_BLUE, Place, blank, label
from sentitree.experiment.report.figures.style import COLOURS, WIDE, new_figure, wrapped
from sentitree.experiment.report.perturbed_tree import perturbed_tree
from sentitree.experiment.report.study import Study
from sentitree.inputs.trees.tree import LEAF, Tree, unescape

_LETTER, _ROW, _TALL_ROW = 0.08, 0.24, 0.4  # in inches
_MOST_IN_LOW_ROWS = 12  # with more words, their nodes would touch on a phone
_WORDS_SHARE = 0.4  # of the width, where the words stand under each other


def parse_tree(study: Study, table: DataFrame, width: float) -> Figure | None:
    """The words stand in a line where they fit, and else under each other, at the right."""
    if (found := perturbed_tree(study, table)) is None:
        return None
    tree, path = found
    words = [unescape(word) for word in tree.words]
    lengths = np.array([_LETTER * (max(len(word), 2) + 2) for word in words])
    is_upright = width == WIDE and lengths.sum() < width - 0.3
    if is_upright:
        places = _places(tree, ((lengths.cumsum() - lengths / 2) / lengths.sum()).tolist())
    else:
        words = [wrapped(word, _WORDS_SHARE * width - 0.2, 9.5, most_lines=1) for word in words]
        places = [(-up, along) for along, up in _places(tree, list(range(len(words))))]

    levels = max(abs(place[1 if is_upright else 0]) for place in places)
    row = _ROW if is_upright or len(words) <= _MOST_IN_LOW_ROWS else _TALL_ROW
    height = row * len(words)
    text = "Node 1 is the parent of the word in bold, which is replaced. The last is the root."
    figure, (axes,) = new_figure(study, width, "The sentence and its nodes", text, [height])
    if is_upright:
        blank(axes, (0, 1), (-0.9, levels + 0.5))
    else:
        tree_room = 1.1 * levels
        right = tree_room * _WORDS_SHARE / (1 - _WORDS_SHARE)
        blank(axes, (-tree_room, right), (len(words) - 0.5, -0.5))

    for node, children in enumerate(zip(tree.left, tree.right, strict=True)):
        for child in (child for child in children if child != LEAF):
            colour, thickness = (COLOURS[0], 2.2) if child in path else (GREY, 0.9)
            axes.plot(*zip(places[node], places[child], strict=True), color=colour, lw=thickness)
    for number, node in enumerate(path[1:], 1):
        axes.plot(*places[node], marker="o", ms=14, mfc=LIGHT_BLUE, mec=COLOURS[0])
        label(axes, places[node], str(number), va="center_baseline")
    leaves = [node for node, left in enumerate(tree.left) if left == LEAF]
    for node, word in zip(leaves, words, strict=True):
        style: dict[str, Any] = {"size": 9.5, "weight": "bold" if node == path[0] else "normal"}
        x, y = places[node]
        if is_upright:
            label(axes, (x, y - 0.6), word, va="baseline", **style)
        else:
            label(axes, (x, y), f" {word}", ha="left", **style)
    return figure


def _places(tree: Tree, leaves: list[float]) -> list[Place]:
    """Each node's place along the sentence, and its height.

    A node stands in the middle of its words, at a height that grows with their span. So it lies
    on the line from its parent to its own outer word, and no two edges cross.
    """
    along = iter(leaves)
    spans: list[tuple[float, float]] = []
    for left, right in zip(tree.left, tree.right, strict=True):
        if left == LEAF:
            place = next(along)
            spans.append((place, place))
        else:
            spans.append((spans[left][0], spans[right][1]))
    scale = (len(leaves) - 1) / (leaves[-1] - leaves[0])
    return [((first + last) / 2, scale * (last - first)) for first, last in spans]
