"""Models on vectors that belong to a leaf's place, and the two controls, against references."""

from dataclasses import replace

import numpy as np
import pytest
import recursive_reference as reference
import torch
from support import MadeUpVectors, random_tree, random_treebank

from sentitree.core.errors import InputError
from sentitree.core.settings.models import PretrainedSettings
from sentitree.core.settings.registry import MODELS, model_settings
from sentitree.inputs.trees.forest import Forest
from sentitree.inputs.trees.leaves import LeafVectors
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.engine.kernel import KernelOps
from sentitree.nets.engine.torch_ops import TorchOps
from sentitree.nets.models import balanced
from sentitree.nets.models.registry import create_model
from sentitree.nets.parser.bracketing import balanced_tree

PRETRAINED = [name for name, settings in MODELS.items() if issubclass(settings, PretrainedSettings)]


class ByPlace:
    """The vector that MadeUpVectors has for "word@place", at each leaf."""

    dimension, digest, encoded_in = 7, "made up", "float32"

    def of_leaves(self, trees):
        table = MadeUpVectors().lookup(
            [f"{trees.vocabulary[word]}@{place}" for place, word in enumerate(trees.tokens)]
        )
        rows = np.arange(len(table))
        return LeafVectors([(table[::-1, :3], rows[::-1]), (table[:, 3:], rows)])


def with_places_in_the_words(trees):
    places = iter(range(trees.nodes))
    own = map(trees.tree, range(len(trees)))
    renamed = [replace(tree, words=[f"{w}@{next(places)}" for w in tree.words]) for tree in own]
    return Treebank.of(renamed, trees.classes)


def trained(name, values, trees, vectors, backend=None):
    model = create_model(model_settings(name, {"width": 6} | values), trees.classes, vectors)
    if backend:
        model.create_ops = lambda device: backend()
    model.start(trees, np.random.default_rng(0))
    for epoch in (1, 2):
        model.fit(trees, np.random.default_rng(epoch))
    return model


@pytest.mark.parametrize("name", PRETRAINED)
def test_vectors_by_place_train_as_if_every_leaf_were_its_own_word(name):
    trees = random_treebank(1, trees=12)
    values = {"batch_size": 5, "dropout": 0.2}
    model = trained(name, values, trees, ByPlace())
    renamed = with_places_in_the_words(trees)
    expected = trained(name, values, renamed, MadeUpVectors()).probabilities(renamed)
    np.testing.assert_allclose(model.probabilities(trees), expected, atol=1e-5)


def test_tuned_offsets_of_a_repeated_word_move_once_on_either_backend():
    trees, values = random_treebank(2), {"depth": 2, "dropout": 0, "vector_step": 0.1}
    kernel, reference = (
        trained("drnn", values, trees, ByPlace(), ops) for ops in (KernelOps, TorchOps)
    )
    np.testing.assert_allclose(kernel.state()["tuning"], reference.state()["tuning"], atol=1e-4)


def test_leaf_vectors_serve_a_model_from_either_kind_of_source():
    trees, settings = random_treebank(3), model_settings("drnn", {})
    renamed = with_places_in_the_words(trees)
    by_place = create_model(settings, trees.classes, ByPlace()).leaf_vectors(trees)
    by_word = create_model(settings, trees.classes, MadeUpVectors()).leaf_vectors(renamed)
    assert np.array_equal(by_place[:], by_word[:])
    assert by_word[np.array([4, 2])].shape == (2, 7)


def mean_logits(model, w, trees):
    means = [model.vectors.lookup(trees.phrase(node)).mean(axis=0) for node in range(trees.nodes)]
    return (torch.tensor(np.array(means)).double() @ w["W"] + w["b"]).relu() @ w["U"] + w["c"]


def balanced_logits(model, w, trees):
    phrases = [balanced_tree(trees.phrase(node)) for node in range(trees.nodes)]
    apart = Treebank.of(phrases, trees.classes)
    return reference.drnn(model, w, apart)[0][apart.roots]


@pytest.mark.parametrize("backend", [KernelOps, TorchOps])
@pytest.mark.parametrize(
    ("name", "values", "logits_of"),
    [
        ("phrase-mean", {}, mean_logits),
        ("balanced-drnn", {"depth": 1}, balanced_logits),
        ("balanced-drnn", {"depth": 2}, balanced_logits),
    ],
)
def test_a_controls_outputs_and_gradients_equal_its_equations(name, values, logits_of, backend):
    trees = random_treebank(4, chain=7)
    model = trained(name, values | {"dropout": 0, "l2": 0}, trees, MadeUpVectors(), backend)
    w = {key: torch.tensor(v).double().requires_grad_() for key, v in model.state().items()}
    logits = logits_of(model, w, trees)
    np.testing.assert_allclose(model.probabilities(trees), logits.softmax(1).detach(), atol=1e-5)

    reference.cross_entropy(logits, trees).backward()
    forest, ops = Forest.of(trees, np.arange(len(trees), dtype=np.int32)), model.ops
    with ops.batch(learning=True):
        batch = model.batcher(ops, trees)(forest, np.random.default_rng(0))
        ops.backward(forest, model.forward(batch, model.parameters)[0], 1)
    for key, parameter in model.parameters.items():
        np.testing.assert_allclose(ops.gradient(parameter), w[key].grad, rtol=1e-3, atol=1e-4)


def test_balanced_trees_refuse_phrases_past_their_limit(monkeypatch):
    monkeypatch.setattr(balanced, "MAX_BALANCED_WORDS", 200)
    chain = Treebank.of([random_tree(np.random.default_rng(0), 20, chain=True)], "01234")
    with pytest.raises(InputError, match="have 229 words, past the limit of 200"):
        trained("balanced-drnn", {}, chain, MadeUpVectors())


@pytest.mark.parametrize(("own_rate", "kept"), [(None, 0.75), (0, 1), (0.5, 0.5)])
def test_what_reads_the_word_layer_is_scaled_by_that_layers_own_dropout(own_rate, kept):
    values = {"depth": 1, "dropout": 0.25, "word_layer_width": 4, "word_layer_dropout": own_rate}
    model = trained("drnn", values, random_treebank(1), MadeUpVectors())
    weights = model.state()
    scaled = model.at_test_time(weights)
    for name, share in {"WLx": kept, "WRx": kept, "Ux": kept, "U": 0.75, "A": 1}.items():
        np.testing.assert_allclose(scaled[name], share * weights[name], rtol=1e-6)


def test_without_its_dropout_the_word_layer_gives_training_its_whole_output():
    trees = random_treebank(1)
    forest = Forest.of(trees, np.arange(len(trees), dtype=np.int32))

    def logits_of_words(own_rate, seed):
        values = {"depth": 1, "dropout": 0.5, "word_layer_width": 9, "word_layer_dropout": own_rate}
        model = create_model(model_settings("drnn", values), trees.classes, MadeUpVectors())
        model.start(trees, np.random.default_rng(0))
        with model.ops.batch(learning=True):
            batch = model.batcher(model.ops, trees)(forest, np.random.default_rng(seed))
            return model.ops.array(model.forward(batch, model.parameters)[0])[
                : forest.leaves
            ].copy()

    np.testing.assert_array_equal(logits_of_words(0, seed=1), logits_of_words(0, seed=2))
    assert (logits_of_words(None, seed=1) != logits_of_words(None, seed=2)).any()
