"""Trees as HTML: an inline SVG each, in which pointing at a node shows its probabilities."""

import json
from collections.abc import Sequence
from importlib.resources import files
from itertools import accumulate

from markupsafe import Markup, escape
from rich.cells import cell_len

from sentitree.data.treebank import Floats
from sentitree.data.trees import LEAF, Tree, unescape
from sentitree.draw.palette import ClassStyle, class_styles
from sentitree.draw.terminal import printable
from sentitree.parser.bracketing import node_spans

# In pixels. The words are set in a monospace font, so their widths are known here.
_CHARACTER, _WORD_GAP, _LEVEL, _RADIUS = 8, 12, 26, 10
_LONGEST_LEGEND = 12

PAGE_END = "</main>\n</body>\n</html>\n"


def tree_assets() -> Markup:
    """The style and script that every tree of a page shares."""
    style, script = (
        (files("sentitree.draw") / name).read_text(encoding="utf-8")
        for name in ("trees.css", "trees.js")
    )
    return Markup(f"<style>\n{style}</style>\n<script>\n{script}</script>\n")


def page_start(title: str) -> Markup:
    """A page that needs no other file, up to where its trees go."""
    return Markup(
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<title>{title}</title>\n{assets}</head>\n"
        '<body class="sentitree-page">\n<main>\n<h1>{title}</h1>\n'
        "<p>Point at a node to see its phrase and probabilities.</p>\n"
    ).format(title=printable(title), assets=tree_assets())


def tree_html(tree: Tree, probabilities: Floats, classes: Sequence[str]) -> Markup:
    """One figure. `probabilities` is (nodes, classes), in the tree's own order."""
    styles = class_styles(classes)
    words = [printable(unescape(word)) for word in tree.words]
    verdict = int(probabilities[-1].argmax())
    legend = styles if len(styles) <= _LONGEST_LEGEND else []
    return Markup(
        '<figure class="sentitree" data-classes="{classes}">\n'
        '<figcaption>{chip} <span class="share">{share}</span> {sentence}</figcaption>\n'
        '<div class="drawing">{drawing}</div>\n<div class="legend">{legend}</div>\n</figure>\n'
    ).format(
        classes=json.dumps([[style.title, style.colour] for style in styles]),
        chip=_chip(styles[verdict]),
        share=f"{probabilities[-1, verdict]:.0%}",
        sentence=" ".join(words),
        drawing=_drawing(tree, words, probabilities, styles),
        legend=Markup(" ").join(map(_chip, legend)),
    )


def _chip(style: ClassStyle) -> Markup:
    chip = Markup('<span class="chip" style="background:{};color:{}">{}</span>')
    return chip.format(style.colour, style.ink, printable(style.title))


def _drawing(
    tree: Tree, words: Sequence[str], probabilities: Floats, styles: Sequence[ClassStyle]
) -> Markup:
    widths = [max(cell_len(word) * _CHARACTER, 2 * _RADIUS) + _WORD_GAP for word in words]
    edges, spans = [0, *accumulate(widths)], node_spans(tree)
    xs: list[int] = []
    heights: list[int] = []
    for left, right, (start, end) in zip(tree.left, tree.right, spans, strict=True):
        is_leaf = left == LEAF
        xs.append((edges[start] + edges[end] if is_leaf else xs[left] + xs[right]) // 2)
        heights.append(0 if is_leaf else 1 + max(heights[left], heights[right]))
    ys = [_RADIUS + 4 + (heights[-1] - height) * _LEVEL for height in heights]
    baseline = ys[0] + _RADIUS + 18

    # Initials tell the classes apart without colour, unless two classes share one.
    initials = [printable(style.title[:1]) for style in styles]
    if len(set(initials)) < len(initials):
        initials = [""] * len(initials)
    branches, nodes, labels = [], [], []
    for node, best in enumerate(probabilities.argmax(axis=1).tolist()):
        x, y, left, right = xs[node], ys[node], tree.left[node], tree.right[node]
        if left == LEAF:
            word = escape(words[spans[node][0]])
            labels.append(f'<text class="word" x="{x}" y="{baseline}">{word}</text>')
        else:
            branches.append(f"M{xs[left]} {ys[left]}V{y}H{xs[right]}V{ys[right]}")
        shares = " ".join(f"{share:.3f}" for share in probabilities[node].tolist())
        nodes.append(
            f'<g class="node" tabindex="0" data-span="{spans[node][0]} {spans[node][1]}" '
            f'data-p="{shares}"><circle cx="{x}" cy="{y}" r="{_RADIUS}" '
            f'fill="{styles[best].colour}"/><text x="{x}" y="{y + 4}" '
            f'fill="{styles[best].ink}">{escape(initials[best])}</text></g>'
        )
    size = f'width="{edges[-1]}" height="{baseline + 8}" viewBox="0 0 {edges[-1]} {baseline + 8}"'
    return Markup(f'<svg {size}><path d="{"".join(branches)}"/>{"".join(labels + nodes)}</svg>')
