"""The model folders of earlier releases, which record less about their data."""

from contextlib import suppress
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.settings.fitting import BLEND
from sentitree.core.settings.sources import KNOWN_ENCODERS
from sentitree.core.settings.vector_source import VectorSource
from sentitree.inputs.text.scripts import LATIN, common_scripts
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.vectors.word_list import WordList
from sentitree.inputs.vectors.word_vectors import WordVectors
from sentitree.nets.models.base import Model
from sentitree.nets.training.metrics import score
from sentitree.nets.training.stored import StoredModel, root_labels

_WORDS_SAMPLED = 2_000


def learned_from_whole_rows(model: StoredModel) -> bool:
    """Where only roots had labels, the scores on all nodes are those on roots."""
    pairs = [(scores["root"], scores["all"]) for scores in model.scores.values()]
    pairs += [(epoch.dev_root, epoch.dev_all) for epoch in model.history()]
    return all(on_roots == on_all for on_roots, on_all in pairs)


def guess_scripts(stored: StoredModel, model: Model[Any], whole_rows: bool) -> list[str]:
    """Those of its vocabulary or its vector file. Empty where nothing in the folder tells."""
    words = model.vocabulary
    if stored.values["model"] == BLEND:
        words = [gram[1:] for gram in words]  # the first character is a gram's kind
    source = VectorSource.parse(stored.vectors_name or "")
    if not words and source.kind != "table" and isinstance(model.vectors, WordVectors):
        entries = model.vectors.open_source()
        words = list(entries.rows) if isinstance(entries, WordList) else []
    if scripts := common_scripts([word] for word in words[:: len(words) // _WORDS_SAMPLED + 1]):
        return scripts
    is_of_treebank = stored.classes == SENTIMENT_CLASSES and not whole_rows
    return [LATIN] if is_of_treebank or source.name in KNOWN_ENCODERS else []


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
