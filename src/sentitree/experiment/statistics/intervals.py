"""Intervals for a weighted sum of accuracies, with sentence and run as crossed random effects.

What a run gets right of a sentence has three random parts: the sentence's, which all of a model's
runs share; the run's, which all sentences share; and the rest. The rest shows both in the spread
between sentences and in that between runs, so their sum counts it twice:

    variance = (between sentences - rest) + between runs

A few runs tell their spread only roughly, so the interval is Student's, with Satterthwaite's
degrees of freedom.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

# (seeds, 2, sentences): how many answers were right, and how many were asked for.
Tallies = NDArray[np.number]
Folds = Sequence[Tallies]


class Estimate(NamedTuple):
    """In points of accuracy."""

    value: float
    standard_error: float
    freedom: float

    @property
    def interval(self) -> tuple[float, float]:
        """Of 95%."""
        reach = float(stdtrit(self.freedom, 0.975)) * self.standard_error
        return self.value - reach, self.value + reach

    def p_above(self, bound: float) -> float:
        """The one-sided p-value for the claim that the truth lies above `bound`."""
        if not self.standard_error:
            return 0.5 if self.value == bound else float(self.value < bound)
        return float(stdtr(self.freedom, (bound - self.value) / self.standard_error))


def contrast(weights: Sequence[float], models: Sequence[Folds]) -> Estimate:
    """The sum of each model's accuracy times its weight: (1, -1) gives a difference.

    Within a fold all models answer the same sentences. A sentence counts whole, with all its
    nodes, because errors within a tree go together.
    """
    right = asked = of_sentences = 0.0
    spreads: list[tuple[float, int]] = []  # variances, each with its degrees of freedom
    of_runs = 0.0
    for fold in zip(*models, strict=True):
        counted = fold[0][0, 1] > 0
        if not (sentences := int(counted.sum())):
            continue
        sizes = fold[0][0, 1, counted].astype(float)
        shares, freedom = sizes / sizes.sum(), max(sentences - 1, 1)
        combined = np.zeros(sentences)
        for weight, tallies in zip(weights, fold, strict=True):
            runs = weight * tallies[:, 0, counted].astype(float)  # (seeds, sentences)
            combined += (mean := runs.mean(axis=0))
            if (seeds := len(runs)) > 1:
                luck = (runs - mean).sum(axis=1)
                rest = runs - mean - np.outer(luck, shares)
                of_sentences -= (rest**2).sum() * sentences / freedom / (seeds * (seeds - 1))
                spreads.append(((luck**2).sum() / (seeds * (seeds - 1)), seeds - 1))
                of_runs += spreads[-1][0]
        between = ((combined - combined.sum() * shares) ** 2).sum() * sentences / freedom
        spreads.append((between, freedom))
        of_sentences += between
        right, asked = right + combined.sum(), asked + sizes.sum()
    variance = max(of_sentences, 0) + of_runs
    doubt = sum(spread**2 / freedom for spread, freedom in spreads)
    degrees = max(variance**2 / doubt, 1) if doubt else math.inf
    return Estimate(float(100 * right / asked), 100 * math.sqrt(variance) / asked, float(degrees))


def accuracy(*folds: Tallies) -> float:
    """The mean over seeds, in percent, of all folds' sentences."""
    right, asked = sum((tallies.sum(axis=2).mean(axis=0) for tallies in folds), np.zeros(2))
    return float(100 * right / asked)


def asked_in(folds: Folds) -> int:
    return sum(int(tallies[0, 1].sum()) for tallies in folds)


def mean_of_folds(values: NDArray[np.floating], sizes: NDArray[np.floating]) -> Estimate:
    """From one figure a fold, whose variance is taken to fall with the fold's size."""
    mean, freedom = float(np.average(values, weights=sizes)), len(values) - 1
    variance = np.average((values - mean) ** 2, weights=sizes) / freedom
    return Estimate(mean, math.sqrt(variance), freedom)


def coefficient_weights(
    term: NDArray[np.floating], others: NDArray[np.floating]
) -> list[float] | None:
    """For `contrast`: they give the coefficient of `term` (models,) in the least-squares fit of
    the accuracies to it and to `others` (models, columns). None where the others determine it."""
    own = unexplained(term, others)
    return (own / (own @ own)).tolist() if own @ own > 1e-9 else None


def unexplained(term: NDArray[np.floating], others: NDArray[np.floating]) -> NDArray[np.floating]:
    return term - others @ np.linalg.lstsq(others, term)[0]


def coefficient(
    term: NDArray[np.floating], others: NDArray[np.floating], models: Sequence[Folds]
) -> Estimate | None:
    weights = coefficient_weights(term, others)
    return contrast(weights, models) if weights else None
