"""results/weights: copies of stored folders, each with a pointer, for `dvc push` and `dvc pull`.

They are no stage's output, since DVC would then list only the weights that this machine has.
"""

from pathlib import Path

from sentitree.core.store.folders import MANIFEST, Folder, remove_folder, write_folder
from sentitree.core.store.keys import KEY
from sentitree.experiment.pipeline.dvc_pointers import Pointers, pointer_of
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import job_lock
from sentitree.experiment.planning.steps import Step

WEIGHTS = Path("results/weights")
_STORE = Path("store")
# That of 0.1.0, whose runs and vectors list the words in the order of the rows.
_FIRST_READER = "28f8d8cc2a88a818"


def share_weights(plan: Plan, pointers: Pointers) -> None:
    """Point to the weights that are here, and keep the other pointers that the study names."""
    named = {_copy_of(step) for step in _with_vectors_and_parser(plan, list(plan.runs.named))}
    for path in [*WEIGHTS.glob(f"*/{KEY}.dvc"), *WEIGHTS.glob(f"*/{KEY}")]:
        if path.with_suffix("") in named:
            continue
        if path.is_dir():
            remove_folder(path)
        else:
            path.unlink()

    runs = [run for run, source in plan.runs.named.items() if plan.runs.has_weights(source)]
    changed = []
    for step in _with_vectors_and_parser(plan, runs):
        copy = _copy_of(step)
        if step.is_done and may_set_pointer(plan, step, copy):
            if not _is_copy(copy, step):
                _copy(step.path, copy)
            if not pointers.matches(copy):
                changed.append(copy)
    pointers.add(changed)


def may_set_pointer(plan: Plan, step: Step, folder: Path) -> bool:
    """Another machine's pointer gives way only to the very run that the tables show."""
    return plan.runs.named.get(step) == step.path or not pointer_of(folder).exists()


def restore_weights() -> None:
    """Give the store what `dvc pull` or `dvc checkout` has brought."""
    for manifest in WEIGHTS.glob(f"*/{KEY}/{MANIFEST}"):
        if not (stored := _STORE / manifest.parent.relative_to(WEIGHTS)).exists():
            with job_lock(stored.name):
                _copy(manifest.parent, stored)


def _with_vectors_and_parser(plan: Plan, runs: list[Step]) -> list[Step]:
    """Never the trees, which are the user's text."""
    if not runs or plan.inputs.earlier_reader == _FIRST_READER:
        return []
    steps = runs + [need for run in runs for need in run.needs if need.stage.target == "subset"]
    if plan.inputs.parser:
        steps.append(plan.inputs.parser)
    return list(dict.fromkeys(steps))


def _copy_of(step: Step) -> Path:
    return WEIGHTS / step.stage.folder / step.key


def _is_copy(copy: Path, step: Step) -> bool:
    manifest = copy / MANIFEST
    return manifest.exists() and manifest.read_bytes() == step.output.read_bytes()


def _copy(source: Path, target: Path) -> None:
    folder = Folder(source, kind=None)
    with write_folder(target, folder.kind) as partial:
        folder.copy_into(partial)
