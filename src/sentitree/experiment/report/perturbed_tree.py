"""The sentence of Irsoy and Cardie's Figure 3, as the tree that its analysis ran on."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import yaml
from pandas import DataFrame

from sentitree.experiment.analysis.words import one_tree
from sentitree.experiment.report.cells import harmless
from sentitree.experiment.report.study import Study
from sentitree.experiment.results import SETTINGS
from sentitree.inputs.trees.tree import LEAF, Tree

MOST_LEAVES = 25


class PerturbedTree(NamedTuple):
    tree: Tree
    path: list[int]  # the replaced word's node, then those that the table numbers from 1


def perturbed_tree(study: Study, rows: DataFrame) -> PerturbedTree | None:
    """None where it is too large to draw, or the table's phrases do not lie within each other."""
    nodes = rows.drop_duplicates("node").sort_values("node")
    phrases = [rows.word.iloc[0], *nodes.phrase]
    for tree in (_tree_in_settings(study), _tree_around(phrases)):
        if tree and len(tree.words) <= MOST_LEAVES and (path := _path_through(tree, phrases)):
            return PerturbedTree(tree, path)
    return None


def _tree_in_settings(study: Study) -> Tree | None:
    """On the user's own data, the analysis may have taken one of their sentences instead."""
    settings = yaml.safe_load((study.folder / SETTINGS).read_text(encoding="utf-8"))
    if not (text := (settings.get("analyses") or {}).get("tree")):
        return None
    tree = one_tree(text, f"{SETTINGS}: analyses.tree")
    return Tree(harmless(list(tree.words)), tree.left, tree.right, tree.labels)


def _tree_around(phrases: Sequence[str]) -> Tree | None:
    """All that the phrases tell of their tree: what each adds to the one before is a leaf."""
    before: list[str] = []
    after: list[str] = []
    splits = []  # counted from the replaced word
    for inner, outer in pairwise(phrases):
        if outer.startswith(f"{inner} "):
            after.append(outer.removeprefix(f"{inner} "))
            splits.append(len(after))
        elif outer.endswith(f" {inner}"):
            splits.append(-len(before))
            before.insert(0, outer.removesuffix(f" {inner}"))
        else:
            return None
    leaves = [*before, phrases[0], *after]
    return Tree.from_splits(leaves, [len(before) + split for split in reversed(splits)])


def _path_through(tree: Tree, phrases: Sequence[str]) -> list[int] | None:
    """The nodes that have these phrases, from a leaf to the root."""
    words = iter(tree.words)
    texts: list[str] = []
    for left, right in zip(tree.left, tree.right, strict=True):
        texts.append(next(words) if left == LEAF else f"{texts[left]} {texts[right]}")
    path = [len(texts) - 1]
    if texts[-1] != phrases[-1]:
        return None
    for phrase in reversed(phrases[:-1]):
        children = tree.left[path[0]], tree.right[path[0]]
        found = [child for child in children if child != LEAF and texts[child] == phrase]
        if not found:
            return None
        path.insert(0, found[0])
    return path
