"""The first DVC stage: it writes each later stage's keys to the file that the stage depends on.

So DVC notices an edit to a model or to a data file, and overlooks one that changes no key. The
files depend on settings, data, code and records alone, and are the same in every clone.
"""

import os
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.store.files import atomic_file
from sentitree.core.store.keys import code_key, key_of
from sentitree.core.store.revisions import revision
from sentitree.experiment import stages
from sentitree.experiment.pipeline import publishing
from sentitree.experiment.planning.fetching import workspace_of_experiment
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make
from sentitree.experiment.planning.steps import with_needs

KEYS = Path("workflow/keys")
_IN_A_STAGE = "SENTITREE_DVC_STAGE"  # dvc.yaml sets it for Snakemake


def share_workspace_store() -> None:
    """An experiment in a copy works in the user's own store, which outlives the copy."""
    if workspace := workspace_of_experiment():
        for link in (link for link in (Path("store"), Path("scratch")) if not link.exists()):
            (workspace / link).mkdir(exist_ok=True)
            link.symlink_to(workspace / link)


def write_keys(plan: Plan) -> None:
    for target, text in keys_by_target(plan).items():
        if not _holds(KEYS / target, text):
            with atomic_file(KEYS / target) as partial:
                partial.write_text(text, encoding="utf-8", newline="\n")


def refuse_other_keys(plan: Plan) -> None:
    if not all(_holds(KEYS / target, text) for target, text in keys_by_target(plan).items()):
        raise InputError(
            "params.yaml, the data or the code changed while `dvc repro` ran; run it again: "
            "finished work is kept"
        )


def checked_in_a_stage(plan: Plan) -> Plan:
    """DVC files a stage's results under the written keys, so it may work on no other plan."""
    if _IN_A_STAGE in os.environ:
        refuse_other_keys(plan)
    return plan


def certain_plan() -> Plan:
    """That of `dvc repro`. After a correction to the reader, its keys wait for the files' trees."""
    while (plan := Plan.from_config({"records": "reuse"})).inputs.reading:
        make(plan.inputs.reading)
    return plan


def idle_targets(plan: Plan) -> list[str]:
    """Those for which Snakemake would find no job on this machine."""
    has_jobs = {
        target: not all(step.is_done for step in plan.steps_in(folder))
        for target, folder in stages.TARGETS.items()
    }
    has_jobs["train"] |= bool(plan.awaited)
    has_jobs["aggregate"] = not publishing.is_published(plan)
    return [target for target in has_jobs if not has_jobs[target]]


def _holds(file: Path, text: str) -> bool:
    return file.exists() and file.read_bytes() == text.encode()


def keys_by_target(plan: Plan) -> dict[str, str]:
    # With a heading, as DVC warns of an empty file.
    lines = {target: [f"# The keys of the stage {target}."] for target in stages.TARGETS}
    for step in with_needs(filter(None, [plan.inputs.parser, *plan.first_runs()])):
        lines[step.stage.target].append(f"{step.key} {step.label}")
    lines["train"].append(
        f"{key_of(plan.declared['train'], revision('variations'))} the further seeds and folds"
    )
    modules = [stage.module for stage in stages.STAGES if stage.target == "aggregate"]
    code = code_key(publishing.__name__, *modules), stages.report_templates()
    lines["aggregate"].append(f"{key_of(code, plan.declared['aggregate'])} the report")
    return {target: "".join(f"{line}\n" for line in own) for target, own in lines.items()}
