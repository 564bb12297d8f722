"""A paired bootstrap over sentences and seeds, for the difference of two accuracies."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
EQUAL_WITHIN = 1  # points

# (seeds, 2, sentences): how many answers were right, and how many were asked for.
Tallies = NDArray[np.int64]
Verdict = Literal["holds", "contradicted", "undecided"]


class Difference(NamedTuple):
    """In points, with its 95% percentile interval."""

    estimate: float
    low: float
    high: float


class Bootstrap:
    """Both sides see the same resampled sentences, and each resamples its own seeds.

    A sentence is drawn whole, with all its nodes, because errors within a tree go together.
    The draws are fixed, so an interval does not depend on which other pairs are compared.
    """

    def __init__(self, sentences: int) -> None:
        rng = np.random.default_rng(0)
        # (resamples, sentences): how often each is drawn. Sums of counts are exact in float32.
        self._draws = np.empty((RESAMPLES, sentences), np.float32)
        for row in self._draws:
            row[:] = np.bincount(rng.integers(sentences, size=sentences), minlength=sentences)

    def difference(self, first: Tallies, second: Tallies | float) -> Difference:
        """`first` minus `second`, which may be a fixed accuracy."""
        estimate, resampled = accuracy(first), self._accuracies(first, side=1)
        if isinstance(second, np.ndarray):
            estimate, resampled = estimate - accuracy(second), resampled - self._accuracies(second)
        else:
            estimate, resampled = estimate - second, resampled - second
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        return Difference(estimate, low, high)

    def _accuracies(self, tallies: Tallies, side: int = 2) -> NDArray[np.float64]:
        seeds = len(tallies)
        counts = np.vstack([tallies[:, 0], tallies[0, 1]]).astype(np.float32)
        totals = (self._draws @ counts.T).astype(np.float64)  # right for each seed, then asked
        drawn = np.random.default_rng(side).integers(seeds, size=(RESAMPLES, seeds))
        return 100 * np.take_along_axis(totals, drawn, axis=1).mean(axis=1) / totals[:, seeds]


def accuracy(tallies: Tallies) -> float:
    """The mean over seeds, in percent."""
    return float(100 * tallies[:, 0].sum() / tallies[:, 1].sum())


def verdict_on_beats(low: float, high: float) -> Verdict:
    return "holds" if low > 0 else "contradicted" if high < 0 else "undecided"


def verdict_on_equals(low: float, high: float) -> Verdict:
    if low >= -EQUAL_WITHIN and high <= EQUAL_WITHIN:
        return "holds"
    return "contradicted" if low > EQUAL_WITHIN or high < -EQUAL_WITHIN else "undecided"
