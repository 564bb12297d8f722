"""Claims in one figure: each difference with its interval."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import blended_transform_factory
from pandas import DataFrame

from sentitree.experiment.report.figures.style import (
    COLOURS,
    MARGIN,
    WIDE,
    footer,
    label_rows,
    new_figure,
    row_labels,
    wrapped,
)
from sentitree.experiment.report.study import CLAIM_MEASURES, Study

# Each interval is a bar with a thin tick, as a dot would hide a narrow one.
_VERDICTS: dict[str, dict[str, Any]] = {
    "holds": {"color": COLOURS[0], "lw": 4},
    "undecided": {"color": "#808080", "lw": 1.5},
    "contradicted": {"color": COLOURS[1], "lw": 4},
}


def claims(study: Study, table: DataFrame, width: float) -> Figure | None:
    return _differences(study, table, width, "The claims", "test")


def claims_on_folds(study: Study, table: DataFrame, width: float) -> Figure | None:
    return _differences(study, table, width, "The claims on all folds", "the folds'")


def _differences(
    study: Study, table: DataFrame, width: float, title: str, split: str
) -> Figure | None:
    """A panel for each source and measure. Each claim has a row, then one for each comparison."""
    if (table := table.dropna(subset="p_holm")).empty:
        return None
    legend = [(word, style) for word, style in _VERDICTS.items() if word in set(table.verdict)]
    text = f"{footer(study, table)} Bars are 95% intervals. Verdicts also pass Holm's correction."
    papers = [_placed(rows, width) for _, rows in table.groupby(["source", "measure"], sort=False)]
    labels, heights = zip(*(row_labels(names, width) for _, names in papers), strict=True)
    title = f"{title}: first model minus second"
    figure, panels = new_figure(study, width, title, text, heights, legend=legend)
    for axes, (rows, _), own in zip(panels, papers, labels, strict=True):
        label_rows(axes, own)
        across = blended_transform_factory(figure.dpi_scale_trans, axes.transData)
        style: dict[str, Any] = {"size": 8, "weight": "bold", "va": "center", "in_layout": False}
        style |= {"transform": across, "bbox": {"color": "white", "pad": 1}}
        for claim, y in rows.groupby("claim").y.min().items():
            heading = _heading(claim, width)
            axes.text(MARGIN, y - 1 - heading.count("\n") / 2, heading, **style)
        _draw(axes, rows, split)
    return figure


def _heading(claim: str, width: float) -> str:
    return wrapped(claim, width, 9.2, 1 if width == WIDE else 2)


def _placed(rows: DataFrame, width: float) -> tuple[DataFrame, list[str]]:
    """The rows with their `y`, and the label of each y."""
    places = {}
    names: list[str] = []
    for claim, pairs in rows.groupby("claim", sort=False):
        names += [""] * len(_heading(str(claim), width).splitlines())
        for row in pairs.itertuples():
            places[row.Index] = len(names)
            names.append(f"{row.first} vs {row.second}")
    return rows.assign(y=rows.index.map(places)), names


def _draw(axes: Axes, rows: DataFrame, split: str) -> None:
    axes.axvline(0, color="#444444", lw=0.8)
    for verdict, pairs in rows.groupby("verdict"):
        axes.hlines(pairs.y, pairs.low, pairs.high, **_VERDICTS[verdict])
    axes.plot(rows.difference, rows.y, ls="none", marker="|", ms=8, mew=0.8, color="black")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    first = rows.iloc[0]
    axes.set(xlabel=f"points of {split} {CLAIM_MEASURES[first.measure]} accuracy")
    axes.set_title(first.source[:1].upper() + first.source[1:])
    axes.spines.left.set_visible(False)
