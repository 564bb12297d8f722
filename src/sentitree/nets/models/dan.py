"""A model without a tree: the deep averaging network of Iyyer et al. 2015."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from sentitree.core.settings.without_syntax import DanSettings
from sentitree.inputs.trees.treebank import NO_LABEL, Treebank
from sentitree.nets.engine.cells import Term
from sentitree.nets.engine.ops import Activation, Value, Weight
from sentitree.nets.models.baseline import baseline_recipe, first_classifier, kept, learned, uniform
from sentitree.nets.models.phrases import distinct_phrases
from sentitree.nets.models.tree_net import Batch, Recipe, TreeNet
from sentitree.nets.models.tuning import tuned_vectors, tuning_table
from sentitree.nets.models.vecavg import States, parent
from sentitree.nets.models.vocabulary import lower_case_vocabulary

# The weight r of a dropped word. It vanishes beside a kept word's 1, and a phrase that loses all
# its words is read whole, as in the authors' program.
_DROPPED = 1e-9


def leaf(w: dict[str, Term], x: Term, r: Term) -> States:
    return r * x, r


def mean(w: dict[str, Term], total: Term, count: Term) -> Term:
    return total / count


class DeepAveragingNet(TreeNet[DanSettings]):
    """z_0 = Σ r x / Σ r over a phrase's words x, and z_i = relu(z_(i-1) W_i + b_i).

    The softmax reads the last z. The tree only shares the sums between phrases, so those of one
    sentence lose the same words to dropout.
    """

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        assert self.vectors is not None
        ops, forest = batch.ops, batch.forest
        x = ops.rows(tuned_vectors(batch, w), forest.leaf_word)  # (leaves, d)
        r = np.ones((forest.leaves, self.vectors.dimension), np.float32)
        if batch.rng is not None:
            r[~kept(batch.rng, (forest.leaves,), self.settings.dropout)] = _DROPPED
        leaves = ops.apply(leaf, {}, x, ops.constant(r))
        z = ops.apply(mean, {}, *ops.cell_scan(forest.leaf_by_leaf(), parent, {}, leaves))
        for i in range(1, self.settings.depth + 1):
            z.append(ops.linear(z[-1], w[f"W{i}"], w[f"b{i}"], Activation.RELU))  # (nodes, width)
        return ops.linear(z[-1], w["output"], w["output_bias"]), z[1:]

    def initial_weights(self, train: Treebank, rng: np.random.Generator) -> dict[str, Weight]:
        assert self.vectors is not None
        depth, width = self.settings.depth, self.settings.width
        self._check_size((depth - 1) * width**2)
        arrays = first_classifier(width, len(self.classes), rng)
        for i, shape in enumerate(pairwise([self.vectors.dimension, *[width] * depth]), 1):
            # He's scale, at which the signal neither fades nor grows from one ReLU to the next.
            arrays |= {f"W{i}": uniform(rng, shape[0] / 6, shape), f"b{i}": np.zeros(width)}
        return learned(self.settings, arrays) | tuning_table(self, train)

    def start(self, train: Treebank, rng: np.random.Generator) -> None:
        super().start(train, rng)
        self._labelled = _each_phrase_once(train) if self.settings.distinct_phrases else train

    def fit(self, train: Treebank, rng: np.random.Generator) -> float:
        return super().fit(self._labelled, rng)

    @property
    def recipe(self) -> Recipe:
        return baseline_recipe(self.settings)


def _each_phrase_once(trees: Treebank) -> Treebank:
    """Only the first node of a phrase and a label keeps that label."""
    _, phrase = distinct_phrases(trees, lower_case_vocabulary(trees))
    _, firsts = np.unique(np.stack([phrase, trees.label]), axis=1, return_index=True)
    label = np.full_like(trees.label, NO_LABEL)
    label[firsts] = trees.label[firsts]
    return replace(trees, label=label)
