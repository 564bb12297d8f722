"""Figures that compare models: beside the papers, over settings, epochs, lengths and time."""

import math
from itertools import count
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator
from pandas import DataFrame, Series

from sentitree.report.linear_tables import SWEPT
from sentitree.report.sheet import (
    OURS,
    PUBLISHED,
    Picture,
    Sheet,
    footer,
    plot_means,
    series_style,
    spread,
)
from sentitree.report.study import MEASURE_NAMES, Study
from sentitree.report.table import frame, numeric

_FAMILIES = {
    "drnn": "deep recursive nets",
    "linear": "linear variants",
    "baseline": "baselines",
    "recipe": "our recipe",
}
_MOST_CURVES, _MOST_LABELS = 12, 30
_UNJOINED: dict[str, Any] = {"ls": "none"}
_SWEPT_NAMES = {"width": "word dimension d", "middle": "middle dimension", "step": "step size"}


def comparison(study: Study, table: DataFrame) -> Picture | None:
    title = "The deep recursive net and its baselines"
    return _dot_plot(study, table, "comparison", title, ("root", "binary"))


def linear_variants(study: Study, table: DataFrame) -> Picture | None:
    title = "Linear recursive nets and their baselines"
    return _dot_plot(study, table, "linear_variants", title, ("all", "root"))


def _dot_plot(
    study: Study, rows: DataFrame, name: str, title: str, wanted: tuple[str, ...]
) -> Picture | None:
    measures = [m for m in wanted if f"{study.split}_{m}" in rows.dropna(axis=1, how="all")]
    if not measures:
        return None
    with_published = study.has_published and study.split == "test"
    ours, theirs = OURS | _UNJOINED, PUBLISHED | _UNJOINED
    labels = rows.model.str[:32]
    sheet = Sheet(
        study,
        title,
        footer(study, rows),
        panels=len(measures),
        across=2,
        height=0.25 * len(rows) + 0.2,
        left=0.55 + 0.072 * max(map(len, labels)),
        legend=[("ours", ours), ("published", theirs)] if with_published else [],
        sharey=True,
    )
    for axes, measure in zip(sheet.panels, measures, strict=True):
        column, places = f"{study.split}_{measure}", range(len(rows))
        if with_published:
            axes.plot(rows[f"published_{measure}"], places, **theirs)
        bars = spread(rows, column)
        axes.errorbar(rows[column], places, xerr=bars, elinewidth=1, **ours)
        axes.set_xlabel(f"{study.split} {MEASURE_NAMES[measure]} accuracy (%)")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    sheet.panels[0].set_yticks(range(len(rows)), labels)
    sheet.panels[0].set(ylim=(len(rows) - 0.5, -0.5), ylabel="model")
    return sheet.picture(name)


def sweeps(study: Study, table: DataFrame) -> Picture | None:
    panels = [panel for _, rows in table.groupby("model", sort=False) for panel in _lines(rows)]
    if not panels:
        return None
    sheet = Sheet(
        study,
        "Linear recursive nets: accuracy by setting",
        footer(study, table),
        panels=len(panels),
        across=3,
        height=1.35 if len(panels) > 3 else 2.1,
        legend=[("ours", OURS), ("published", PUBLISHED)] if study.has_published else [],
        sharey=True,
    )
    sheet.label_y("dev all-node (%)")
    for axes, (title, swept, rows) in zip(sheet.panels, panels, strict=True):
        x = rows[swept].tolist()
        if study.has_published:
            axes.plot(x, rows.published_dev_all, ms=3.5, **PUBLISHED)
        plot_means(axes, x, rows, "dev_all", ms=3.5, **OURS)
        axes.set(xlabel=_SWEPT_NAMES[swept], xticks=x[:: math.ceil(len(x) / 5)])
        axes.set_title(title, size=8.5)
    sheet.panels[0].yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return sheet.picture("linear_sweeps")


def _lines(rows: DataFrame) -> list[tuple[str, str, DataFrame]]:
    """One variant's panels: for each swept setting, the longest line along it that was run.

    Of equally long lines, that through the chosen setting wins. The chosen is always shown.
    """
    lines, settings = [], rows[list(SWEPT)].dropna(axis=1).columns
    for swept in settings:
        run = [line for _, line in rows.groupby(list(settings.drop(swept))) if line.seeds.any()]
        line = max(run, key=lambda line: (len(line), line.chosen.any()), default=rows[:0])
        if len(line) > 1:
            lines.append((swept, line))
    if rows.chosen.any() and not any(line.chosen.any() for _, line in lines):
        lines.append(("width", rows[rows.chosen]))
    return [(_held_settings(line.iloc[0].dropna(), swept), swept, line) for swept, line in lines]


def _held_settings(row: Series, swept: str) -> str:
    held = [f"{name} {row[name]:g}" for name in SWEPT if name != swept and name in row]
    return f"{row['model']}: {', '.join(held).replace('width', 'd')}"


