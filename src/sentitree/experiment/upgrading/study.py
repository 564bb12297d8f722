"""From the settings of a study in an earlier release to those that declare the same runs."""

from dataclasses import replace
from itertools import product
from typing import Any, get_args

from sentitree.core.settings.base import as_list, validate
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.models import PretrainedSettings
from sentitree.core.settings.params import Params, RerunKind, Seeds, Sweep
from sentitree.core.settings.sources import CONTEXT_PREFIX, HUB_PREFIX, NO_VECTORS
from sentitree.experiment.planning import names
from sentitree.experiment.planning.grid import grid_searches, under_other_conditions
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.sweeps import points_of, sweep_of
from sentitree.experiment.planning.variants import variant_searches
from sentitree.experiment.results import setting_text
from sentitree.experiment.upgrading import earlier, ours
from sentitree.experiment.upgrading.claims import upgraded_claims
from sentitree.experiment.upgrading.recorded import Recorded
from sentitree.experiment.upgrading.variants import Variants, nearest

_RENAMED = {"all-200-epochs": "all-epochs"}
# Points of the grid that claims and the preset extended name: a model, and what picks the point.
_NAMED_POINTS: dict[str, tuple[str, Sweep]] = {
    "no-dropout": ("3×200", {"dropout": 0}),
    "runner-up": ("2×45", {"dropout": 0.1}),
    "h1L-10": ("h1L", {"width": 10}),
}


