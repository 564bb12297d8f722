"""The figures of the deep recursive nets: depth, dropout and Figure 3."""

import math
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from sentitree.experiment.report import captions, published
from sentitree.experiment.report.figures.style import (
    COLOURS,
    OURS,
    PUBLISHED,
    WIDE,
    Legend,
    draw_bars,
    footer,
    footer_with_bars,
    label_y,
    legend_below,
    new_figure,
    series_style,
)
from sentitree.experiment.report.study import Study

_CONTROL: dict[str, Any] = {"color": COLOURS[2], "marker": "^", "ls": "none"}
# Few and plain colours, which the page's coarse images keep as they are.
_BLUES = ListedColormap(["#FFFFFF", "#CCE6FF", "#99CCFF", "#66B2FF", "#3399FF"])


def depth_effect(study: Study, table: DataFrame, width: float) -> Figure | None:
    if (rows := table.dropna(subset="depth")).empty:
        return None
    least = int(rows.term.iloc[0].split()[-1])
    text = (
        f"{captions.source(study, rows)} A regression over {rows.settings.iloc[0]} settings, with "
        "size and dropout held fixed. Bars are 95% intervals."
    )
    figure, (axes,) = new_figure(study, width, "Sentence accuracy by depth", text, [1.8])
    axes.axhline(0, color="#444444", lw=0.8)
    axes.plot([least, *rows.depth], [0, *rows.estimate], **OURS)
    reach = rows.estimate - rows.low, rows.high - rows.estimate
    axes.errorbar(rows.depth, rows.estimate, reach, ls="none", color=OURS["color"])
    axes.set(xlabel="layers", ylabel=f"points over {least} {'layers' if least > 1 else 'layer'}")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    return figure


def accuracy_by_depth(study: Study, table: DataFrame, width: float) -> Figure | None:
    """A panel for each of the paper's size groups that was run, and one for other shapes."""
    column = f"{study.split}_root"
    rows = table.set_index("shape")
    measured = rows.dropna(subset=column)
    if measured.empty:
        return None
    groups = {
        title: rows[rows.index.isin(shapes)]
        for title, shapes in published.SHAPE_GROUPS.items()
        if measured.index.isin(shapes).any()
    }
    controls = {
        title: control
        for title in groups
        for control, matched in published.MATCHED_SHAPES.items()
        if control in measured.index and matched in published.SHAPE_GROUPS[title]
    }
    others = measured.drop([*published.SHAPES, *controls.values()], errors="ignore")
    with_published = bool(groups) and study.has_published and study.split == "test"

    legend = [("ours", OURS), ("published (word2vec)", PUBLISHED)] if with_published else []
    legend += [("one layer, matched in size", _CONTROL)] if controls else []
    widths = [len(shapes) + 1 for shapes in groups.values()]
    if not others.empty:
        widths.append(5)
    figure, panels = new_figure(
        study,
        width,
        "Deep recursive nets: sentence accuracy by depth",
        footer_with_bars(study, measured),
        [2.7 if width == WIDE else 1.9] * len(widths),
        across=len(widths) if width == WIDE else 1,
        legend=legend,
        sharey=True,
        width_ratios=widths if width == WIDE else None,
    )
    label_y(panels, f"{study.split} root accuracy (%)")
    for axes, (title, shapes) in zip(panels, groups.items(), strict=False):
        if with_published:
            axes.plot(shapes.depth, shapes.published_root, **PUBLISHED)
        _draw_shapes(axes, shapes.depth, shapes, column, OURS)
        ticks = dict(zip(shapes.depth, shapes.index, strict=True))
        if title in controls:
            _draw_shapes(axes, [0], rows.loc[[controls[title]]], column, _CONTROL)
            ticks[0] = controls[title]
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(title=title, xlabel="layers × width", xlim=(min(ticks) - 0.4, max(ticks) + 0.4))
    if not others.empty:
        panels[-1].set_title("Other shapes" if groups else "")
        if by_width := _other_shapes(panels[-1], others, column):
            share = widths[-1] / sum(widths) if width == WIDE else 1
            legend_below(figure, panels[-1], by_width, share * (width - 0.7))
    return figure


