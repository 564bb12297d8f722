"""What all figures share: the palette, and a titled grid of panels. Lengths are in inches."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame

from sentitree.experiment.report import captions
from sentitree.experiment.report.study import Study

# Draws a table, given as plain numbers, at one of the two widths. None where it has no scores.
Plot = Callable[[Study, DataFrame, float], Figure | None]
Legend = Sequence[tuple[str, dict[str, Any]]]  # labels, with the styles of their lines
WIDE = 7.6
NARROW = 3.3  # on a phone 390 pixels wide, 7.5 points are then 11.3 pixels
MARGIN = 0.06

# Okabe and Ito's palette for colour-blind readers, without its faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>PX"
OURS: dict[str, Any] = {"color": COLOURS[0], "marker": "o"}
PUBLISHED: dict[str, Any] = {"color": COLOURS[1], "marker": "s", "mfc": "white", "ls": "--"}

_STYLE = {
    "figure.dpi": 125,
    "figure.constrained_layout.w_pad": MARGIN,
    "figure.constrained_layout.h_pad": MARGIN,
    "figure.constrained_layout.hspace": 0,
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    "font.size": 9,
    "text.parse_math": False,  # a user's "$" is a dollar
    "axes.titlesize": 9.5,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "axes.titley": 1.0,  # a fixed place saves a layout pass
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
    "errorbar.capsize": 2.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.5,
    "legend.fontsize": 8.5,
}
_LINE, _AROUND_A_PANEL = 0.17, 0.7  # the heights of a line of text, and of a title and an axis


def house_style() -> AbstractContextManager[Any]:
    """The same figures whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _STYLE])


def series_style(index: int) -> dict[str, Any]:
    """Colour and marker both vary, so that neither alone has to tell series apart."""
    dashes = ("-", "--", ":")[index // len(COLOURS) % 3]
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    return {"color": colour, "marker": marker, "ls": dashes}


def footer(study: Study, rows: DataFrame) -> str:
    """The data, vectors and seeds behind the rows of a figure."""
    return f"{captions.source(study, rows)} {captions.seeds(rows)}"


def footer_with_bars(study: Study, rows: DataFrame) -> str:
    """For a figure that calls `draw_bars`."""
    if rows.filter(regex="_low$").isna().all(axis=None):
        return footer(study, rows)
    return f"{footer(study, rows)} {captions.OWN_INTERVALS}"


def draw_bars(
    axes: Axes, rows: DataFrame, column: str, places: Iterable[float], colour: str, along: str
) -> None:
    """The 95% intervals of `column` along the axis "x" or "y", where the table has them."""
    if f"{column}_low" in rows:
        lines = axes.hlines if along == "x" else axes.vlines
        lines(list(places), rows[f"{column}_low"], rows[f"{column}_high"], color=colour, lw=1.1)


def new_figure(
    study: Study,
    width: float,
    title: str,
    footer: str,
    heights: Sequence[float],
    across: int = 1,
    legend: Legend = (),
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each of `heights`. `options` go to matplotlib's `subplots`."""
    figure, across = Figure(), min(across, len(heights))
    left: dict[str, Any] = {"x": MARGIN / width, "ha": "left"}
    texts = [
        figure.suptitle(wrapped(title, width, 12.5), size=11.5, weight="bold", **left),
        figure.supxlabel(wrapped(footer, width, 7.5), size=7.5, color="#555555", **left),
    ]
    # A subfigure gives the legend its own room, under the title.
    body = figure.add_subfigure(figure.add_gridspec(left=0, right=1, bottom=0, top=1)[0])
    if study.is_synthetic:
        warning = wrapped(captions.SYNTHETIC_IN_BRIEF, width, 9)
        texts.append(body.supxlabel(warning, size=9, color="#a63d00", **left))
    lines = sum(text.get_text().count("\n") + 1 for text in texts)
    if legend:
        entries, rows = _legend_entries(legend, width)
        body.legend(loc="outside upper left", **entries)
        lines += rows
    down = heights[::across]
    panels = body.subplots(len(down), across, squeeze=False, height_ratios=down, **options).ravel()
    for unused in panels[len(heights) :]:
        unused.remove()
    figure.set_size_inches(width, sum(down) + _AROUND_A_PANEL * len(down) + _LINE * (lines + 1))
    return figure, list(panels[: len(heights)])


def legend_below(figure: Figure, axes: Axes, legend: Legend, room: float) -> None:
    """For one panel alone. The figure grows to hold it."""
    entries, rows = _legend_entries(legend, room)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4, **entries)
    figure.set_figheight(figure.get_figheight() + _LINE * (rows + 1))


def row_labels(names: Sequence[str], width: float) -> tuple[list[str], float]:
    """Labels for `label_rows`, and the height of a panel that holds them."""
    labels = [wrapped(name, 3.2 if width == WIDE else 1.45, 8.5, most_lines=2) for name in names]
    return labels, len(labels) * (0.28 if any("\n" in label for label in labels) else 0.16) + 0.1


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Name y = 0, 1, … from the top."""
    axes.set_yticks(range(len(labels)), labels, linespacing=0.95)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def label_y(panels: Sequence[Axes], label: str) -> None:
    for axes in panels:
        spec = axes.get_subplotspec()
        axes.set_ylabel(label if spec and spec.is_first_col() else "")


def wrapped(text: str, room: float, points: float, most_lines: int | None = None) -> str:
    """In lines that fit `room` at this font size. Matplotlib's own wrapping cuts no long word."""
    columns = max(int(72 * room / (0.56 * points)), 4)
    lines = textwrap.wrap(text, columns, break_on_hyphens=False)
    if most_lines and lines[most_lines:]:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: columns - 1] + "…"]
    return "\n".join(lines)


def _legend_entries(legend: Legend, room: float) -> tuple[dict[str, Any], int]:
    """Arguments for matplotlib's `legend`, and how many rows it will have."""
    labels = [wrapped(label, min(room - 0.5, 2.1), 8.5, most_lines=1) for label, _ in legend]
    columns = max(1, int(room / (0.45 + 0.066 * max(map(len, labels)))))
    handles = [Line2D([], [], **style) for _, style in legend]
    return {"handles": handles, "labels": labels, "ncols": columns}, math.ceil(
        len(labels) / columns
    )
