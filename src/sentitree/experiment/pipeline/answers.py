"""Each sentence beside what some models of the study said of it, from their records."""

from collections.abc import Sequence

from sentitree.core.errors import InputError
from sentitree.core.store.records import key_in
from sentitree.experiment.planning.names import find, unknown_name
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.training.run_records import Answers, RunRecord
from sentitree.nets.training.stored import StoredModel


def answer_columns(preset: str | None, names: Sequence[str], split: str) -> dict[str, list[str]]:
    """`text`, `gold`, and a column for each seed of each model at its chosen setting."""
    plan = Plan(preset, {"records": "reuse"})
    searches, runs = plan.declaration.searches, {}
    for name in names:
        if not (search := find(name, searches, "answers")):
            raise unknown_name(name, searches, "answers")
        choice = plan.listing.choices.get(search)
        seeds = choice.seeds if choice else ()
        if not seeds or any(plan.runs.scores(run) is None for run in seeds):
            command = "dvc repro"
            if preset:
                command = f"snakemake all --config preset={preset} records=reuse"
            raise InputError(
                f"{search.name} is not trained yet at today's settings; run `{command}`"
            )
        for run in map(plan.runs.step_of, seeds):
            runs[f"{search.name} seed {run.arguments['settings'].seed}"] = plan.runs.named[run]

    if not (trees := load_splits(make(plan.inputs.trees)).get(split)):
        raise InputError(f"the data have no {split} split; use --split dev")
    columns = {
        "text": [" ".join(words) for words in trees.sentences()],
        "gold": _class_names(trees, trees.label[trees.roots].tolist()),
    }
    for heading, source in runs.items():
        if record := plan.committed.read(RunRecord, key_in(source)):
            answers = record.answers.get(split)
        else:
            stored = StoredModel(source)
            answers = Answers.of(trees, stored.predictions()[split]) if stored.scores else None
        columns[heading] = _class_names(trees, answers.root if answers else [-1] * len(trees))
    return columns


def _class_names(trees: Treebank, indices: list[int]) -> list[str]:
    """Empty for no label, and for no answer."""
    return [trees.classes[index] if index >= 0 else "" for index in indices]
