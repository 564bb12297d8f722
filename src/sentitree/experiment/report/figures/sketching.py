"""What the diagrams share: a panel without axes, and arrows between places in it."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

Place = tuple[float, float]
GREY = "#666666"
# Tints that the page's coarse images keep as they are.
LIGHT_BLUE, LIGHT_ORANGE, LIGHT_GREY = "#CCE6FF", "#FFCC99", "#E6E6E6"


def blank(axes: Axes, across: tuple[float, float], up: tuple[float, float]) -> None:
    axes.set(xlim=across, ylim=up, xticks=[], yticks=[])
    axes.set_axis_off()


def arrow(axes: Axes, start: Place, end: Place, gap: float = 8, **style: Any) -> None:
    """It leaves `gap` points free at each end."""
    plain: dict[str, Any] = {"arrowstyle": "-|>", "color": GREY, "lw": 1.1, "mutation_scale": 9}
    axes.add_patch(FancyArrowPatch(start, end, shrinkA=gap, shrinkB=gap, **plain | style))


def label(axes: Axes, place: Place, text: str, **style: Any) -> None:
    centred: dict[str, Any] = {"ha": "center", "va": "center", "size": 8.5, "in_layout": False}
    axes.text(*place, text, **centred | style)