def learning_curves(study: Study, table: DataFrame) -> Picture | None:
    """Each family on the measure that its paper reports."""
    table = table.assign(accuracy=table.dev_all.where(table.family == "linear", table.dev_root))
    panels = (
        table.dropna(subset="accuracy")
        .replace({"family": {"recipe": "drnn"}})
        .groupby("family", sort=False)
    )
    if not panels:
        return None
    text = footer(study, table) + " A marker stands at the epoch chosen on dev."
    title = "Learning curves of the chosen settings"
    sheet = Sheet(study, title, text, panels=len(panels), height=2.0, right=1.8)
    for axes, (family, rows) in zip(sheet.panels, panels, strict=True):
        peaks, lines = rows.groupby("name", sort=False).accuracy.max(), []
        curves, title = peaks.index, _FAMILIES[family].capitalize()
        if len(curves) > _MOST_CURVES:
            curves = peaks.nlargest(_MOST_CURVES).index
            title += f": the best {_MOST_CURVES} of {len(peaks)}"
        for index, name in enumerate(curves):
            epochs = rows[rows.name == name]
            best = ["best epoch on dev" in note for note in epochs.note]
            lines += axes.plot(
                epochs.epoch, epochs.accuracy, markevery=best, lw=1, **series_style(index)
            )
        measure = "all" if family == "linear" else "root"
        axes.set(xlabel="epoch", ylabel=f"dev {MEASURE_NAMES[measure]} accuracy (%)")
        axes.set_title(title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        labels = [name[:18] for name in curves]
        axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1.08), labelspacing=0.3)
    return sheet.picture("learning_curves")


def phrase_length(study: Study, table: DataFrame) -> Picture:
    models = table.groupby("name", sort=False)
    styles = {name: series_style(index) for index, name in enumerate(table.name.unique())}
    legend = [(name[:30], style) for name, style in styles.items()]
    sheet = Sheet(study, "Accuracy by phrase length", footer(study, table), legend=legend)
    (axes,) = sheet.panels
    bands = table.words.unique()
    for name, rows in models:
        plot_means(axes, range(len(bands)), rows, "accuracy", **styles[name])
    axes.set_xticks(range(len(bands)), bands)
    axes.set(xlabel="words in the phrase", ylabel=f"{study.split} accuracy (%)")
    return sheet.picture("accuracy_by_length")


def accuracy_by_time(study: Study, table: DataFrame) -> Picture | None:
    chosen = {(each.family, each.title): each.chosen for each in study.contenders}
    column = f"{study.split}_root"
    rows = table[table.chosen].reset_index()
    columns = (column, f"{column}_sd")
    scores = [
        study.summary(chosen[key], columns) for key in zip(rows.family, rows.name, strict=True)
    ]
    rows = rows.join(numeric(frame(scores, columns))).dropna(
        subset=[column, "seconds_to_best_epoch"]
    )
    if rows.empty:
        return None
    styles = {name: series_style(index) | _UNJOINED for index, name in enumerate(_FAMILIES)}
    sheet = Sheet(
        study,
        "Accuracy against training time",
        f"{footer(study, rows)} Processor: {', '.join(rows.processor.unique())}.",
        height=3.6,
        legend=[(_FAMILIES[family], styles[family]) for family in rows.family.unique()],
    )
    (axes,) = sheet.panels
    x = rows["x"] = rows.seconds_to_best_epoch.clip(lower=0.001)  # a logarithm needs more than 0
    for family, members in rows.groupby("family", sort=False):
        plot_means(axes, members.x, members, column, **styles[family])
    powers = range(math.floor(math.log10(min(x) / 1.1)), math.ceil(math.log10(max(x) * 2)) + 1)
    axes.set(xscale="log", xlim=(10.0 ** powers[0], 10.0 ** powers[-1]))
    axes.set_xticks([10.0**power for power in powers], [f"{10.0**power:,g}" for power in powers])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("seconds of training, up to the chosen epoch")
    axes.set_ylabel(f"{study.split} root accuracy (%)")
    best = rows.nlargest(_MOST_LABELS, column)
    _label_points(axes, list(zip(best.x, best[column], strict=True)), best.name.str[:20].tolist())
    return sheet.picture("accuracy_by_time")


def _label_points(axes: Axes, points: list[tuple[float, float]], labels: list[str]) -> None:
    """Put each label at the nearest place beside its point that covers no point or label."""
    axes.get_ylim()  # settles the limits, and with them the transform
    per_point = axes.figure.dpi / 72
    places = (axes.transData.transform(points) / per_point).tolist()
    taken = [(x - 4, x + 4, y) for x, y in places]  # left, right and middle of one line's height
    for point, (x, y), label in zip(points, places, labels, strict=True):
        width = 5 * len(label)
        offsets = (
            (side * (6 + 2 * step), rise * 5 * step)
            for step in count()
            for rise in (1, -1)
            for side in (1, -1)
        )
        for dx, dy in offsets:
            left = x + dx - width * (dx < 0)
            if all(abs(y + dy - at) > 8 or left > b or left + width < a for a, b, at in taken):
                break
        taken.append((left, left + width, y + dy))
        line: dict[str, Any] = {"arrowstyle": "-", "color": "#999999", "lw": 0.5, "shrinkA": 0}
        line |= {"relpos": (float(dx < 0), 0.5), "patchA": None}
        axes.annotate(
            label,
            point,
            (dx, dy),
            textcoords="offset points",
            size=7.5,
            ha="left" if dx > 0 else "right",
            va="center",
            arrowprops=line if abs(dy) > 5 else None,
        )