def _draw_shapes(
    axes: Axes, places: Iterable[float], rows: DataFrame, column: str, style: dict[str, Any]
) -> None:
    axes.plot(list(places), rows[column], **style)
    draw_bars(axes, rows, column, places, style["color"], along="y")


def _other_shapes(axes: Axes, rows: DataFrame, column: str) -> Legend:
    """One line where each depth has one width, and else a line for each width, with a legend."""
    rows = rows.sort_values(["depth", "width"])
    depths = rows.depth.unique()
    axes.set(xlabel="layers", xticks=depths, xlim=(depths[0] - 0.4, depths[-1] + 0.4))
    if len(depths) == len(rows):
        _draw_shapes(axes, depths, rows, column, OURS)
        axes.set(xlabel="layers × width", xticklabels=rows.index)
        return []
    styles = {width: series_style(index) for index, width in enumerate(rows.width.unique())}
    for index, (width, shapes) in enumerate(rows.groupby("width", sort=False)):
        aside = 0.3 * ((index + 0.5) / len(styles) - 0.5)  # so that no bar covers another
        _draw_shapes(axes, shapes.depth + aside, shapes, column, styles[width])
    return [(f"width {width}", style) for width, style in styles.items()]


def dropout(study: Study, table: DataFrame, width: float) -> Figure | None:
    if table.choosing_dev_root.isna().all():
        return None
    shapes, rates = table["shape"].unique().tolist(), sorted(table.dropout.unique())
    by_rate = table.groupby(["shape", "dropout"]).choosing_dev_root.first().unstack()
    values = by_rate.loc[shapes].to_numpy()
    title = "Dropout: the dev root accuracy (%) that chooses it"
    text = footer(study, table.assign(seeds=table.choosing_seeds))
    text += " A frame marks the chosen rate; † means that a seed diverged."
    figure, (axes,) = new_figure(study, width, title, text, [min(0.3 * len(shapes) + 0.4, 20)])
    axes.imshow(values, cmap=_BLUES, aspect="auto", interpolation="nearest")
    for row in table.itertuples():
        y, x = shapes.index(row.shape), rates.index(row.dropout)
        value = values[y, x]
        text = "" if math.isnan(value) else f"{value:.2f}"
        if any("diverged" in note for note in row.note):
            text += "†"
        weight = "bold" if row.chosen else "normal"
        axes.text(x, y, text, ha="center", va="center", size=8.5, weight=weight)
        if row.chosen:
            axes.add_patch(Rectangle((x - 0.47, y - 0.4), 0.94, 0.8, fill=False, lw=1.2))
    axes.set_xticks(range(len(rates)), [f"{rate:g}" for rate in rates])
    axes.set_yticks(range(len(shapes)), shapes)
    axes.set(xlabel="dropout rate", ylabel="layers × width")
    axes.grid(False)
    return figure


def perturbation(study: Study, table: DataFrame, width: float) -> Figure:
    first, layers = table.iloc[0], table.groupby("layer")
    styles = {word: series_style(index) for index, word in enumerate(table.replacement.unique())}
    across = 2 if len(layers) == 4 else 3
    figure, panels = new_figure(
        study,
        width,
        f"How far the states move when “{first['word'][:30]}” is replaced",
        f"{captions.source(study, table)} {captions.net(table)}",
        [2.0] * len(layers),
        across=across if width == WIDE else 1,
        legend=list(styles.items()),
    )
    label_y(panels, "L1 change of the state")
    for axes, (layer, rows) in zip(panels, layers, strict=True):
        for word, path in rows.groupby("replacement", sort=False):
            axes.plot(path.node, path.change, ms=3.5, **styles[word])
        axes.set(title=f"Layer {layer}", xlabel="node, from word to root", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    return figure
