"""Figures that compare models: beside the papers, over settings, epochs, lengths and time."""

import math
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator
from pandas import DataFrame, Series

from sentitree.experiment.report.captions import processors
from sentitree.experiment.report.figures.style import (
    OURS,
    PUBLISHED,
    WIDE,
    draw_bars,
    footer,
    footer_with_bars,
    label_rows,
    label_y,
    new_figure,
    row_labels,
    series_style,
    wrapped,
)
from sentitree.experiment.report.published import SWEPT
from sentitree.experiment.report.relu_control import RELU_CONTROL
from sentitree.experiment.report.study import MEASURE_NAMES, Study

_FAMILIES = {
    "drnn": "deep recursive nets",
    "linear": "linear recursive nets",
    "baseline": "baselines",
    "recipe": "our recipe",
    "variant": "variants",
    "control": "our control with a ReLU",
}
_MOST_CURVES = 32
_UNJOINED: dict[str, Any] = {"ls": "none"}
_SWEPT_NAMES = {"width": "word dimension d", "middle": "middle dimension", "step": "step size"}


def comparison(study: Study, table: DataFrame, width: float) -> Figure | None:
    title = (
        "The models side by side" if study.is_own else "The deep recursive net and its baselines"
    )
    return _dot_plot(study, table, width, title, ("root", "binary"))


def linear_variants(study: Study, table: DataFrame, width: float) -> Figure | None:
    title = "Linear recursive nets" if study.is_own else "Linear recursive nets and their baselines"
    names = table.model.replace({RELU_CONTROL: f"{RELU_CONTROL} (our control)"})
    return _dot_plot(study, table.assign(model=names), width, title, ("all", "root"))


def contextual(study: Study, table: DataFrame, width: float) -> Figure | None:
    title = "Trees and controls on the same leaves"
    return _dot_plot(study, table, width, title, ("root", "binary"))


def _dot_plot(
    study: Study, rows: DataFrame, width: float, title: str, wanted: tuple[str, ...]
) -> Figure | None:
    measures = [m for m in wanted if f"{study.split}_{m}" in rows.dropna(axis=1, how="all")]
    if not measures:
        return None
    with_published = study.has_published and study.split == "test"
    ours, theirs = OURS | _UNJOINED, PUBLISHED | _UNJOINED
    labels, height = row_labels(rows.model, width)
    figure, panels = new_figure(
        study,
        width,
        title,
        footer_with_bars(study, rows),
        [height] * len(measures),
        across=2 if width == WIDE else 1,
        legend=[("ours", ours), ("published", theirs)] if with_published else [],
        sharey=True,
    )
    for axes, measure in zip(panels, measures, strict=True):
        column, places = f"{study.split}_{measure}", range(len(rows))
        if with_published and f"published_{measure}" in rows:
            axes.plot(rows[f"published_{measure}"], places, **theirs)
        axes.plot(rows[column], places, **ours)
        draw_bars(axes, rows, column, places, ours["color"], along="x")
        axes.set_xlabel(f"{study.split} {MEASURE_NAMES[measure]} accuracy (%)")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        label_rows(axes, labels)
    return figure


def linear_sweeps(study: Study, table: DataFrame, width: float) -> Figure | None:
    lines = [line for _, rows in table.groupby("model", sort=False) for line in _lines(rows)]
    if not lines:
        return None
    height, across_on_phone = (1.35, 2) if len(lines) > 3 else (2.0, 1)
    figure, panels = new_figure(
        study,
        width,
        "Linear recursive nets: accuracy by setting",
        footer(study, table),
        [height] * len(lines),
        across=3 if width == WIDE else across_on_phone,
        legend=[("ours", OURS), ("published", PUBLISHED)] if study.has_published else [],
        sharey=True,
    )
    label_y(panels, "dev all-node (%)")
    for axes, (title, swept, rows) in zip(panels, lines, strict=True):
        x = rows[swept].tolist()
        if study.has_published:
            axes.plot(x, rows.published_dev_all, ms=3.5, **PUBLISHED)
        axes.plot(x, rows["dev_all"], ms=3.5, **OURS)
        axes.set(xlabel=_SWEPT_NAMES[swept], xticks=x[:: math.ceil(len(x) / 5)])
        axes.set_title(title, size=8.5)
    panels[0].yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return figure


def _lines(rows: DataFrame) -> list[tuple[str, str, DataFrame]]:
    """One variant's panels: for each swept setting, the longest line along it that was run.

    Of equally long lines, that through the chosen setting wins. Two points make a line only where
    there is no longer one. The chosen is always shown.
    """
    lines, settings = [], rows[SWEPT].dropna(axis=1).columns
    for swept in settings:
        run = [line for _, line in rows.groupby(list(settings.drop(swept))) if line.seeds.any()]
        line = max(run, key=lambda line: (len(line), line.chosen.any()), default=rows[:0])
        if len(line) > 1:
            lines.append((swept, line))
    lines = [(swept, line) for swept, line in lines if len(line) > 2] or lines
    if rows.chosen.any() and not any(line.chosen.any() for _, line in lines):
        lines.append(("width", rows[rows.chosen]))
    return [(_held_settings(line.iloc[0].dropna(), swept), swept, line) for swept, line in lines]


