"""Telling bracketed trees from other text. Imports nothing heavy, as the planner asks too."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

from sentitree.data.brackets import NO_LABEL_MARK
from sentitree.store.files import read_lines

_HEAD_LINES = 50

_NAME = r"[^()\s]++"
_LEAF = rf"\(\s*+({_NAME})\s++{_NAME}\s*+\)"
_ONE_WORD_TREE = re.compile(rf"\s*+{_LEAF}\s*+", re.ASCII)
_ONLY_TREE_PARTS = re.compile(rf"(?:\s*+(?:{_LEAF}|\(\s*+(?:{_NAME})?+|\)))++\s*+", re.ASCII)
_LEAF_WITH_PARENT = re.compile(rf"\(\s*+(?:{_NAME})?+\s*+{_LEAF}", re.ASCII)


def peek(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, from which the format is decided, and all the lines again."""
    head: list[str] = []
    filled = 0
    for line in lines:
        head.append(line)
        filled += bool(line.strip(' \t\n,;|"'))
        if filled == _HEAD_LINES:
            break
    return head, chain(head, lines)


def is_tree(text: str, classes: Collection[str] | None) -> bool:
    """Whether `text` is meant as a tree, sound or not, and is no sentence in brackets.

    `(Not bad)` is a sentence, so a one-word tree needs one of `classes` (if given) as its label.
    """
    if leaf := _ONE_WORD_TREE.fullmatch(text):
        return classes is None or leaf[1] in classes or leaf[1] == NO_LABEL_MARK
    return bool(_ONLY_TREE_PARTS.fullmatch(text) and _LEAF_WITH_PARENT.search(text))


def starts_with_trees(head: list[str], classes: Collection[str] | None) -> bool:
    """Most lines decide, so that a file with one broken tree is refused as a file of trees."""
    filled = [line for line in head if line.strip()]
    parts = [line for line in filled if _ONLY_TREE_PARTS.fullmatch(line)]
    if 2 * len(parts) <= len(filled):
        return False
    return is_tree("".join(parts), classes) or all(is_tree(part, classes) for part in parts)


def holds_trees(path: Path, encoding: str = "utf-8") -> bool:
    """Whether a file of labelled data holds trees, as opposed to a table of text and labels."""
    if not path.is_file():  # a pipe can be read only once, so it has to hold trees
        return True
    head, _ = peek(read_lines(path, encoding))
    first = next((line.strip() for line in head if line.strip()), "")
    # An empty file, or a broken tree, is for the reader of trees to refuse.
    opens_tree = first.startswith("(") and first.count("(") > 1
    return not first or opens_tree or starts_with_trees(head, None)
