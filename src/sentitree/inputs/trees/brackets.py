"""Bracketed trees as text: `(3 (2 a) (4 delight))`, where `_` is "no label"."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_TREE_NODES
from sentitree.core.progress import note, note_skipped
from sentitree.core.store.files import display_name
from sentitree.inputs.files import read_lines
from sentitree.inputs.labels import NO_LABEL_MARK, class_names
from sentitree.inputs.trees.binarize import Binarizer
from sentitree.inputs.trees.conllu import NOT_READ, is_conllu_line
from sentitree.inputs.trees.tree import LEAF, SENTIMENT_CLASSES, Tree, escape

FAILED_PARSE = "(())"  # what a parser writes for a sentence that it gave up on
_TRACE = "-NONE-"  # the tag of Penn's empty elements, such as *T*-1
_MINUS_ONE = "-1"  # "no label" in Stanford's two-class treebank
# Only ASCII white space separates: some of the treebank's words hold a no-break space.
_TOKEN = re.compile(r"[()]|[^()\s]+", re.ASCII)
_SPACE = re.compile(r"\s", re.ASCII)


@dataclass
class _OpenNode:
    label: str = ""
    word: str = ""
    children: list[int | None] = field(default_factory=list)  # None is one without words


def parse_trees(
    lines: Iterable[str], source: str, blanks: Collection[str] = (NO_LABEL_MARK,)
) -> Iterator[Tree]:
    """Binarized trees, with their labels as written. A tree may span lines, or share one.

    Traces are left out. A failed parse gives a tree without words.
    """
    stack: list[_OpenNode] = []
    builder, start, nodes = Binarizer(), 0, 0
    unindented, warned, has_failed = 0, False, False
    for number, line in enumerate(lines, 1):
        if stack and line.startswith("("):
            unindented = number
        for token in _TOKEN.findall(line):
            if token == "(":
                if not stack:
                    builder, start, nodes, has_failed = Binarizer(), number, 0, False
                elif stack[-1].word:
                    raise InputError.at(source, number, _bare_word(stack[-1].word))
                nodes += 1
                if nodes > MAX_TREE_NODES:
                    cause = f"the tree has more than {MAX_TREE_NODES:,} nodes, or is not closed"
                    raise InputError.at(source, start, cause)
                stack.append(_OpenNode())
            elif not stack:
                if not token.isspace():
                    raise InputError.at(source, number, _outside(token, line))
            elif token == ")":
                node = stack.pop()
                if not (node.word or node.children):
                    if node.label:
                        raise InputError.at(source, number, _no_word(node.label))
                    has_failed = True
                index = _close(node, builder, blanks)
                if has_failed and builder.words:
                    raise InputError.at(source, number, _no_word(""))
                if stack:
                    stack[-1].children.append(index)
                    continue
                if unindented > start and not warned:  # one bracket too few, and later one too many
                    warned = True
                    note(f"warning: {source}: reading lines {start} to {number} as one tree")
                yield builder.tree(start)
            elif stack[-1].children or stack[-1].word:
                raise InputError.at(source, number, _bare_word(token))
            elif stack[-1].label:
                stack[-1].word = token
            else:
                stack[-1].label = token
    if stack:
        count = "1 bracket" if len(stack) == 1 else f"{len(stack)} brackets"
        raise InputError.at(source, start, f"the tree ends with {count} still open")


def _close(node: _OpenNode, builder: Binarizer, blanks: Collection[str]) -> int | None:
    """The node's place in the tree, or None where it has no words."""
    label = None if node.label in blanks else node.label
    if node.word:
        return None if node.label == _TRACE else builder.leaf(node.word, label)
    children = [child for child in node.children if child is not None]
    # Penn's outer bracket has no name.
    return builder.parent(children, label or None) if children else None


def _no_word(label: str) -> str:
    return f"the node ({label:.40}) has no word"


def _bare_word(word: str) -> str:
    return f"{word[:40]!r} has no bracket of its own; write each word as (label word)"


def _outside(token: str, line: str) -> str:
    if is_conllu_line(line):
        return NOT_READ
    if token == ")":
        return "a closing bracket has no opening one"
    return f"{token[:40]!r} stands outside any tree; a tree looks like (3 (2 a) (4 delight))"


def labelled_trees(lines: Iterable[str], source: str, classes: Sequence[str]) -> Iterator[Tree]:
    """Trees whose labels are all classes or None. -1 is None unless it is a class."""
    if _MINUS_ONE in classes:
        yield from check_labels(parse_trees(lines, source), classes, source)
        return
    roots = []

    def watched() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if line.startswith(f"({_MINUS_ONE} "):
                roots.append(number)
            yield line

    trees = parse_trees(watched(), source, (NO_LABEL_MARK, _MINUS_ONE))
    yield from check_labels(trees, classes, source)
    if roots:  # that treebank labels every sentence, so this may be a scale from -1 to 1
        note(
            f"warning: {source}, line {roots[0]}: -1 counts as no label, here on a whole tree "
            f"({len(roots):,} such in all); if it is a class, name it in --classes (data.classes "
            "in params.yaml)"
        )


def check_labels(trees: Iterable[Tree], classes: Sequence[str], source: str) -> Iterator[Tree]:
    """Trees whose labels are all classes or None.

    A file in which no label is a class is a parser's output, and loses its labels. One in which
    only some are is a mistake.
    """

    @cache
    def class_of(label: str) -> str | None:
        (name,) = class_names([label], classes)
        return name if name in classes else None

    seen_class, stranger = False, None
    for tree in trees:
        labels: list[str | None] = []
        for label in tree.labels:
            name = None if label is None else class_of(label)
            seen_class |= name is not None
            if name is None and label is not None and stranger is None:
                stranger = (tree.line, label)
            labels.append(name)
        if seen_class and stranger:
            cause = (
                f"the label {stranger[1][:40]!r} is not one of {', '.join(classes)}; correct it, "
                "or declare the classes with --classes (data.classes in params.yaml)"
            )
            raise InputError.at(source, stranger[0], cause)
        yield replace(tree, labels=labels)


def read_trees(
    path: Path, classes: Sequence[str] | None = SENTIMENT_CLASSES, encoding: str = "utf-8"
) -> list[Tree]:
    """The trees of a file that have words. With `classes` None, labels stay as written."""
    trees = read_all_trees(path, classes, encoding)
    note_skipped(display_name(path), [tree.line for tree in trees if not tree.words], "words")
    return [tree for tree in trees if tree.words]


def read_all_trees(path: Path, classes: Sequence[str] | None, encoding: str) -> list[Tree]:
    """With those of failed parses."""
    source, lines = display_name(path), read_lines(path, encoding)
    trees = list(
        parse_trees(lines, source) if classes is None else labelled_trees(lines, source, classes)
    )
    if not any(tree.words for tree in trees):
        raise InputError.at(source, 1, "the file holds no trees")
    return trees


def format_tree(tree: Tree) -> str:
    if not tree.words:
        return FAILED_PARSE
    words = iter(tree.words)
    pieces: list[str] = []
    pending: list[int | str] = [len(tree.left) - 1]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        label = tree.labels[node]
        mark = NO_LABEL_MARK if label is None else _SPACE.sub("\xa0", escape(label))
        if tree.left[node] == LEAF:
            pieces.append(f"({mark} {next(words)})")
        else:
            pieces.append(f"({mark} ")
            pending += [")", tree.right[node], " ", tree.left[node]]
    return "".join(pieces)


def write_trees(path: Path, trees: Iterable[Tree]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(format_tree(tree) + "\n" for tree in trees)
