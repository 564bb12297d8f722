"""The 95% interval of each model's own test accuracy, which the main figures draw."""

from pathlib import Path

from pandas import DataFrame

from sentitree.experiment.report.cells import Row, records
from sentitree.experiment.report.study import OFFICIAL, Study
from sentitree.experiment.statistics.intervals import Folds, contrast
from sentitree.nets.training.run_records import EnsembleRecord


def interval_columns(*measures: str) -> str:
    return " ".join(f"test_{measure}_{end}" for measure in measures for end in ("low", "high"))


def with_accuracy_intervals(study: Study, rows: DataFrame, *measures: str) -> DataFrame:
    """Rows of `study.models`, with the `interval_columns` wherever they have a test score."""
    found = records(rows)
    for row in found:
        for measure in measures:
            if row.get(f"test_{measure}") is not None:
                row |= _ends(measure, _tallies(study, row, measure))
    return DataFrame(found, dtype=object)


def _tallies(study: Study, row: Row, measure: str) -> Folds:
    if row.get("setting") is not None:
        return study.tallies(row["setting"], measure, OFFICIAL) or []
    # Only the ensemble has a score and no setting. It counts as one run.
    assert isinstance(study.results.ensemble, Path)
    answers = EnsembleRecord.read(study.folder / study.results.ensemble).answers["test"]
    return [answers.tallies(study.trees, "test")[measure][None]]


def _ends(measure: str, tallies: Folds) -> Row:
    low, high = contrast([1], [tallies]).interval
    return {f"test_{measure}_low": max(low, 0.0), f"test_{measure}_high": min(high, 100.0)}
