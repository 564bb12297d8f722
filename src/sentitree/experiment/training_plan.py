"""The steps up to the last choice among runs.

Two steps choose on dev, and what follows each is known only once it has run: first the winning
settings, which get more seeds, then the best run of all, which is exported.

A run is named by its source: its folder in the store or, where it is reused, its record.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sentitree.analysis.words import analysis_words
from sentitree.experiment import grid, stages
from sentitree.experiment.choice import read_choice
from sentitree.experiment.grid import Contest
from sentitree.experiment.inputs import Inputs
from sentitree.experiment.reuse import CommittedRecords
from sentitree.experiment.steps import Step, Steps
from sentitree.report.results import RECORDS, Entry, Point
from sentitree.settings.loading import load_params
from sentitree.settings.models import ModelSettings, PretrainedSettings
from sentitree.store.files import atomic_file
from sentitree.store.keys import key_of
from sentitree.store.records import is_record
from sentitree.store.revisions import keyed_values, model_revision


class TrainingPlan:
    def __init__(
        self, preset: str | None = None, overrides: Mapping[str, Any] | None = None
    ) -> None:
        self.preset = preset
        self.params = load_params(preset, overrides)
        self.store, self.scratch, self.results, self.logs = (
            Path(top, preset or "") for top in ("store", "scratch", "results", "logs")
        )
        self.steps = Steps(self.store, self.scratch)
        self.inputs = Inputs(self.params, self.steps)
        self.committed = CommittedRecords(self.results / RECORDS, self.params.records == "reuse")
        self.contests = grid.contests(self.params, self.inputs.models)
        self.claims = tuple(grid.own_claims(self.params, self.contests))
        for contest in self.contests:
            self._try_once(contest.candidates[0])
        self._sources: dict[ModelSettings, Path] = {}
        self._vectors: dict[int, Path] = {}

        self.ablations = tuple((name, self._point([s])) for name, s in grid.ablations(self.params))
        first = [
            [(self._point(each.runs_of(c, won=False))[0], c.select_on) for c in each.candidates]
            for each in self.contests
        ]
        self.winners = self._choice("the settings that get more seeds", first)
        self.analysis_vectors = None
        if self.params.analyses and self.params.drnn:
            dimensions = self.params.drnn.vector_dimensions
            words = analysis_words(self.params.analyses)
            self.analysis_vectors = self.inputs.vectors(dimensions, words).path
        self.parser = self.inputs.parser

    def choices(self) -> Iterator[Step]:
        """The choosing steps in turn. Each must be done before the next is asked for."""
        yield self.winners
        yield self._best(self.entries())

    def assume_all_win(self) -> None:
        """Add every run that a choice could ask for."""
        for contest in self.contests:
            for candidate in contest.candidates:
                self.assume_winner(contest, candidate)

    def assume_winner(self, contest: Contest, candidate: ModelSettings) -> None:
        self._point(contest.runs_of(candidate, won=True))

    def steps_in(self, folder: str) -> list[Step]:
        """The steps known so far that write to this folder of the store, unless they are spared."""
        steps = (step for step in self.steps.by_key.values() if step.stage.folder == folder)
        return [step for step in steps if step.key not in self.committed.spared]

    def entries(self) -> tuple[Entry, ...]:
        winners = read_choice(self.winners.path)
        return tuple(self._entry(*pair) for pair in zip(self.contests, winners, strict=True))

    def best_run(self) -> Path | None:
        best = self._best(entries := self.entries())
        (index,) = read_choice(best.path)
        return None if index is None else self.all_runs(entries)[index]

    def exported(self) -> Path | None:
        """The best run, if its weights are at hand."""
        best = self.best_run()
        return None if best is None or is_record(best) else best

    def parser_at_hand(self) -> Step | None:
        """Where records are reused, a parser is trained only for the data, or when asked for."""
        parser = self.parser
        if parser and self.committed.in_use and not parser.output.exists():
            return parser if parser in self.inputs.trees.needs and self.steps_in("runs") else None
        return parser

    def all_runs(self, entries: Iterable[Entry]) -> list[Path]:
        points = [point for entry in entries for point in entry.candidates]
        return [run for point in (*points, *(p for _, p in self.ablations)) for run in point]

    def _source(self, settings: ModelSettings) -> Path:
        if settings not in self._sources:
            vectors = None
            if isinstance(settings, PretrainedSettings):
                dimensions = settings.vector_dimensions
                if dimensions not in self._vectors:
                    self._vectors[dimensions] = self.inputs.vectors(dimensions).path
                vectors = self._vectors[dimensions]
            step = self.steps.add(
                stages.TRAIN,
                grid.label(settings),
                settings=settings,
                trees=self.inputs.trees.path,
                vectors=vectors,
                device=self.params.device,
                scratch=self.scratch,
                label=grid.label(settings),
                plugins=[settings.plugin] if settings.plugin else [],
            )
            self._sources[settings] = self.committed.source_of(step)
        return self._sources[settings]

    def _point(self, seeds: list[ModelSettings]) -> Point:
        return tuple(map(self._source, seeds))

    def _entry(self, contest: Contest, winner: int | None) -> Entry:
        points = tuple(
            self._point(contest.runs_of(candidate, won=index == winner))
            for index, candidate in enumerate(contest.candidates)
        )
        return Entry(contest.family, contest.name, contest.title, points, winner)

    def _choice(self, label: str, groups: list[list[tuple[Path, Any]]]) -> Step:
        return self.steps.add(stages.CHOOSE, label, groups=groups)

    def _best(self, entries: Iterable[Entry]) -> Step:
        return self._choice("the run to export", [[(r, "root") for r in self.all_runs(entries)]])

    def _try_once(self, settings: ModelSettings) -> None:
        """Try a plug-in's model, unless this version of it has passed."""
        if settings.plugin is None:
            return
        passed = self.scratch / "trials" / key_of(model_revision(settings), keyed_values(settings))
        if not passed.exists():
            from sentitree.training.trial import try_plugin

            try_plugin(settings)
            with atomic_file(passed) as partial:
                partial.touch()
