"""TF-IDF of words, word pairs and runs of letters, kept apart by the leaf that each comes from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentitree.inputs.text.private import private_places
from sentitree.inputs.trees.treebank import Floats, Treebank

_WORD, _LETTERS = "w", "l"  # a gram's first character says its kind
_RUN_LENGTHS = range(2, 6)
_WORDS_AT_ONCE = 20_000


class Occurrences(NamedTuple):
    """A tree's value for a gram is the sum of those of its occurrences there."""

    tree: NDArray[Any]
    leaf: NDArray[Any]  # a place in the treebank's tokens
    gram: NDArray[Any]
    value: NDArray[Any]


def common_grams(trees: Treebank, most: int, with_letters: bool) -> list[str]:
    """The commonest of those that two different rows share, so that none spells out one row."""
    words_in: Counter[str] = Counter()  # the number of rows with each
    pairs_in: Counter[str] = Counter()
    for words in {" ".join(own).lower(): own for own in trees.sentences()}.values():
        private = private_places(words)
        public = ["" if at in private else word.lower() for at, word in enumerate(words)]
        words_in.update(list(dict.fromkeys(filter(None, public))))
        pairs_in.update(list(dict.fromkeys(_pair(a, b) for a, b in pairwise(public) if a and b)))
    counts: Counter[str] = Counter()
    for word, count in words_in.items():
        for gram in dict.fromkeys(grams_of(word)) if with_letters else grams_of(word)[:1]:
            counts[gram] += count
    counts.update(pairs_in)
    return [gram for gram, count in counts.most_common(most) if count > 1]


class Grams:
    def __init__(self, names: Sequence[str], idf: Floats) -> None:
        self._index = {name: at for at, name in enumerate(names)}
        self._of_letters = np.array([name[0] == _LETTERS for name in names], np.bool_)
        self._idf = idf

    def occurrences(self, trees: Treebank) -> Iterator[Occurrences]:
        """A few trees at a time. (1 + log count) · idf, at length 1 for each kind of gram."""
        index, words = self._index, trees.vocabulary
        known = [[index[gram] for gram in grams_of(word) if gram in index] for word in words]
        lengths = np.diff(trees.places[trees.roots], prepend=-1)
        owner = np.repeat(np.arange(len(trees)), lengths)  # of each leaf
        starts = np.cumsum(lengths) - lengths
        cuts = starts[np.flatnonzero(np.diff(starts // _WORDS_AT_ONCE)) + 1]
        for leaves in np.split(np.arange(len(owner)), cuts):
            tokens = trees.tokens[leaves].tolist()
            pairs = np.array(
                [index.get(_pair(words[a], words[b]), -1) for a, b in pairwise(tokens)]
            )
            paired = np.flatnonzero((pairs >= 0) & (np.diff(owner[leaves]) == 0))
            own = [known[token] for token in tokens]
            leaf = np.concatenate([np.repeat(leaves, list(map(len, own))), leaves[paired + 1]])
            gram = np.fromiter(chain(chain.from_iterable(own), pairs[paired].tolist()), np.int64)
            yield Occurrences(owner[leaf], leaf, gram, self._values(owner[leaf], gram))

    def _values(self, tree: NDArray[Any], gram: NDArray[Any]) -> NDArray[Any]:
        _, which, counts = np.unique(
            tree * len(self._idf) + gram, return_inverse=True, return_counts=True
        )
        count, part = counts[which], 2 * tree + self._of_letters[gram]
        whole = (1 + np.log(count)) * self._idf[gram]
        return whole / count / np.sqrt(np.bincount(part, whole**2 / count))[part]


def grams_of(word: str) -> list[str]:
    spaced = f" {word.lower()} "
    runs = (spaced[at : at + n] for n in _RUN_LENGTHS for at in range(len(spaced) - n + 1))
    return [_WORD + word.lower(), *(_LETTERS + run for run in runs)]


def words_of(gram: str) -> list[str]:
    """One, two, or none for a run of letters."""
    return gram[1:].split(" ") if gram[0] == _WORD else []


def _pair(first: str, second: str) -> str:
    return f"{_WORD}{first} {second}".lower()
