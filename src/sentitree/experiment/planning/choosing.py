"""Choosing on dev: the finalists of a search, its winner, and the best of some runs."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from sentitree.core.settings.models import ModelSettings
from sentitree.experiment.planning.runs import Runs
from sentitree.experiment.planning.search import Search
from sentitree.experiment.results import Point
from sentitree.nets.training.metrics import Scores, mean_on_dev

Candidate = TypeVar("Candidate")
ScoresOf = Callable[[Path], dict[str, Scores] | None]


class Choice(NamedTuple):
    search: Search
    points: tuple[Point, ...]  # of each candidate
    chosen: int | None  # among the candidates; None where all diverged at once

    @property
    def settings(self) -> ModelSettings:
        """Those that stand for the model: the winner's, or the first where there is none."""
        return self.search.candidates[self.chosen or 0]

    @property
    def seeds(self) -> Point:
        return self.points[self.chosen or 0]


def rank_on_dev(
    candidates: Mapping[Candidate, tuple[Point, str]], scores_of: ScoresOf
) -> list[Candidate] | None:
    """Each candidate has its seeds, and the measure to judge their mean on.

    The best comes first, and ties go to the first listed. A candidate whose runs all diverged at
    once is left out. None while a run is still to be trained.
    """
    means = {}
    for candidate, (seeds, measure) in candidates.items():
        scores = [found for found in map(scores_of, seeds) if found is not None]
        if len(scores) < len(seeds):
            return None
        if (mean := mean_on_dev(scores, measure)) is not None:
            means[candidate] = mean
    return sorted(means, key=means.__getitem__, reverse=True)


def decide(search: Search, runs: Runs, scores_of: ScoresOf) -> Choice | None:
    """Plan the search's runs as far as their scores allow. None until it has a winner."""

    def points(
        finalists: Sequence[ModelSettings], winner: ModelSettings | None = None
    ) -> dict[ModelSettings, Point]:
        return {
            each: runs.add(
                search, search.runs_of(each, won=each == winner, is_finalist=each in finalists)
            )
            for each in search.candidates
        }

    def rank(finalists: Sequence[ModelSettings], seeds: int) -> list[ModelSettings] | None:
        own = points(finalists if seeds > 1 else ())
        judged = {each: (own[each][:seeds], each.select_on) for each in own if each in finalists}
        return rank_on_dev(judged, scores_of)

    finalists: Sequence[ModelSettings] = search.candidates
    if search.picks_finalists:
        if (by_first_seed := rank(finalists, 1)) is None:
            return None
        finalists = by_first_seed[: search.seeds.finalists]
    if (ranking := rank(finalists, search.choosing_seeds)) is None:
        return None
    winner = next(iter(ranking), None)
    chosen = None if winner is None else search.candidates.index(winner)
    return Choice(search, tuple(points(finalists, winner).values()), chosen)
