"""The records of a `Results`, opened, with what every table asks of them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame

from sentitree.analysis.card import CardRecord
from sentitree.report.results import ENSEMBLE, Entry, Family, Point, Results
from sentitree.report.table import Row, fixed, frame
from sentitree.training.metrics import MEASURES, Scores
from sentitree.training.records import DataRecord, EnsembleRecord, RecordedSettings, RunRecord

NOT_RUN = "not in this grid"
ONE_SEED = "one seed, so no standard deviation"
NO_PRETRAINED_VECTORS = "none pretrained"
MEASURE_NAMES = {"root": "root", "binary": "binary", "all": "all-node"}
_UNDEFINED = {
    "root": "no whole sentence has a label",
    "binary": "binary accuracy needs the classes 0 to 4 and a sentence that is not neutral",
    "all": "no node has a label",
}


class Setting:
    """One setting of one model, with its runs in seed order."""

    def __init__(self, folder: Path, point: Point) -> None:
        self.runs = [RunRecord.read(folder / path) for path in point]
        self.settings: Any = self.runs[0].settings
        self.scored = [run for run in self.runs if run.best_epoch is not None]

    def mean(self, split: str, measure: str) -> float | None:
        values = accuracies([run.scores for run in self.scored], split, measure)
        return statistics.fmean(values) if values else None

    def first_seed(self, measure: str) -> float | None:
        """The dev accuracy that settings are chosen on: only the winners get more seeds."""
        return self.runs[0].scores.get("dev", {}).get(measure)


@dataclass(frozen=True, eq=False)
class Contender:
    """A model with its candidate settings: an `Entry`, opened."""

    family: Family
    name: str
    title: str
    candidates: list[Setting]
    chosen: Setting | None

    @classmethod
    def of(cls, folder: Path, entry: Entry) -> "Contender":
        candidates = [Setting(folder, point) for point in entry.candidates]
        chosen = None if entry.chosen is None else candidates[entry.chosen]
        return cls(entry.family, entry.name, entry.title, candidates, chosen)

    @property
    def shown(self) -> Setting:
        """The chosen setting, or where all diverged, one that says so."""
        return self.chosen or self.candidates[0]


def accuracies(scores: Sequence[dict[str, Scores]], split: str, measure: str) -> list[float]:
    values = (run.get(split, {}).get(measure) for run in scores)
    return [value for value in values if value is not None]


class Study:
    def __init__(self, folder: Path, results: Results) -> None:
        """The paths in `results` are relative to `folder`."""
        self.folder, self.results = folder, results
        self.trees = DataRecord.read(folder / results.trees)
        self.splits = self.trees.sentences  # how many each has
        self.split = "test" if "test" in self.splits else "dev"  # what figures and findings show
        self.has_published = results.data == "sst"
        self.is_synthetic = results.data == "demo"
        self.is_own = not (self.has_published or self.is_synthetic)
        self.card = CardRecord.read(folder / results.card).card if results.card else None
        self.data = _without_folders(results.data)
        self.vectors = _without_folders(results.vectors)
        self.contenders = [Contender.of(folder, entry) for entry in results.entries]
        self.ablations = [(name, Setting(folder, point)) for name, point in results.ablations]
        # The scores of the mean of the recipe's probabilities, given two seeds or more.
        self.ensemble: dict[str, Scores] | None = None
        if isinstance(results.ensemble, Path):
            self.ensemble = EnsembleRecord.read(folder / results.ensemble).scores

    @property
    def run_count(self) -> int:
        points = [point for entry in self.results.entries for point in entry.candidates]
        return len(set().union(*points, *(point for _, point in self.results.ablations)))

    def family(self, family: Family) -> dict[str, Contender]:
        return {each.name: each for each in self.contenders if each.family == family}

    def best_on_dev(self, family: Family, measure: str = "root") -> Contender | None:
        trained = [each for each in self.family(family).values() if each.chosen]
        return max(trained, key=lambda each: each.shown.mean("dev", measure) or 0, default=None)

    def vectors_of(self, settings: RecordedSettings) -> str:
        return self.vectors if hasattr(settings, "vector_dimensions") else NO_PRETRAINED_VECTORS

    @property
    def exported_vectors(self) -> str:
        assert self.results.exported is not None
        return self.vectors_of(RunRecord.read(self.folder / self.results.exported).settings)

    def tallies(self, run: RunRecord) -> dict[str, NDArray[np.int64]]:
        """By test sentence."""
        return run.answers["test"].tallies(self.trees, "test")

    @property
    def why_no_ensemble(self) -> str:
        if ENSEMBLE in self.results.left_out:
            return "an ensemble needs the weights of its runs, and some are reused from records"
        return "an ensemble needs two seeds or more"

    def table(self, columns: Sequence[str], rows: Sequence[Row]) -> DataFrame:
        """A table that has its `published` columns only where our data are the papers'."""
        kept = [c for c in columns if self.has_published or not c.startswith("published_")]
        return frame(rows, kept)

    def summary(self, setting: Setting | None, columns: Sequence[str]) -> Row:
        """The cells that describe a setting's seeds, with a note for each one that stays empty."""
        if setting is None:
            return {"seeds": 0, "note": [NOT_RUN]}
        row = self.accuracy_cells([run.scores for run in setting.scored], columns)
        row["note"] = [*divergence_notes(setting.runs), *row["note"]]
        return row | {
            "seeds": len(setting.scored),
            "parameters": setting.runs[0].parameters,
            "vectors": self.vectors_of(setting.settings),
        }

    def accuracy_cells(self, scores: Sequence[dict[str, Scores]], columns: Sequence[str]) -> Row:
        """Fill the columns named like `test_root` (the mean) and `test_root_sd`."""
        row: Row = {"note": []}
        for column in columns if scores else ():
            split, _, rest = column.partition("_")
            measure = rest.removesuffix("_sd")
            if split not in ("train", "dev", "test") or measure not in MEASURES:
                continue
            values = accuracies(scores, split, measure)
            if split not in self.splits:
                row["note"].append("the data has no test split")
            elif not values:
                row["note"].append(_UNDEFINED[measure])
            elif measure == rest:
                row[column] = fixed(statistics.fmean(values))
            elif len(values) == 1:
                row["note"].append(ONE_SEED)
            else:
                row[column] = fixed(statistics.stdev(values))
        return row


def divergence_notes(runs: Sequence[RunRecord]) -> list[str]:
    def share(count: int) -> str:
        return "" if len(runs) == 1 else f"{count} of {len(runs)} seeds "

    unscored = sum(run.best_epoch is None for run in runs)
    rescued = sum(run.status == "diverged" for run in runs) - unscored
    notes = [f"{share(unscored)}diverged in the first epoch, with no score"] if unscored else []
    if rescued:
        notes.append(f"{share(rescued)}diverged, scored at the best earlier epoch")
    return notes


def _without_folders(name: str) -> str:
    return Path(name).name if Path(name).is_absolute() else name
