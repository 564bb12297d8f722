"""A sweep is a model's settings, some as lists. Its points are all their combinations."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_GRID_RUNS
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.params import Sweep
from sentitree.core.settings.registry import Models, model_settings

WITHOUT_MIDDLE = ("h1l", "h1nl")  # the linear nets that have one layer, in lower case


def points_of(sweep: Sweep, place: str, models: Models) -> tuple[ModelSettings, ...]:
    axes = _axes(sweep)
    for name in (name for name, values in axes.items() if not values):
        raise InputError(f"{PARAMS}: {place}.{name} is an empty list; give at least one value")
    if len(axes.get("seed", ())) > 1:  # the luckiest would win
        raise InputError(
            f"{PARAMS}: {place}.seed: seeds do not compete; give their number as seeds"
        )
    points = (dict(zip(axes, point, strict=True)) for point in product(*axes.values()))
    typed = (model_settings(str(p["model"]), p, str(PARAMS), place, models) for p in points)
    return tuple(dict.fromkeys(typed))


def sweep_of(points: Iterable[ModelSettings]) -> Sweep:
    """The sweep that gives these points. A setting that is a list needs another around it."""
    return {
        name: values if len(values) > 1 or isinstance(values[0], list) else values[0]
        for name, values in values_of(points).items()
    }


def values_of(points: Iterable[ModelSettings]) -> dict[str, list[Any]]:
    found: dict[str, dict[str, Any]] = {}
    for point in points:
        for name, value in point.model_dump(mode="json").items():
            found.setdefault(name, {})[repr(value)] = value
    return {name: list(values.values()) for name, values in found.items()}


def size_of(sweep: Sweep) -> int:
    """How many points it has at most, found without listing them."""
    return math.prod(map(len, _axes(sweep).values()))


def refuse_past_the_limit(runs: int) -> None:
    if runs > MAX_GRID_RUNS:
        raise InputError(
            f"{PARAMS}: the grid has {runs:,} runs, past the limit of {MAX_GRID_RUNS:,}; "
            "shorten its lists or lower its seeds"
        )


def _axes(sweep: Sweep) -> dict[str, list[Any]]:
    return {name: value if isinstance(value, list) else [value] for name, value in sweep.items()}
