"""A model without syntax: the deep recursive network on balanced trees."""

from dataclasses import replace

import numpy as np

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_BALANCED_WORDS
from sentitree.core.store.compiling import compiled
from sentitree.inputs.trees.forest import Forest
from sentitree.inputs.trees.tree import LEAF
from sentitree.inputs.trees.treebank import NO_LABEL, Indices, Treebank
from sentitree.nets.engine.ops import Value
from sentitree.nets.models.drnn import DeepRecursiveNet
from sentitree.nets.models.phrases import forest_spans
from sentitree.nets.models.tree_net import Batch


class BalancedNet(DeepRecursiveNet):
    """Each phrase is read under a balanced tree of its own, whose root has the phrase's label.

    One balanced tree for the sentence would lose most labels with the brackets. This way the net
    learns from the same labels as the DRNN, and only the order of composition differs.
    """

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        balanced, tops = _balanced_phrases(batch.forest)
        logits, layers = super().forward(replace(batch, forest=balanced), w)
        return batch.ops.rows(logits, tops), [batch.ops.rows(layer, tops) for layer in layers]


def _balanced_phrases(forest: Forest) -> tuple[Forest, Indices]:
    """A tree for each node of `forest`, over the same rows of words, and the root of each."""
    starts, ends = forest_spans(forest.left, forest.right, forest.leaves)
    lengths = (ends - starts).astype(np.int64)
    if lengths.sum() > MAX_BALANCED_WORDS:
        raise InputError(
            f"balanced-drnn reads each phrase apart, and those of one batch have {lengths.sum():,} "
            f"words, past the limit of {MAX_BALANCED_WORDS:,}; use shorter texts or smaller batches"
        )
    offsets = np.concatenate([[0], np.cumsum(2 * lengths - 1)]).astype(np.int32)
    word, left, right = _halved(forest.leaf_word, starts, ends, offsets)
    bank = Treebank((), (), word, left, right, np.full_like(word, NO_LABEL), offsets)
    phrases = Forest.of(bank, np.arange(forest.nodes, dtype=np.int32))
    in_sentences = replace(
        phrases,
        tree=forest.tree[phrases.tree],  # so that a sentence's phrases share its dropout mask
        roots=phrases.roots[forest.roots],
        words=forest.words,
        leaf_word=word[phrases.source[: phrases.leaves]],
    )
    return in_sentences, phrases.roots


@compiled
def _halved(
    leaf_word: Indices, starts: Indices, ends: Indices, offsets: Indices
) -> tuple[Indices, Indices, Indices]:
    """The words and children of a treebank in which every span splits in the middle."""
    word = np.full(offsets[-1], LEAF, np.int32)
    left, right = word.copy(), word.copy()
    first, last = word.copy(), word.copy()  # of each node's leaves
    for phrase in range(len(starts)):
        root = offsets[phrase + 1] - 1
        first[root], last[root] = starts[phrase], ends[phrase]
        for node in range(root, offsets[phrase] - 1, -1):  # parents first
            if last[node] - first[node] == 1:
                word[node] = leaf_word[first[node]]
                continue
            middle = (first[node] + last[node]) // 2
            left[node], right[node] = node - 2 * (last[node] - middle), node - 1
            first[left[node]], last[left[node]] = first[node], middle
            first[right[node]], last[right[node]] = middle, last[node]
    return word, left, right
