"""`sentitree stage`: what the Snakemake rules and the DVC stages call."""

import argparse
import json
from typing import TYPE_CHECKING

import typer

from sentitree.core.errors import InputError
from sentitree.core.progress import note

if TYPE_CHECKING:
    from sentitree.experiment.planning.plan import Plan

# Beside the verbs of experiment.stages, each of which takes its function's arguments.
_ON_THE_PLAN = {
    "collect": "Gather the study's records in the folder that has this key.",
    "publish": "Copy the current tables, figures and report to results/, and export the model.",
    "record": "Write the records of the runs that are finished so far to results/.",
}
_FOR_DVC = {
    "keys": "DVC's first stage: write each later stage's keys to workflow/keys/.",
    "finish": "DVC's last stage: renew results/private, the model, the weights and their pointers.",
}


def stage(context: typer.Context) -> None:
    """Run one job of the pipeline in this folder."""
    verb, *words = context.args or ["--help"]
    if verb in _FOR_DVC:
        argparse.ArgumentParser(f"sentitree stage {verb}", None, _FOR_DVC[verb]).parse_args(words)
    if verb == "keys":
        _write_keys()
    elif verb == "finish":
        _finish()
    elif verb in _ON_THE_PLAN:
        _run_on_the_plan(verb, words)
    else:
        _run_job(verb, words)


def _run_job(verb: str, words: list[str]) -> None:
    from sentitree.experiment.pipeline.commands import parse_options
    from sentitree.experiment.pipeline.jobs import run_stage
    from sentitree.experiment.stages import STAGES

    jobs = {each.verb: each for each in STAGES}
    if verb in jobs:
        run_stage(jobs[verb], *parse_options(jobs[verb], words))
    elif verb == "--help":
        print("Usage: sentitree stage VERB [OPTIONS]\n")
        texts = {name: f"A job of workflow/rules/{each.target}.smk." for name, each in jobs.items()}
        for name, text in (texts | _ON_THE_PLAN | _FOR_DVC).items():
            print(f"  {name:<14}{text}")
    else:
        raise InputError(
            f"{verb!r:.40} is not a job; `sentitree stage --help` lists them. If an earlier "
            "release wrote this folder's dvc.yaml, run `sentitree upgrade`"
        )


def _write_keys() -> None:
    from sentitree.experiment.pipeline import dvc_idle, dvc_keys, dvc_weights, outdated

    dvc_keys.share_workspace_store()
    dvc_weights.restore_weights()
    plan = dvc_keys.certain_plan()
    dvc_keys.write_keys(plan)
    dvc_idle.mark_idle(dvc_keys.idle_targets(plan))
    dvc_idle.leave_closing_lines(outdated.outdated_studies())


def _finish() -> None:
    from sentitree.experiment.pipeline import dvc_idle

    dvc_idle.mark_idle([])  # the marks hold for one `dvc repro`
    if not dvc_idle.is_finished():
        from sentitree.experiment.pipeline.dvc_finish import finish

        finish()
        dvc_idle.mark_finished()
    for line in dvc_idle.take_closing_lines():
        note(line)


def _run_on_the_plan(verb: str, words: list[str]) -> None:
    from sentitree.experiment.collecting import record_finished_runs
    from sentitree.experiment.pipeline import jobs, publishing
    from sentitree.experiment.planning.running import run_once

    parser = argparse.ArgumentParser(f"sentitree stage {verb}", description=_ON_THE_PLAN[verb])
    if verb == "collect":
        parser.add_argument("key")
    parser.add_argument("--config", default="{}", help="What Snakemake was given, as JSON.")
    given = parser.parse_args(words)
    match verb:
        case "collect":
            run_once(jobs.find_step(_plan(given.config).steps.by_key, given.key))
        case "publish":
            publishing.publish(_plan(given.config))
        case "record":
            plan = _plan(given.config)
            own = [run for run, source in plan.runs.named.items() if source == run.path]
            record_finished_runs(own, plan.committed.folder)


def _plan(config: str) -> "Plan":
    from sentitree.experiment.pipeline.dvc_keys import checked_in_a_stage
    from sentitree.experiment.planning.plan import Plan

    try:
        values = dict(json.loads(config))
    except (ValueError, TypeError):
        raise InputError('--config should be a JSON object, such as {"preset": "demo"}') from None
    return checked_in_a_stage(Plan.from_config(values))
