"""What the benchmark counts and feeds in. Its times are not tested."""

import pytest
from support import random_treebank, treebank_of

from sentitree.benchmark.arithmetic import epoch_flops
from sentitree.benchmark.probes import _repeated
from sentitree.data.brackets import read_trees
from sentitree.data.treebank import Treebank
from sentitree.data.trees import SENTIMENT_CLASSES
from sentitree.settings.models import DrnnSettings


def test_the_arithmetic_of_a_small_tree_is_as_counted_on_paper():
    trees = treebank_of("(1 (2 a) (3 (2 b) (2 c)))")
    from_words = 3 * 10 * 2 + 3 * 10 * 5  # three edges into width 2; three leaves' logits
    from_states = 1 * 2 * 2 + 2 * 2 * 5  # one edge between phrases; two phrases' logits
    flops = epoch_flops(DrnnSettings(depth=1, width=2), trees, 10)
    assert flops == 2 * (2 * from_words + 3 * from_states)


def test_an_epoch_of_the_papers_best_net_is_409_gflop(sst):
    trees = Treebank.of(read_trees(sst / "train.txt"), SENTIMENT_CLASSES)
    assert epoch_flops(DrnnSettings(depth=4, width=174), trees, 300) == pytest.approx(409e9, 2e-3)


def test_repeated_trees_equal_a_treebank_read_twice():
    bank = random_treebank(0)
    twice = Treebank.of([bank.tree(i) for i in range(len(bank))] * 2, bank.classes)
    assert _repeated(bank, 2).digest() == twice.digest()
