"""Our preset `extended`, cut down to what a project's own study allows."""

from typing import Any, get_args

from sentitree.core.errors import InputError
from sentitree.core.settings.base import as_list
from sentitree.core.settings.loading import preset_names
from sentitree.core.settings.params import RerunKind, Variant
from sentitree.experiment.planning.variants import variant_searches
from sentitree.experiment.upgrading import ours
from sentitree.experiment.upgrading.study import Study


def extended_values(main: Study) -> dict[str, Any]:
    """It adds only what the main study lacks, and names only models that it then has."""
    values: dict[str, Any] = ours.values_of(ours.EXTENDED)
    values["see_also"] = [name for name in values["see_also"] if name in preset_names()]
    values["claims+"] = [c for c in values["claims+"] if c not in as_list(main.values["claims"])]
    baselines = [e for e in values["baselines"]["models+"] if not main.variants.find(_name_of(e))]
    values["baselines"] = {"models+": baselines} if baselines else None
    values["variants"] = _possible_variants(values["variants"], main)

    def is_in_study(name: str) -> bool:
        added = [*map(_name_of, baselines), *values["variants"]]
        return bool(main.variants.find(name)) or name in added

    for kind in get_args(RerunKind):
        section = values[kind]
        section["models"] = list(filter(is_in_study, section["models"]))
        if "seeds_of" in section:
            section["seeds_of"] = {n: c for n, c in section["seeds_of"].items() if is_in_study(n)}
        if main.values.get(kind) or not section["models"]:  # the project's own are inherited
            values[kind] = None
    return {key: value for key, value in values.items() if value}


def _name_of(baseline: str | dict[str, Any]) -> str:
    return baseline if isinstance(baseline, str) else baseline.get("name", baseline["model"])


def _possible_variants(variants: dict[str, Any], main: Study) -> dict[str, Any]:
    kept, searches = {}, list(main.variants.searches)
    for name, written in variants.items():
        source = written["change"].get("vectors")
        if source and (source not in main.params.downloads.files or source in main.params.vectors):
            continue
        params = main.params.model_copy(update={"variants": {name: Variant(**written)}})
        try:
            found, _ = variant_searches(params, searches, (), main.models)
        except InputError:  # the study has that name, or its model lacks that setting
            continue
        if found:
            kept[name] = written
            searches += found
    return kept
