"""The shapes of trees: their spans, how well two sets agree, and balanced trees."""

from collections.abc import Iterable, Sequence

from sentitree.inputs.trees.tree import LEAF, Tree


def node_spans(tree: Tree) -> list[tuple[int, int]]:
    """The start and end of each node's phrase in `tree.words`."""
    spans: list[tuple[int, int]] = []
    words = 0
    for left, right in zip(tree.left, tree.right, strict=True):
        words += left == LEAF
        spans.append((words - 1, words) if left == LEAF else (spans[left][0], spans[right][1]))
    return spans


def bracket_f1(gold: Iterable[Tree], parsed: Iterable[Tree]) -> float | None:
    """In percent, without single words and whole sentences. None where that leaves no bracket.

    Binary trees over the same words have equally many brackets, so precision is recall is F1.
    """
    matched = total = 0
    for expected, found in zip(gold, parsed, strict=True):
        brackets = {(start, end) for start, end in node_spans(expected)[:-1] if end - start > 1}
        matched += len(brackets.intersection(node_spans(found)))
        total += len(brackets)
    return 100 * matched / total if total else None


def join_trees(parts: Sequence[Tree]) -> tuple[Tree, list[int]]:
    """A balanced tree over `parts`, without labels, and the node of each part's root in it."""
    left: list[int] = []
    right: list[int] = []
    roots: list[int] = []

    def add(trees: Sequence[Tree]) -> int:
        if len(trees) > 1:
            middle = len(trees) // 2
            first, second = add(trees[:middle]), add(trees[middle:])
            left.append(first)
            right.append(second)
        else:
            start = len(left)
            left.extend(LEAF if node == LEAF else start + node for node in trees[0].left)
            right.extend(LEAF if node == LEAF else start + node for node in trees[0].right)
            roots.append(len(left) - 1)
        return len(left) - 1

    add(parts)
    words = [word for part in parts for word in part.words]
    return Tree(words, left, right, [None] * len(left)), roots


def balanced_tree(words: Sequence[str]) -> Tree:
    tree, _ = join_trees([Tree.from_splits([word], ()) for word in words])
    return tree
