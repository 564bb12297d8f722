"""A control without a tree: a classifier on the mean of a phrase's leaves."""

import numpy as np

from sentitree.data.treebank import Floats, Indices, Treebank
from sentitree.engine.ops import Activation, Value, Weight, draw_mask
from sentitree.models.tree_net import Batch, Recipe, TreeNet
from sentitree.settings.controls import PhraseMeanSettings
from sentitree.store.compiling import compiled


class PhraseMean(TreeNet[PhraseMeanSettings]):
    """h[n] = relu(mean of the vectors x under n · W + b), and the softmax reads h.

    It learns from every labelled phrase, with the DRNN's optimiser and dropouts, so that it lacks
    only the composition.
    """

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        ops, forest = batch.ops, batch.forest
        x = self._drop(batch, batch.vectors, self.settings.word_dropout, len(batch.rows), self._d)
        means = _means(ops.array(x), forest.leaf_word, forest.left, forest.right)  # (nodes, d)
        h = ops.linear(ops.constant(means), w["W"], w["b"], Activation.RELU)
        kept = self._drop(batch, h, self.settings.dropout, forest.nodes, self.settings.width)
        return ops.linear(kept, w["U"], w["c"]), [h]

    def _drop(self, batch: Batch, x: Value, rate: float, rows: int, width: int) -> Value:
        if batch.rng is None or not rate:
            return x
        return batch.ops.dropout(x, draw_mask(batch.rng, rows, width, rate), 1 / (1 - rate))

    def initial_weights(self, train: Treebank, rng: np.random.Generator) -> dict[str, Weight]:
        settings, w = self.settings, {}
        for matrix, bias, inputs, outputs in (
            ("W", "b", self._d, settings.width),
            ("U", "c", settings.width, len(self.classes)),
        ):
            noise = rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)
            w[matrix] = Weight(noise.astype(np.float32), settings.step, settings.l2)
            w[bias] = Weight(np.zeros((1, outputs), np.float32), settings.step)
        return w

    @property
    def recipe(self) -> Recipe:
        settings = self.settings
        return Recipe(
            settings.batch_size,
            accumulator=1e-6,
            root_weight=settings.root_weight,
            average=settings.weight_average,
        )

    @property
    def _d(self) -> int:
        assert self.vectors is not None
        return self.vectors.dimension


@compiled
def _means(words: Floats, leaf_word: Indices, left: Indices, right: Indices) -> Floats:
    """A forest lists its leaves first, and children before their parents."""
    means = np.empty((len(left), words.shape[1]), np.float32)
    counts = np.ones(len(left), np.float32)
    for node in range(len(left)):
        mean = means[node]
        if node < len(leaf_word):
            word = words[leaf_word[node]]
            for column in range(len(mean)):
                mean[column] = word[column]
        else:
            counts[node] = counts[left[node]] + counts[right[node]]
            share = counts[left[node]] / counts[node]
            first, second = means[left[node]], means[right[node]]
            for column in range(len(mean)):
                mean[column] = second[column] + share * (first[column] - second[column])
    return means
