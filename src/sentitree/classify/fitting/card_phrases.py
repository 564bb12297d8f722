"""The card's top phrases: those that spoke for a class again and again, with their counts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from sentitree.classify.draw.card import CardTable
from sentitree.classify.draw.terminal import printable
from sentitree.classify.fitting.candidates import TrainingSet
from sentitree.classify.fitting.table import SplitTable
from sentitree.classify.predict.class_phrases import ClassPhrase, class_phrases
from sentitree.classify.predict.phrasing import plain_form
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.classify.predict.scoring import blend_answers
from sentitree.inputs.rows.rows import Row
from sentitree.nets.models.blend import Blend

_MOST_ROWS, _ROWS_AT_ONCE = 5_000, 250
_PHRASES_OF_A_CLASS = 8
_FEWEST_ROWS = 2


def phrase_table(
    table: SplitTable, training: TrainingSet, model: Blend, temperature: float
) -> CardTable:
    places = range(0, len(table.train), -(-len(table.train) // _MOST_ROWS))

    def scored_rows() -> Iterator[ScoredTree]:
        for start in range(0, len(places), _ROWS_AT_ONCE):
            trees = training.rows(batch := places[start : start + _ROWS_AT_ONCE])
            found, parts = blend_answers(model, trees, temperature)
            for n, at in enumerate(batch):
                own = found[trees.offsets[n] : trees.offsets[n + 1]]
                text = table.train[at].text
                yield ScoredTree(trees.tree(n), own, table.classes, (), text, parts[n])

    rows = recurring_phrases(class_phrases(scored_rows()), [table.train[at] for at in places])
    caption = (
        f"What spoke most for each class, and more than once, in {len(places):,} training rows. "
        "“3 of 4” means that 4 of those rows contain the phrase, and 3 of them have that label."
    )
    return CardTable("Top phrases", ["class", "phrases"], rows, words=2, caption=caption)


def recurring_phrases(phrases: Iterable[ClassPhrase], rows: Sequence[Row]) -> list[list[str]]:
    """Each class, and its heaviest phrases that recur.

    They are counted in the texts: as evidence, a phrase is often part of a longer one.
    """
    texts = [(printable(plain_form(row.text)), printable(row.label)) for row in rows]

    def counted(own: Iterable[ClassPhrase]) -> Iterator[str]:
        for label, phrase, _, _ in own:
            pattern = _as_whole_words(phrase)
            labels = [name for text, name in texts if phrase in text and pattern.search(text)]
            if labels.count(label) >= _FEWEST_ROWS:
                yield f"{phrase} ({labels.count(label):,} of {len(labels):,})"

    recurring = (own for own in phrases if own.weight > 0 and own.rows >= _FEWEST_ROWS)
    cells = (
        [label, " · ".join(islice(counted(own), _PHRASES_OF_A_CLASS))]
        for label, own in groupby(recurring, key=lambda phrase: phrase.label)
    )
    return [[label, listed] for label, listed in cells if listed]


def _as_whole_words(phrase: str) -> re.Pattern[str]:
    before = r"\b" if phrase[0].isalnum() else ""
    after = r"\b" if phrase[-1].isalnum() else ""
    return re.compile(before + re.escape(phrase) + after)
