"""Telling a bracketed tree from a remark in brackets."""

import re
from collections.abc import Collection, Sequence

from sentitree.inputs.labels import NO_LABEL_MARK
from sentitree.inputs.trees.brackets import FAILED_PARSE

_NAME = r"[^()\s]++"
_LEAF = re.compile(rf"\(\s*+({_NAME})\s++{_NAME}\s*+\)", re.ASCII)
_ONE_WORD = re.compile(rf"\s*+{_LEAF.pattern}\s*+", re.ASCII)
_ONLY_PARTS = re.compile(rf"(?:\s*+(?:{_LEAF.pattern}|\(\s*+(?:{_NAME})?+|\)))++\s*+", re.ASCII)
_LEAF_WITH_PARENT = re.compile(rf"\(\s*+(?:{_NAME})?+\s*+{_LEAF.pattern}", re.ASCII)
_NAMED_PARENT = re.compile(rf"\(\s*+({_NAME})\s*+(?=\()", re.ASCII)


def is_tree(text: str, classes: Collection[str], among_trees: bool = False) -> bool:
    """Whether `text` is meant as a tree, sound or not.

    `(2 stars)`, `((not good))` and `(very (very good))` are remarks. So a tree needs two of these:
    several words, a parent with a label, and labels that are classes or tags such as NP.
    """
    if among_trees and "".join(text.split()) == FAILED_PARSE:
        return True
    if leaf := _ONE_WORD.fullmatch(text):
        return leaf[1] == NO_LABEL_MARK or (among_trees and leaf[1] in classes)
    if not (has_only_tree_parts(text) and _LEAF_WITH_PARENT.search(text)):
        return False
    leaves, parents = _LEAF.findall(text), _NAMED_PARENT.findall(text)
    are_labels = all(name in classes or name == name.upper() for name in {*leaves, *parents})
    return (len(leaves) > 1) + bool(parents) + are_labels >= 2


def has_only_tree_parts(text: str) -> bool:
    return bool(_ONLY_PARTS.fullmatch(text))


def mostly_tree_parts(lines: Sequence[str]) -> list[str]:
    """The lines that hold nothing else, if most do: one broken tree makes no file of prose."""
    filled = [line for line in lines if line.strip()]
    parts = list(filter(has_only_tree_parts, filled))
    return parts if 2 * len(parts) > len(filled) else []


def are_trees(lines: Sequence[str], classes: Collection[str]) -> bool:
    """Whether the lines are those of a tree file, with at least one tree that is beyond doubt."""
    tree, depth = "", 0
    for line in mostly_tree_parts(lines):
        tree, depth = tree + line, depth + line.count("(") - line.count(")")
        if depth <= 0:
            if is_tree(tree, classes):
                return True
            tree, depth = "", 0
    return is_tree(tree, classes) or (depth > 1 and tree.count("\n") > 2)  # cut off by the look
