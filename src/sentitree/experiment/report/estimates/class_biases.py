"""A control that trains nothing: a net with the borders between its classes moved."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame

from sentitree.core.store.records import record_path
from sentitree.experiment.report.study import ALL_FOLDS, NEUTRAL, OFFICIAL, Study, once
from sentitree.experiment.results import RECORDS
from sentitree.experiment.statistics.biases import likeliest_biases
from sentitree.experiment.statistics.intervals import Estimate, Folds, accuracy, asked_in, contrast
from sentitree.nets.training.run_records import RunRecord

Classes = NDArray[np.integer]
_LEAST_THOUSANDTHS = 0.25  # for a probability that the record rounds to 0


class BiasedPair(NamedTuple):
    first: str
    second: str
    difference: Estimate
    first_accuracy: float
    first_neutral: float | None  # the share of sentences that it calls so
    sentences: int
    seeds: int


@once
def with_class_biases(study: Study, first: int, second: int) -> list[BiasedPair]:
    """The second entry with biases against itself, and the first against that.

    Empty where the second's records have no probabilities.
    """
    rival, plain = sides = [study.model(first), study.model(second)]
    folds = ALL_FOLDS if study.have_folds(sides) else OFFICIAL
    rival_runs, plain_runs = (study.scored_runs(side["setting"], "root", folds) for side in sides)
    if rival_runs is None or plain_runs is None:
        return []
    moved = {run: said for run in plain_runs.run if (said := _with_biases(study, run)) is not None}
    plain_runs = plain_runs[plain_runs.run.isin(list(moved))]
    if plain_runs.fold.nunique() < rival_runs.fold.nunique():
        return []

    def tallies(runs: DataFrame, is_moved: bool, counted: int | None = None) -> Folds:
        """Of the right answers, or of those that name the class `counted`."""

        def of(run: str) -> list[NDArray[np.integer]]:
            own = study.answers_of(run, "test")
            said = moved[run] if is_moved else own.answer.to_numpy()
            asked = own.root_asked.to_numpy()
            return [asked * (said == (own.gold.to_numpy() if counted is None else counted)), asked]

        return [np.array(list(map(of, seeds))) for _, seeds in runs.groupby("fold").run]

    def neutral(runs: DataFrame, is_moved: bool) -> float | None:
        if NEUTRAL not in study.classes:
            return None
        return accuracy(*tallies(runs, is_moved, study.classes.index(NEUTRAL)))

    before, after = tallies(plain_runs, False), tallies(plain_runs, True)
    of_rival, biased = tallies(rival_runs, False), f"{plain['title']} with class biases"
    # The same runs on both sides, so their luck cancels run by run.
    gain = [np.stack([a[:, 0] - b[:, 0], a[:, 1]], 1) for a, b in zip(after, before, strict=True)]
    own, behind = contrast([1], [gain]), contrast((1, -1), [of_rival, after])
    basis = asked_in(after), min(map(len, after))
    return [
        BiasedPair(
            biased, plain["title"], own, accuracy(*after), neutral(plain_runs, True), *basis
        ),
        BiasedPair(
            rival["title"], biased, behind, accuracy(*of_rival), neutral(rival_runs, False), *basis
        ),
    ]


def _with_biases(study: Study, run: str) -> Classes | None:
    """The run's answers to the test sentences. None where its record has no probabilities."""
    thousandths = RunRecord.read(record_path(study.folder / RECORDS, run)).root_thousandths
    if not {"dev", "test"} <= set(thousandths):
        return None
    dev, test = (np.log(np.maximum(thousandths[s], _LEAST_THOUSANDTHS)) for s in ("dev", "test"))
    gold = study.answers_of(run, "dev").gold.to_numpy()
    return (test + likeliest_biases(dev[gold >= 0], gold[gold >= 0])).argmax(axis=1)
