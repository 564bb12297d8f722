"""The records of what is computed from a run's weights and the data's sentences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import BaseModel, Field

from sentitree.core.store.keys import key_of
from sentitree.core.store.records import Record
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.trees.treebank import Treebank

if TYPE_CHECKING:
    from sentitree.nets.training.stored import StoredModel

Rows = list[dict[str, str | int | float | list[str] | None]]
KIND = "analysis"  # of the stored folder that holds one of these


class AnalysesRecord(Record):
    kind = "analyses"

    perturbation: Rows  # Figure 3
    neighbors: Rows  # Table 2
    agreement: Rows = Field(default=[])  # Table 2 in numbers; earlier records lack it

    def without_rows(self) -> Self:
        return self.model_copy(update={"perturbation": [], "neighbors": [], "agreement": []})


class ParserRecord(Record):
    kind = "parser table"

    rows: Rows


_KINDS = {  # by whether there is a negation, and a "but"
    (True, False): "Negation",
    (False, True): "Contrast with “but”",
    (True, True): "Negation and “but”",
    (False, False): "Neither",
}
_NEGATIONS = {"not", "n't", "never"}
_IDEAL_WORDS = 10
_MAX_WORDS = 60


class Sentence(BaseModel):
    kind: str
    tree: Tree  # with the data's labels
    probabilities: list[list[float]]  # (nodes, classes)


class ExamplesRecord(Record):
    """A few held-out sentences, picked by their words and never by their scores."""

    kind = "examples"

    sentences: list[Sentence]

    @staticmethod
    def key_for(run: str) -> str:
        return key_of("examples", run)

    def without_rows(self) -> Self:
        return self.model_copy(update={"sentences": []})

    @classmethod
    def of(cls, run: "StoredModel", splits: Mapping[str, Treebank]) -> Self:
        split = "test" if "test" in splits else "dev"
        bank = splits[split]
        probabilities = np.nan_to_num(run.predictions()[split]).astype(np.float64).round(5)
        sentences = [
            Sentence(
                kind=kind,
                tree=bank.tree(index),
                probabilities=probabilities[slice(*bank.offsets[index : index + 2])].tolist(),
            )
            for kind, index in _pick(bank)
        ]
        return cls(key=cls.key_for(run.path.name), sentences=sentences)


def _pick(bank: Treebank) -> list[tuple[str, int]]:
    """Of each kind, the first sentence nearest ten words."""
    lengths = (np.diff(bank.offsets) + 1) // 2
    order = np.argsort(np.abs(lengths - _IDEAL_WORDS), kind="stable")
    roots = bank.roots
    found: dict[tuple[bool, bool], int] = {}
    for index in order[lengths[order] <= _MAX_WORDS].tolist():
        words = [word.lower() for word in bank.phrase(roots[index])]
        # At the start of a sentence, "but" joins no two clauses.
        found.setdefault((not _NEGATIONS.isdisjoint(words), "but" in words[1:]), index)
        if len(found) == len(_KINDS):
            break
    return [(name, found[kind]) for kind, name in _KINDS.items() if kind in found]
