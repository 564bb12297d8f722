"""Rows of several sentences: each is scored alone, and the answers are pooled.

The constants were chosen on whole film reviews; docs/guides/predict.md has a figure.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sentitree.inputs.labels import is_sentiment_scale
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.trees.treebank import Floats
from sentitree.nets.parser.bracketing import join_trees
from sentitree.nets.parser.parsing import Parser, Words
from sentitree.nets.parser.texts import sentences_of

LONGEST_SENTENCE = 60  # words; the treebank's longest has 56
_PIECE_WORDS = 25  # words that a piece of a longer one aims at
_CUT_RANGE = 10  # how far a cut moves to find the end of a clause
_CLAUSE_ENDS = {",", ";", ":", "--", "...", "-RRB-", ".", "!", "?"}
_CLAUSE_STARTS = {"and", "but", "so", "because", "however", "then", "although", "i"}
_LEAST_WEIGHT = 1e-6  # so that sentences without any leaning are averaged


@dataclass(frozen=True)
class Document:
    """Sentences under a balanced tree. A sentence's nodes are the stretch that ends at its root."""

    sentences: Sequence[Tree]
    tree: Tree
    roots: Sequence[int]  # of the sentences, in `tree`

    @classmethod
    def of(cls, sentences: Sequence[Tree]) -> "Document":
        if len(sentences) == 1:
            return cls(sentences, sentences[0], [len(sentences[0].left) - 1])
        return cls(sentences, *join_trees(sentences))

    def spread(self, values: Floats) -> Floats:
        """Rows for the sentences' nodes, at their places in `tree`. The joins get NaN."""
        whole = np.full((len(self.tree.left), values.shape[1]), np.nan, np.float32)
        whole[~self._is_join()] = values
        return whole

    def pool(self, probabilities: Floats, classes: Sequence[str]) -> Floats:
        """Like `spread`, with a weighted mean of the sentences under each join."""
        if len(self.sentences) == 1:
            return probabilities
        whole = self.spread(probabilities)
        weights = sentence_weights(whole, classes)
        for node in np.flatnonzero(self._is_join()).tolist():
            children = [self.tree.left[node], self.tree.right[node]]
            weights[node] = weights[children].sum()
            whole[node] = weights[children] @ whole[children] / weights[node]
        return whole

    def _is_join(self) -> NDArray[np.bool_]:
        is_join = np.ones(len(self.tree.left), np.bool_)
        for sentence, root in zip(self.sentences, self.roots, strict=True):
            is_join[root + 1 - len(sentence.left) : root + 1] = False
        return is_join


def expected_sentiment(probabilities: Floats) -> NDArray[np.float64]:
    """The expected sentiment, from -2 to 2."""
    return probabilities @ np.arange(-2.0, 3.0)


def sentence_weights(probabilities: Floats, classes: Sequence[str]) -> NDArray[np.float64]:
    """The square of each distance from indifference. A plain mean calls most reviews neutral."""
    if is_sentiment_scale(classes):
        return expected_sentiment(probabilities) ** 2 + _LEAST_WEIGHT
    offsets = probabilities.astype(np.float64) - 1 / len(classes)
    return (offsets**2).sum(axis=1) + _LEAST_WEIGHT


def read_documents(rows: Sequence[Row], parser: Callable[[], Parser]) -> list[Document | None]:
    """None for a row without words. A tree that the user gave is one sentence, however long."""
    pieces = [
        [] if row.tree else [piece for words in sentences_of(row) for piece in cut_run_on(words)]
        for row in rows
    ]
    parsed = iter(parser().parse([piece for own in pieces for piece in own]) if any(pieces) else ())
    documents: list[Document | None] = []
    for row, own in zip(rows, pieces, strict=True):
        if row.tree:
            documents.append(Document.of([replace(row.tree, labels=[None] * len(row.tree.left))]))
        else:
            documents.append(Document.of(list(islice(parsed, len(own)))) if own else None)
    return documents


def cut_run_on(words: Words) -> list[Words]:
    """A sentence of ordinary length whole, and a longer one in pieces that end with a clause."""
    if len(words) <= LONGEST_SENTENCE:
        return [words]
    pieces, start = [], 0
    while len(words) - start > _PIECE_WORDS + 2 * _CUT_RANGE:
        aim = start + _PIECE_WORDS
        near = sorted(range(aim - _CUT_RANGE, aim + _CUT_RANGE + 1), key=lambda at: abs(at - aim))
        end = max(near, key=lambda at: _ends_a_clause(words[at - 1], words[at]))
        pieces.append(words[start:end])
        start = end
    return [*pieces, words[start:]]


def _ends_a_clause(before: str, after: str) -> int:
    """How surely, from 0 to 3."""
    if after in _CLAUSE_ENDS or after.startswith("'") or after == "n't":
        return 0
    return (
        1
        + (before in _CLAUSE_ENDS)
        + (after.lower() in _CLAUSE_STARTS or after.istitle() > before.istitle())
    )
