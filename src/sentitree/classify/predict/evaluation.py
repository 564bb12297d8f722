"""A stored model's scores on labelled rows, which it reads as `predict` does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentitree.classify.draw.card import Card
from sentitree.classify.predict.calibration import clipped_log, log_softmax, with_temperature
from sentitree.classify.predict.scoring import RowScorer
from sentitree.core.errors import InputError
from sentitree.core.progress import note_skipped, track
from sentitree.inputs.labels import is_sentiment_scale
from sentitree.inputs.rows.rows import Row, batched
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.treebank import NO_LABEL, Floats, Treebank
from sentitree.inputs.trees.variations import TWO_CLASSES
from sentitree.nets.parser.texts import has_words
from sentitree.nets.training.metrics import Scores, score

_NEUTRAL = 2


def evaluate_rows(
    scorer: RowScorer,
    rows: Sequence[Row],
    source: str,
    title: str,
    sides: Sequence[str | None] | None = None,
) -> tuple[Scores, Card | None]:
    """The treebank's three accuracies, and the card of the rows whose root has a label.

    With `sides`, one for each of the model's classes, the rows are negative or positive.
    """
    classes = scorer.classes if sides is None else TWO_CLASSES
    texts, trees, probabilities = _score_labelled(scorer, rows, source, classes)
    if sides is not None:
        probabilities = _by_side(probabilities, sides)
    gold = trees.label[trees.roots].astype(np.intp)
    card = None
    if len(labelled := np.flatnonzero(gold != NO_LABEL)):
        roots = with_temperature(probabilities[trees.roots[labelled]], scorer.temperature)
        card = Card.of(title, [texts[at] for at in labelled], gold[labelled], roots, classes)
    if is_sentiment_scale(classes):  # `binary` knows the scale by its numbers
        trees = replace(trees, classes=SENTIMENT_CLASSES)
    scores = score(trees, probabilities)
    if trees.label.max() <= _NEUTRAL:  # 1 may then mean positive, and `binary` takes it as negative
        scores["binary"] = None
    return scores, card


def _by_side(probabilities: Floats, sides: Sequence[str | None]) -> Floats:
    """The probability of each side, given that the text is not neutral."""
    is_on_side = np.array([[own == side for side in TWO_CLASSES] for own in sides], np.float32)
    return np.exp(log_softmax(clipped_log(probabilities @ is_on_side))).astype(np.float32)


def _score_labelled(
    scorer: RowScorer, rows: Sequence[Row], source: str, classes: Sequence[str]
) -> tuple[list[str], Treebank, Floats]:
    """The rows that get a label: their texts, labelled trees, and uncalibrated probabilities."""
    texts, trees, parts, empty = [], [], [], []
    batches = track(list(batched(rows)), f"scoring {source}")
    for answers in scorer.score_batches(batches, calibrated=False):
        for row, scored in answers:
            if scored is None:
                if not has_words(row):
                    empty.append(row.line)
                continue
            labels = [*scored.tree.labels[:-1], row.label]
            texts.append(row.text)
            trees.append(replace(scored.tree, labels=labels) if row.label else row.tree)
            parts.append(scored.probabilities)
    if len(empty) == len(rows):
        raise InputError(f"{rows[0].place}: the file holds no text")
    if not trees:
        raise InputError(
            f"{source}: all of the text is in a script that the model was not trained on; "
            "`sentitree fit --any-language` trains one on it"
        )
    note_skipped(source, empty, "text")
    return texts, Treebank.of(filter(None, trees), classes), np.concatenate(parts)
