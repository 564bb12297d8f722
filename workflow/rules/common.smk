# What the rules share. A job makes one folder of the store, which is named by the job's key.
# The plan, in sentitree.experiment, looks up each key's step: its arguments, and what it needs.

import atexit
import json
import os
import sys
import sysconfig

from snakemake.utils import available_cpu_count

from sentitree.core.processes import collect_garbage_rarely
from sentitree.experiment import stages
from sentitree.experiment.pipeline.commands import options_of, text_of
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.experiment.pipeline.session import Session, exit_on_input_error

collect_garbage_rarely()
session = Session(config, workflow.is_main_process, workflow.output_settings.dryrun)
STORE, LOGS = session.plan.store, session.plan.logs

# Jobs run in the environment that runs Snakemake.
ENVIRONMENT = sys.prefix
os.environ.update(PATH=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))


def announce():
    is_local = not workflow.non_local_exec
    session.announce(min(workflow.cores, available_cpu_count()) if is_local else workflow.nodes)


if workflow.output_settings.dryrun:  # it has no start
    atexit.register(announce)


onstart:
    announce()


onsuccess:
    session.conclude()


wildcard_constraints:
    key="[0-9a-f]{16}",


# A job's inputs.


def outputs_of(steps):
    """Keys cover a job's inputs, so their times mean nothing."""
    return [ancient(str(step.output)) for step in steps]


def needed_from(folder):
    """What a job reads from this folder of the store."""

    def inputs(wildcards):
        step, asked = session.step(wildcards.key), workflow.dag_settings
        is_forced = asked.forceall or asked.forcerun or asked.forcetargets
        if step.is_done and not is_forced:
            return []  # so a run that was pulled without its inputs is not trained again
        return outputs_of(need for need in step.needs if need.stage.folder == folder)

    return inputs


# The parts of a job's command. `:q` quotes each, so a user's text stays text.


def step_label(wildcards):
    return session.step(wildcards.key).label


def step_verb(wildcards):
    return session.step(wildcards.key).stage.verb


def step_folder(wildcards):
    return str(session.step(wildcards.key).path)


def argument(name):
    return lambda wildcards: text_of(session.step(wildcards.key).arguments[name])


def all_options(wildcards):
    return options_of(session.step(wildcards.key).arguments)


def plugin_options(wildcards):
    return options_of({"plugins": session.step(wildcards.key).arguments["plugins"]})


def config_as_json(wildcards):
    return json.dumps(session.config)


# A job's resources.


def gpus(wildcards):
    return int(session.step(wildcards.key).arguments.get("device") == "cuda")


def subset_threads(wildcards):
    """Every run waits for an encoder's job."""
    return 8 if session.step(wildcards.key).stage is stages.ENCODE else 1


# A target's inputs.


def plan_while(is_unfinished):
    """The plan, once the checkpoint `choose` has let it go on for as long as it is unfinished."""
    with exit_on_input_error():
        while is_unfinished(session.plan):
            checkpoints.choose.get(round=len(session.waits))
            session.plan_again()
    return session.plan


def awaited(wildcards):
    return outputs_of(session.waits[int(wildcards.round) - 1])


def everything_in(folder):
    """All that the study needs in this folder of the store. Only runs wait for choices on dev."""

    def inputs(wildcards):
        plan = plan_while(lambda plan: plan.awaited if folder == "runs" else plan.inputs.reading)
        return outputs_of(plan.steps_in(folder))

    return inputs


def wanted(wildcards):
    return outputs_of(plan_while(lambda plan: plan.inputs.reading).wanted)


def with_model(wildcards):
    """`all` on records, with the best run trained for its weights."""
    session.configure(records="reuse", export_model=True)
    return wanted(wildcards)


def unless_published(wildcards):
    plan = plan_while(lambda plan: plan.awaited)
    with exit_on_input_error():
        return [] if is_published(plan) else [str(session.flags / "published")]