def _held_settings(row: Series, swept: str) -> str:
    held = [f"{name} {row[name]:g}" for name in SWEPT if name != swept and name in row]
    return f"{row['model']}: {', '.join(held).replace('width', 'd')}"


def learning_curves(study: Study, table: DataFrame, width: float) -> Figure | None:
    """A panel for each model, as noisy curves in one panel can't be told apart."""
    measure = "root" if table.dev_root.notna().any() else "all"
    curves = list(table.dropna(subset=f"dev_{measure}").groupby(["family", "name"], sort=False))
    if not (curves := [pair for pair in curves if len(pair[1]) > 1] or curves):
        return None
    text = footer(study, table) + " A marker stands at the epoch chosen on dev."
    if len(curves) > _MOST_CURVES:
        text += f" The first {_MOST_CURVES} of {len(curves)} models."
    curves, across = curves[:_MOST_CURVES], 4 if width == WIDE else 2
    title = f"Learning curves: dev {MEASURE_NAMES[measure]} accuracy"
    heights = [0.75 if len(curves) > across else 1.5] * len(curves)
    figure, panels = new_figure(study, width, title, text, heights, across=across, sharey=True)
    label_y(panels, "dev (%)")
    for axes, ((_, name), epochs) in zip(panels, curves, strict=True):
        best = ["best epoch on dev" in note for note in epochs.note]
        axes.plot(epochs.epoch, epochs[f"dev_{measure}"], markevery=best, lw=1, **OURS)
        room = width / min(across, len(curves)) - 0.4
        axes.set_title(wrapped(str(name), room, 8.5, most_lines=1), size=8.5)
        axes.set_xlabel("epoch")
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
    panels[0].yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    return figure


def accuracy_by_length(study: Study, table: DataFrame, width: float) -> Figure:
    models = table.groupby("name", sort=False)
    styles = {name: series_style(index) for index, name in enumerate(table.name.unique())}
    title, text, legend = "Accuracy by phrase length", footer(study, table), list(styles.items())
    figure, (axes,) = new_figure(study, width, title, text, [2.6], legend=legend)
    bands = table.words.unique()
    for name, rows in models:
        axes.plot(range(len(bands)), rows["accuracy"], **styles[name])
    axes.set_xticks(range(len(bands)), bands)
    axes.set(xlabel="words in the phrase", ylabel=f"{study.split} accuracy (%)")
    return figure


def accuracy_by_time(study: Study, table: DataFrame, width: float) -> Figure | None:
    """A row for each model, quickest first: in a scatter plot their names would collide."""
    column = f"{study.split}_root"
    scores = study.models[["family", "title", "model", column]]
    rows = table[table.chosen].merge(scores.rename(columns={"title": "name"}))
    rows = rows.dropna(subset=[column, "seconds_to_best_epoch"])
    if rows.empty:
        return None
    rows = rows.sort_values("seconds_to_best_epoch", kind="stable", ignore_index=True)
    rows.loc[(rows.family == "linear") & (rows.model == RELU_CONTROL), "family"] = "control"
    seconds = rows.seconds_to_best_epoch.clip(lower=0.001)  # a logarithm needs more than 0
    styles = {name: series_style(index) | _UNJOINED for index, name in enumerate(_FAMILIES)}
    labels, height = row_labels(rows.name, width)
    figure, (time, accuracy) = new_figure(
        study,
        width,
        "Accuracy against training time",
        f"{footer(study, rows)} {processors(rows)}",
        [height] * 2,
        across=2,
        legend=[(_FAMILIES[family], styles[family]) for family in rows.family.unique()],
        sharey=True,
    )
    for family, members in rows.groupby("family", sort=False):
        places, style = members.index, styles[family]
        time.plot(seconds[places], places, **style)
        accuracy.plot(members[column], places, **style)
    low = math.floor(math.log10(seconds.min() / 1.3))
    high = math.ceil(math.log10(seconds.max() * 1.3))
    ticks = [10.0**power for power in range(low, high + 1)]
    time.set(xscale="log", xlim=(ticks[0], ticks[-1]), xlabel="seconds to the chosen epoch")
    time.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    time.xaxis.set_minor_locator(NullLocator())
    accuracy.set_xlabel(f"{study.split} root accuracy (%)")
    accuracy.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    for axes in (time, accuracy):
        label_rows(axes, labels)
    return figure
