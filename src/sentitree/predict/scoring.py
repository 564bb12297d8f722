"""A stored model, run on rows of text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sentitree.data.brackets import format_tree
from sentitree.data.treebank import Floats, Treebank
from sentitree.data.trees import Tree
from sentitree.parser.texts import TextReader, parse_rows
from sentitree.reading.rows import Row
from sentitree.training.stored import StoredModel


@dataclass(frozen=True)
class Prediction:
    """What a model says of one text. Without words, there is no label, probability or tree."""

    text: str
    label: str | None  # the likeliest class
    probabilities: dict[str, float]  # of each class
    tree: str | None  # in brackets, with the likeliest class of every phrase


@dataclass(frozen=True)
class ScoredTree:
    tree: Tree
    probabilities: Floats  # (nodes, classes)


class RowScorer:
    def __init__(self, model: Path, parser: Path | None) -> None:
        self._model = StoredModel(model).load()
        self._reader = TextReader(model, parser)
        self.classes = self._model.classes

    def score(self, rows: Sequence[Row]) -> list[ScoredTree | None]:
        """One entry for each row: None where it has no words."""
        trees = parse_rows(rows, lambda: self._reader.parser, self.classes)
        present = {index: tree for index, tree in enumerate(trees) if tree is not None}
        scored: list[ScoredTree | None] = [None] * len(rows)
        if present:
            bank = Treebank.of(present.values(), self.classes)
            probabilities = self._model.probabilities(bank)
            for (index, tree), start in zip(present.items(), bank.offsets.tolist(), strict=False):
                scored[index] = ScoredTree(tree, probabilities[start : start + len(tree.left)])
        return scored


def prediction_of(text: str, scored: ScoredTree | None, classes: Sequence[str]) -> Prediction:
    if scored is None:
        return Prediction(text, None, {}, None)
    labels = [classes[index] for index in scored.probabilities.argmax(axis=1).tolist()]
    root = [round(probability, 6) for probability in scored.probabilities[-1].tolist()]
    tree = format_tree(replace(scored.tree, labels=labels))
    return Prediction(text, labels[-1], dict(zip(classes, root, strict=True)), tree)
