"""The card of a fitted model: its test scores beside those of the baselines, and its phrases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sentitree.classify.draw.card import Card, CardTable
from sentitree.classify.fitting.baseline import (
    TFIDF,
    mean_vector_baseline,
    tfidf_baseline,
    with_baselines,
)
from sentitree.classify.fitting.blending import FittedBlend
from sentitree.classify.fitting.candidates import Candidate, TrainingSet, checkpointed, row_means
from sentitree.classify.fitting.card_phrases import phrase_table
from sentitree.classify.fitting.table import SplitTable
from sentitree.classify.predict.calibration import with_temperature
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.models.base import Arrays, Vectors
from sentitree.nets.models.blend import Blend
from sentitree.nets.training.class_scores import macro_f1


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

    def compute() -> tuple[dict[str, Any], Arrays]:
        tfidf, setting = tfidf_baseline(train_texts, labels, len(classes), table.folds, texts)
        found, settings, sums = {TFIDF: tfidf}, {TFIDF: setting}, {}
        for source, vectors in sources.items():
            means, test_means = (row_means(own, vectors) for own in (training.trees, test))
            name = f"{source} + logistic regression"
            found[name], settings[name] = mean_vector_baseline(
                means, labels, len(classes), table.folds, test_means
            )
            sums[f"{source} and TF-IDF, added"] = found[name].plus(tfidf)
        dev_labels = np.concatenate([labels[fold.dev] for fold in table.folds])
        answers = {name: own.calibrated(dev_labels) for name, own in (found | sums).items()}
        return {"names": list(answers), "settings": settings}, answers

    record, answers = checkpointed(training.work / "baselines", compute)
    baselines = {name: answers[name] for name in record["names"]}
    found = with_temperature(model.probabilities(test)[test.roots], blending.temperature)
    card = Card.of(f"A classifier for {Path(table.source).name}", texts, gold, found, classes)
    return replace(
        with_baselines(card, gold, found, baselines, labels),
        phrases=phrase_table(table, training, model, blending.temperature),
        candidates=_candidate_table(candidates, blending),
        notes=[
            *table.notes,
            *notes,
            f"The temperature is {blending.temperature:.2f}.",
            *(f"{k} was tuned on the same folds: {own}." for k, own in record["settings"].items()),
            "A baseline that says “added” is the sum of two others' log-probabilities.",
            "The baselines are calibrated on those folds too, except the majority class.",
        ],
    )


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
