"""A few held-out sentences for the report, picked by their words and never by their scores."""

from typing import NamedTuple

import numpy as np

from sentitree.data.treebank import NO_LABEL, Floats, Treebank
from sentitree.data.trees import Tree
from sentitree.draw.palette import class_styles
from sentitree.report.study import Study
from sentitree.training.stored import StoredModel

_NEGATIONS = {"not", "n't", "never"}
_KINDS = {  # by whether there is a negation, and a "but"
    (True, False): "Negation",
    (False, True): "Contrast with “but”",
    (True, True): "Negation and “but”",
    (False, False): "Neither",
}
_IDEAL_WORDS = 10
_MAX_WORDS = 60


class Example(NamedTuple):
    kind: str
    tree: Tree
    probabilities: Floats  # (nodes, classes)
    gold: str | None


def examples(study: Study) -> tuple[str, list[Example]]:
    """The name of the exported model, and of each kind the first sentence nearest ten words."""
    if study.results.exported is None:
        return "", []
    run, bank = StoredModel(study.results.exported), study.splits[study.split]
    names = (
        each.title
        for each in study.contenders
        for setting in each.candidates
        if any(other.path == run.path for other in setting.runs)
    )
    probabilities = run.predictions()[study.split]
    picked = []
    for kind, index in _pick(bank):
        start, end = bank.offsets[index : index + 2]
        label = bank.label[end - 1]
        gold = None if label == NO_LABEL else class_styles(bank.classes)[label].title
        picked.append(Example(kind, bank.tree(index), probabilities[start:end], gold))
    return f"{next(names, run.settings.model)}, seed {run.settings.seed}", picked


def _pick(bank: Treebank) -> list[tuple[str, int]]:
    lengths = (np.diff(bank.offsets) + 1) // 2
    order = np.argsort(np.abs(lengths - _IDEAL_WORDS), kind="stable")
    roots = bank.roots
    found: dict[tuple[bool, bool], int] = {}
    for index in order[lengths[order] <= _MAX_WORDS].tolist():
        words = [word.lower() for word in bank.phrase(roots[index])]
        joins_clauses = "but" in words[1:]
        found.setdefault((not _NEGATIONS.isdisjoint(words), joins_clauses), index)
        if len(found) == len(_KINDS):
            break
    return [(name, found[kind]) for kind, name in _KINDS.items() if kind in found]
