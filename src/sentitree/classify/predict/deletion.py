"""The phrases that decided: those whose deletion costs a row's label the most."""

from collections.abc import Callable, Mapping, Sequence

from sentitree.classify.draw.alignment import Span
from sentitree.classify.predict.scored_tree import ScoredTree, without_overlaps
from sentitree.inputs.rows.rows import Row, batched
from sentitree.inputs.trees.tree import LEAF, Tree

_TRIED = 5  # each costs one more pass over the row
_LEAST_COST_OF_A_WORD = 0.05  # in probability, to join the first phrase; chosen on dev rows

Score = Callable[[Sequence[Row]], Sequence[ScoredTree | None]]


def deciding_phrases(answers: Sequence[ScoredTree | None], score: Score) -> list[list[str]]:
    """For each row, its phrases for the label, the strongest first.

    The heaviest are ranked by what `score` says of the row without them, and the rest follow by
    weight. The first then takes in the words on one side, if deleting those too costs enough.
    """
    rows = [own for own in answers if own and own.phrases_for_label]
    costs = _deletion_costs({own: own.phrases_for_label[:_TRIED] for own in rows}, score)
    ranked = {own: sorted(costs[own], key=costs[own].__getitem__, reverse=True) for own in rows}
    wider = _deletion_costs({own: own.phrasing.widened(ranked[own][0]) for own in rows}, score)
    phrases: dict[ScoredTree | None, list[str]] = {}
    for own in rows:
        best = ranked[own][0]
        first = _best_for_its_length(own, {best: costs[own][best], **wider[own]})
        spans = without_overlaps([first, *ranked[own], *own.phrases_for_label[_TRIED:]])
        phrases[own] = list(map(own.phrasing.written, spans))
    return [phrases.get(own, []) for own in answers]


def _deletion_costs(
    spans: Mapping[ScoredTree, Sequence[Span]], score: Score
) -> dict[ScoredTree, dict[Span, float]]:
    """The probability that a row's label loses without each span: all, if no word is left."""
    costs = {
        own: dict.fromkeys(tried, float(own.probabilities[-1, own.label]))
        for own, tried in spans.items()
    }
    trials = [
        (own, span) for own in spans for span in spans[own] if span != (0, len(own.tree.words))
    ]
    shortened = (_row_without(own, span) for own, span in trials)
    rescored = (found for rows in batched(shortened) for found in score(rows))
    for (own, span), found in zip(trials, rescored, strict=True):
        if found:
            costs[own][span] -= float(found.probabilities[-1, own.label])
    return costs


def _best_for_its_length(scored: ScoredTree, costs: Mapping[Span, float]) -> Span:
    def worth(span: Span) -> float:
        return costs[span] - _LEAST_COST_OF_A_WORD * len(scored.phrasing.written(span).split())

    return max(costs, key=worth)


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
