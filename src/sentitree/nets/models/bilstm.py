"""A model without a tree: the bidirectional LSTM of Tai et al. 2015."""

from dataclasses import replace

import numpy as np

from sentitree.core.settings.without_syntax import BiLstmSettings
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.engine.cells import Term, concat
from sentitree.nets.engine.ops import Value, Weight, draw_mask
from sentitree.nets.models.baseline import baseline_recipe, first_classifier, learned, uniform
from sentitree.nets.models.chains import chains_of
from sentitree.nets.models.tree_net import Batch, Recipe, TreeNet
from sentitree.nets.models.tuning import tuning_table, word_vectors

States = tuple[Term, Term]  # h and c


def first_step(w: dict[str, Term], z: Term) -> States:
    """A `step` from h = c = 0."""
    i, _, u, o = z.split(4)
    c = i.sigmoid() * u.tanh()
    return o.sigmoid() * c.tanh(), c


def step(w: dict[str, Term], before: States, _: States, z: Term) -> States:
    h, c = before
    i, f, u, o = (z + h @ w["U"]).split(4)
    c = i.sigmoid() * u.tanh() + f.sigmoid() * c
    return o.sigmoid() * c.tanh(), c


def joined(w: dict[str, Term], forward: Term, backward: Term) -> Term:
    return concat(forward, backward)


class BiLstm(TreeNet[BiLstmSettings]):
    """An LSTM reads each phrase forward and backward, and the softmax reads its two last h.

    A word x enters as z = x W + b. As in the authors' program, the two directions share their
    weights, and dropout applies to what the softmax reads.
    """

    _only_labelled = False

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        ops, settings = batch.ops, self.settings
        chains = chains_of(batch.forest, self._only_labelled)
        z = ops.linear(word_vectors(self, batch, w), w["W"], w["b"])  # (words, 4 width)
        first = ops.apply(first_step, {}, z)
        h, _ = ops.cell_scan(chains.steps, step, w, first, ops.rows(z, chains.word))
        [both] = ops.apply(joined, {}, ops.rows(h, chains.forward), ops.rows(h, chains.backward))
        read = both  # (nodes, 2 width)
        if settings.dropout and batch.rng is not None:
            keep = draw_mask(batch.rng, batch.forest.nodes, 2 * settings.width, settings.dropout)
            read = ops.dropout(both, keep, 1 / (1 - settings.dropout))
        return ops.linear(read, w["output"], w["output_bias"]), [both]

    def fit(self, train: Treebank, rng: np.random.Generator) -> float:
        """The loss needs no other phrase, so a text with one label costs two steps a word."""
        self._only_labelled = True
        try:
            return super().fit(train, rng)
        finally:
            self._only_labelled = False

    def initial_weights(self, train: Treebank, rng: np.random.Generator) -> dict[str, Weight]:
        assert self.vectors is not None
        d, inputs = self.settings.width, self.vectors.dimension
        arrays = {
            "W": uniform(rng, inputs, (inputs, 4 * d)),
            "U": uniform(rng, d, (d, 4 * d)),
            "b": np.zeros(4 * d),
        } | first_classifier(2 * d, len(self.classes), rng)
        return learned(self.settings, arrays) | tuning_table(self, train)

    @property
    def recipe(self) -> Recipe:
        settings = self.settings
        recipe = baseline_recipe(settings)
        return replace(recipe, root_weight=settings.root_weight, average=settings.weight_average)
