"""From params.yaml to the settings of every run."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, get_args

from sentitree.errors import InputError
from sentitree.limits import MAX_GRID_RUNS
from sentitree.report.results import Family, OwnClaim
from sentitree.settings.claims import comparison_in
from sentitree.settings.loading import PARAMS
from sentitree.settings.models import DrnnSettings, LinearSettings, LinearVariant, ModelSettings
from sentitree.settings.params import DrnnGrid, Params, Sweep
from sentitree.settings.registry import Models, model_settings
from sentitree.settings.sources import CONTEXT_PREFIX, HUB_PREFIX

_SOURCE = str(PARAMS)
_CONTEXTUAL_TITLES = {
    "deep": "Deep DRNN",
    "one_layer": "One-layer DRNN",
    "tree_lstm": "Tree-LSTM",
    "balanced": "DRNN on balanced trees",
    "mean": "Mean of the leaves",
}


@dataclass(frozen=True)
class Contest:
    """Candidates that train with one seed. The best on dev then gets the other seeds."""

    family: Family
    name: str
    candidates: tuple[ModelSettings, ...]
    seeds: int
    also_seeded: tuple[ModelSettings, ...] = ()  # these get all seeds, whether or not they win

    @property
    def title(self) -> str:
        if self.family == "contextual":
            return _CONTEXTUAL_TITLES[self.name]
        if self.family == "baseline":
            return self.candidates[0].title or self.name
        return f"{self.name} (our recipe)" if self.family == "recipe" else self.name

    def runs_of(self, candidate: ModelSettings, *, won: bool) -> list[ModelSettings]:
        seeded = won or len(self.candidates) == 1 or candidate in self.also_seeded
        seeds = range(candidate.seed, candidate.seed + (self.seeds if seeded else 1))
        return [candidate.model_copy(update={"seed": seed}) for seed in seeds]


def contests(params: Params, models: Models) -> list[Contest]:
    _refuse_past_the_limit(_count_runs(params))
    found = list(_drnn(params.drnn)) if params.drnn else []
    if linear := params.linear:
        shared = linear.model_dump(include=set(LinearSettings.model_fields), exclude_unset=True)
        found += _sweeps("linear", "linear.sweeps", linear.sweeps, linear.seeds, shared, models)
    if baselines := params.baselines:
        found += _sweeps(
            "baseline", "baselines.models", baselines.models, baselines.seeds, {}, models
        )
    if recipe := params.recipe:
        found.append(Contest("recipe", recipe.name, (recipe.settings,), recipe.seeds))
    if study := params.contextual:
        for row, sweep in study.sweeps.items():
            points = _points(sweep, {}, f"contextual.{row}", models)
            found.append(Contest("contextual", row, tuple(dict.fromkeys(points)), study.seeds))
    return found


def ablations(params: Params) -> Iterator[tuple[str, ModelSettings]]:
    if (recipe := params.recipe) is None:
        return
    for index, ablation in enumerate(recipe.ablations):
        is_table = params.vectors.startswith((HUB_PREFIX, CONTEXT_PREFIX))
        if set(ablation.change) == {"vector_dimensions"} and not is_table:
            continue  # a vector file is used whole, so this would change nothing
        values = recipe.settings.model_dump() | ablation.change
        place = f"recipe.ablations[{index}].change"
        yield ablation.name, model_settings("drnn", values, _SOURCE, place)


def own_claims(params: Params, grid: list[Contest]) -> Iterator[OwnClaim]:
    """Each side is a row of the tables, by its name or its title."""

    def plain(name: str) -> str:
        return name.casefold().replace("×", "x").replace(" ", "")

    rows = {plain(n): i for i, each in enumerate(grid) for n in (each.title, each.name)}
    for index, sentence in enumerate(params.claims):
        first, relation, second, measure = comparison_in(sentence)
        place = f"{_SOURCE}: claims[{index}]"
        for name in (name for name in (first, second) if plain(name) not in rows):
            names = ", ".join(contest.name for contest in grid)
            raise InputError(f"{place}: {name} is not in the grid, which has {names:.400}")
        if rows[plain(first)] == rows[plain(second)]:
            raise InputError(f"{place} compares {first} with itself")
        yield OwnClaim(sentence, rows[plain(first)], relation, rows[plain(second)], measure)


def with_defaults(params: Params, models: Models) -> dict[str, Any]:
    """Every setting, in the form of params.yaml. `records` says only where runs came from."""
    values = params.model_dump(mode="json", exclude={"records"})
    for sweep in (values["baselines"] or {}).get("models", ()):
        first = {name: axis[0] for name, axis in _axes(sweep).items()}
        typed = model_settings(sweep["model"], first, known=models).model_dump(mode="json")
        # In a sweep a list is an axis, so a setting that is a list needs one around it.
        sweep |= {k: [v] if isinstance(v, list) else v for k, v in typed.items() if k not in sweep}
    return values


def label(settings: ModelSettings) -> str:
    """A run in a few words, for progress messages."""
    shown = ("depth", "width", "middle", "dropout", "seed")
    values = {name: getattr(settings, name, None) for name in shown}
    return " ".join(
        [settings.model, *(f"{k}={v:g}" for k, v in values.items() if isinstance(v, int | float))]
    )


def _drnn(grid: DrnnGrid) -> Iterator[Contest]:
    shared = grid.model_dump(include=set(DrnnSettings.model_fields))
    favoured = {(point.depth, point.width, point.dropout) for point in grid.also_seeded}
    for depth, width in grid.all_shapes:
        candidates = {
            rate: DrnnSettings(**shared | {"depth": depth, "width": width, "dropout": rate})
            for rate in sorted(grid.dropout)
        }
        seeded = tuple(candidates[rate] for rate in candidates if (depth, width, rate) in favoured)
        yield Contest("drnn", f"{depth}×{width}", tuple(candidates.values()), grid.seeds, seeded)


def _sweeps(
    family: Family,
    key: str,
    sweeps: list[Sweep],
    seeds: int,
    shared: Mapping[str, Any],
    models: Models,
) -> list[Contest]:
    """One contest for each model, among the settings of all its sweeps."""
    by_model: dict[str, dict[ModelSettings, None]] = {}
    for index, sweep in enumerate(sweeps):
        place = f"{key}[{index}]"
        for settings in _points(sweep, shared, place, models):
            if (settings.model in get_args(LinearVariant)) != (family == "linear"):
                raise InputError(f"{_SOURCE}: {place}: {settings.model} does not belong in {key}")
            by_model.setdefault(settings.model, {})[settings] = None
    return [Contest(family, name, tuple(points), seeds) for name, points in by_model.items()]


def _points(
    sweep: Sweep, shared: Mapping[str, Any], place: str, models: Models
) -> Iterator[ModelSettings]:
    axes = _axes(sweep)
    for name in (name for name, values in axes.items() if not values):
        raise InputError(f"{_SOURCE}: {place}.{name} is an empty list; give at least one value")
    for point in product(*axes.values()):
        values = {**shared, **dict(zip(axes, point, strict=True))}
        if sweep["model"].lower() in ("h1l", "h1nl") and "middle" not in sweep:
            values.pop("middle", None)  # shared, but these have one layer
        yield model_settings(sweep["model"], values, _SOURCE, place, models)


def _axes(sweep: Sweep) -> dict[str, list[Any]]:
    return {name: value if isinstance(value, list) else [value] for name, value in sweep.items()}


def _count_runs(params: Params) -> int:
    """An upper bound, found without expanding the grid."""
    runs = params.recipe.seeds + len(params.recipe.ablations) if params.recipe else 0
    if drnn := params.drnn:
        shapes = len(drnn.shapes or ()) + len(drnn.depth or ()) * len(drnn.width or ())
        runs += shapes * len(drnn.dropout) + (shapes + len(drnn.also_seeded)) * (drnn.seeds - 1)
    groups = [(params.linear.sweeps, params.linear.seeds)] if params.linear else []
    groups += [(params.baselines.models, params.baselines.seeds)] if params.baselines else []
    if study := params.contextual:
        groups.append((list(study.sweeps.values()), study.seeds))
    for sweeps, seeds in groups:
        runs += sum(math.prod(map(len, _axes(sweep).values())) + seeds - 1 for sweep in sweeps)
    return runs


def _refuse_past_the_limit(runs: int) -> None:
    if runs > MAX_GRID_RUNS:
        raise InputError(
            f"{_SOURCE}: the grid has {runs:,} runs, past the limit of {MAX_GRID_RUNS:,}; "
            "shorten its lists or lower its seeds"
        )
