"""The parts of the model that `fit` makes, against independent references."""

from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from support import MadeUpVectors, random_treebank

from sentitree.classify.fitting.blending import blend, worth_keeping
from sentitree.classify.fitting.candidates import (
    Candidate,
    TrainingSet,
    gram_candidate,
    mean_candidate,
)
from sentitree.classify.fitting.tree_nets import net_candidate
from sentitree.core.settings.fitting import BlendSettings, VotingSettings
from sentitree.inputs.splitting import Fold
from sentitree.inputs.trees.tree import LEAF
from sentitree.inputs.trees.treebank import NO_LABEL
from sentitree.nets.models import grams
from sentitree.nets.models.blend import Blend
from sentitree.nets.models.voting import VotingNet


def root_labelled(seed, trees):
    bank = random_treebank(seed, trees, classes=("a", "b", "c"))
    label = np.full(bank.nodes, NO_LABEL, np.int32)
    label[bank.roots] = bank.tokens[bank.spans[bank.roots, 0]] % 3
    return replace(bank, label=label)


def test_the_voting_net_computes_and_learns_from_its_equations():
    bank, vectors, rng = root_labelled(1, 6), MadeUpVectors(), np.random.default_rng(1)
    settings = VotingSettings(width=5, word_dropout=0, weight_average=0, l2=0)
    net = VotingNet(settings, bank.classes, vectors)
    net.start(bank, rng)
    x = vectors.lookup(bank.vocabulary)

    def logits(w):
        h = []
        for word, left, right in zip(bank.word, bank.left, bank.right, strict=True):
            drive = (
                x[word] @ w["W"] + w["a"]
                if left == LEAF
                else h[left] @ w["WL"] + h[right] @ w["WR"] + w["b"]
            )
            h.append(np.maximum(drive, 0)[0])
        votes = np.array(h) @ w["U"] + w["c"]
        return np.array(
            [4 * votes[start:end].mean(axis=0) for start, end in pairwise(bank.offsets)]
        )

    def loss(w):
        return -log_softmax(logits(w), axis=1)[np.arange(6), bank.label[bank.roots]].mean()

    before = {name: array.astype(np.float64) for name, array in net.state().items()}
    assert np.add.reduceat(net.evidence(bank), bank.offsets[:-1]) == pytest.approx(
        logits(before), abs=1e-5
    )
    assert net.fit(bank, rng) == pytest.approx(loss(before), rel=1e-4)
    for name in ("W", "WL", "U"):  # AdaGrad's first step has the gradient's sign
        step = net.state()[name] - before[name]
        for place in np.ndindex(step.shape):
            nudged = before[name].copy()
            nudged[place] += 1e-6
            slope = (loss(before | {name: nudged}) - loss(before)) / 1e-6
            assert abs(slope) < 1e-4 or slope * step[place] < 0


@pytest.mark.parametrize("words_at_once", [7, 1000])
def test_the_grams_of_a_rows_leaves_add_up_to_scikit_learns_tf_idf(words_at_once, monkeypatch):
    monkeypatch.setattr(grams, "_WORDS_AT_ONCE", words_at_once)
    bank = root_labelled(2, 12)
    texts = [" ".join(words) for words in bank.sentences()]
    kinds = {
        "w": TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        "l": TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    }
    expected = np.hstack([kind.fit_transform(texts).toarray() for kind in kinds.values()])
    names = [mark + name for mark, kind in kinds.items() for name in kind.get_feature_names_out()]
    found = np.zeros_like(expected)
    for part in grams.Grams(names, np.concatenate([k.idf_ for k in kinds.values()])).occurrences(
        bank
    ):
        np.add.at(found, (part.tree, part.gram), part.value)
    assert found == pytest.approx(expected)


def test_the_stored_blend_is_the_one_that_was_judged_on_dev(tmp_path):
    bank, vectors, every = root_labelled(3, 60), MadeUpVectors(), np.arange(60)
    training, net = (
        TrainingSet(bank, [Fold(every, every)], tmp_path),
        VotingSettings(width=8, epochs=3),
    )
    model = Blend(BlendSettings(nets=1, net=net), bank.classes, vectors)
    by_grams, model.vocabulary = gram_candidate(training)
    halves = [  # of the vectors, as two sources that stand side by side
        SimpleNamespace(lookup=lambda words, part=part: vectors.lookup(words)[:, part])
        for part in (slice(3), slice(3, None))
    ]
    means = [mean_candidate(training, half, "half", n) for n, half in enumerate(halves)]
    blending = blend(training, [*means, by_grams, net_candidate(training, vectors, net, 10)])
    model.restore(blending.state)
    assert min(blending.weights) > 0
    expected = np.exp(log_softmax(blending.dev_logits, axis=1))
    assert model.probabilities(bank)[bank.roots] == pytest.approx(expected, abs=0.01)


def test_a_costly_candidate_stays_only_if_it_knows_something_new(tmp_path):
    bank, every, rng = root_labelled(4, 400), np.arange(400), np.random.default_rng(4)
    training = TrainingSet(bank, [Fold(every, every)], tmp_path)

    def candidate(signal):
        logits = signal * np.eye(3)[training.labels] + rng.normal(size=(400, 3))
        return Candidate("made up", [logits], {}, [], np.zeros(3))

    first, second, noise, free = map(candidate, (1, 1, 0, 1))
    assert worth_keeping(training, [first, second], [free]) == [0, 1]
    assert worth_keeping(training, [noise, first], [free]) == [1]
    assert len(worth_keeping(training, [first, first], [])) == 1
    assert worth_keeping(training, [noise], [free]) == [0]


@pytest.mark.parametrize("seed", range(10))
def test_on_few_rows_no_encoder_is_dropped_and_a_loud_one_gets_no_more_say(seed):
    every, rng = np.arange(48), np.random.default_rng(seed)
    folds, prior = [Fold(every, every)], np.log(np.full(3, 1 / 3))
    training = SimpleNamespace(folds=folds, labels=every % 3, log_prior=prior)
    first, second, noise = (s * np.eye(3)[every % 3] + rng.normal(size=(48, 3)) for s in (1, 1, 0))

    def candidates(*logits):
        return [Candidate("made up", [own], {}, [], np.zeros(3)) for own in logits]

    assert worth_keeping(training, candidates(noise, first), candidates(second)) == [0, 1]
    even = blend(training, candidates(first, second)).dev_logits
    uneven = blend(training, candidates(first / 4, second * 4)).dev_logits
    assert log_softmax(uneven, axis=1) == pytest.approx(log_softmax(even, axis=1), abs=0.01)
