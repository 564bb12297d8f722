"""The words that say what made a table or a figure: its data, vectors, seeds and processors."""

from pandas import DataFrame, Series

from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.study import Study

SYNTHETIC_IN_BRIEF = "Synthetic, rule-labelled data: this shows the pipeline, and is no result."
OWN_INTERVALS = (
    "Bars are 95% intervals. The models share their test sentences, so two may differ although "
    "their bars overlap."
)


def _named_in(cells: Series) -> set[str]:
    """A cell may list several."""
    return {name for cell in cells.dropna().unique() for name in cell.split("; ")} - {""}


def vectors_in(rows: DataFrame) -> str:
    pretrained = _named_in(rows.vectors) - {NO_PRETRAINED_VECTORS}
    return ", ".join(sorted(pretrained)) or NO_PRETRAINED_VECTORS


def source(study: Study, rows: DataFrame) -> str:
    used, vectors = _named_in(rows.vectors), vectors_in(rows)
    if len(used) > 1 and NO_PRETRAINED_VECTORS in used:
        vectors += ", for the models that read any"
    preset = f" Preset: {study.preset}." if study.preset else ""
    return f"Data: {study.data_title}.{preset} Our vectors: {vectors}."


def net(rows: DataFrame) -> str:
    """The one run behind an analysis. Empty for any other table."""
    if "shape" not in rows or "seed" not in rows:
        return ""
    return "Net: {shape}, dropout {dropout:g}, seed {seed}.".format_map(rows.iloc[0])


def processors(rows: DataFrame) -> str:
    used = sorted(_named_in(rows.processor))
    if len(used) > 1:
        return f"The times compare only roughly, as the processors differ: {', '.join(used)}."
    return f"Processor: {''.join(used)}."


def seeds(rows: DataFrame, spread: str = "") -> str:
    """`spread` says how standard deviations are shown, if they are."""
    if "seed" in rows:
        numbers = sorted(set(rows.seed))
        return f"Seeds {_span(numbers)}, one a row." if numbers[1:] else f"Seed {numbers[0]}."
    named = "_seeds$" if "first_seeds" in rows or "seeds" not in rows else "^seeds$"
    if not len((columns := rows.filter(regex=named)).columns):
        return ""
    counts = sorted(set(map(int, columns.stack().dropna())) - {0})
    if not counts:
        return ""
    if counts == [1]:
        return "One seed."
    return "; ".join(filter(None, [f"Means of {_span(counts)} seeds", spread])) + "."


def _span(numbers: list[int]) -> str:
    return f"{numbers[0]} to {numbers[-1]}" if numbers[1:] else str(numbers[0])
