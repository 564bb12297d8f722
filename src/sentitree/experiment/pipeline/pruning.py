"""Finding what the store, scratch/ and results/records hold and no study names any more."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import presets_that_extend_main
from sentitree.core.store.keys import KEY
from sentitree.core.store.records import SUFFIX, key_in
from sentitree.experiment import stages
from sentitree.experiment.analysis.analysis_records import ExamplesRecord
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.planning.listing import add_possible_runs
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.reporting import add_possible_analysis_vectors
from sentitree.experiment.planning.steps import Step
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors.opening import open_vectors
from sentitree.nets.parser.checkpoints import is_parser_checkpoint, parser_checkpoint_key
from sentitree.nets.training.loop import checkpoint_key
from sentitree.nets.training.run_records import EnsembleRecord


def unnamed_paths(preset: str | None) -> list[Path]:
    """With what killed jobs left. Downloads stay, and so does all that a choice may still need."""
    own, others = _plans(preset), list(_sharing_the_store(preset))
    plans = [plan for study in (own, *others) for plan in study]
    steps = {key: step for plan in plans for key, step in plan.steps.by_key.items()}
    named = {*steps, *(key for plan in plans for key in _other_records(plan))}

    store, committed = own[0].store, own[0].committed
    folders = ["runs", "vectors", "trees", "parser"]
    started = [study for study in others if _was_started(study[0].preset)]
    if all(map(_is_whole, [own, *started])):  # only then are their analyses planned
        folders.append("reports")
    found = [path for folder in folders for path in (store / folder).glob(KEY)]
    for folder in [*folders, "downloads"]:
        found += (store / folder).glob(f".{KEY}.*")
    if _is_whole(own):
        for records in (committed.folder, committed.private_folder):
            found += records.glob(KEY + SUFFIX)
    unnamed = {path for path in found if key_in(path) not in named}
    twice = filter(committed.is_shared, committed.folder.glob(KEY + SUFFIX))
    return sorted({*unnamed, *twice, *_dead_checkpoints(own[0], list(steps.values()))})


def _sharing_the_store(preset: str | None) -> Iterator[list[Plan]]:
    """The other studies' plans. A preset that does not fit params.yaml may never have been used."""
    sharing = [None, *presets_that_extend_main()]
    if preset not in sharing:
        return
    for other in (name for name in sharing if name != preset):
        try:
            yield _plans(other)
        except InputError as error:
            if _was_started(other):
                study = f"the preset {other}" if other else "the main study"
                raise InputError(
                    f"can't tell what {study} still needs until this is corrected: {error}"
                ) from None


def _was_started(preset: str | None) -> bool:
    return preset is None or Path("results", preset).exists() or Path("logs", preset).exists()


def _is_whole(study: list[Plan]) -> bool:
    return any(plan.report for plan in study)


def _plans(preset: str | None) -> list[Plan]:
    """With and without records, each with the steps of all runs that it may come to need."""
    plans = [Plan(preset, {"records": records}) for records in ("train", "reuse")]
    furthest = min(plans, key=lambda plan: len(plan.listing.undecided))
    add_possible_runs(furthest.declaration, furthest.listing, furthest.inputs, furthest.runs)
    add_possible_analysis_vectors(furthest)
    return plans


def _other_records(plan: Plan) -> Iterator[str]:
    """The keys of those that no step has."""
    if plan.study and (best := plan.study.exported):
        yield ExamplesRecord.key_for(key_in(best))
        yield CardRecord.key_for(key_in(best))
    for choice in plan.listing.choices.values():
        yield EnsembleRecord.key_for(list(map(key_in, choice.seeds)))


def _dead_checkpoints(plan: Plan, steps: list[Step]) -> list[Path]:
    """A checkpoint is named after what training reads, so none is dead before that is made."""
    runs = [step for step in steps if step.stage is stages.TRAIN]
    found = [folder for folder in plan.scratch.glob(KEY) if folder.is_dir()]
    if not found or not all(map(_has_its_inputs, plan.runs.to_train)):
        return []
    splits, vectors = cache(load_splits), cache(lambda path: path and open_vectors(path))
    live = set()
    for run in (step.arguments for step in runs if _has_its_inputs(step)):
        train, dev = (splits(run["trees"])[name] for name in ("train", "dev"))
        live.add(
            checkpoint_key(run["settings"], train, dev, vectors(run["vectors"]), run["device"])
        )
    for parser in (step for step in steps if step.stage is stages.PARSER):
        if parser.is_done:
            given = (parser.arguments[name] for name in ("settings", "train", "dev", "encoding"))
            live.add(parser_checkpoint_key(parser.path, *given))
        else:
            live.update(folder.name for folder in found if is_parser_checkpoint(folder))
    return [folder for folder in found if folder.name not in live]


def _has_its_inputs(run: Step) -> bool:
    return all(needed.is_done for needed in run.needs)
