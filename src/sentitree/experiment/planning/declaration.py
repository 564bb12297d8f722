"""What a study holds. It follows from the settings alone, and from no record."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from sentitree.core.errors import InputError
from sentitree.core.settings.base import as_list
from sentitree.core.settings.claims import OWN, Claim, parse_test
from sentitree.core.settings.loading import (
    PARAMS,
    extends_main,
    files_of,
    load_claims,
    preset_names,
    written_values,
)
from sentitree.core.settings.params import Params, RerunKind, Reruns
from sentitree.core.settings.registry import Models
from sentitree.core.settings.sources import EncoderSettings
from sentitree.experiment.analysis.words import analysis_words
from sentitree.experiment.planning import names
from sentitree.experiment.planning.grid import grid_searches
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.sweeps import refuse_past_the_limit
from sentitree.experiment.planning.variants import variant_searches
from sentitree.experiment.results import SETTINGS, ListedClaim, ListedTest, OtherStudy


@dataclass(frozen=True)
class Declaration:
    searches: list[Search]  # one for each model; its place here is its entry
    skipped: dict[str, str]  # variants that the study can't have, and why
    rerun_seeds: dict[RerunKind, dict[Search, int]]
    claims: list[ListedClaim]
    other_studies: list[OtherStudy]
    warnings: list[str]


def declare(params: Params, preset: str | None, models: Models) -> Declaration:
    """A mistake is named here, before any job. What a preset only inherits is no mistake."""
    try:
        return _declare(params, preset, models)
    except InputError as error:
        if not str(error).startswith(f"{PARAMS}: "):
            raise
        # The key may be written in either file.
        raise InputError(files_of(preset) + str(error).removeprefix(str(PARAMS))) from None


def _declare(params: Params, preset: str | None, models: Models) -> Declaration:
    inherited = written_values(None) if preset else {}
    inherited_variants = _inherited_variants(params, inherited.get("variants"))
    grid = grid_searches(params, models)
    variants, skipped = variant_searches(params, grid, inherited_variants, models)
    if not (searches := grid + variants):
        raise InputError(f"{PARAMS}: there is nothing to train, as every variant is skipped")
    if params.analyses and params.drnn:
        analysis_words(params.analyses)
    warnings = [
        f"variants.{name} is skipped: {why}"
        for name, why in skipped.items()
        if name not in inherited_variants
    ]

    def rerun_seeds(kind: RerunKind, section: Reruns | None) -> dict[Search, int]:
        if section is None:
            return {}
        named: dict[str, Search] = {}
        for name in dict.fromkeys([*(section.models or ()), *section.seeds_of]):
            if search := names.find(name, searches, f"{PARAMS}: {kind}"):
                named[name] = search
            elif names.among(name, skipped) or _lists(inherited.get(kind), name):
                continue
            elif names.is_grid_name(name, models):
                warnings.append(f"{kind} skips {name}, which is not in this study")
            else:
                hint = ". If an earlier release wrote this file, run `sentitree upgrade`"
                raise names.unknown_name(name, searches, f"{PARAMS}: {kind}", hint)
        chosen = [named[n] for n in section.models if n in named] if section.models else searches
        for name, search in named.items():
            if search not in chosen and not _lists(inherited.get(kind), name):
                warnings.append(f"{kind}.seeds_of skips {name}, which is not in {kind}.models")
        special = {named[n]: count for n, count in section.seeds_of.items() if n in named}
        seeds = {search: special.get(search, section.seeds) for search in chosen}
        refuse_past_the_limit(sum(seeds.values()))
        return seeds

    reruns = {kind: rerun_seeds(kind, getattr(params, kind)) for kind in get_args(RerunKind)}
    claims: list[ListedClaim] = []
    for index, entry in enumerate(params.claims):
        is_inherited = entry in as_list(inherited.get("claims"))
        for place, claim in load_claims(entry, f"claims[{index}]").items():
            listed = _listed(claim, place, searches, skipped, is_inherited)
            if not all(test.missing for test in listed.tests):
                _check_about(claim, place, models)
            if listed not in claims:  # Holm's correction would count it twice
                claims.append(listed)
    others = list(_other_studies(params, preset))
    warnings = [f"{files_of(preset)}: {warning}" for warning in warnings]
    return Declaration(searches, skipped, reruns, claims, others, warnings)


def _inherited_variants(params: Params, written: Any) -> set[str]:
    """Those of params.yaml, unless the preset makes one like another model."""
    if not isinstance(written, Mapping):
        return set()
    return {
        name
        for name, variant in params.variants.items()
        if isinstance(written.get(name), Mapping) and written[name].get("like") == variant.like
    }


def _lists(section: Any, name: str) -> bool:
    """Whether `folds` or `two_class`, as it is written, names this model."""
    if not isinstance(section, Mapping):
        return False
    return name in [*as_list(section.get("models")), *(section.get("seeds_of") or ())]


def _check_about(claim: Claim, place: str, models: Models) -> None:
    """A mistyped setting would differ in no two models, and leave the claim untested."""
    known = {"vectors", *(name for kind in models.values() for name in kind.model_fields)}
    known |= {f"encoder.{name}" for name in EncoderSettings.model_fields}
    for name in claim.about:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"{place}: about: {name} is not a setting of any model{hint}")


def _listed(
    claim: Claim, place: str, searches: list[Search], skipped: dict[str, str], is_inherited: bool
) -> ListedClaim:
    def listed(sentence: str) -> ListedTest:
        test, entries = parse_test(sentence), []
        for name in test.names:
            if search := names.find(name, searches, place):
                entries.append(searches.index(search))
            elif variant := names.among(name, skipped):
                return ListedTest(test, missing=f"{variant} is skipped: {skipped[variant]}")
            elif claim.source == OWN and not is_inherited:
                raise names.unknown_name(name, searches, place)
            else:
                return ListedTest(test, missing=f"{name} is not in this study")
        if len(set(entries)) < len(entries):
            raise InputError(f"{place} compares {test.names[0]} with itself")
        return ListedTest(test, tuple(entries))

    return ListedClaim(claim, tuple(map(listed, claim.tests)))


def _other_studies(params: Params, preset: str | None) -> Iterator[OtherStudy]:
    for name in params.see_also:
        if name not in preset_names():
            raise InputError(f"{PARAMS}: see_also: {name} is not a preset; add it, or remove it")
    for other in dict.fromkeys([None, *params.see_also]):
        if other != preset:
            written = written_values(other)
            title = written.get("title") or (f"The preset {other}" if other else "The main study")
            is_built = Path("results", other or "", SETTINGS).exists()
            yield OtherStudy(str(title), other, extends_main(other), is_built)
