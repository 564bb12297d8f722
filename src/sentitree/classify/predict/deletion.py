"""The phrases that decided: those whose deletion costs a row's label the most."""

from collections.abc import Callable, Sequence

from sentitree.classify.draw.alignment import Span
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.inputs.rows.rows import Row, batched
from sentitree.inputs.trees.tree import LEAF, Tree

_TRIED = 5  # each costs one more pass over the row

Score = Callable[[Sequence[Row]], Sequence[ScoredTree | None]]


def deciding_phrases(answers: Sequence[ScoredTree | None], score: Score) -> list[list[str]]:
    """For each row, its phrases for the label, the strongest first.

    The heaviest are ranked by what `score` says of the row without them. The rest follow by weight.
    """
    heaviest = [own.phrases_for_label if own else [] for own in answers]
    trials = [
        (at, own, span)
        for at, own in enumerate(answers)
        if own and len(heaviest[at]) > 1
        for span in heaviest[at][:_TRIED]
    ]
    shortened = (_row_without(own, span) for _, own, span in trials)
    rescored = (found for rows in batched(shortened) for found in score(rows))
    left: list[dict[Span, float]] = [{} for _ in answers]  # the label's probability without each
    for (at, own, span), found in zip(trials, rescored, strict=True):
        left[at][span] = found.probabilities[-1, own.label] if found else 0
    phrases = []
    for own, tried, spans in zip(answers, left, heaviest, strict=True):
        ranked = [*sorted(tried, key=tried.__getitem__), *spans[len(tried) :]]
        phrases.append(list(map(own.phrasing.written, ranked)) if own else [])
    return phrases


def _row_without(scored: ScoredTree, span: Span) -> Row:
    """Raw text is parsed anew. A tree that the user gave keeps its other branches."""
    place = f"the row without {scored.phrasing.written(span)!r:.40}"
    if scored.text is None:
        tree = tree_without(scored.tree, span)
        return Row(place, " ".join(tree.words), tree=tree)
    text, (start, end) = scored.phrasing.text, scored.phrasing.characters(span)
    return Row(place, f"{text[:start]} {text[end:]}")


def tree_without(tree: Tree, span: Span) -> Tree:
    """A node that loses one child gives way to the other. `span` must leave a word."""
    left: list[int] = []
    right: list[int] = []
    moved: list[int | None] = []  # each node's place in the new tree
    words = 0
    for old_left, old_right in zip(tree.left, tree.right, strict=True):
        if old_left == LEAF:
            children = [] if span[0] <= words < span[1] else [LEAF, LEAF]
            words += 1
        else:
            children = [at for at in (moved[old_left], moved[old_right]) if at is not None]
        if len(children) == 2:
            moved.append(len(left))
            left.append(children[0])
            right.append(children[1])
        else:
            moved.append(children[0] if children else None)
    return Tree([*tree.words[: span[0]], *tree.words[span[1] :]], left, right, [None] * len(left))
