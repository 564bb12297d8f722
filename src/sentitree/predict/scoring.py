"""A stored model, run on rows of text."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sentitree.data.brackets import format_tree
from sentitree.data.treebank import Floats, Treebank
from sentitree.data.trees import Tree
from sentitree.errors import InputError
from sentitree.models.base import Model
from sentitree.parser.texts import TextReader, parse_rows
from sentitree.reading.rows import Row
from sentitree.training.metrics import overflowing_trees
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
    def __init__(self, model: Path, parser: Path | None, plugins: Sequence[Path] = ()) -> None:
        self._model = StoredModel(model, plugins).load()
        self._reader = TextReader(model, parser)
        self.classes = self._model.classes
        self._lock = threading.Lock()  # the model and the parser each work in one block of memory

    def score(self, rows: Sequence[Row]) -> list[ScoredTree | None]:
        """One entry for each row: None where it has no words."""
        with self._lock:
            return self._score(rows)

    def _score(self, rows: Sequence[Row]) -> list[ScoredTree | None]:
        trees = parse_rows(rows, lambda: self._reader.parser)
        present = {index: tree for index, tree in enumerate(trees) if tree is not None}
        scored: list[ScoredTree | None] = [None] * len(rows)
        if present:
            bank = Treebank.of(present.values(), self.classes)
            places = [rows[index].place for index in present]
            probabilities = finite_probabilities(self._model, bank, places)
            for (index, tree), start in zip(present.items(), bank.offsets.tolist(), strict=False):
                scored[index] = ScoredTree(tree, probabilities[start : start + len(tree.left)])
        return scored


def finite_probabilities(model: Model[Any], trees: Treebank, places: Sequence[str]) -> Floats:
    """(nodes, classes). A tree on which the model overflows is refused, by its place."""
    probabilities = model.probabilities(trees)
    for index in overflowing_trees(trees, probabilities)[:1].tolist():
        raise InputError(
            f"{places[index]}: the model's numbers overflow on this tree of "
            f"{len(trees.tree(index).words):,} words, so it has no answer; split it into "
            "sentences, or give its words as raw text, which is parsed into a shallower tree"
        )
    return probabilities


def prediction_of(text: str, scored: ScoredTree | None, classes: Sequence[str]) -> Prediction:
    if scored is None:
        return Prediction(text, None, {}, None)
    labels = [classes[index] for index in scored.probabilities.argmax(axis=1).tolist()]
    root = [round(probability, 6) for probability in scored.probabilities[-1].tolist()]
    tree = format_tree(replace(scored.tree, labels=labels))
    return Prediction(text, labels[-1], dict(zip(classes, root, strict=True)), tree)
