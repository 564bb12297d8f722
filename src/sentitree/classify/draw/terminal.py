"""A tree drawn in a terminal: one phrase a line, with its sentiment in colour."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from sentitree.classify.draw.palette import class_styles
from sentitree.inputs.trees.tree import LEAF, Tree, unescape
from sentitree.inputs.trees.treebank import Floats
from sentitree.nets.parser.bracketing import node_spans

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DEEPEST_INDENT = 20
_MOST_WORDS_SHOWN = 100


def printable(text: str) -> str:
    """One line, without the characters that a terminal would obey, or UTF-8 cannot hold."""
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def tree_lines(tree: Tree, probabilities: Floats, classes: Sequence[str]) -> Iterator[Text]:
    styles, spans = class_styles(classes), node_spans(tree)
    title_width = max(len(style.title[:24]) for style in styles)
    words = [printable(unescape(word)) for word in tree.words]
    likeliest = probabilities.argmax(axis=1).tolist()
    pending = [(len(spans) - 1, "", "")]  # a node, its branch, and the indent of its children
    while pending:
        node, branch, indent = pending.pop()
        style, (start, end) = styles[likeliest[node]], spans[node]
        shown = words[start : min(end, start + _MOST_WORDS_SHOWN)]
        if len(shown) < end - start:
            shown.append("…")
        yield Text.assemble(
            (f" {printable(style.title[:24]):{title_width}} ", f"{style.ink} on {style.colour}"),
            f" {probabilities[node, likeliest[node]]:4.0%} ",
            (branch, "dim"),
            ("● ", style.colour),
            " ".join(shown),
        )
        if tree.left[node] != LEAF:
            if len(indent) > 2 * _DEEPEST_INDENT:
                indent = "… " + indent[-2 * _DEEPEST_INDENT + 2 :]
            pending.append((tree.right[node], indent + "└─", indent + "  "))
            pending.append((tree.left[node], indent + "├─", indent + "│ "))
