"""The card of a fitted model: its test scores beside those of the baselines, and its phrases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from sentitree.classify.draw.card import Card, CardTable
from sentitree.classify.fitting.baseline import (
    TFIDF,
    mean_vector_baseline,
    tfidf_baseline,
    with_baselines,
)
from sentitree.classify.fitting.blending import FittedBlend
from sentitree.classify.fitting.candidates import Candidate, TrainingSet, checkpointed, row_means
from sentitree.classify.fitting.table import SplitTable
from sentitree.classify.predict.calibration import with_temperature
from sentitree.classify.predict.class_phrases import class_phrases
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.classify.predict.scoring import blend_answers
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.models.base import Arrays, Vectors
from sentitree.nets.models.blend import Blend
from sentitree.nets.training.class_scores import macro_f1

_ROWS_FOR_PHRASES, _ROWS_AT_ONCE = 5_000, 250
_PHRASES_OF_A_CLASS = 8


def make_card(
    table: SplitTable,
    training: TrainingSet,
    test: Treebank,
    model: Blend,
    sources: Mapping[str, Vectors],
    candidates: Sequence[Candidate],
    blending: FittedBlend,
    notes: Sequence[str],
) -> Card:
    labels, gold, classes = training.labels, table.labels(table.test), table.classes
    train_texts, texts = ([row.text for row in rows] for rows in (table.train, table.test))

    def compute() -> tuple[dict[str, str], Arrays]:
        found = {TFIDF: tfidf_baseline(train_texts, labels, len(classes), table.folds, texts)}
        for name, vectors in sources.items():
            means, test_means = (row_means(own, vectors) for own in (training.trees, test))
            found[f"{name} + logistic regression"] = mean_vector_baseline(
                means, labels, len(classes), table.folds, test_means
            )
        return {k: own[1] for k, own in found.items()}, {k: own[0] for k, own in found.items()}

    chosen, answers = checkpointed(training.work / "baselines", compute)
    found = with_temperature(model.probabilities(test)[test.roots], blending.temperature)
    card = Card.of(f"A classifier for {Path(table.source).name}", texts, gold, found, classes)
    return replace(
        with_baselines(card, gold, found, {k: answers[k] for k in chosen}, labels),
        phrases=_phrase_table(table, training, model, blending.temperature),
        candidates=_candidate_table(candidates, blending),
        notes=[
            *table.notes,
            *notes,
            f"The temperature is {blending.temperature:.2f}.",
            *(f"{k} was tuned on the same folds: {chosen[k]}." for k in chosen),
        ],
    )


def _phrase_table(
    table: SplitTable, training: TrainingSet, model: Blend, temperature: float
) -> CardTable:
    places = range(0, len(table.train), -(-len(table.train) // _ROWS_FOR_PHRASES))

    def scored_rows() -> Iterator[ScoredTree]:
        for start in range(0, len(places), _ROWS_AT_ONCE):
            trees = training.rows(batch := places[start : start + _ROWS_AT_ONCE])
            found, parts = blend_answers(model, trees, temperature)
            for n, at in enumerate(batch):
                own = found[trees.offsets[n] : trees.offsets[n + 1]]
                text = table.train[at].text
                yield ScoredTree(trees.tree(n), own, table.classes, (), text, parts[n])

    in_favour = (own for own in class_phrases(scored_rows()) if own.weight > 0)
    rows = [
        [label, " · ".join(f"{p.phrase} ({p.rows:,})" for p in islice(own, _PHRASES_OF_A_CLASS))]
        for label, own in groupby(in_favour, key=lambda phrase: phrase.label)
    ]
    caption = (
        f"What spoke most for each class, summed over {len(places):,} training rows. "
        "In brackets: the rows with that phrase."
    )
    return CardTable("Top phrases", ["class", "phrases"], rows, words=2, caption=caption)


def _candidate_table(candidates: Sequence[Candidate], blending: FittedBlend) -> CardTable:
    names, gold = [*(candidate.name for candidate in candidates), "their sum"], blending.gold
    weights = [*(f"{weight:.2f}" for weight in blending.weights), ""]
    logits = [*blending.candidate_logits, blending.dev_logits]
    rows = [
        [name, f"{macro_f1(gold, own.argmax(axis=1)):.1f}", weight]
        for name, own, weight in zip(names, logits, weights, strict=True)
    ]
    caption = (
        "The model is a weighted sum of these smaller ones. Each is scored on "
        f"{len(gold):,} training rows, while they were held out from it."
    )
    return CardTable("Parts of the model", ["part", "macro-F1", "weight"], rows, caption=caption)
