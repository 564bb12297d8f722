"""Bigram NB with many classes."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from support import random_tree, random_treebank

from sentitree.data.treebank import Treebank
from sentitree.errors import InputError
from sentitree.models import binb
from sentitree.settings.registry import model_settings


def fitted(trees):
    model = binb.BigramBayes(model_settings("binb", {}), trees.classes)
    model.start(trees, None)
    return model, model.fit(trees, None)


def test_fitting_1000_classes_takes_little_more_than_the_weights():
    rng, classes = np.random.default_rng(1), [str(number) for number in range(1000)]
    trees = [random_tree(rng, 20, classes) for _ in range(1000)]
    bank = Treebank.of(
        [replace(t, words=list(map(str, rng.integers(60, size=20)))) for t in trees], classes
    )
    fitted(random_treebank(0))  # compiling takes memory too
    tracemalloc.start()
    model, _ = fitted(bank)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * model.parameter_count() + 150e6


def test_scoring_a_few_trees_at_a_time_changes_nothing(monkeypatch):
    trees = random_treebank(0, trees=40)
    model, loss = fitted(trees)
    whole = model.probabilities(trees)
    monkeypatch.setattr(binb, "_NUMBERS_AT_ONCE", 100)
    np.testing.assert_allclose(model.probabilities(trees), whole, atol=1e-6)
    assert fitted(trees)[1] == pytest.approx(loss)


def test_too_many_weights_are_refused_with_the_limit(monkeypatch):
    monkeypatch.setattr(binb, "MAX_WEIGHTS", 50)
    with pytest.raises(InputError, match="5 classes, past its limit of 50"):
        fitted(random_treebank(0))
