"""Diagrams of the two papers' nets."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from sentitree.experiment.report.figures.sketching import (
    GREY,
    LIGHT_BLUE,
    LIGHT_GREY,
    LIGHT_ORANGE,
    arrow,
    blank,
    label,
)
from sentitree.experiment.report.figures.style import COLOURS, WIDE, new_figure
from sentitree.experiment.report.relu_control import RELU_CONTROL
from sentitree.experiment.report.study import Study

_LAYERS = 3
# The tree of “not very good”: each node's place within a layer, and each child's parent.
_NODES = {
    "not": (0, 0.0),
    "not very good": (1, 0.46),
    "very": (2, 0.0),
    "very good": (3, 0.26),
    "good": (4, 0.0),
}
_PARENTS = {
    "not": "not very good",
    "very good": "not very good",
    "very": "very good",
    "good": "very good",
}
_STATE: dict[str, Any] = {"marker": "o", "ms": 10, "mfc": LIGHT_BLUE, "mec": "black", "ls": "none"}
_WORD_VECTOR: dict[str, Any] = _STATE | {"marker": "s", "mfc": "white"}
_FROM_A_CHILD: dict[str, Any] = {"color": COLOURS[0], "lw": 1.8}
_FROM_BELOW: dict[str, Any] = {"color": COLOURS[1], "lw": 1.0}


def deep_net(study: Study, table: DataFrame, width: float) -> Figure:
    text = (
        "Each layer is a copy of the parse tree, with its own weights. A state is the ReLU of a "
        "weighted sum of what points at it, and its size is the net's width. A softmax reads the "
        "top layer, and gives each word and phrase a class."
    )
    legend = [
        ("word vector", _WORD_VECTOR),
        ("state", _STATE),
        ("from a child", _FROM_A_CHILD),
        ("from below", _FROM_BELOW),
    ]
    title = "A deep recursive net of three layers"
    figure, (axes,) = new_figure(study, width, title, text, [2.4], legend=legend)
    blank(axes, (-0.8, 4.4), (-0.45, _LAYERS + 0.2))
    for layer in range(_LAYERS):
        axes.axhspan(layer - 0.15, layer + 0.61, color=LIGHT_GREY, lw=0, zorder=0)
        label(axes, (-0.55, layer + 0.23), f"layer {layer + 1}", rotation=90)
        places = {node: (x, layer + y) for node, (x, y) in _NODES.items()}
        for child, parent in _PARENTS.items():
            arrow(axes, places[child], places[parent], gap=6, **_FROM_A_CHILD)
        for node, (x, y) in places.items():
            is_word_vector = layer == 0 and " " not in node
            axes.plot(x, y, **(_WORD_VECTOR if is_word_vector else _STATE))
            if layer + 1 < _LAYERS:
                arrow(axes, (x, y), (x, y + 1), gap=6, **_FROM_BELOW)
            else:
                arrow(axes, (x, y), (x, _LAYERS), gap=6)
    for node, (x, _) in _NODES.items():
        label(axes, (x, _LAYERS + 0.03), "class", color=GREY)
        if " " not in node:
            label(axes, (x, -0.32), node, size=9.5, style="italic")
    return figure


class Wiring(NamedTuple):
    layers: tuple[str, ...]  # what h1 applies, and h2 if there is one
    passed_up: int  # the layer that the parent reads, from 1


WIRINGS = {
    "h1L": Wiring(("linear",), 1),
    "h1Lh1": Wiring(("linear", "ReLU"), 1),
    "h2Lh1": Wiring(("linear", "ReLU"), 2),
    "h1nLh1": Wiring(("ReLU", "linear"), 1),
    "h2nLh1": Wiring(("ReLU", "linear"), 2),
    "h1nL": Wiring(("ReLU",), 1),
}


def linear_nets(study: Study, table: DataFrame, width: float) -> Figure:
    names = [name for name in WIRINGS if name in set(study.family("linear").model)]
    text = (
        "Each panel is one node of the parse tree. A linear layer is a weighted sum of what "
        "points at it, and a ReLU then sets negative values to 0. A softmax gives the class."
    )
    nets = "Linear recursive nets" if study.is_own else "Xu and Wang's nets"
    title, heights = f"{nets}, at one node", [0.95] * len(names)
    across = 3 if width == WIDE else 2
    figure, panels = new_figure(study, width, title, text, heights, across=across)
    for axes, name in zip(panels, names, strict=True):
        heading = f"{name} (our control)" if name == RELU_CONTROL else name
        axes.set_title(heading, weight="bold", size=9)
        reach = 0.5 * width / min(across, len(names)) - 0.07  # so that a unit is about an inch
        blank(axes, (-reach, reach), (-0.35, 3.3))
        _draw_node(axes, WIRINGS[name])
    return figure


def _draw_node(axes: Axes, wiring: Wiring) -> None:
    label(axes, (0, -0.1), "left child   right child", color=GREY, size=8)
    for side in (-1, 1):
        arrow(axes, (0.35 * side, 0.1), (0.12 * side, 0.72), gap=0)
    for level, kind in enumerate(wiring.layers, 1):
        tint = LIGHT_ORANGE if kind == "ReLU" else LIGHT_BLUE
        box = {"boxstyle": "round,pad=0.25", "fc": tint, "lw": 0.8}
        label(axes, (0, level), f"h{level}: {kind}", bbox=box, size=8)
        arrow(axes, (0, level), (0, level + 1), gap=7)
    label(axes, (0, len(wiring.layers) + 1), "class", color=GREY, size=8)
    level = wiring.passed_up
    arrow(axes, (0.3, level), (0.52, level + 0.55), gap=0, **_FROM_A_CHILD)
    label(axes, (0.52, level + 0.68), "parent", color=COLOURS[0], size=8)
