"""The deep averaging network and the BiLSTM, against references that read one phrase at a time."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import recursive_reference as reference
import torch
from support import MadeUpVectors, random_tree, random_treebank, treebank_of

from sentitree.core.errors import InputError
from sentitree.core.settings.registry import model_settings
from sentitree.inputs.trees.forest import Forest
from sentitree.inputs.trees.treebank import NO_LABEL, Treebank
from sentitree.nets.engine.kernel import KernelOps
from sentitree.nets.engine.torch_ops import TorchOps
from sentitree.nets.models.chains import chains_of
from sentitree.nets.models.registry import create_model


def scrambled(name, trees, backend=KernelOps, **values):
    """With random weights, so that no bias is zero."""
    settings = model_settings(name, {"width": 8, "dropout": 0} | values)
    model = create_model(settings, trees.classes, MadeUpVectors())
    model.create_ops = lambda device: backend()
    rng = np.random.default_rng(0)
    model.start(trees, rng)
    noise = {k: rng.normal(0, 0.4, v.shape).astype(np.float32) for k, v in model.state().items()}
    model.resume(model.training_state() | noise)
    return model


def whole(trees):
    return Forest.of(trees, np.arange(len(trees), dtype=np.int32))


def vectors_of(words):
    return torch.tensor(MadeUpVectors().lookup(words)).double()


def dan_logits(w, words):
    z = vectors_of(words).mean(0)
    for i in (1, 2, 3):
        z = (z @ w[f"W{i}"] + w[f"b{i}"]).relu()
    return z @ w["output"] + w["output_bias"]


LSTM = torch.nn.LSTM(7, 8, bidirectional=True).double()


def bilstm_logits(w, words):
    own = {"weight_ih": w["W"].T, "weight_hh": w["U"].T, "bias_ih": w["b"], "bias_hh": 0 * w["b"]}
    shared = {f"{name}_l0{way}": own[name] for name in own for way in ("", "_reverse")}
    _, (last, _) = torch.func.functional_call(LSTM, shared, vectors_of(words))
    return last.flatten() @ w["output"] + w["output_bias"]


@pytest.mark.parametrize("backend", [KernelOps, TorchOps])
@pytest.mark.parametrize(("name", "logits_of"), [("dan", dan_logits), ("bilstm", bilstm_logits)])
def test_outputs_and_gradients_equal_those_of_each_phrase_read_alone(name, logits_of, backend):
    trees = random_treebank(4, chain=7)
    model = scrambled(name, trees, backend)
    w = {key: torch.tensor(v).double().requires_grad_() for key, v in model.state().items()}
    logits = torch.stack([logits_of(w, trees.phrase(node)) for node in range(trees.nodes)])
    np.testing.assert_allclose(model.probabilities(trees), logits.softmax(1).detach(), atol=1e-5)

    loss = reference.cross_entropy(logits, trees)
    loss.backward()
    forest, ops = whole(trees), model.ops
    with ops.batch(learning=True):
        batch = model.batcher(ops, trees)(forest, np.random.default_rng(0))
        found = model.forward(batch, model.parameters)[0]
        np.testing.assert_allclose(ops.array(found), logits[forest.source].detach(), atol=1e-4)
        ops.backward(forest, found, 1)
    for key, parameter in model.parameters.items():
        np.testing.assert_allclose(ops.gradient(parameter).squeeze(), w[key].grad, atol=1e-4)
    mean_loss = loss.item() / np.count_nonzero(trees.label != NO_LABEL)
    assert model.fit(trees, np.random.default_rng(0)) == pytest.approx(mean_loss, rel=1e-4)


@pytest.mark.parametrize("name", ["dan", "bilstm"])
def test_a_phrases_answer_depends_neither_on_brackets_nor_on_the_words_around_it(name):
    rng = np.random.default_rng(1)
    made = [replace(random_tree(rng, 6), words=list(f"{i}bcde{i % 3}")) for i in range(9)] * 2
    made[9:] = [replace(random_tree(rng, 6), words=tree.words) for tree in made[9:]]
    trees = Treebank.of(made, "01234")
    first = {}
    for node, answer in enumerate(scrambled(name, trees).probabilities(trees)):
        expected = first.setdefault(tuple(trees.phrase(node)), answer)
        np.testing.assert_allclose(answer, expected, atol=1e-6)
    assert made[0].left != made[9].left
    assert len(first) < trees.nodes / 2


def test_the_dan_drops_whole_words_and_reads_all_of_a_phrase_that_would_lose_all():
    trees = treebank_of("(2 (2 a) (2 b))\n" * 1000)
    model, forest = scrambled("dan", trees, dropout=0.3), whole(trees)
    w, ops = {key: torch.tensor(v).double() for key, v in model.state().items()}, model.ops
    with ops.batch(learning=True):
        batch = model.batcher(ops, trees)(forest, np.random.default_rng(0))
        roots = ops.array(model.forward(batch, model.parameters)[0])[forest.roots]
    read = Counter()
    for words in ("a", "b", "ab"):
        read[words] = np.isclose(roots, dan_logits(w, list(words)), atol=1e-5).all(axis=1).sum()
    assert read.total() == 1000
    assert read == pytest.approx({"a": 210, "b": 210, "ab": 490 + 90}, abs=45)


def right_branching(words):
    """With a label on the root alone."""
    tree = random_tree(np.random.default_rng(0), words, chain=True)
    return Treebank.of([replace(tree, labels=[None] * (2 * words - 2) + ["1"])], "01234")


def test_phrases_that_end_at_one_word_share_their_steps_and_training_skips_the_unlabelled():
    forest = whole(right_branching(100))
    forward, backward, spare = sum(range(1, 101)), 100 + 99, 1
    assert chains_of(forest, only_labelled=False).steps.nodes == forward + backward + spare
    assert chains_of(forest, only_labelled=True).steps.nodes == 2 * (100 + 99) + spare


def test_the_bilstm_refuses_a_batch_past_its_limit():
    trees = right_branching(1000)
    model = scrambled("bilstm", trees)
    assert np.isfinite(model.fit(trees, np.random.default_rng(0)))
    with pytest.raises(InputError, match=r"502,499 steps .* limit of 500,000; .* 1,000 words"):
        model.probabilities(trees)


def test_the_averaging_network_tunes_the_vectors_of_its_training_words_alone():
    trees = treebank_of("(3 (2 a) (4 joy))\n(1 (2 a) (0 bore))")
    model = scrambled("dan", trees, vector_step=0.1)
    w = {key: torch.tensor(value).double() for key, value in model.state().items()}
    offset = w["tuning"][model.vocabulary.index("joy")]
    z = vectors_of(["joy"])[0] + offset
    for i in (1, 2, 3):
        z = (z @ w[f"W{i}"] + w[f"b{i}"]).relu()
    expected = (z @ w["output"] + w["output_bias"]).flatten().softmax(0)
    np.testing.assert_allclose(model.probabilities(trees)[1], expected, atol=1e-5)
    model.fit(trees, np.random.default_rng(0))
    assert (model.state()["tuning"][model.vocabulary.index("joy")] != offset.numpy()).any()


def test_with_distinct_phrases_a_phrase_that_recurs_counts_once():
    repeated = treebank_of("(3 (2 a) (4 joy))\n(1 (2 A) (3 joy))\n(3 (2 a) (4 joy))")
    once = treebank_of("(3 (2 a) (4 joy))\n(1 (_ A) (3 joy))\n(_ (_ a) (_ joy))")
    models = scrambled("dan", repeated, distinct_phrases=True), scrambled("dan", once)
    for model, trees in zip(models, (repeated, once), strict=True):
        model.fit(trees, np.random.default_rng(0))
    for name, weight in models[0].state().items():
        np.testing.assert_array_equal(weight, models[1].state()[name])
