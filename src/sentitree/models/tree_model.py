"""A torch baseline that gives each node of a tree a state, and a softmax over that state."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.data.forest import Forest, ordered_batches, shuffled_batches
from sentitree.data.treebank import Floats, Indices, Treebank
from sentitree.engine.twin import denormals_flushed
from sentitree.models.base import VectorsInContext
from sentitree.models.torch_model import Settings, TorchModel
from sentitree.models.vocabulary import WordRows

_NODES_TO_PREDICT_AT_ONCE = 4000


class TreeModel(TorchModel[Settings]):
    @abstractmethod
    def hidden(self, forest: Forest, words: NDArray[Any]) -> Tensor:
        """(nodes, width), given a vector or a row for each of `forest.words`."""

    def reader(self, trees: Treebank) -> Callable[[Forest], Tensor]:
        """`hidden` for a forest of `trees`, on fixed vectors or on rows in our own tables."""
        words: NDArray[Any]
        if isinstance(self.vectors, VectorsInContext):
            leaves = self.vectors.of_leaves(trees)
            return lambda forest: self.hidden(
                forest.leaf_by_leaf(), leaves[trees.places[forest.source[: forest.leaves]]]
            )
        if self.vectors is not None:
            words = self.vectors.lookup(trees.vocabulary)
        else:
            words = WordRows(self.vocabulary).of(trees)
        return lambda forest: self.hidden(forest, words[forest.words])

    def perturb(self, hidden: Tensor, rng: np.random.Generator) -> Tensor:
        """What the softmax reads in training."""
        return hidden

    def training_batches(
        self, train: Treebank, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, Indices]]:
        hidden_of = self.reader(train)
        for forest in shuffled_batches(train, self.settings.batch_size, rng):
            hidden = hidden_of(forest)
            yield self.classify(self.perturb(hidden, rng)), forest.label

    def probabilities(self, trees: Treebank) -> Floats:
        return self._for_every_node(trees, len(self.classes), lambda h: self.classify(h).softmax(1))

    def states(self, trees: Treebank) -> list[Floats]:
        return [self._for_every_node(trees, len(self.weights["output"]), lambda h: h)]

    def _for_every_node(
        self, trees: Treebank, columns: int, read: Callable[[Tensor], Tensor]
    ) -> Floats:
        result = np.empty((trees.nodes, columns), np.float32)
        hidden_of = self.reader(trees)
        with torch.no_grad(), denormals_flushed():
            for forest in ordered_batches(trees, _NODES_TO_PREDICT_AT_ONCE):
                result[forest.source] = read(hidden_of(forest)).cpu().numpy()
        return result
