"""Running one step as a job, and keeping two pipelines out of one folder."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from sentitree.core.errors import InputError
from sentitree.core.store.folders import MANIFEST
from sentitree.core.store.keys import KEY
from sentitree.core.store.revisions import earlier_revisions, is_locked
from sentitree.experiment.planning.running import SCRATCH, run_once
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.experiment.stages import BINARIZE, Stage

CHANGED = (
    "If params.yaml, the data or the code changed while the pipeline ran, run it again: finished "
    "work is kept"
)
_PIPELINE_LOCK = Path(".snakemake/sentitree.lock")


def lock_pipeline() -> BaseFileLock:
    """Held while the result lives. The kernel frees it when the process dies, however it dies."""
    lock = FileLock(_PIPELINE_LOCK, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"a pipeline is already running in {Path.cwd()}; wait for it to end, or stop it"
        ) from None
    return lock


def find_step(steps: Mapping[str, Step], key: str) -> Step:
    if key not in steps:
        raise InputError(f"the plan has no step {key}. {CHANGED}")
    return steps[key]


def run_stage(stage: Stage, arguments: dict[str, Any], output: Path) -> None:
    """One job, without a plan. In the store it writes only under the key of its arguments."""
    steps = list(_possible_steps(stage, arguments))
    if not (re.fullmatch(KEY, output.name) and output.parent.name == Path(stage.folder).name):
        if output.exists() and (output.is_file() or any(output.iterdir())):
            raise InputError(f"{output} is in use; name a new or empty folder")
        replace(steps[0], path=output).run()
    elif step := next((step for step in steps if step.key == output.name), None):
        run_once(replace(step, path=output))
    else:
        raise InputError(
            f"these inputs, settings and code have the key {steps[0].key}, and not that of "
            f"{output}. {CHANGED}. By hand, write to a folder outside the store"
        )


def _possible_steps(stage: Stage, arguments: dict[str, Any]) -> Iterator[Step]:
    """A file in a stored folder counts by that folder's key, unless the user named it as theirs."""
    paths = [value for value in arguments.values() if isinstance(value, Path)]
    for folders in ([*paths, *(path.parent for path in paths)], paths):
        steps = Steps(Path(), SCRATCH)
        for folder in folders:
            if (folder / MANIFEST).is_file() and (
                folder in paths or re.fullmatch(KEY, folder.name)
            ):
                steps.add_stored(folder, stage)
        yield (step := steps.add(stage, stage.verb, **arguments))
        if stage is BINARIZE and is_locked(unit := stage.unit_for(arguments)):
            # The plan asks for such a key where the records show that the files are read alike.
            yield from (steps.under(revision, step) for revision in earlier_revisions(unit))
