"""On which sentences and phrases two models differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pandas import Series

from sentitree.experiment.report.cells import Row
from sentitree.experiment.report.study import NEUTRAL, FoldNumbers, Study
from sentitree.experiment.statistics.intervals import Estimate, Folds, accuracy, contrast


class Share(NamedTuple):
    """Two models on one kind of sentence or phrase."""

    counted: str
    first: float
    second: float
    difference: Estimate | None  # None where the records count by run, and not by sentence


def breakdown(study: Study, sides: list[Row], folds: FoldNumbers) -> Iterator[Share]:
    def tallies(measure: str, counted: Sequence[Series] = ()) -> list[Folds]:
        return [study.tallies(side["setting"], measure, folds, counted) or [] for side in sides]

    def compared(counted: str, pair: list[Folds]) -> Iterator[Share]:
        if all(pair) and asked_in(pair[0]):
            yield Share(counted, accuracy(*pair[0]), accuracy(*pair[1]), contrast((1, -1), pair))

    if not all(roots := tallies("root")):
        return
    answers = study.answers
    right, asked = answers.root_right, answers.root_asked
    yield from compared("all sentences", roots)
    yield from compared("binary: sentences that are not neutral", tallies("binary"))
    for name, has in (("“but”", answers.has_but), ("a negation", answers.has_negation)):
        yield from compared(f"sentences with {name}", tallies("root", (right * has, asked * has)))
    is_hard = answers.has_but | answers.has_negation
    share = asked_in(tallies("root", (right, asked * is_hard))[0]) / asked_in(roots[0])
    if 0 < share < 1:
        weight = is_hard / share - (1 - is_hard) / (1 - share)
        pair = tallies("root", (right * weight, asked))
        yield from compared("“but” or a negation, minus the rest", pair)
    if NEUTRAL in study.classes:
        is_neutral = answers.answer == study.classes.index(NEUTRAL)
        pair = tallies("root", (asked * is_neutral, asked))
        yield from compared("share of sentences that it calls neutral", pair)
    yield from compared("all nodes", tallies("all"))
    for counted, column in (
        ("single words", "test_words"),
        ("phrases of two words or more", "test_phrases"),
    ):
        first, second = (mean_over_folds(study, side, column, folds) for side in sides)
        if not np.isnan(first - second):
            yield Share(counted, first, second, None)


def asked_in(folds: Folds) -> int:
    return sum(int(tallies[0, 1].sum()) for tallies in folds)


def mean_over_folds(study: Study, side: Row, column: str, folds: FoldNumbers) -> float:
    """The mean over seeds, and then over folds by their sentences."""
    runs = study.scored_runs(side["setting"], "root", folds)
    assert runs is not None
    by_fold = runs.groupby("fold")[[column, "test_sentences"]].mean().astype(float)
    return float(np.average(by_fold[column], weights=by_fold.test_sentences))
