"""The training steps of a plan, and where the tables take each run from.

A run's *source* is its committed record, or else its folder in the store.
"""

from collections.abc import Iterable
from pathlib import Path

from sentitree.core.settings.models import ModelSettings, PretrainedSettings
from sentitree.core.settings.params import Params
from sentitree.core.store.folders import Folder
from sentitree.core.store.records import is_record, key_in
from sentitree.experiment import stages
from sentitree.experiment.planning.committed_records import CommittedRecords
from sentitree.experiment.planning.inputs import Inputs
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.experiment.results import Point
from sentitree.nets.training.metrics import Scores
from sentitree.nets.training.run_records import RunRecord

Reading = tuple[str, str]  # a source of vectors, and any settings of its encoder


class Runs:
    def __init__(
        self, params: Params, inputs: Inputs, steps: Steps, committed: CommittedRecords
    ) -> None:
        self._params, self._inputs, self._steps, self._committed = params, inputs, steps, committed
        self.named: dict[Step, Path] = {}  # every run that the tables use, and its source
        self.to_train: dict[Step, None] = {}  # those that the store has to hold, done or not
        self.missing_trees: dict[Step, None] = {}  # comparing a run with its record needs them
        self._known: dict[tuple[ModelSettings, Reading, Step], Step] = {}
        self._vectors: dict[tuple[Reading, Step, int], Step | None] = {}

    def step(self, search: Search, settings: ModelSettings, trees: Step | None = None) -> Step:
        """On the search's own trees, unless others are given."""
        trees = trees or self._inputs.trees_at(search.fraction)
        if (place := (settings, _reading(search), trees)) not in self._known:
            self._known[place] = self._new_step(search, settings, trees)
        return self._known[place]

    def step_of(self, source: Path) -> Step:
        return self._steps.by_key[key_in(source)]

    def add(
        self, search: Search, seeds: Iterable[ModelSettings], trees: Step | None = None
    ) -> Point:
        """Put these runs in the plan."""
        reuse = self._params.records == "reuse"
        return tuple(self._source(self.step(search, seed, trees), reuse) for seed in seeds)

    def need_weights(self, source: Path) -> Path:
        """Have a run trained although it has a record. Returns its folder in the store."""
        self.to_train[run := self.step_of(source)] = None
        self._source(run, reuse=False)
        return run.path

    def has_weights(self, source: Path) -> bool:
        """Whether the store holds a run that gives the answers which the tables show."""
        run = self.step_of(source)
        return run.is_done and (not is_record(source) or self._matches(run))

    def is_on_record(self, source: Path) -> bool:
        return is_record(source) or self._committed.was_taken_from(self.step_of(source))

    def scores(self, source: Path) -> dict[str, Scores] | None:
        """None until the run has been trained."""
        if is_record(source) and (record := self._committed.read(RunRecord, key_in(source))):
            return record.scores
        is_done = self.step_of(source).is_done
        return Folder(source, "model").json("model.json")["scores"] if is_done else None

    def _source(self, run: Step, reuse: bool) -> Path:
        """A rerun that matches its record is shown by that record, so that no file changes."""
        if not self._committed.read(RunRecord, run.key) or self._committed.was_taken_from(run):
            is_reused = is_shown_by_record = False
        else:
            is_reused = reuse and run not in self.to_train
            is_shown_by_record = is_reused or (run.is_done and self._matches(run))
        if not is_reused:
            self.to_train[run] = None
        self.named[run] = self._committed.path(run.key) if is_shown_by_record else run.path
        return self.named[run]

    def _matches(self, run: Step) -> bool:
        record, trees = self._committed.read(RunRecord, run.key), run.arguments["trees"]
        if not (step := self._steps.by_key[trees.name]).is_done:
            self.missing_trees[step] = None
            return True  # for now: the plan waits for those trees
        return record is not None and self._committed.compare(run, record).matches

    def _new_step(self, search: Search, settings: ModelSettings, trees: Step) -> Step:
        label = search.label(settings)
        if search.vectors != self._params.vectors[0]:
            label += f" on {self._inputs.source(search.vectors).name}"
        if trees is not self._inputs.trees:
            label += f" in {trees.label}"
        vectors = None
        if isinstance(settings, PretrainedSettings):
            vectors = self._vectors_step(search, trees, settings.vector_dimensions)
        return self._steps.add(
            stages.TRAIN,
            label,
            settings=settings,
            trees=trees.path,
            vectors=vectors.path if vectors else None,
            device=self._params.device,
            scratch=self._steps.scratch,
            label=label,
            plugins=[settings.plugin] if settings.plugin else [],
        )

    def _vectors_step(self, search: Search, trees: Step, width: int) -> Step | None:
        if (place := (_reading(search), trees, width)) not in self._vectors:
            source = self._inputs.source(search.vectors)
            self._vectors[place] = source.vectors(trees, width, encoder=search.encoder)
        return self._vectors[place]


def _reading(search: Search) -> Reading:
    return search.vectors, search.encoder.model_dump_json() if search.encoder else ""
