"""The Python interface: `sentitree.load(DIR).predict([...])`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sentitree.classify.predict.prediction import Prediction, prediction_of
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.classify.predict.scoring import RowScorer
from sentitree.core.errors import InputError
from sentitree.core.store.files import file_sha256
from sentitree.core.store.folders import MANIFEST
from sentitree.core.store.ready import model_folder
from sentitree.inputs.rows.rows import Row, batched, with_written_trees
from sentitree.inputs.trees.tree import Tree
from sentitree.nets.models.tree_net import TreeNet

if TYPE_CHECKING:  # the light install has neither pandas nor torch
    import pandas as pd

    from sentitree.nets.torch_module import TreeBatch, TreeModule

__all__ = ["Prediction", "Predictor", "load"]


class Predictor:
    """A stored model, ready for text. `load` makes one.

    Threads may share it. Its pickle holds the path of its folder, which must not change.
    """

    __module__ = "sentitree"  # a pickle names the public class, wherever this file moves

    def __init__(self, path: Path, parser: Path | None, plugins: Sequence[Path]) -> None:
        self._scorer = RowScorer(path, parser, plugins)
        self._pickled: dict[str, Any] = {
            "path": str(path.absolute()),
            "parser": parser and str(parser.absolute()),
            "plugins": [str(file.absolute()) for file in plugins],
            "checksums": [file_sha256(folder / MANIFEST) for folder in (path, parser) if folder],
        }

    def __getstate__(self) -> dict[str, Any]:
        return self._pickled

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(load(state["path"], state["parser"], state["plugins"])))
        if self._pickled["checksums"] != state["checksums"]:
            raise InputError(f"{state['path']} has changed since it was pickled; load it anew")

    @property
    def classes(self) -> tuple[str, ...]:
        return self._scorer.classes

    def predict(self, texts: Iterable[str | Tree]) -> list[Prediction]:
        """One prediction for each text, in order. A text is raw, in brackets or a read tree."""
        score = _Rescorer(self)
        return [prediction_of(row.text, scored, score) for row, scored in self._score(texts)]

    def predict_proba(self, texts: Iterable[str | Tree]) -> NDArray[np.float64]:
        """(texts, classes), in the order of `classes`. A text without a label gets NaN."""
        nothing = [np.nan] * len(self.classes)
        roots = [
            nothing if scored is None else scored.probabilities[-1].tolist()
            for _, scored in self._score(texts)
        ]
        shares = np.array(roots).reshape(len(roots), len(self.classes))
        return shares / shares.sum(axis=1, keepdims=True)  # to 1 in double precision too

    def states(self, texts: Iterable[str | Tree]) -> list[list[NDArray[np.float32]]]:
        """For each text, each layer's (nodes, width), with NaN where a node has no state.

        Nodes are in the order of the closing brackets of `Prediction.tree`: the root is last.
        """
        batches = batched(rows_of(texts, self.classes))
        return [layers for rows in batches for layers in self._scorer.states(rows)]

    def nodes(self, trees: Iterable[str | Tree]) -> "pd.DataFrame":
        """A row for each node, in the order of `states`. Raw texts are parsed.

        The columns are `sentence` (the index in `trees`), `start` and `end` (in words), `phrase`,
        `gold`, `prediction`, and `p_CLASS` for each class.
        """
        from sentitree.classify.predict.node_table import node_table

        return node_table(self._score(trees), self.classes)

    def to_torch(self) -> "tuple[TreeModule, Collate]":
        """A torch module with copies of the weights, and the function that makes its batches.

        `module(collate(trees))` gives the logits, (nodes, classes), whose softmax `nodes` lists.
        Raises ValueError for a model that is no tree net.
        """
        from sentitree.nets.torch_module import TreeModule

        collate = Collate(self)
        return TreeModule(collate, self._scorer.temperature), collate

    def _score(self, texts: Iterable[str | Tree]) -> Iterator[tuple[Row, ScoredTree | None]]:
        for answers in self._scorer.score_batches(batched(rows_of(texts, self.classes))):
            yield from answers


class _Rescorer:
    """A `Prediction`'s way back to its model. Unpickled, it opens the folder only when called."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor: Predictor | None = predictor
        self._state = predictor.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        return {"_predictor": None, "_state": self._state}

    def __call__(self, rows: Sequence[Row]) -> list[ScoredTree | None]:
        if self._predictor is None:
            reopened = Predictor.__new__(Predictor)
            reopened.__setstate__(self._state)
            self._predictor = reopened
        return self._predictor._scorer.score_in_any_script(rows)


@dataclass(frozen=True)
class Collate:
    """Makes a batch of trees or sentences. It pickles as its `Predictor` does, for workers."""

    _predictor: Predictor

    def __call__(self, trees: Iterable[str | Tree]) -> "TreeBatch":
        return self._predictor._scorer.torch_batch(list(rows_of(trees, self._predictor.classes)))

    @property
    def net(self) -> TreeNet[Any]:
        return self._predictor._scorer.tree_net()

    def __deepcopy__(self, memo: object) -> "Collate":
        """Nothing in it changes, so copies of a module share it and read no folder."""
        return self


def load(
    path: str | os.PathLike[str],
    parser: str | os.PathLike[str] | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
) -> Predictor:
    """Open a model folder, or "sentiment", the ready model.

    `parser`, a parser or a model that has one, replaces its own.
    `plugins` are Python files with models of your own. They are run; the folder holds no code.
    Raises ValueError, here or from `predict`, for a damaged folder or bad input.
    """
    files = [Path(file) for file in ([plugins] if isinstance(plugins, str | Path) else plugins)]
    other_parser = None if parser is None else model_folder(Path(parser))
    return Predictor(model_folder(Path(path)), other_parser, files)


def rows_of(texts: Iterable[str | Tree], classes: Sequence[str]) -> Iterator[Row]:
    """Refuses what can be iterated over and yet does not give its texts."""
    if isinstance(texts, str | bytes | Tree):
        raise TypeError("this takes a list of texts or trees; write [text] for one")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TypeError(
            f"this takes a list of texts, and a {type(texts).__name__} would give the names of "
            "its columns; pass one column, such as data['text']"
        )
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str | Tree):
            raise TypeError(f"texts[{index}] is {text!r:.40}, not a string or a tree")
    written = {at: text for at, text in enumerate(texts) if isinstance(text, str)}
    rows = (Row(f"texts[{at}]", text) for at, text in written.items())
    read = with_written_trees(rows, classes, written.values())
    return (
        Row(f"texts[{at}]", " ".join(text.words), tree=text)
        if isinstance(text, Tree)
        else next(read)
        for at, text in enumerate(texts)
    )
