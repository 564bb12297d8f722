"""The frames of `frames.py` grouped by setting, with what tables need to know about the data."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from pandas import DataFrame, Series

from sentitree.core.settings.registry import MODELS
from sentitree.core.store.records import key_in
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, fixed, harmless, joined, noted, records
from sentitree.experiment.report.frames import (
    ACCURACIES,
    BY_LENGTH,
    MACHINE,
    NO_PRETRAINED_VECTORS,
    SETTINGS,
    TIMES,
    accuracy_columns,
    file_title,
    length_columns,
    read_frames,
)
from sentitree.experiment.results import Results
from sentitree.experiment.statistics.intervals import Tallies, asked_in
from sentitree.inputs.trees.treebank import NO_LABEL
from sentitree.inputs.trees.variations import FOLDS
from sentitree.nets.training.run_records import DataRecord, EnsembleRecord

FoldNumbers = tuple[int, ...]
OFFICIAL: FoldNumbers = (0,)
NEW_FOLDS: FoldNumbers = FOLDS
ALL_FOLDS = OFFICIAL + NEW_FOLDS
NEUTRAL = "2"
ONE_SEED = "one seed, so no standard deviation"
NOT_REPRODUCED = f"not reproduced: over {published.FAR} points under its published root accuracy"
MEASURE_NAMES = {"root": "root", "binary": "binary", "all": "all-node"}
# A claim may also compare on these.
CLAIM_MEASURES = MEASURE_NAMES | {"reversed": "reversed", "words": "word", "phrases": "phrase"}
_LEAST_LEAD = 5  # points over the commonest class, without which a baseline has failed
_UNDEFINED = {
    "root": "no whole sentence has a label",
    "binary": "binary accuracy needs the classes 0 to 4 and a sentence that is not neutral",
    "all": "no node has a label",
}


class Study:
    """`runs`, `answers`, `epochs` and `lengths` are the frames. Three more come from `runs`:

    summary   a row for each setting in each part and fold; see `by_setting`
    settings  its rows for the grid
    models    of those, the one that stands for each model
    """

    def __init__(self, folder: Path, results: Results) -> None:
        """The paths in `results` are relative to `folder`."""
        self.folder, self.results = folder, results
        self.trees = DataRecord.read(folder / results.trees)
        self.splits = self.trees.sentences  # how many each has
        self.split = "test" if "test" in self.splits else "dev"  # what figures and findings show
        self.labels = [label for label in self.trees.gold[self.split].root if label != NO_LABEL]
        self.is_treebank, self.is_synthetic = results.data == "sst", results.data == "demo"
        self.is_own = not (self.is_treebank or self.is_synthetic)
        self.has_published = (
            self.is_treebank and results.task == "fine" and results.train_fraction == 1
        )
        self.data, self.vectors = file_title(results.data), file_title(results.vectors)
        name = "Stanford Sentiment Treebank" if self.is_treebank else self.data
        self.data_title = f"{name}, two-class task" if results.task == "binary" else name
        if results.train_fraction < 1:
            self.data_title += f", {100 * results.train_fraction:g}% of its training trees"
        self.preset, self.classes = harmless(results.preset), harmless(list(self.trees.classes))
        card = CardRecord.read(folder / results.card).card if results.card else None
        self.card = card.without_rows() if card else None  # an earlier release's quotes rows

        self.runs, self.answers, self.epochs, self.lengths = read_frames(folder, results)
        self.summary = self._with_shortfalls(self._with_failures(by_setting(self.runs)))
        self.settings = self.summary[self.summary.part == "grid"]
        self.models = self.settings[self.settings.shown]
        # Of pretrained vectors that some model reads, with the study's own first.
        read = dict.fromkeys(self.runs.vectors[self.runs.vectors != NO_PRETRAINED_VECTORS])
        self.sources = sorted(read, key=lambda source: source != self.vectors)
        self.computed: dict[Any, Any] = {}  # by `once`
        # The accuracies of the mean of the recipe's probabilities, given two seeds or more.
        self.ensemble: Row | None = None
        if isinstance(results.ensemble, Path):
            ensemble = EnsembleRecord.read(folder / results.ensemble)
            self.ensemble = accuracy_columns(ensemble.scores)
            self.ensemble |= length_columns(ensemble.answers, self.trees)

    def family(self, *families: str) -> DataFrame:
        return self.models[self.models.family.isin(families)]

    def model(self, entry: int) -> Row:
        """Its row of `models`."""
        return self._models[entry]

    def have_folds(self, models: Iterable[Row]) -> bool:
        folded = set(self.summary.setting[self.summary.part == "folds"])
        return bool(folded) and all(model["setting"] in folded for model in models)

    def best_on_dev(self, family: str, measure: str = "root") -> DataFrame:
        """One row of `models`, or none where the family has no trained model."""
        trained = self.models[(self.models.family == family) & self.models.chosen]
        return trained.loc[trained[f"dev_{measure}"].fillna(0).nlargest(1).index]

    def run(self, record: Path) -> Row:
        """The row of `runs` for one of the paths in `results`."""
        return records(self.runs[self.runs.run == key_in(record)])[0]

    def papers_first(self, papers: Sequence[str], ours: Iterable[str]) -> list[str]:
        """A paper's rows in its order, then our others. On other data, only those that we ran."""
        ours = list(ours)
        return list(dict.fromkeys([*(n for n in papers if self.has_published or n in ours), *ours]))

    def beside_published(self, models: DataFrame, names: Sequence[str]) -> DataFrame:
        """A row for each name, run or not, with its published figures and its chosen settings."""
        models = models.drop_duplicates("name").set_index("name")
        models[SETTINGS] = models[SETTINGS].where(models.chosen, axis=0)
        rows = DataFrame(index=list(names)).join([models, published.FIGURES])
        titles = {name: published.TITLES.get(name, name) for name in names} | dict(models.title)
        return with_absent(rows.assign(name=rows.index, title=rows.index.map(titles)))

    def scored_runs(self, setting: int, measure: str, folds: FoldNumbers) -> DataFrame | None:
        """A setting's runs that have a test score. None where a fold has none."""
        runs = self._runs_by_setting[setting]
        runs = runs[runs.fold.isin(folds)]
        scored = runs[runs[f"test_{measure}"].notna()]
        return None if scored.fold.nunique() < runs.fold.nunique() else scored

    def tallies(
        self, setting: int, measure: str, folds: FoldNumbers, counted: Sequence[Series] = ()
    ) -> list[Tallies] | None:
        """Those runs' test answers on each fold.

        `counted` stands in for the measure's two columns of `answers`, the right and the asked.
        """
        if measure == "reversed":
            return self._reversed_tallies(setting, folds)
        if (scored := self.scored_runs(setting, measure, folds)) is None:
            return None
        columns = counted or [self.answers[f"{measure}_{kind}"] for kind in ("right", "asked")]
        counts = [column.to_numpy() for column in columns]
        return [
            np.array([[each[self._answer_rows[run, "test"]] for each in counts] for run in seeds])
            for _, seeds in scored.groupby("fold").run
        ]

    def answers_of(self, run: str, split: str) -> DataFrame:
        return self.answers.iloc[self._answer_rows[run, split]]

    def table(
        self, rows: DataFrame, names: str | Sequence[str], places: Mapping[str, int] | None = None
    ) -> DataFrame:
        """The finished table: these columns, rounded, with a note on each missing accuracy.

        Figures get two decimals unless `places` says otherwise, and texts lose their control
        characters. The `published_` columns stay only where our data are the papers'.
        """
        listed = names.split() if isinstance(names, str) else names
        columns = [c for c in listed if self.has_published or not c.startswith("published_")]
        decimals = {c: (places or {}).get(c, 2) for c in columns if c not in SETTINGS}

        def cell(value: Any, column: str) -> Any:
            is_measured = isinstance(value, float) and column in decimals
            return fixed(value, decimals[column]) if is_measured else harmless(value)

        finished = []
        for row in records(rows):
            row["note"] = list(dict.fromkeys([*(row.get("note") or ()), *self.gaps(row, columns)]))
            finished.append([cell(row.get(column), column) for column in columns])
        return DataFrame(finished, columns=columns, dtype=object)

    def gaps(self, row: Row, columns: Sequence[str]) -> Iterator[str]:
        """Why a row of scored runs has nothing in columns such as `test_root` or `test_root_sd`."""
        for column in columns if row.get("scored") else ():
            if (mean := column.removesuffix("_sd")) in ACCURACIES and row.get(column) is None:
                split, measure = mean.split("_")
                if split not in self.splits:
                    yield "the data has no test split"
                elif row[mean] is None:
                    yield _UNDEFINED[measure]
                elif row["scored"] == 1:
                    yield ONE_SEED

    def _reversed_tallies(self, setting: int, folds: FoldNumbers) -> list[Tallies] | None:
        """Weighted so that each polarity counts half, as most reversed sentences are negative."""
        halves = []
        for columns in self._reversed_by_polarity:
            half = self.tallies(setting, "binary", folds, columns)
            if not half or not (asked := asked_in(half)):
                return None
            halves.append([fold / asked for fold in half])
        return [negative + positive for negative, positive in zip(*halves, strict=True)]

    @cached_property
    def _reversed_by_polarity(self) -> list[list[Series]]:
        answers, neutral = self.answers, int(NEUTRAL)
        kinds = [answers.reversed * own for own in (answers.gold < neutral, answers.gold > neutral)]
        return [[answers.binary_right * kind, answers.binary_asked * kind] for kind in kinds]

    @cached_property
    def _models(self) -> dict[int, Row]:
        return {row["entry"]: row for row in records(self.models)}

    @cached_property
    def _runs_by_setting(self) -> dict[int, DataFrame]:
        return dict(list(self.runs[self.runs.part != "two_class"].groupby("setting")))

    @cached_property
    def _answer_rows(self) -> dict[tuple[str, str], np.ndarray]:
        return self.answers.groupby(["run", "split"], observed=True).indices

    def _with_failures(self, summary: DataFrame) -> DataFrame:
        """`failure` says why a baseline is too weak to be compared with, and is else empty."""
        commonest = 100 * max(Counter(self.labels).values(), default=0) / (len(self.labels) or 1)
        failed = (summary.part == "grid") & (summary.family == "baseline") & summary.shown
        failed &= summary.name.isin(list(MODELS))  # and not a named entry or a plug-in
        failed &= summary[f"{self.split}_root"] < commonest + _LEAST_LEAD
        why = (
            f"failed: its root accuracy is not {_LEAST_LEAD} points above the commonest class's "
            f"{commonest:.1f}"
        )
        return noted(summary.assign(failure=np.where(failed, why, "")), why, failed)

    def _with_shortfalls(self, summary: DataFrame) -> DataFrame:
        """`not_reproduced` marks a baseline of the papers that is far under its published score."""
        quoted = {name: float(published.MODELS[name].root or 0) for name in published.QUOTED}
        short = summary.name.map(quoted).astype(float) - summary.test_root > published.FAR
        short &= (summary.part == "grid") & (summary.family == "baseline") & summary.shown
        short &= self.has_published
        return noted(summary.assign(not_reproduced=short), NOT_REPRODUCED, short)


