"""Every step that a study asks for, as far as it can be known.

    settings → declaration → a flat list of runs → their records → the report

Choices on dev decide which further seeds are trained, and what the report reads. So a plan may be
unfinished: once the steps in `awaited` are done, a new plan reaches further.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentitree.core.store.records import is_record, key_in
from sentitree.experiment import stages
from sentitree.experiment.planning.listing import list_runs, listed_models
from sentitree.experiment.planning.outline import Outline
from sentitree.experiment.planning.reporting import with_analyses
from sentitree.experiment.planning.steps import Step, with_needs
from sentitree.experiment.results import Results
from sentitree.nets.training.metrics import Scores
from sentitree.nets.training.run_records import RunRecord


class Plan(Outline):
    def __init__(
        self,
        preset: str | None = None,
        overrides: Mapping[str, Any] | None = None,
        guess: bool = False,
        export_model: bool = False,
    ) -> None:
        """With `guess`, it waits for no choice but takes the likeliest, and has no report.

        With `export_model`, the best run is trained even if it has a record.
        """
        super().__init__(preset, overrides)
        self._guess, self._export_model = guess, export_model
        self._analyses: list[Step] = []  # in a guess, which has no report to need them
        self.study = self._results()  # what the report reads
        self.report = self._report_on(self.study) if self.study else None
        best = self.study.exported if self.study else None
        self.exported = self.runs.step_of(best) if best and self.runs.has_weights(best) else None
        self.wanted = self._wanted()

    @classmethod
    def from_config(cls, config: Mapping[str, Any], guess: bool = False) -> "Plan":
        """From Snakemake's config: `preset`, `export_model`, and keys of params.yaml."""
        overrides = dict(config)
        preset, export_model = overrides.pop("preset", None), overrides.pop("export_model", False)
        return cls(None if preset is None else str(preset), overrides, guess, bool(export_model))

    @property
    def warnings(self) -> list[str]:
        return [*self.declaration.warnings, *self.committed.faults.values()]

    @property
    def awaited(self) -> list[Step]:
        """Done or not: a step may have finished since the plan looked at it."""
        if self.inputs.reading:
            return [self.inputs.reading]
        return [] if self.report else [*self.runs.to_train, *self.runs.missing_trees]

    def _wanted(self) -> list[Step]:
        """What the store has to hold in the end. Other steps run only if these need them."""
        # Where runs are reused, the parser waits until a model is exported or a table needs it.
        reuses_none = len(self.runs.to_train) == len(self.runs.named)
        needs_parser = self.params.records == "train" or reuses_none or self.exported
        parser = self.inputs.parser if needs_parser else None
        model = self.exported.needs if self.exported else ()
        steps = [
            self.inputs.reading,
            parser,
            *self.runs.to_train,
            *model,
            *self._analyses,
            self.report,
        ]
        return [step for step in dict.fromkeys(steps) if step]

    def steps_in(self, folder: str) -> list[Step]:
        """The wanted steps and their needs that write to this folder of the store."""
        return [step for step in with_needs(self.wanted) if step.stage.folder == folder]

    def _results(self) -> Results | None:
        """None until every run that the report reads is finished or on record."""
        while True:
            self.listing = list_runs(
                self.params, self.declaration, self.inputs, self.runs, self._scores
            )
            if self.listing.undecided or (self._is_waiting() and not self._guess):
                return None
            sources = dict(self.runs.named)
            results = with_analyses(
                self._listed(), self.listing, self, self._scores, self._export_model
            )
            if self._guess:
                paths = filter(None, [results.analyses, results.parser_table])
                self._analyses = [self.steps.by_key[p.name] for p in paths if not is_record(p)]
                return None
            if results.exported:
                self.runs.has_weights(results.exported)  # comparing it may need its trees
            if self._is_waiting():
                return None
            # A run that was trained for its weights may differ from its record, and turn a choice.
            if self.runs.named == sources:
                return results

    def _listed(self) -> Results:
        return Results(
            data=self.inputs.data_name,
            vectors=self.inputs.vectors.name,
            preset=self.preset,
            trees=self.inputs.trees.path,
            models=tuple(listed_models(self.declaration)),
            runs=tuple(self.listing.runs),
            claims=tuple(self.declaration.claims),
            skipped=tuple(self.declaration.skipped.items()),
            title=self.params.title,
            extends_main=self.extends_main,
            other_studies=tuple(self.declaration.other_studies),
            task=self.params.data.task,
            train_fraction=max(self.params.data.train_fraction),
        )

    def _report_on(self, results: Results) -> Step:
        records = self.steps.add(
            stages.COLLECT,
            "the records",
            results=results,
            settings=self.settings,
            study_key=self.key,
            plugins=self.inputs.plugins,
        )
        return self.steps.add(stages.REPORT, "tables and figures", records=records.path)

    def _is_waiting(self) -> bool:
        steps = [*self.runs.to_train, *self.runs.missing_trees]
        return bool(self.inputs.reading) or not all(step.is_done for step in steps)

    def _scores(self, source: Path) -> dict[str, Scores] | None:
        scores = self.runs.scores(source)
        if scores is None and self._guess:
            record = self.committed.read(RunRecord, key_in(source))
            return record.scores if record else {"dev": {"root": 0, "all": 0}}
        return scores
