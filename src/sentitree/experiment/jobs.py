"""Running one step as a job, and keeping two pipelines out of one folder."""

import fcntl
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from sentitree.errors import InputError
from sentitree.experiment.plan import Plan
from sentitree.experiment.stages import Stage
from sentitree.experiment.steps import Step, Steps
from sentitree.store.files import remove_partials
from sentitree.store.folders import MANIFEST
from sentitree.store.keys import KEY

_SCRATCH = Path("scratch")
_CHANGED = (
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


def job_lock(name: str) -> BaseFileLock:
    """A job may outlive a killed pipeline. Its successor waits here, and finds the work done."""
    return FileLock(_SCRATCH / "locks" / name)


def running_since(name: str) -> float | None:
    """When the job that holds this lock began. Looking writes nothing, and fails no job."""
    path = Path(job_lock(name).lock_file)
    try:
        with path.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return path.stat().st_mtime
    except OSError:  # no such job has run, or the file system has no locks
        pass
    return None


def run_step(plan: Plan, key: str) -> None:
    if key not in plan.steps.by_key:
        plan.unfold()
    if key not in plan.steps.by_key:
        raise InputError(f"the plan has no step {key}. {_CHANGED}")
    _run_once(plan.steps.by_key[key])


def make(step: Step) -> Path:
    """Run a step in this process, after those that it needs."""
    if not step.output.exists():
        for needed in step.needs:
            make(needed)
        _run_once(step)
    return step.path


def run_stage(stage: Stage, arguments: dict[str, Any], output: Path) -> None:
    """One job, without a plan. In the store it writes only under the key of its arguments."""
    steps = list(_readings(stage, arguments))
    if not (re.fullmatch(KEY, output.name) and output.parent.name == Path(stage.folder).name):
        if output.exists() and (output.is_file() or any(output.iterdir())):
            raise InputError(f"{output} is in use; name a new or empty folder")
        replace(steps[0], path=output).run()
    elif step := next((step for step in steps if step.key == output.name), None):
        _run_once(replace(step, path=output))
    else:
        raise InputError(
            f"these inputs, settings and code have the key {steps[0].key}, and not that of "
            f"{output}. {_CHANGED}. By hand, write to a folder outside the store"
        )


def _readings(stage: Stage, arguments: dict[str, Any]) -> Iterator[Step]:
    """A file in a stored folder counts by that folder's key, unless the user named it as theirs."""
    paths = [value for value in arguments.values() if isinstance(value, Path)]
    for folders in ([*paths, *(path.parent for path in paths)], paths):
        steps = Steps(Path(), _SCRATCH)
        for folder in folders:
            if (folder / MANIFEST).is_file() and (
                folder in paths or re.fullmatch(KEY, folder.name)
            ):
                steps.assume(folder)
        yield steps.add(stage, stage.verb, **arguments)


def _run_once(step: Step) -> None:
    with job_lock(step.key) as lock:
        Path(lock.lock_file).touch()  # for `running_since`
        if not step.output.exists():
            remove_partials(step.path)
            step.run()
