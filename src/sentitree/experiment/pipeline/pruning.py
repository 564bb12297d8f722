"""Finding what the store, scratch/ and results/records hold and no study names any more."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from sentitree.core.settings.loading import presets_that_extend_main
from sentitree.core.store.keys import KEY
from sentitree.core.store.records import SUFFIX, key_in
from sentitree.experiment import stages
from sentitree.experiment.analysis.analysis_records import ExamplesRecord
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.planning.listing import add_possible_runs
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.steps import Step
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.vectors import WordVectors
from sentitree.inputs.vectors.opening import open_vectors
from sentitree.nets.parser.folder import VECTORS
from sentitree.nets.parser.training import features_and_key, read_shapes
from sentitree.nets.training.checkpoint import CHECKPOINT
from sentitree.nets.training.loop import checkpoint_key
from sentitree.nets.training.run_records import EnsembleRecord


def unnamed_paths(preset: str | None) -> list[Path]:
    """With what killed jobs left. Downloads stay, and so does all that a choice may still need."""
    own = _plans(preset)
    sharing = [None, *presets_that_extend_main()]
    others = [p for name in sharing if preset in sharing and name != preset for p in _plans(name)]
    steps = {key: step for plan in own + others for key, step in plan.steps.by_key.items()}
    named = {*steps, *(key for plan in own + others for key in _other_records(plan))}

    store, is_whole = own[0].store, any(plan.report for plan in own)
    folders = ["runs", "vectors", "trees", "parser"]
    if is_whole:
        folders.append("reports")
    found = [path for folder in folders for path in (store / folder).glob(KEY)]
    for folder in [*folders, "downloads"]:
        found += (store / folder).glob(f".{KEY}.*")
    if is_whole:
        for records in (own[0].committed.folder, own[0].committed.private_folder):
            found += records.glob(KEY + SUFFIX)
    unnamed = {path for path in found if key_in(path) not in named}
    return sorted([*unnamed, *_dead_checkpoints(own[0], list(steps.values()))])


def _plans(preset: str | None) -> list[Plan]:
    """With and without records, each with the steps of all runs that it may come to need."""
    plans = [Plan(preset, {"records": records}) for records in ("train", "reuse")]
    furthest = min(plans, key=lambda plan: len(plan.listing.undecided))
    add_possible_runs(furthest.declaration, furthest.listing, furthest.inputs, furthest.runs)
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
    if (parser := plan.inputs.parser) and parser.is_done:
        live.add(_parser_checkpoint(parser))
    elif parser:
        live.update(folder.name for folder in found if _is_a_parsers(folder))
    return [folder for folder in found if folder.name not in live]


def _has_its_inputs(run: Step) -> bool:
    return all(needed.is_done for needed in run.needs)


def _parser_checkpoint(parser: Step) -> str:
    given, settings = parser.arguments, parser.arguments["settings"]
    train, dev = read_shapes(given["train"], given["dev"], given["encoding"], settings.seed)
    vectors = WordVectors.load(parser.path / VECTORS)
    return features_and_key(settings, Treebank.of(train, ()), dev, vectors)[1]


def _is_a_parsers(folder: Path) -> bool:
    try:
        with safe_open(folder / CHECKPOINT, "numpy") as arrays:
            return "best/lstm.weight_ih_l0" in set(arrays.keys())
    except (OSError, SafetensorError):
        return False
