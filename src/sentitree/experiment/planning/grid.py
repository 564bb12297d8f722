"""The searches of the sections drnn, linear, baselines and recipe."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.models import LinearVariant, ModelSettings, PretrainedSettings
from sentitree.core.settings.params import DrnnGrid, Params, Seeds, SharedSweep, Sweep
from sentitree.core.settings.registry import Models
from sentitree.experiment.planning.names import refuse_unfit_name
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.sweeps import (
    WITHOUT_MIDDLE,
    points_of,
    refuse_past_the_limit,
    size_of,
    sweep_of,
)
from sentitree.experiment.results import Family

Candidates = dict[str, tuple[ModelSettings, ...]]  # by the name of the row


def grid_searches(params: Params, models: Models) -> list[Search]:
    """Every section comes down to the same thing: a name, and the settings to try under it."""
    refuse_past_the_limit(_count_runs(params))
    sections: list[tuple[Family, Seeds, Candidates]] = []
    if drnn := params.drnn:
        sections.append(("drnn", drnn, dict(_shapes(drnn, models))))
    if linear := params.linear:
        _shared_points(linear, models)  # so that a mistake there is named under its own key
        named = _by_name("linear.sweeps", linear.sweeps, linear.shared, models)
        sections.append(("linear", linear, named))
    if baselines := params.baselines:
        named = _by_name("baselines.models", baselines.models, {}, models)
        sections.append(("baseline", baselines, named))
    if recipe := params.recipe:
        points = points_of(recipe.settings, "recipe.settings", models)
        sections.append(("recipe", recipe, {recipe.name: points}))
    return [
        Search(family, name, candidates, seeds, params.vectors[0])
        for family, seeds, named in sections
        for name, candidates in named.items()
    ]


def under_other_conditions(search: Search, params: Params) -> Iterator[Search]:
    """The same search on each further source of vectors, and on each smaller share of the trees."""
    if isinstance(search.candidates[0], PretrainedSettings):
        for source in params.vectors[1:]:
            yield replace(search, part="other_vectors", vectors=source)
    for fraction in sorted(set(params.data.train_fraction))[:-1]:
        yield replace(search, part="less_data", fraction=fraction)


def with_defaults(params: Params, models: Models) -> dict[str, Any]:
    """Every setting of the study, in the form of params.yaml."""
    values = params.model_dump(mode="json", exclude={"records"})
    if len(params.vectors) == 1:
        (values["vectors"],) = params.vectors
    for name, grid in (("drnn", params.drnn), ("linear", params.linear)):
        if grid:
            shared = sweep_of(_shared_points(grid, models))
            own = type(grid).model_fields
            values[name] |= {k: v for k, v in shared.items() if k not in (*own, "model")}
    sweeps = list(values["baselines"]["models"]) if params.baselines else []
    if params.recipe:
        sweeps.append(values["recipe"]["settings"])
    for sweep in sweeps:
        sweep |= sweep_of(points_of(_split_name(sweep, models)[1], "", models))
    for name, variant in params.variants.items():  # its defaults are those of another model
        values["variants"][name] = variant.model_dump(mode="json", exclude_unset=True)
    return values


def _shapes(grid: DrnnGrid, models: Models) -> Iterator[tuple[str, tuple[ModelSettings, ...]]]:
    if any(point.model != "drnn" for point in _shared_points(grid, models)):
        raise InputError(f"{PARAMS}: drnn.model should be drnn; list others in baselines.models")
    for depth, width in grid.all_shapes:
        sweep = {"model": "drnn", "depth": depth, "width": width, "dropout": sorted(grid.dropout)}
        yield f"{depth}×{width}", points_of(sweep | grid.shared, "drnn", models)


def _by_name(key: str, sweeps: list[Sweep], shared: Sweep, models: Models) -> Candidates:
    """The sweeps of one name, which by default is their model's, compete for one row."""
    found: Candidates = {}
    for index, given in enumerate(sweeps):
        place, (own_name, sweep) = f"{key}[{index}]", _split_name(given, models)
        # A shared middle does not reach the linear nets that have one layer.
        skipped = {"middle"} if sweep["model"].lower() in WITHOUT_MIDDLE else set()
        inherited = {name: value for name, value in shared.items() if name not in skipped}
        points = points_of(inherited | sweep, place, models)
        model = points[0].model
        _refuse_another_sections_model(model, own_name, key, place)
        name = model if own_name is None else own_name
        if name != model:
            refuse_unfit_name(name, f"{place}.name", models)
        earlier = found.get(name, ())
        if earlier and earlier[0].model != model:
            raise InputError(f"{PARAMS}: {place}.name: {name} names a {earlier[0].model} already")
        found[name] = tuple(dict.fromkeys(earlier + points))
    return found


def _refuse_another_sections_model(model: str, name: Any, key: str, place: str) -> None:
    is_linear, refusal = model in get_args(LinearVariant), f"{model} does not belong in {key}"
    if key == "linear.sweeps" and not is_linear:
        raise InputError(f"{PARAMS}: {place}: {refusal}")
    if key != "linear.sweeps" and is_linear and not name:
        raise InputError(f"{PARAMS}: {place}: {refusal}, unless it has a name")


def _split_name(sweep: Sweep, models: Models) -> tuple[Any, Sweep]:
    """The name of a sweep's row, and its settings. A plug-in may have a setting called name."""
    kind = {name.lower(): kind for name, kind in models.items()}.get(sweep["model"].lower())
    if kind and "name" in kind.model_fields:
        return None, sweep
    return sweep.get("name"), {key: value for key, value in sweep.items() if key != "name"}


def _shared_points(grid: SharedSweep, models: Models) -> tuple[ModelSettings, ...]:
    section, model = ("drnn", "drnn") if isinstance(grid, DrnnGrid) else ("linear", "h1Lh1")
    return points_of({"model": model} | grid.shared, section, models)


def _count_runs(params: Params) -> int:
    """An estimate, found without expanding the grid."""
    sizes: list[tuple[Seeds, int, int]] = []  # a section, its searches and their candidates
    if drnn := params.drnn:
        shapes = len(drnn.shapes or ()) + len(drnn.depth or ()) * len(drnn.width or ())
        sizes.append((drnn, shapes, shapes * len(drnn.dropout) * size_of(drnn.shared)))
    if linear := params.linear:
        sizes += [(linear, 1, size_of(linear.shared | sweep)) for sweep in linear.sweeps]
    if baselines := params.baselines:
        sizes += [(baselines, 1, size_of(sweep)) for sweep in baselines.models]
    if recipe := params.recipe:
        sizes.append((recipe, 1, size_of(recipe.settings)))
    sizes += [(variant, 1, size_of(variant.change)) for variant in params.variants.values()]
    runs = sum(
        points * (1 if own.finalists else min(own.choosing_seeds, own.seeds))
        + rows * (own.seeds - 1)
        for own, rows, points in sizes
    )
    return runs * (len(params.vectors) + len(params.data.train_fraction) - 1)
