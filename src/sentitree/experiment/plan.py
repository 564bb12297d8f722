"""Every step of one run of the pipeline.

Two steps choose on dev, and what follows each is known only once it has run: first the winning
settings, which get more seeds, then the best run of all, which is exported.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sentitree.analysis.words import analysis_words
from sentitree.experiment import grid, stages
from sentitree.experiment.choice import read_choice, read_scores
from sentitree.experiment.grid import Contest
from sentitree.experiment.inputs import Inputs
from sentitree.experiment.steps import Step, Steps
from sentitree.report.results import Entry, Point, Results
from sentitree.settings.loading import load_params
from sentitree.settings.models import DrnnSettings, ModelSettings, PretrainedSettings

CHOICES = stages.CHOICES


class Plan:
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
        self.contests = grid.contests(self.params)
        self._runs: dict[ModelSettings, Step] = {}
        self._vectors: dict[int, Path] = {}

        self._ablations = [(name, self._point([s])) for name, s in grid.ablations(self.params)]
        first = [
            [self._point(contest.runs_of(c, won=False)) for c in contest.candidates]
            for contest in self.contests
        ]
        self._winners = self._choice(
            "the settings that get more seeds",
            [[(p.runs[0], p.settings.select_on) for p in points] for points in first],
        )
        self._analysis_vectors = None
        if self.params.analyses and self.params.drnn:
            dimensions = self.params.drnn.vector_dimensions
            words = analysis_words(self.params.analyses)
            self._analysis_vectors = self.inputs.vectors(dimensions, words).path
        self.parser = self.inputs.parser

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Plan":
        """From Snakemake's config: `preset`, and any keys of params.yaml to override."""
        overrides = dict(config)
        preset = overrides.pop("preset", None)
        return cls(None if preset is None else str(preset), overrides)

    def choices(self) -> Iterator[Step]:
        """The choosing steps in turn. Each must be done before the next is asked for."""
        yield self._winners
        yield self._best(self.entries())

    def unfold(self) -> bool:
        """Add the steps that the choices made so far decide. Whether that is all of them."""
        return all(step.output.exists() for step in self.choices()) and bool(self.report())

    def assume_all_win(self) -> None:
        """Add every run that a choice could ask for."""
        for contest in self.contests:
            for candidate in contest.candidates:
                self._point(contest.runs_of(candidate, won=True))

    def steps_in(self, folder: str) -> list[Step]:
        """The steps known so far that write to this folder of the store."""
        return [s for s in self.steps.by_key.values() if s.path.parent == self.store / folder]

    def entries(self) -> tuple[Entry, ...]:
        winners = read_choice(self._winners.path)
        return tuple(self._entry(*pair) for pair in zip(self.contests, winners, strict=True))

    def exported(self) -> Path | None:
        best = self._best(entries := self.entries())
        (index,) = read_choice(best.path)
        return None if index is None else self._all_runs(entries)[index]

    def report(self) -> Step:
        entries, exported, trees = self.entries(), self.exported(), self.inputs.trees.path
        analysed, analyses, parser_table = self._analysed(entries), None, None
        if analysed:
            analyses = self.steps.add(
                stages.ANALYSES,
                "Figure 3 and Table 2",
                run=analysed,
                trees=trees,
                extra_vectors=self._analysis_vectors,
                settings=self.params.analyses,
            ).path
        if exported and self.parser:
            parser_table = self.steps.add(
                stages.PARSER_TABLE,
                "the parser's table",
                parser=self.parser.path,
                trees=trees,
                run=exported,
                vectors_name=self.inputs.vectors_name,
            ).path
        results = Results(
            data=self.inputs.data_name,
            vectors=self.inputs.vectors_name,
            preset=self.preset,
            trees=trees,
            entries=entries,
            ablations=tuple(self._ablations),
            analysed=analysed,
            analyses=analyses,
            exported=exported,
            parser_table=parser_table,
        )
        return self.steps.add(stages.REPORT, "tables and figures", results=results)

    def _run(self, settings: ModelSettings) -> Step:
        if settings not in self._runs:
            vectors = None
            if isinstance(settings, PretrainedSettings):
                dimensions = settings.vector_dimensions
                if dimensions not in self._vectors:
                    self._vectors[dimensions] = self.inputs.vectors(dimensions).path
                vectors = self._vectors[dimensions]
            self._runs[settings] = self.steps.add(
                stages.TRAIN,
                grid.label(settings),
                settings=settings,
                trees=self.inputs.trees.path,
                vectors=vectors,
                device=self.params.device,
                scratch=self.scratch,
                label=grid.label(settings),
            )
        return self._runs[settings]

    def _point(self, seeds: list[ModelSettings]) -> Point:
        return Point(seeds[0], tuple(self._run(settings).path for settings in seeds))

    def _entry(self, contest: Contest, winner: int | None) -> Entry:
        points = tuple(
            self._point(contest.runs_of(candidate, won=index == winner))
            for index, candidate in enumerate(contest.candidates)
        )
        return Entry(
            contest.family, contest.name, points, None if winner is None else points[winner]
        )

    def _choice(self, label: str, groups: list[list[tuple[Path, str]]]) -> Step:
        return self.steps.add(stages.CHOOSE, label, groups=groups)

    def _best(self, entries: Iterable[Entry]) -> Step:
        return self._choice("the run to export", [[(r, "root") for r in self._all_runs(entries)]])

    def _all_runs(self, entries: Iterable[Entry]) -> list[Path]:
        points = [point for entry in entries for point in entry.candidates]
        return [run for point in (*points, *(p for _, p in self._ablations)) for run in point.runs]

    def _analysed(self, entries: Iterable[Entry]) -> Path | None:
        """The first seed of the shape that params.yaml names, or else of the best deepest net."""
        nets = {
            (point.settings.depth, point.settings.width): point.runs[0]
            for entry in entries
            if entry.family == "drnn"
            and (point := entry.chosen)
            and isinstance(point.settings, DrnnSettings)
        }
        if not nets or self.params.analyses is None:
            return None
        if self.params.analyses.shape in nets:
            return nets[self.params.analyses.shape]
        scores = read_scores(self._winners.path)
        return nets[max(nets, key=lambda shape: (shape[0], scores[nets[shape].name]))]
