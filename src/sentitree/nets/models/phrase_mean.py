"""A model without a tree: a classifier on the mean of a phrase's leaves."""

import numpy as np

from sentitree.core.settings.without_syntax import PhraseMeanSettings
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.engine.cells import Term
from sentitree.nets.engine.ops import Value, Weight, draw_mask
from sentitree.nets.models.tree_net import Batch, Recipe, TreeNet
from sentitree.nets.models.vecavg import leaf, parent


def hidden(w: dict[str, Term], total: Term, count: Term) -> Term:
    return (total / count + w["b"]).relu()


class PhraseMean(TreeNet[PhraseMeanSettings]):
    """h[n] = relu(mean of the vectors x under n · W + b), and the softmax reads h.

    It learns from every labelled phrase, with the DRNN's optimiser and dropouts, so that it lacks
    only the composition.
    """

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        ops, forest = batch.ops, batch.forest
        x = self._drop(batch, batch.vectors, self.settings.word_dropout, len(batch.rows), self._d)
        leaves = ops.apply(leaf, {}, ops.linear(x, w["W"]))  # W commutes with the mean
        [h] = ops.apply(hidden, {"b": w["b"]}, *ops.cell_scan(forest, parent, {}, leaves))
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
