"""The first DVC stage: it writes each later stage's keys to the file that the stage depends on.

So DVC notices an edit to a model or to a data file, and overlooks one that changes no key. The
files depend on settings, data, code and records alone, and are the same in every clone.
"""

from pathlib import Path

from sentitree.core.store.files import atomic_file
from sentitree.core.store.keys import code_key, key_of
from sentitree.core.store.revisions import revision
from sentitree.experiment import stages
from sentitree.experiment.pipeline import publishing
from sentitree.experiment.pipeline.exporting import write_note
from sentitree.experiment.planning.fetching import workspace_of_experiment
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.steps import with_needs

KEYS = Path("workflow/keys")
# dvc.lock may list folders that hold only the note. As an output of this stage too, such a folder
# is in the cache of every clone that has run it, so `dvc checkout` can go back to those commits.
NOTE_FOLDER = KEYS / "no-weights"


def share_workspace_store() -> None:
    """An experiment in a copy works in the user's own store, which outlives the copy."""
    if workspace := workspace_of_experiment():
        for link in (link for link in (Path("store"), Path("scratch")) if not link.exists()):
            (workspace / link).mkdir(exist_ok=True)
            link.symlink_to(workspace / link)


def write_keys(plan: Plan) -> None:
    for target, text in keys_by_target(plan).items():
        with atomic_file(KEYS / target) as partial:
            partial.write_text(text, encoding="utf-8", newline="\n")
    write_note(NOTE_FOLDER)


def keys_by_target(plan: Plan) -> dict[str, str]:
    lines: dict[str, list[str]] = {target: [] for target in stages.TARGETS}
    for step in with_needs(filter(None, [plan.inputs.parser, *plan.first_runs()])):
        lines[step.stage.target].append(f"{step.key} {step.label}")
    lines["train"].append(
        f"{key_of(plan.declared['train'], revision('variations'))} the further seeds and folds"
    )
    modules = [stage.module for stage in stages.STAGES if stage.target == "aggregate"]
    code = code_key(publishing.__name__, *modules), stages.report_templates()
    lines["aggregate"].append(f"{key_of(code, plan.declared['aggregate'])} the report")
    return {target: "".join(f"{line}\n" for line in own) for target, own in lines.items()}
