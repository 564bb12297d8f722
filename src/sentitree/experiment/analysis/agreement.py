"""Table 2 in numbers: how often the nearest phrases share a word with the query, or its label."""

from typing import Any, NamedTuple

import numpy as np

from sentitree.experiment.analysis.neighbors import rank_phrases, tree_under
from sentitree.inputs.trees.treebank import NO_LABEL, Treebank
from sentitree.nets.models.base import Model

_QUERY_WORDS = (2, 3)  # the paper's queries have two
_FEWEST_QUERIES = 20  # for an interval


class QueryAgreement(NamedTuple):
    """Of one query in one layer. It quotes no text."""

    query: int
    layer: int
    neighbors: int
    share_a_word: int
    share_the_label: int


def agreement_of_neighbors(
    model: Model[Any], train: Treebank, dev: Treebank, queries: int, neighbors: int
) -> list[QueryAgreement]:
    """For short phrases drawn from `dev`, among those of `train`, if all of these have a label."""
    nodes = _drawn_queries(dev, queries)
    if len(nodes) < _FEWEST_QUERIES or (train.label == NO_LABEL).any():
        return []
    trees = [tree_under(dev, node) for node in nodes]
    found = []
    for ranking in rank_phrases(model, trees, [train], neighbors):
        words, label = set(ranking.query.casefold().split(" ")), dev.label[nodes[ranking.place]]
        nearest = [(key.split(" "), near.label) for key, near in ranking.nearest.items()]
        by_word = sum(not words.isdisjoint(own) for own, _ in nearest)
        by_label = sum(int(own == label) for _, own in nearest)
        found.append(
            QueryAgreement(ranking.place, ranking.layer + 1, len(nearest), by_word, by_label)
        )
    return found


def _drawn_queries(bank: Treebank, count: int) -> list[int]:
    """Distinct phrases, without the commonest label: most short phrases are neutral."""
    is_short = np.isin(np.diff(bank.spans).ravel(), _QUERY_WORDS) & (bank.label != NO_LABEL)
    commonest = np.bincount(bank.label[is_short], minlength=1).argmax()
    nodes = np.flatnonzero(is_short & (bank.label != commonest)).tolist()
    np.random.default_rng(0).shuffle(nodes)
    distinct = {" ".join(bank.phrase(node)).casefold(): node for node in nodes}
    return list(distinct.values())[:count]
