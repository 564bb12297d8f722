"""A stored model, run on rows of text."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sentitree.classify.predict.calibration import stored_temperature, with_temperature
from sentitree.classify.predict.documents import Document, read_documents
from sentitree.classify.predict.gold_trees import with_only_classes
from sentitree.classify.predict.old_folders import guess_scripts, learned_from_whole_rows
from sentitree.classify.predict.scored_tree import LogitParts, ScoredTree
from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.fitting import BLEND, BlendSettings
from sentitree.core.wording import counted
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.text.scripts import is_mostly_outside
from sentitree.inputs.trees.treebank import Floats, Treebank
from sentitree.nets.models.blend import Blend
from sentitree.nets.models.tree_net import TreeNet
from sentitree.nets.parser.texts import TextReader, parse_rows
from sentitree.nets.training.metrics import overflowing_trees
from sentitree.nets.training.stored import StoredModel

if TYPE_CHECKING:
    from sentitree.nets.torch_module import TreeBatch


class RowScorer:
    def __init__(self, model: Path, parser: Path | None, plugins: Sequence[Path] = ()) -> None:
        stored = StoredModel(model, plugins)
        self._model = stored.load()
        self._reader = TextReader(model, parser)
        self.classes = self._model.classes
        self.temperature = stored_temperature(stored.folder)
        self._reads_whole_rows = (
            learned_from_whole_rows(stored) if stored.whole_rows is None else stored.whole_rows
        )
        self._cuts_run_ons = (
            isinstance(stored.settings, BlendSettings) or not self._reads_whole_rows
        )
        self._scripts = stored.scripts or guess_scripts(stored, self._model, self._reads_whole_rows)
        self._lock = threading.Lock()  # the model and the parser each work in one block of memory

    def score_batches(
        self, batches: Iterable[Sequence[Row]], calibrated: bool = True
    ) -> Iterator[list[tuple[Row, ScoredTree | None]]]:
        """Each row with its answer, which is None without words or in another script.

        After the last batch, a note counts the rows in another script.
        """
        places: list[str] = []
        for rows in batches:
            documents = self._parse(rows)
            for at in [at for at, own in documents.items() if self._is_in_another_script(own)]:
                places.append(rows[at].place)
                del documents[at]
            yield list(zip(rows, self._score(rows, documents, calibrated), strict=True))
        if places:
            note(
                f"note: no label for {counted(len(places), 'row')} mostly in a script that the "
                f"model was not trained on (it knows {', '.join(self._scripts)}), "
                f"first at {places[0]}"
            )

    def score_in_any_script(self, rows: Sequence[Row]) -> list[ScoredTree | None]:
        """One entry for each row: None where it has no words."""
        return self._score(rows, self._parse(rows), calibrated=True)

    def _is_in_another_script(self, document: Document) -> bool:
        return bool(self._scripts) and is_mostly_outside(document.tree.words, self._scripts)

    def _score(
        self, rows: Sequence[Row], documents: dict[int, Document], calibrated: bool
    ) -> list[ScoredTree | None]:
        scored: list[ScoredTree | None] = [None] * len(rows)
        if not documents:
            return scored
        bank, owners = self._trees_of(documents)
        with self._lock:
            temperature = self.temperature if calibrated else 1
            if isinstance(self._model, Blend):
                found, parts = blend_answers(self._model, bank, temperature)
            else:
                found, parts = self._model.probabilities(bank), [None] * len(documents)
        _refuse_overflow(bank, found, [rows[at].place for at in owners])
        answers = zip(documents.items(), _by_row(found, bank, owners), parts, strict=True)
        for (at, document), own, own_parts in answers:
            whole = own if self._reads_whole_rows else document.pool(own, self.classes)
            text = None if rows[at].tree else rows[at].text
            whole = with_temperature(whole, temperature)
            scored[at] = ScoredTree(
                document.tree, whole, self.classes, document.roots, text, own_parts
            )
        return scored

    def states(self, rows: Sequence[Row]) -> list[list[Floats]]:
        """For each row, each layer's (nodes, width). A row without words has no layers."""
        states: list[list[Floats]] = [[] for _ in rows]
        documents = self._parse(rows)
        bank, owners = self._trees_of(documents)
        with self._lock:
            layers = self._model.states(bank) if documents else []
        for layer in layers:
            parts = _by_row(layer, bank, owners)
            for (at, document), own in zip(documents.items(), parts, strict=True):
                states[at].append(own if self._reads_whole_rows else document.spread(own))
        return states

    def tree_net(self) -> TreeNet[Any]:
        if not isinstance(self._model, TreeNet):
            name = self._model.settings.model
            hint = ", as `fit` makes a sum of several models" if name == BLEND else ""
            raise InputError(
                f"only a tree net can become a torch module, and this {name} is none{hint}; "
                "`sentitree train` makes one, such as drnn or treelstm"
            )
        return self._model

    def torch_batch(self, rows: Sequence[Row]) -> "TreeBatch":
        """Each row has to be one tree to the net, or rows and roots would not match."""
        from sentitree.nets.torch_module import TreeBatch

        if not rows:
            raise InputError("a batch needs at least one tree")
        documents = self._parse(rows)
        _, owners = self._trees_of(documents)
        with self._lock:
            counts = np.bincount(np.array(owners, int), minlength=len(rows))
            for row, count in zip(rows, counts.tolist(), strict=True):
                if not count:
                    raise InputError(f"{row.place} has no words; leave it out")
                if count > 1:
                    raise InputError(
                        f"{row.place}: this net reads the text as {count} sentences, and its torch "
                        "module does not pool them; give it one sentence at a time, or a tree"
                    )
            given = [row.tree or documents[at].tree for at, row in enumerate(rows)]
            trees, label_error = with_only_classes(given, self.classes)
            return TreeBatch.of(self.tree_net(), Treebank.of(trees, self.classes), label_error)

    def _parse(self, rows: Sequence[Row]) -> dict[int, Document]:
        """The rows that have words, by their place in `rows`."""
        with self._lock:
            if self._cuts_run_ons:
                read = read_documents(rows, lambda: self._reader.parser)
            else:
                trees = parse_rows(rows, lambda: self._reader.parser)
                read = [Document.of([tree]) if tree else None for tree in trees]
        return {at: document for at, document in enumerate(read) if document}

    def _trees_of(self, documents: dict[int, Document]) -> tuple[Treebank, list[int]]:
        """The trees that the model reads, and the row of each."""
        owned = [
            (at, tree)
            for at, document in documents.items()
            for tree in ([document.tree] if self._reads_whole_rows else document.sentences)
        ]
        bank = Treebank.of((tree for _, tree in owned), self.classes)
        return bank, [at for at, _ in owned]


def blend_answers(
    model: Blend, trees: Treebank, temperature: float
) -> tuple[Floats, Sequence[LogitParts | None]]:
    """The nodes' probabilities without the temperature, and each tree's logits under it."""
    evidence = model.evidence(trees)
    by_tree = np.split(evidence / temperature, trees.offsets[1:-1])
    parts = [LogitParts(own, model.bias / temperature) for own in by_tree]
    return model.probabilities_from(trees, evidence), parts


def _by_row(values: Floats, bank: Treebank, owners: Sequence[int]) -> list[Floats]:
    return np.split(values, bank.offsets[np.flatnonzero(np.diff(owners)) + 1])


def _refuse_overflow(trees: Treebank, probabilities: Floats, places: Sequence[str]) -> None:
    for index in overflowing_trees(trees, probabilities)[:1].tolist():
        raise InputError(
            f"{places[index]}: the model's numbers overflow on this tree of "
            f"{len(trees.tree(index).words):,} words, so it has no answer; split it into "
            "sentences, or give its words as raw text, which is parsed into a shallower tree"
        )
