"""On which sentences and phrases two models differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pandas import Series

from sentitree.experiment.report.cells import Row
from sentitree.experiment.report.estimates.by_length import accuracy_by_length, contrast_by_length
from sentitree.experiment.report.study import NEUTRAL, FoldNumbers, Study
from sentitree.experiment.statistics.intervals import Estimate, Folds, accuracy, contrast


class Share(NamedTuple):
    """Two models on one kind of sentence or phrase."""

    counted: str
    first: float
    second: float
    difference: Estimate | None  # None for words and phrases without folds


def breakdown(study: Study, sides: list[Row], folds: FoldNumbers) -> Iterator[Share]:
    def compared(kind: str, measure: str, counted: Sequence[Series] = ()) -> Iterator[Share]:
        pair: list[Folds] = [
            study.tallies(side["setting"], measure, folds, counted) or [] for side in sides
        ]
        if all(pair) and any(fold[0, 1].any() for fold in pair[0]):
            yield Share(kind, accuracy(*pair[0]), accuracy(*pair[1]), contrast((1, -1), pair))

    answers = study.answers
    yield from compared("all sentences", "root")
    yield from compared("binary: sentences that are not neutral", "binary")
    if reversed_ones := list(compared("binary: reversed sentences", "reversed")):
        yield from reversed_ones
        others = [answers[f"binary_{kind}"] * (1 - answers.reversed) for kind in ("right", "asked")]
        yield from compared("binary: the other sentences", "binary", others)
    if NEUTRAL in study.classes:
        is_neutral = answers.answer == study.classes.index(NEUTRAL)
        called = [answers.root_asked * is_neutral, answers.root_asked]
        yield from compared("share of sentences that it calls neutral", "root", called)
    yield from compared("all nodes", "all")
    for kind, measure in (("single words", "words"), ("phrases of two words or more", "phrases")):
        first, second = (accuracy_by_length(study, side, measure, folds) for side in sides)
        if first is not None and second is not None:
            difference = contrast_by_length(study, (1, -1), sides, measure, folds)
            yield Share(kind, first, second, difference)
