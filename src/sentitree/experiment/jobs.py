"""Running one step as a job, and keeping two pipelines out of one folder."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from sentitree.errors import InputError
from sentitree.experiment.plan import Plan
from sentitree.store.files import remove_partials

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


def job_lock(plan: Plan, name: str) -> BaseFileLock:
    """A job may outlive a killed pipeline. Its successor waits here, and finds the work done."""
    return FileLock(plan.scratch / "locks" / name)


def run_step(plan: Plan, key: str) -> None:
    if key not in plan.steps.by_key:
        plan.unfold()
    if key not in plan.steps.by_key:
        raise InputError(
            f"the plan has no step {key}. If params.yaml, the data or the code changed while the "
            "pipeline ran, run it again: finished work is kept"
        )
    step = plan.steps.by_key[key]
    with job_lock(plan, key):
        if not step.output.exists():
            remove_partials(step.path)
            step.run()