class Study:
    """params.yaml, or a preset with all that it inherits. `upgrade` rewrites `values`."""

    def __init__(self, values: dict[str, Any], preset: str | None, main: dict[str, Any]) -> None:
        """`main` is params.yaml as it is upgraded, or empty if this is params.yaml."""
        self.values, moved = earlier.split(values)
        self.notes: list[str] = []
        self._main, self._moved = main, earlier.typed(moved, str(PARAMS))
        # A study of contextual rows alone has nothing to train until they are variants.
        variants = self.values.get("variants") or {}
        stand_in = {"variants": {"deep": {"like": "deep"}} | variants}
        params = validate(Params, self.values | stand_in, str(PARAMS))
        declared = {name: own for name, own in params.variants.items() if name in variants}
        self.params = params.model_copy(update={"variants": declared})
        self._recorded = Recorded(self.params, preset)
        self.models = self._recorded.inputs.models
        self._grid = grid_searches(self.params, self.models)
        searches = self._grid + variant_searches(self.params, self._grid, variants, self.models)[0]
        inherited = {name: own for name, own in (main.get("variants") or {}).items() if own}
        self.variants = Variants(self.params, searches, self.models, inherited)
        self._rows = [search.name for search in searches]  # what `models: null` stood for
        self._renamed: dict[str, str] = {}  # by the plain name or title that a row had
        self._also_seeded: dict[str, list[str]] = {}  # by shape

    def upgrade(self) -> None:
        self._add_also_seeded()
        self._add_claimed_points()
        self._add_contextual()
        self._add_controls()
        self._add_ablations()
        variants = dict.fromkeys(self._main.get("variants") or ())  # null takes one away
        variants |= (self.values.get("variants") or {}) | self.variants.written
        if variants:
            self.values["variants"] = variants
        for kind in get_args(RerunKind):
            self._settle_reruns(kind)
        self._settle_claims()
        if "model" in self._moved.also_train:
            self.notes.append("also_train: to train the best run again, run `snakemake model`")

    def _add_also_seeded(self) -> None:
        """Where the section sweeps further settings, each combination had all seeds."""
        asked = {(f"{p.depth}×{p.width}", p.dropout) for p in self._moved.also_seeded}
        for shape in (search for search in self._grid if search.family == "drnn"):
            for point in shape.candidates:
                if (shape.name, rate := vars(point)["dropout"]) not in asked:
                    continue
                place = (shape.name, {"dropout": rate})
                known = [name for name, own in _NAMED_POINTS.items() if own == place]
                name = known[0] if known else f"dropout-{rate:g}-{shape.name}"
                title = f"{shape.name} at dropout {rate:g}"
                added = self.variants.add_fixed(name, sweep_of([point]), shape.seeds, shape, title)
                self._also_seeded.setdefault(shape.name, []).append(added.name)
        added_names = [name for own in self._also_seeded.values() for name in own]
        self._say("drnn.also_seeded is now the variants", added_names)

    def _add_claimed_points(self) -> None:
        """The papers' claims read these from the grid. Each keeps the seeds that it has."""
        if self.params.data.train != "sst":
            return
        for name in ("no-dropout", "h1L-10"):
            model, settings = _NAMED_POINTS[name]
            if self.variants.find(name) or not (like := self.variants.find(model)):
                continue
            points = [p for p in like.candidates if settings.items() <= vars(p).items()]
            if points:
                count = self._recorded.seeds_of(like, points[0]) or len(
                    like.runs_of(points[0], won=False)
                )
                title = ours.variants()[name]["title"]
                self.variants.add_fixed(name, sweep_of(points[:1]), Seeds(seeds=count), like, title)
                self.notes.append(f"the variant {name} names runs of {model} that a claim reads")

    def _add_contextual(self) -> None:
        if not (section := self._moved.contextual):
            return
        has_shares = len(set(self.params.data.train_fraction)) > 1
        if has_shares and not self.params.baselines:  # a variant trains on the largest alone
            entries = [{"name": row} | sweep for row, sweep in section.sweeps.items()]
            seeds = section.model_dump(include=set(Seeds.model_fields))  # none is inherited
            self.values["baselines"] = {"models": entries} | seeds
            for search in self._as_baselines(entries, section):
                self.variants.searches.append(search)
                self._keep_row(search, earlier.CONTEXTUAL_ROWS[search.name][0])
            self._say("contextual is now the entries of baselines.models", list(section.sweeps))
            return
        rows: dict[str, Search] = {}
        added = []
        for row, sweep in section.sweeps.items():
            title = earlier.CONTEXTUAL_ROWS[row][0]
            like = rows["deep"] if row in earlier.LIKE_DEEP else None
            rows[row] = self.variants.add_fixed(row, sweep, section, like, title)
            self._keep_row(rows[row], row, title)
            added.append(rows[row].name)
            if not isinstance(rows[row].candidates[0], PretrainedSettings):
                continue
            for source in self.params.vectors[1:]:
                short = source.rpartition("/")[2]
                other = self.variants.add_fixed(
                    f"{row}-on-{short}", sweep, section, rows[row], f"{title} on {short}", source
                )
                added.append(other.name)
        self._say("contextual is now the variants", added)
        if has_shares:
            self.notes.append("these train on the largest share of data.train_fraction alone")

    def _add_controls(self) -> None:
        if not (section := self.params.baselines) or not self._moved.controls:
            return
        sweeps: dict[str, list[Sweep]] = {}
        for sweep in self._moved.controls:
            sweeps.setdefault(self._as_baselines([sweep], section)[0].name, []).append(sweep)
        controls = self._as_baselines(self._moved.controls, section)
        controls = [control for control in controls if control.name not in self._rows]
        is_asked = "controls" in self._moved.also_train
        if not is_asked and not self._recorded.has_controls(controls, self.variants.searches):
            self._say("baselines.controls had no records, and is left out:", list(sweeps))
            return
        variants, entries = [], []
        for control in controls:
            own = sweeps[control.name]
            # Unlike a control or a variant, a baseline trains on every source and share.
            would_spread = any(under_other_conditions(control, self.params))
            if len(own) == 1 and (control.has_own_name or would_spread):
                variants.append(self._add_control(control).name)
                continue
            listed = self.values["baselines"]
            listed["models"] = as_list(listed["models"]) + [_shortest(sweep) for sweep in own]
            self.variants.searches.append(control)
            self._keep_row(control)
            entries.append(control.name)
            if would_spread:
                self.notes.append(f"{control.name} will also train on each other source and share")
        self._say("baselines.controls is now the variants", variants)
        self._say("baselines.models gains the controls", entries)

    def _add_control(self, control: Search) -> Search:
        """One of ours that is as we wrote it keeps the model that we compare it with."""
        name, sweep = _RENAMED.get(control.name, control.name), sweep_of(control.candidates)
        like, title = nearest(control.candidates, self.variants.searches), None
        known = ours.variants().get(name)
        if known and known["change"].items() <= sweep.items():
            like, title = self.variants.find(known["like"]) or like, known.get("title")
        if not like:
            sweep = {"model": sweep["model"]} | {
                key: value
                for key, value in sweep.items()
                if key in control.candidates[0].model_fields_set
            }
        added = self.variants.add_fixed(name, sweep, control.seeds, like, title)
        self._keep_row(added, control.name, control.title)
        return added

    def _add_ablations(self) -> None:
        recipe = next((search for search in self._grid if search.family == "recipe"), None)
        if not recipe:
            return
        source = self.params.vectors[0]
        is_file = source != NO_VECTORS and not source.startswith((HUB_PREFIX, CONTEXT_PREFIX))
        our_names = {own.get("title"): name for name, own in ours.variants().items()}
        added = []
        for ablation in self._moved.ablations:
            if set(ablation.change) == {"vector_dimensions"} and is_file:
                continue  # a vector file is used whole, so it never ran
            for title, change in _rows_of(ablation):
                sweep = sweep_of(recipe.candidates[:1]) | change
                points = points_of(sweep, "recipe.ablations", self.models)
                name = our_names.get(title, title)
                added.append(self.variants.add(name, change, points, Seeds(), recipe, title).name)
        self._say("recipe.ablations is now the variants", added)

    def _settle_reruns(self, kind: RerunKind) -> None:
        if not (section := getattr(self.params, kind)):
            return

        def rows_for(name: str) -> list[str]:
            search = self.variants.find(self._renamed.get(names.plain(name), name))
            if not search or search.name not in self._rows:
                return []
            also_seeded = self._also_seeded.get(search.name, []) if kind == "folds" else []
            is_renamed = names.plain(name) in self._renamed
            return [search.name if is_renamed else name, *also_seeded]

        models = list(dict.fromkeys(r for n in section.models or self._rows for r in rows_for(n)))
        if not models or not (kind in self._moved.also_train or self._recorded.has_reruns(kind)):
            del self.values[kind]
            if self._main.get(kind):
                self.values[kind] = None
            self.notes.append(f"{kind} had no records, and is left out")
            return
        written = self.values[kind]
        if section.models or len(models) < len(self.variants.searches):
            written["models"] = models
        elif (self._main.get(kind) or {}).get("models"):
            written["models"] = None
        if section.seeds_of:
            counts = section.seeds_of.items()
            written["seeds_of"] = {row: count for name, count in counts for row in rows_for(name)}
        self._say(f"{kind} stays, for", models)

    def _settle_claims(self) -> None:
        had = as_list(self.values.get("claims"))
        has_rows, has_grid = bool(self._moved.contextual), bool(self._grid)
        claims = upgraded_claims(had, self._renamed, self.variants, self._main, has_grid, has_rows)
        if claims != had:
            self.values["claims"] = claims
        known = had + as_list(self._main.get("claims"))
        self._say("claims gains", [claim for claim in claims if claim not in known])

    def _as_baselines(self, sweeps: list[Sweep], seeds: Seeds) -> list[Search]:
        params = validate(Params, {"baselines": {"models": sweeps}}, str(PARAMS))
        found = grid_searches(params, self.models)
        return [replace(each, seeds=seeds, vectors=self.params.vectors[0]) for each in found]

    def _keep_row(self, search: Search, *earlier_names: str) -> None:
        self._rows.append(search.name)
        for name in earlier_names:
            if names.plain(name) != names.plain(search.name):
                self._renamed[names.plain(name)] = search.name

    def _say(self, start: str, listed: list[str]) -> None:
        if listed:
            self.notes.append(f"{start} {', '.join(listed)}")


def _rows_of(ablation: earlier.Ablation) -> list[tuple[str, Sweep]]:
    """A list gave a row for each value, where a variant would choose among them."""
    axes = {key: own if isinstance(own, list) else [own] for key, own in ablation.change.items()}
    rows = []
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        swept = [f"{key}={setting_text(point[key])}" for key in axes if len(axes[key]) > 1]
        change = {key: [own] if isinstance(own, list) else own for key, own in point.items()}
        rows.append((" ".join([ablation.name, *swept]), change))
    return rows


def _shortest(sweep: Sweep) -> Sweep | str:
    return str(sweep["model"]) if len(sweep) == 1 else sweep
