"""The last DVC stage: it brings what git does not hold in line with the tables that git does."""

from contextlib import closing

from sentitree.core.settings.data import BUILT_IN
from sentitree.core.store.folders import refuse_foreign_files
from sentitree.core.store.keys import key_of
from sentitree.core.store.records import key_in
from sentitree.experiment.pipeline.dvc_keys import certain_plan, refuse_other_keys
from sentitree.experiment.pipeline.dvc_pointers import Pointers, pointer_of
from sentitree.experiment.pipeline.dvc_weights import may_set_pointer, share_weights
from sentitree.experiment.pipeline.exporting import export_best_run, is_exported, remove_note
from sentitree.experiment.pipeline.jobs import lock_pipeline
from sentitree.experiment.pipeline.publishing import publish_private, remove_private
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make


def finish() -> None:
    with lock_pipeline(), closing(Pointers()) as pointers:
        plan = _whole_plan()
        share_weights(plan, pointers)
        _share_model(plan, pointers)
        _renew_private_pages(plan)


def _whole_plan() -> Plan:
    while True:
        refuse_other_keys(plan := certain_plan())
        if not plan.awaited:
            return plan
        for step in plan.awaited:  # such as the trees for comparing a pulled run with its record
            make(step)


def _renew_private_pages(plan: Plan) -> None:
    """After a checkout they are another commit's, and a clone has none."""
    if plan.inputs.data_name in BUILT_IN:
        remove_private(plan)
    elif plan.report:
        publish_private(plan, make(plan.report))


def _share_model(plan: Plan, pointers: Pointers) -> None:
    model, key = plan.results / "model", _model_key(plan)
    if pointers.key_of(model) != key:
        pointer_of(model).unlink(missing_ok=True)
    if pointers.matches(model):
        remove_note(model)
        return
    if not is_exported(plan):
        _make_what_exporting_reads(plan)
        export_best_run(plan)
    if not plan.exported:
        pointers.check_out(model)
    elif may_set_pointer(plan, plan.exported, model):
        refuse_foreign_files(model, "model")  # which may hold the user's rows
        pointers.add([model], key)


def _make_what_exporting_reads(plan: Plan) -> None:
    if plan.exported:
        for step in filter(None, [plan.inputs.parser, *plan.exported.needs]):
            make(step)


def _model_key(plan: Plan) -> str:
    """Says which model the tables stand for, with or without its weights."""
    best, parser = plan.study and plan.study.exported, plan.inputs.parser
    return key_of(best and key_in(best), parser and parser.key, plan.params.calibrate)
