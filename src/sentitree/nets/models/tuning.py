"""What a net may do to pretrained vectors: tune them, and drop entries."""

from typing import Any

import numpy as np

from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.engine.ops import Value, Weight, draw_mask
from sentitree.nets.models.base import LearnedVectors
from sentitree.nets.models.tree_net import Batch, TreeNet
from sentitree.nets.models.vocabulary import lower_case_vocabulary


def tuning_table(net: TreeNet[Any], train: Treebank) -> dict[str, Weight]:
    """An offset for each training word, where `vector_step` asks for it. Sets the vocabulary."""
    if not net.settings.vector_step or isinstance(net.vectors, LearnedVectors):
        return {}
    assert net.vectors is not None
    net.vocabulary = lower_case_vocabulary(train)
    offsets = np.zeros((len(net.vocabulary), net.vectors.dimension), np.float32)
    return {"tuning": Weight(offsets, net.settings.vector_step, is_table=True)}


def tuned_vectors(batch: Batch, w: dict[str, Value]) -> Value:
    """(words, d)."""
    if "tuning" not in w:
        return batch.vectors
    return batch.ops.add(batch.vectors, batch.ops.rows(w["tuning"], batch.rows))


def word_vectors(net: TreeNet[Any], batch: Batch, w: dict[str, Value]) -> Value:
    """Those, after `word_dropout`."""
    assert net.vectors is not None
    ops, x, rate = batch.ops, tuned_vectors(batch, w), net.settings.word_dropout
    if rate and batch.rng is not None:
        keep = draw_mask(batch.rng, len(batch.rows), net.vectors.dimension, rate)
        x = ops.dropout(x, keep, 1 / (1 - rate))
    return x