Computed = TypeVar("Computed")


def once(compute: Callable[..., Computed]) -> Callable[..., Computed]:
    """For a function of a study, whose result several tables need."""

    @wraps(compute)
    def kept(study: Study, *arguments: Any) -> Computed:
        if (key := (compute, *arguments)) not in study.computed:
            study.computed[key] = compute(study, *arguments)
        return study.computed[key]

    return kept


def by_setting(runs: DataFrame) -> DataFrame:
    """The runs grouped by part, fold and setting.

    Accuracies and times are means over the seeds, and each accuracy has its `_sd`. `runs` counts
    the seeds, `seeds` (or `scored`) those with a score, and `diverged` those that did. The first
    seed gives `first_seed_dev_root`, `first_seed_dev_all` and the other columns of `runs`.
    """
    keys, means = ["part", "fold", "setting"], [*ACCURACIES, *BY_LENGTH, "epochs_run"]
    groups = runs.assign(diverged=runs.status == "diverged").groupby(keys, sort=False)
    first = runs.drop_duplicates(keys).set_index(keys)
    counts = {"runs": groups.size(), "diverged": groups.diverged.sum()}
    counts |= dict.fromkeys(["seeds", "scored"], groups.scored.sum())
    parts = [
        groups[means].mean(),
        groups[TIMES].agg(_exact_mean),
        groups[ACCURACIES].std().add_suffix("_sd"),
        groups[MACHINE].agg(joined),
        first[["dev_root", "dev_all"]].add_prefix("first_seed_"),
        DataFrame(counts, dtype="Int64"),
    ]
    summary = (
        first.drop(columns=[*means, *TIMES, *MACHINE, "scored"]).join(parts).copy().reset_index()
    )
    return summary.assign(note=divergence_notes(summary))


def _exact_mean(values: Series) -> float:
    """Recorded times are rounded, so their mean often lies halfway between two printed figures."""
    known = [value for value in values.tolist() if not math.isnan(value)]
    return fmean(known) if known else math.nan


def divergence_notes(rows: DataFrame) -> list[list[str]]:
    """For each row, from its counts of `runs`, of `scored` runs and of `diverged` ones."""

    def notes(runs: int, scored: int, diverged: int) -> list[str]:
        kinds = {
            "diverged in the first epoch, with no score": runs - scored,
            "diverged, scored at the best earlier epoch": diverged - (runs - scored),
        }
        return [
            f"{count} of {runs} seeds {text}" if runs > 1 else text
            for text, count in kinds.items()
            if count
        ]

    return list(map(notes, rows.runs, rows.scored, rows.diverged))


def with_absent(rows: DataFrame) -> DataFrame:
    """Mark the published rows that have no run of ours."""
    rows = rows.assign(seeds=rows.seeds.fillna(0), chosen=rows.chosen.isin([True]))
    return noted(rows, "not in this grid", rows.run.isna())
