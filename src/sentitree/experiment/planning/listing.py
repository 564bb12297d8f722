"""From a declared study to the flat list of its runs, as far as the choices on dev allow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.params import Params
from sentitree.core.settings.registry import Models
from sentitree.experiment.planning.choosing import Choice, ScoresOf, decide
from sentitree.experiment.planning.declaration import Declaration
from sentitree.experiment.planning.grid import under_other_conditions
from sentitree.experiment.planning.inputs import Inputs
from sentitree.experiment.planning.runs import Runs
from sentitree.experiment.planning.search import Search, seeded
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.planning.variants import following
from sentitree.experiment.results import ListedModel, ListedRun, Point


@dataclass(frozen=True)
class Listing:
    runs: list[ListedRun]
    choices: dict[Search, Choice]  # by the search as it is declared
    undecided: list[Search]


def list_runs(
    params: Params, declaration: Declaration, inputs: Inputs, runs: Runs, scores_of: ScoresOf
) -> Listing:
    """Each run also enters `runs`, which says whether it has to be trained."""
    entries = _entries(params, declaration)
    choices = _choose(entries, inputs.models, runs, scores_of)
    settings: dict[tuple[Search, int], int] = {}

    def listed(search: Search, candidate: int, seeds: Point, trees: Step) -> list[ListedRun]:
        return [
            ListedRun(
                record=source,
                trees=trees.path,
                entry=entries[search],
                vectors=inputs.source(search.vectors).name,
                setting=settings.setdefault((search, candidate), len(settings)),
                chosen=candidate == choices[search].chosen,
                shown=candidate == (choices[search].chosen or 0),
                part=search.part,
                train_fraction=search.fraction or max(params.data.train_fraction),
                encoder=search.encoder or params.encoder,
            )
            for source in seeds
        ]

    # A setting that lost on dev also shows the further seeds that a variant gives it.
    points = (point for choice in choices.values() for point in choice.points)
    longest = {point[0]: point for point in sorted(points, key=len)}
    found = []
    for search, choice in choices.items():
        for candidate, point in enumerate(choice.points):
            seeds = point if candidate == choice.chosen else longest[point[0]]
            found += listed(search, candidate, seeds, inputs.trees_at(search.fraction))

    for kind, counts in declaration.rerun_seeds.items():
        for fold, trees in inputs.trees_for(kind).items() if counts else ():
            for search, choice in choices.items():
                if search in counts and choice.chosen is not None:
                    seeds = runs.add(choice.search, seeded(choice.settings, counts[search]), trees)
                    again = listed(search, choice.chosen, seeds, trees)
                    found += [replace(run, part=kind, fold=fold) for run in again]
    return Listing(found, choices, [search for search in entries if search not in choices])


def _choose(
    searches: Iterable[Search], models: Models, runs: Runs, scores_of: ScoresOf
) -> dict[Search, Choice]:
    """Of those that can be decided. A variant waits for the model that it is like."""
    choices = {}
    settled: dict[Search, ModelSettings] = {}  # what a variant can start from
    for declared in searches:
        if declared.like and declared.like not in settled:
            continue
        search = following(declared, settled[declared.like], models) if declared.like else declared
        if choice := decide(search, runs, scores_of):
            choices[declared], settled[declared] = choice, choice.settings
        elif len(search.candidates) == 1:
            settled[declared] = search.candidates[0]
    return choices


def listed_models(declaration: Declaration) -> Iterator[ListedModel]:
    for search in declaration.searches:
        like = declaration.searches.index(search.like) if search.like else None
        description = search.variant.title if search.variant else None
        yield ListedModel(
            search.family, search.name, search.title, search.choosing_seeds, like, description or ""
        )


def first_runs(params: Params, declaration: Declaration, runs: Runs) -> list[Step]:
    """Each setting's first seed, with variants as they are declared. No record changes these."""
    searches = _entries(params, declaration)
    steps = (runs.step(search, each) for search in searches for each in search.candidates)
    return list(dict.fromkeys(steps))


def add_possible_runs(
    declaration: Declaration, listing: Listing, inputs: Inputs, runs: Runs
) -> None:
    """Make a step of every run that some outcome of the open choices would ask for."""
    winners = {search: [choice.settings] for search, choice in listing.choices.items()}
    for search in listing.undecided:
        outcomes = [search]
        if search.like:
            outcomes = [following(search, each, inputs.models) for each in winners[search.like]]
        winners[search] = [candidate for each in outcomes for candidate in each.candidates]
        for winner in winners[search]:
            for seed in seeded(winner, search.seeds.seeds):
                runs.step(search, seed)
            for kind, counts in declaration.rerun_seeds.items():
                for seed in seeded(winner, counts.get(search, 0)):
                    for trees in inputs.trees_for(kind).values():
                        runs.step(search, seed, trees)


def _entries(params: Params, declaration: Declaration) -> dict[Search, int]:
    """Every search, with its model's place. A variant has one source, and all training trees."""
    entries = {search: entry for entry, search in enumerate(declaration.searches)}
    for entry, search in enumerate(declaration.searches):
        if search.variant is None:
            entries |= dict.fromkeys(under_other_conditions(search, params), entry)
    return entries
