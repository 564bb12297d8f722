"""The model folders of release 0.1.0, which record less about their data."""

from contextlib import suppress

from sentitree.core.errors import InputError
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.metrics import score
from sentitree.nets.training.stored import StoredModel, root_labels


def learned_from_whole_rows(model: StoredModel) -> bool:
    """Where only roots had labels, the scores on all nodes are those on roots."""
    pairs = [(scores["root"], scores["all"]) for scores in model.scores.values()]
    pairs += [(epoch.dev_root, epoch.dev_all) for epoch in model.history()]
    return all(on_roots == on_all for on_roots, on_all in pairs)


def find_dev_labels(run: StoredModel) -> dict[str, list[int]] | None:
    """From the trees in the run's store that give its dev scores. None outside a store."""
    runs, predicted = run.path.resolve().parent, run.predictions().get("dev")
    if runs.name != "runs" or predicted is None:
        return None
    for path in sorted(runs.parent.glob("trees/[!.]*")):
        with suppress(InputError):  # another job's, unfinished or damaged
            dev = load_splits(path)["dev"]
            fits = dev.nodes == len(predicted) and tuple(dev.classes) == run.classes
            if fits and score(dev, predicted) == run.scores["dev"]:
                return root_labels(dev)
    return None
