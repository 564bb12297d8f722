"""Accuracy on single words, and on longer phrases.

Records count these by run and not by sentence. So an interval comes from the spread between
folds, each of which has sentences and runs of its own.
"""

from collections.abc import Sequence

import numpy as np
from pandas import DataFrame

from sentitree.experiment.report.cells import Row
from sentitree.experiment.report.study import FoldNumbers, Study
from sentitree.experiment.statistics.intervals import Estimate, mean_of_folds

BY_LENGTH = ("words", "phrases")
NEEDS_FOLDS = "records count words and phrases by run, so an interval needs the folds"


def accuracy_by_length(study: Study, side: Row, measure: str, folds: FoldNumbers) -> float | None:
    """The mean over seeds, and then over folds by their sentences."""
    if (scores := _by_fold(study, side, measure, folds)) is None:
        return None
    return float(np.average(scores.accuracy, weights=scores.sentences))


def contrast_by_length(
    study: Study, weights: Sequence[float], sides: Sequence[Row], measure: str, folds: FoldNumbers
) -> Estimate | None:
    """The sum of each side's accuracy times its weight. None without several folds."""
    found = (_by_fold(study, side, measure, folds) for side in sides)
    scores = [own for own in found if own is not None and len(own) > 1]
    if len(scores) < len(sides):
        return None
    combined = np.array(weights) @ np.array([own.accuracy for own in scores])
    return mean_of_folds(combined, scores[0].sentences.to_numpy())


def _by_fold(study: Study, side: Row, measure: str, folds: FoldNumbers) -> DataFrame | None:
    if (runs := study.scored_runs(side["setting"], measure, folds)) is None:
        return None
    columns = {f"test_{measure}": "accuracy", "test_sentences": "sentences"}
    return runs.groupby("fold")[list(columns)].mean().astype(float).rename(columns=columns)
