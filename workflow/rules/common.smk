# What the rules share. The plan, in sentitree.experiment, knows every job by its key.

import os
import sys
import sysconfig

from snakemake.utils import available_cpu_count

from sentitree.core.processes import collect_garbage_rarely
from sentitree.experiment import stages
from sentitree.experiment.pipeline.commands import command_of, config_option
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.experiment.pipeline.session import Session, exit_on_input_error

collect_garbage_rarely()
session = Session(config, workflow.is_main_process, workflow.output_settings.dryrun)

# Jobs run in the environment that runs Snakemake.
ENVIRONMENT = sys.prefix
os.environ.update(PATH=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))


onstart:
    is_local = not workflow.non_local_exec
    session.announce(min(workflow.cores, available_cpu_count()) if is_local else workflow.nodes)


onsuccess:
    session.conclude()


wildcard_constraints:
    key="[0-9a-f]{16}",


def step_of(wildcards):
    return session.steps[wildcards.key]


def outputs_of(steps):
    """Keys cover a job's inputs, so their times mean nothing."""
    return [ancient(str(step.output)) for step in steps]


def inputs_for(stage):
    def inputs(wildcards):
        step, options = step_of(wildcards), workflow.dag_settings
        if step.stage is not stage:  # stages share folders; Snakemake now tries the other rules
            return f"{wildcards.key} is not made by {stage.rule}"
        # A finished step asks for nothing: runs pulled without their inputs are not trained again.
        is_forced = options.forceall or options.forcerun or options.forcetargets
        return outputs_of(step.needs if is_forced or not step.is_done else ())

    return inputs


def plan_while(is_unfinished):
    """The plan, once the checkpoint `choose` has let it go on for as long as it is unfinished."""
    with exit_on_input_error():
        while is_unfinished(session.plan):
            checkpoints.choose.get(round=len(session.waits))
            session.plan_again()
    return session.plan


def steps_of(target):
    """The inputs of a target. Only the runs wait for choices on dev."""

    def inputs(wildcards):
        plan = plan_while(lambda plan: plan.awaited if target == "train" else plan.inputs.reading)
        return outputs_of(plan.steps_in(stages.TARGETS[target]))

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
