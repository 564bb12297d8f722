"""Writing variants that have the same runs as the settings that they replace."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any

from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.params import Params, Seeds, Sweep
from sentitree.core.settings.registry import Models
from sentitree.experiment.planning import names
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.sweeps import points_of, sweep_of

Written = dict[str, Any]  # a variant, as in params.yaml


class Variants:
    def __init__(
        self,
        params: Params,
        searches: Sequence[Search],
        models: Models,
        inherited: Mapping[str, Written],
    ) -> None:
        """`inherited` are the variants that params.yaml hands to a preset."""
        self.written: dict[str, Written] = {}
        self.searches = list(searches)  # the study's, with those that are added here
        self._vectors, self._models, self._inherited = params.vectors[0], models, inherited

    def find(self, name: str) -> Search | None:
        return next(
            (s for s in self.searches if names.plain(name) in map(names.plain, (s.name, s.title))),
            None,
        )

    def add_fixed(
        self,
        name: str,
        sweep: Sweep,
        seeds: Seeds,
        like: Search | None = None,
        title: str | None = None,
        vectors: str | None = None,
    ) -> Search:
        """A variant that tries the points of `sweep`, whichever setting wins for `like`."""
        points = points_of(sweep, f"variants.{name}", self._models)
        change = change_between(like, points) if like else dict(sweep)
        # A preset can't take a key out of an inherited change, so it gives that key its own value.
        inherited = self._inherited.get(name, {}).get("change", {})
        change = {key: v for key, v in sweep_of(points).items() if key in inherited} | change
        if vectors:
            change["vectors"] = vectors
        return self.add(name, change, points, seeds, like, title)

    def add(
        self,
        wanted: str,
        change: Sweep,
        points: tuple[ModelSettings, ...],
        seeds: Seeds,
        like: Search | None,
        title: str | None,
    ) -> Search:
        name = self._free_name(wanted, change)
        inherited = self._inherited.get(name, {})
        written = {"title": title, "like": like.name if like else None, "change": change}
        written = {key: v for key, v in written.items() if v is not None or key in inherited}
        implied = like.seeds if like else Seeds()
        for key, value in seeds.model_dump(include=set(Seeds.model_fields)).items():
            matters = key == "seeds" or len(points) > 1
            if key in inherited or (matters and value != getattr(implied, key)):
                written[key] = value
        self.written[name] = written
        # Later variants that are like it inherit what is written, not what was left unsaid.
        own = implied.model_copy(update={k: written[k] for k in Seeds.model_fields if k in written})
        self.searches.append(Search("variant", name, points, own, self._vectors))
        return self.searches[-1]

    def _free_name(self, wanted: str, changed: Collection[str]) -> str:
        stem = re.sub(r"[^\w×.+-]+", "-", wanted).strip("-")[:48]
        if not stem[:1].isalpha():
            stem = f"variant-{stem}".rstrip("-")
        if stem.lower() in map(str.lower, self._models):
            stem += "-variant"
        for number in count(1):
            name = f"{stem}-{number}" if number > 1 else stem
            inherited = self._inherited.get(name, {}).get("change", {})
            if not self.find(name) and all(key in changed for key in inherited):
                break
        return name


def change_between(like: Search, points: Sequence[ModelSettings]) -> Sweep:
    """The settings in which the points differ from `like`, and all that it chooses on dev."""
    start, choices = sweep_of(like.candidates[:1]), sweep_of(like.candidates)
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in sweep_of(points).items()
        if key not in start or not value == start[key] == choices[key]
    }


def nearest(points: Sequence[ModelSettings], searches: Sequence[Search]) -> Search | None:
    """The search of the same model from which the fewest settings have to change."""
    model = points[0].model.removeprefix("balanced-")
    alike = [search for search in searches if search.candidates[0].model == model]
    return min(alike, key=lambda search: len(change_between(search, points)), default=None)
