"""The runs of a `Results`, opened, with what every table asks of them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame

from sentitree.data.splits import load_splits
from sentitree.report.results import Entry, Family, Point, Results
from sentitree.report.table import Row, fixed, frame
from sentitree.settings.models import ModelSettings, PretrainedSettings
from sentitree.training.metrics import MEASURES, Scores, score, tallies
from sentitree.training.stored import StoredModel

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

    def __init__(self, point: Point) -> None:
        self.settings: Any = point.settings
        self.runs = [StoredModel(path) for path in point.runs]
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
    def of(cls, entry: Entry) -> "Contender":
        candidates = [Setting(point) for point in entry.candidates]
        chosen = None if entry.chosen is None else candidates[entry.candidates.index(entry.chosen)]
        title = f"{entry.name} (our recipe)" if entry.family == "recipe" else entry.name
        if entry.family == "baseline" and entry.name == candidates[0].settings.model:
            title = candidates[0].settings.title or entry.name
        return cls(entry.family, entry.name, title, candidates, chosen)

    @property
    def shown(self) -> Setting:
        """The chosen setting, or where all diverged, one that says so."""
        return self.chosen or self.candidates[0]


def accuracies(scores: Sequence[dict[str, Scores]], split: str, measure: str) -> list[float]:
    values = (run.get(split, {}).get(measure) for run in scores)
    return [value for value in values if value is not None]


class Study:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.splits = load_splits(results.trees)
        self.split = "test" if "test" in self.splits else "dev"  # what figures and findings show
        self.has_published = results.data == "sst"
        self.is_synthetic = results.data == "demo"
        self.data = _without_folders(results.data)
        self.vectors = _without_folders(results.vectors)
        self.contenders = [Contender.of(entry) for entry in results.entries]
        self.ablations = [(name, Setting(point)) for name, point in results.ablations]
        self._tallies: dict[Path, dict[str, NDArray[np.int64]]] = {}

    def family(self, family: Family) -> dict[str, Contender]:
        return {each.name: each for each in self.contenders if each.family == family}

    def best_on_dev(self, family: Family, measure: str = "root") -> Contender | None:
        trained = [each for each in self.family(family).values() if each.chosen]
        return max(trained, key=lambda each: each.shown.mean("dev", measure) or 0, default=None)

    def vectors_of(self, settings: ModelSettings) -> str:
        return self.vectors if isinstance(settings, PretrainedSettings) else NO_PRETRAINED_VECTORS

    def tallies(self, run: StoredModel) -> dict[str, NDArray[np.int64]]:
        """By test sentence. These are kept, and the far larger predictions are not."""
        if run.path not in self._tallies:
            self._tallies[run.path] = tallies(self.splits["test"], run.predictions()["test"])
        return self._tallies[run.path]

    @cached_property
    def ensemble(self) -> dict[str, Scores] | None:
        """The scores of the mean of the recipe's probabilities, given two seeds or more."""
        recipe = self.best_on_dev("recipe")
        if recipe is None or len(recipe.shown.scored) < 2:
            return None
        totals: dict[str, Any] = {}
        for run in recipe.shown.scored:
            for split, probabilities in run.predictions().items():
                totals[split] = totals.get(split, 0) + probabilities.astype(np.float64)
        seeds = len(recipe.shown.scored)
        return {split: score(self.splits[split], total / seeds) for split, total in totals.items()}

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


def divergence_notes(runs: Sequence[StoredModel]) -> list[str]:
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
