"""What all figures share: the palette, the frame, the footer that says what made them, and PNG."""

import math
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from pandas import DataFrame
from PIL import Image

from sentitree.report.study import NO_PRETRAINED_VECTORS, Study

# Okabe and Ito's palette for colour-blind readers, without its faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>PX"
OURS: dict[str, Any] = {"color": COLOURS[0], "marker": "o"}
PUBLISHED: dict[str, Any] = {"color": COLOURS[1], "marker": "s", "mfc": "white", "ls": "--"}

_WIDTH = 7.6  # inches, as are all margins
_LINE = 0.17
_STYLE = {
    "figure.dpi": 125,
    "font.size": 9,
    "text.parse_math": False,  # a user's "$" is a dollar
    "axes.titlesize": 9.5,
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
    "legend.fontsize": 8.5,
}


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes


def house_style() -> AbstractContextManager[Any]:
    """The same figures whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _STYLE])


def series_style(index: int) -> dict[str, Any]:
    """Colour and marker both vary, so that neither alone has to tell series apart."""
    dashes = ("-", "--", ":")[index // len(COLOURS) % 3]
    colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
    return {"color": colour, "marker": marker, "ls": dashes}


def spread(rows: DataFrame, column: str) -> ArrayLike | None:
    return rows.dropna(axis=1, how="all").get(f"{column}_sd")


def plot_means(axes: Axes, x: ArrayLike, rows: DataFrame, column: str, **style: Any) -> None:
    axes.errorbar(x, rows[column], yerr=spread(rows, column), elinewidth=1, **style)


def footer(study: Study, rows: DataFrame, bars: bool = True) -> str:
    """The data, vectors and seeds behind the rows of a figure."""
    measured = rows[rows.seeds > 0] if "seeds" in rows else rows.assign(seeds=1)
    used = set(measured.vectors)
    vectors = study.vectors if used - {NO_PRETRAINED_VECTORS} else NO_PRETRAINED_VECTORS
    vectors += ", for the models that read any" if len(used) > 1 else ""
    counts = sorted(set(measured.seeds)) if bars else [1]
    seeds = "One seed."
    if counts[-1] > 1:
        span = f"{counts[0]} to {counts[-1]}" if counts[1:] else counts[0]
        seeds = f"Means of {span} seeds; bars are one standard deviation."
    preset = f" Preset: {study.results.preset}." if study.results.preset else ""
    data = "Stanford Sentiment Treebank" if study.has_published else study.data
    return f"Data: {data}.{preset} Our vectors: {vectors}. {seeds}"


class Sheet:
    """A titled grid of panels. Margins are set by hand: automatic layout draws everything twice."""

    def __init__(
        self,
        study: Study,
        title: str,
        footer: str,
        panels: int = 1,
        across: int = 1,
        height: float = 2.7,
        left: float = 0.7,
        right: float = 0.3,
        legend: Sequence[tuple[str, dict[str, Any]]] = (),
        sharey: bool = False,
        width_ratios: Sequence[float] | None = None,
    ) -> None:
        self.title = title
        across = min(across, panels)
        down = math.ceil(panels / across)
        lines = textwrap.wrap(footer, 135)
        keys_across = 112 // (8 + max((len(label) for label, _ in legend), default=0))
        heading = 0.36 + (_LINE + 0.04) * study.is_synthetic
        top = heading + 0.3 + 0.2 * math.ceil(len(legend) / keys_across)
        bottom, between = 0.62 + _LINE * len(lines), 0.82
        total = top + down * height + (down - 1) * between + bottom
        self.figure = Figure(figsize=(_WIDTH, total))

        def write(inches: float, text: str, **style: Any) -> None:
            self.figure.text(0.12 / _WIDTH, inches / total, text, **style)

        write(total - 0.1, title, va="top", size=11.5, weight="bold")
        if study.is_synthetic:
            warning = "Synthetic, rule-labelled data: this shows the pipeline, and is no result."
            write(total - 0.34, warning, va="top", color="#a63d00", weight="bold")
        write(0.08, "\n".join(lines), va="bottom", size=7.5, color="#555555")
        if legend:
            keys = [Line2D([], [], **style) for _, style in legend]
            labels, corner = [label for label, _ in legend], (0.008, 1 - heading / total)
            self.figure.legend(
                keys, labels, loc=2, bbox_to_anchor=corner, ncols=keys_across, borderaxespad=0
            )

        cells = self.figure.add_gridspec(
            down,
            across,
            left=left / _WIDTH,
            right=1 - right / _WIDTH,
            top=1 - top / total,
            bottom=bottom / total,
            hspace=between / height,
            wspace=0.1 if sharey else 0.27,
            width_ratios=width_ratios,
        )
        self.panels: list[Axes] = []
        for index in range(panels):
            shared = self.panels[0] if sharey and index else None
            self.panels.append(self.figure.add_subplot(cells[index], sharey=shared))
            self.panels[-1].tick_params(labelleft=not sharey or index % across == 0)
        self._first_column = self.panels[::across]

    def label_y(self, label: str) -> None:
        for axes in self._first_column:
            axes.set_ylabel(label)

    def picture(self, name: str) -> Picture:
        """As a PNG with a palette, which is a third of the size."""
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        stream = BytesIO()
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(stream, "PNG")
        return Picture(name, self.title, stream.getvalue())
