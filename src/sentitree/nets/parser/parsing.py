"""From words to an unlabelled binary tree: a span scorer, decoded by CKY."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from sentitree.core.errors import InputError
from sentitree.inputs.trees.tree import Tree
from sentitree.nets.models.base import Arrays, Vectors
from sentitree.nets.parser.bracketing import join_trees
from sentitree.nets.parser.charts import best_splits
from sentitree.nets.parser.folder import VECTORS, WEIGHTS, open_parser_folder
from sentitree.nets.parser.span_scorer import span_scores, word_features

MAX_SENTENCE_WORDS = 200  # CKY is cubic, so a longer sentence is parsed in pieces
_WORDS_AT_ONCE = 3000

Words = Sequence[str]


class Parser:
    def __init__(self, weights: Arrays, vectors: Vectors) -> None:
        self._weights = weights
        self._vectors = vectors

    @classmethod
    def load(cls, path: Path) -> "Parser":
        """Open a stored parser, or the parser of an exported model."""
        from sentitree.inputs.vectors import WordVectors

        folder = open_parser_folder(path)
        return cls(load_file(folder.file(WEIGHTS)), WordVectors.load(folder.part(VECTORS)))

    def parse(self, sentences: Sequence[Words]) -> list[Tree]:
        """A tree for each sentence, given as the treebank's tokens."""
        return self.parse_passages([[words] for words in sentences])

    def parse_passages(self, passages: Sequence[Sequence[Words]]) -> list[Tree]:
        """One tree for each list of sentences: their own trees, under a balanced one."""
        if not all(passages) or not all(chain.from_iterable(passages)):
            raise InputError("a sentence without words has no tree")
        pieces = [[piece for words in passage for piece in _pieces(words)] for passage in passages]
        trees = chain.from_iterable(map(self._decode, _batches(chain.from_iterable(pieces))))
        return [join_trees(list(islice(trees, len(own))))[0] for own in pieces]

    def _decode(self, sentences: Sequence[Words]) -> list[Tree]:
        rows: dict[str, int] = {}
        words = [rows.setdefault(word, len(rows)) for sentence in sentences for word in sentence]
        charts = span_scores(
            self._weights,
            word_features(self._vectors, list(rows)),
            np.array(words, np.int32),
            np.array([len(sentence) for sentence in sentences], np.int32),
        )
        return [
            Tree.from_splits(sentence, best_splits(chart).tolist())
            for sentence, chart in zip(sentences, charts, strict=True)
        ]


def _pieces(words: Words) -> list[Words]:
    """The fewest pieces of equal length that keep to the limit."""
    count = -(-len(words) // MAX_SENTENCE_WORDS)
    cuts = [len(words) * piece // count for piece in range(count + 1)]
    return [words[start:end] for start, end in pairwise(cuts)]


def _batches(sentences: Iterable[Words]) -> Iterator[list[Words]]:
    batch: list[Words] = []
    size = 0
    for words in sentences:
        batch.append(words)
        size += len(words)
        if size >= _WORDS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
