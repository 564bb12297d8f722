"""Figures of what a study varies: a model's settings, and the size of the training set."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator
from pandas import DataFrame, Series, to_numeric

from sentitree.experiment.report.figures.style import (
    OURS,
    WIDE,
    footer,
    label_y,
    new_figure,
    series_style,
    wrapped,
)
from sentitree.experiment.report.study import MEASURE_NAMES, Study

# The papers' own sweeps have figures of their own.
_DRAWN_ELSEWHERE = {"drnn": {"dropout"}, "linear": {"width", "middle", "step", "accumulator"}}
_MOST_PANELS, _MOST_TICKS = 24, 6
_CHOSEN: dict[str, Any] = {"marker": "o", "ms": 10, "mfc": "none", "color": "black", "ls": "none"}


def sweeps(study: Study, table: DataFrame, width: float) -> Figure | None:
    """A panel for each model and swept setting. Where several are swept, each value's best."""
    lines = [
        (name, setting, rows)
        for (family, name), rows in table.dropna(subset="choosing_dev").groupby(
            ["family", "name"], sort=False
        )
        for column in rows.filter(like="setting.").dropna(axis=1)
        if (setting := column.removeprefix("setting.")) not in _DRAWN_ELSEWHERE.get(family, ())
    ]
    if not lines:
        return None
    text = footer(study, table.assign(seeds=table.choosing_seeds))
    if len(lines) > _MOST_PANELS:
        text += f" The first {_MOST_PANELS} of {len(lines)} sweeps."
    lines, across = lines[:_MOST_PANELS], 3 if width == WIDE else 1 + (len(lines) > 3)
    figure, panels = new_figure(
        study,
        width,
        "Dev accuracy by what was swept",
        text,
        [1.3] * len(lines),
        across=across,
        legend=[("best with this value", OURS), ("chosen", _CHOSEN)],
    )
    for axes, (name, setting, rows) in zip(panels, lines, strict=True):
        values = rows[f"setting.{setting}"]
        best = rows.groupby(values, sort=False).choosing_dev.max().reindex(_in_order(values))
        axes.plot(range(len(best)), best, **OURS)
        chosen = rows[rows.chosen.astype(bool)]
        axes.plot(best.index.get_indexer(values[chosen.index]), chosen.choosing_dev, **_CHOSEN)
        ticks = range(0, len(best), -(-len(best) * across // (2 * _MOST_TICKS)))
        axes.set_xticks(ticks, [best.index[at][:10] for at in ticks])
        room = width / min(across, len(lines)) - 0.7
        axes.set_title(wrapped(str(name), room, 8.5, most_lines=1), size=8.5)
        axes.set_xlabel(wrapped(setting, room, 9, most_lines=1))
        axes.set_ylabel(f"dev {MEASURE_NAMES[rows.measure.iloc[0]]} (%)")
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.margins(0.15)
    return figure


def _in_order(values: Series) -> list[str]:
    """Numbers by their size, and then any others as they were listed."""
    distinct = values.drop_duplicates()
    return distinct[to_numeric(distinct, errors="coerce").sort_values(kind="stable").index].tolist()


def training_size(study: Study, table: DataFrame, width: float) -> Figure | None:
    measure = "root" if table[f"{study.split}_root"].notna().any() else "all"
    if (scored := table.dropna(subset=f"{study.split}_{measure}")).empty:
        return None
    styles = {name: series_style(index) for index, name in enumerate(scored.name.unique())}
    title, legend = "Accuracy by the size of the training set", list(styles.items())
    figure, (axes,) = new_figure(study, width, title, footer(study, scored), [2.4], legend=legend)
    for name, rows in scored.groupby("name", sort=False):
        axes.plot(rows.sentences, rows[f"{study.split}_{measure}"], **styles[name])
    sizes = sorted(scored.sentences.unique())
    axes.set(xscale="log", xlabel="training sentences")
    axes.set_xticks(shown := sizes[:: -(-len(sizes) // _MOST_TICKS)], [f"{n:,}" for n in shown])
    axes.xaxis.set_minor_locator(NullLocator())
    label_y([axes], f"{study.split} {MEASURE_NAMES[measure]} accuracy (%)")
    return figure
