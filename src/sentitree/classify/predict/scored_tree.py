"""A scored text, and the phrases and sentences that speak for its label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentitree.classify.draw.alignment import Span, align_words
from sentitree.classify.predict.calibration import clipped_log
from sentitree.classify.predict.documents import expected_sentiment
from sentitree.classify.predict.phrasing import Phrasing
from sentitree.inputs.labels import is_sentiment_scale
from sentitree.inputs.trees.tree import LEAF, Tree
from sentitree.inputs.trees.treebank import Floats
from sentitree.nets.parser.bracketing import node_spans

_PHRASE_WORDS = 6  # before the stop words around them are added
_NEUTRAL = 2


class LogitParts(NamedTuple):
    """A text's logits are `bias` plus the sum over its nodes."""

    nodes: NDArray[np.float64]  # (nodes, classes)
    bias: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ScoredTree:
    tree: Tree
    probabilities: Floats  # (nodes, classes)
    classes: Sequence[str]
    sentence_roots: Sequence[int]
    text: str | None  # None where the user gave only the tree
    parts: LogitParts | None = None  # where the model is such a sum

    @property
    def label(self) -> int:
        return int(self.probabilities[-1].argmax())

    @cached_property
    def against(self) -> int:
        """The class against which the label's lead is measured: the next likeliest.

        On the treebank's scale it is the opposite one, or praise could weigh against "positive".
        """
        if not self.parts and self._is_polar:
            return 2 * _NEUTRAL - self.label
        scores = self.probabilities[-1].astype(np.float64)
        if self.parts:  # probabilities far behind the label's all round to 0
            scores = self.parts.nodes.sum(axis=0) + self.parts.bias
        scores[self.label] = -np.inf
        return int(scores.argmax())

    @cached_property
    def phrasing(self) -> Phrasing:
        return Phrasing(self.tree, self._spans, align_words(self.tree.words, self.text))

    @cached_property
    def phrases_for_label(self) -> list[Span]:
        """Short phrases that do not overlap, the heaviest first.

        Only a sum has weights of its own. In another model, a phrase weighs by its own answer.
        """
        if self.parts:
            return [span for span, weight in self.evidence if weight > 0]
        return without_overlaps(
            span
            for span in map(self._spans.__getitem__, self._strongest(self._short_nodes))
            if self.phrasing.content_words(span) and not self.phrasing.lacks_its_negation(span)
        )

    def sentences(self, count: int) -> list[str]:
        roots = self._strongest(self.sentence_roots)[: max(count, 0)]
        return [self.phrasing.written(self._spans[root]) for root in roots]

    @cached_property
    def evidence(self) -> list[tuple[Span, float]]:
        """The whole text in phrases, each with its part in the label's lead, the largest first.

        Phrases are taken by the size of their part over the square root of their length, so that
        one grows only by words that point its way.
        """
        before = np.r_[0, np.cumsum(self._word_leads())].tolist()
        spans = (self.phrasing.whole_chunks(self._spans[node]) for node in self._short_nodes)
        weights = {(start, end): before[end] - before[start] for start, end in spans}
        clearest = sorted(weights, key=lambda s: -abs(weights[s]) / (s[1] - s[0]) ** 0.5)
        return sorted(((s, weights[s]) for s in without_overlaps(clearest)), key=lambda e: -e[1])

    @property
    def bias(self) -> float:
        """The part of the label's lead that no phrase has."""
        return float(self._lead(self.parts.bias)) if self.parts else 0.0

    @property
    def _is_polar(self) -> bool:
        return is_sentiment_scale(self.classes) and self.label != _NEUTRAL

    def _lead(self, logits: NDArray[np.float64]) -> NDArray[np.float64]:
        return logits[..., self.label] - logits[..., self.against]

    def _word_leads(self) -> NDArray[np.float64]:
        """(words,). Each node's own part is shared equally among its words."""
        if self.parts:
            own = self._lead(self.parts.nodes)
        else:  # what a node's answer adds to those of its two children
            whole = self._lead(clipped_log(self.probabilities))
            left, right = np.array(self.tree.left), np.array(self.tree.right)
            own = whole - np.where(left == LEAF, 0, whole[left] + whole[right])
        starts, ends = np.array(self._spans).T
        each, size = own / (ends - starts), len(self.tree.words) + 1
        return np.cumsum(np.bincount(starts, each, size) - np.bincount(ends, each, size))[:-1]

    def _strongest(self, nodes: Iterable[int]) -> list[int]:
        support = self._support.tolist()
        return sorted((node for node in nodes if support[node] > 0), key=lambda n: -support[n])

    @cached_property
    def _support(self) -> NDArray[np.float64]:
        """(nodes,): above 0 where a phrase speaks for the text's label."""
        label = self.label
        if self._is_polar:
            # "Superb" speaks for "positive", though its own class is "very positive".
            is_polar = self.probabilities.argmax(axis=1) != _NEUTRAL
            return np.sign(label - _NEUTRAL) * expected_sentiment(self.probabilities) * is_polar
        scores = clipped_log(self.probabilities)
        return scores[:, label] - np.delete(scores, label, axis=1).max(axis=1)

    @cached_property
    def _spans(self) -> list[Span]:
        return node_spans(self.tree)

    @property
    def _short_nodes(self) -> list[int]:
        return [at for at, (start, end) in enumerate(self._spans) if end - start <= _PHRASE_WORDS]


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Each span that shares no word with one that was kept before it."""
    kept: list[Span] = []
    taken: set[int] = set()
    for span in spans:
        if taken.isdisjoint(range(*span)):
            kept.append(span)
            taken.update(range(*span))
    return kept
