"""A study as its settings, data and code declare it, before any record is read."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from sentitree.core.settings.loading import load_params
from sentitree.core.settings.models import ModelSettings
from sentitree.core.store.files import atomic_file
from sentitree.core.store.keys import key_of
from sentitree.core.store.revisions import keyed_values, model_revision
from sentitree.experiment.planning.committed_records import CommittedRecords
from sentitree.experiment.planning.declaration import declare
from sentitree.experiment.planning.grid import with_defaults
from sentitree.experiment.planning.inputs import Inputs
from sentitree.experiment.planning.listing import first_runs
from sentitree.experiment.planning.runs import Runs
from sentitree.experiment.planning.steps import Step, Steps

_DECIDE_RUNS = ("drnn", "linear", "baselines", "recipe", "variants", "folds", "two_class")


class Outline:
    def __init__(self, preset: str | None, overrides: Mapping[str, Any] | None = None) -> None:
        self.preset = preset
        self.params = params = load_params(preset, overrides)
        self.extends_main = preset is not None and params.extends_main
        self.results, self.logs = Path("results", preset or ""), Path("logs", preset or "")
        own_folder = "" if self.extends_main else preset or ""
        self.store, self.scratch = Path("store", own_folder), Path("scratch", own_folder)
        self.steps = Steps(self.store, self.scratch)
        main_results = Path("results") if self.extends_main else None
        self.committed = CommittedRecords(self.results, self.scratch, main_results)
        self.inputs = Inputs(params, self.steps, self.committed)
        self.runs = Runs(params, self.inputs, self.steps, self.committed)
        self.declaration = declare(params, preset, self.inputs.models)
        for search in self.declaration.searches:
            self._check_plugin(search.candidates[0])
            if search.like and search.vectors != search.like.vectors:
                # A mistyped source is named now, and not once that other model is trained.
                self.runs.step(search, search.candidates[0])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All of them, in the form of params.yaml."""
        return with_defaults(self.params, self.inputs.models)

    @cached_property
    def key(self) -> str:
        """Of all that decides the study's runs and verdicts."""
        claims = [claim.stated.model_dump() for claim in self.declaration.claims]
        return key_of(self.settings, claims, [run.key for run in self.first_runs()])

    @property
    def declared(self) -> dict[str, str]:
        """By target, a key of what decides it beside the first runs."""
        links = [vars(other) for other in self.declaration.other_studies]
        return {
            "train": key_of([self.settings[section] for section in _DECIDE_RUNS]),
            "aggregate": key_of(self.key, links),
        }

    def first_runs(self) -> list[Step]:
        return first_runs(self.params, self.declaration, self.runs)

    def _check_plugin(self, settings: ModelSettings) -> None:
        """Try a plug-in's model on a few sentences, unless this version of it has passed."""
        if settings.plugin is None:
            return
        passed = self.scratch / "checked" / key_of(model_revision(settings), keyed_values(settings))
        if not passed.exists():
            from sentitree.nets.training.plugin_check import check_plugin

            check_plugin(settings)
            with atomic_file(passed) as partial:
                partial.touch()
