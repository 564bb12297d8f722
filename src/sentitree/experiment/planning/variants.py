"""Variants: models of the study with something changed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from sentitree.core.errors import InputError
from sentitree.core.settings.base import validate
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.models import ModelSettings, PretrainedSettings
from sentitree.core.settings.params import Params, Seeds, Variant
from sentitree.core.settings.registry import Models
from sentitree.core.settings.sources import EncoderSettings
from sentitree.core.settings.vector_source import VectorSource
from sentitree.experiment.planning import names
from sentitree.experiment.planning.search import Search
from sentitree.experiment.planning.sweeps import WITHOUT_MIDDLE, points_of, sweep_of


def variant_searches(
    params: Params, grid: Sequence[Search], inherited: Collection[str], models: Models
) -> tuple[list[Search], dict[str, str]]:
    """Each after the model that it is like, and by name why the others are skipped.

    No choice is made yet, so each starts from that model's first candidate.
    """
    found: list[Search] = []
    skipped: dict[str, str] = {}
    for name, variant in _in_order(params.variants):
        place, known = f"{PARAMS}: variants.{name}", [*grid, *found]
        names.refuse_unfit_name(name, f"variants.{name}", models)
        if names.find(name, known, place):
            raise InputError(f"{place}: the study has another model of that name; rename one")
        like = names.find(variant.like, known, place) if variant.like else None
        if variant.like and not like:
            is_name = names.among(variant.like, skipped) or names.is_grid_name(variant.like, models)
            if not is_name and name not in inherited:
                raise names.unknown_name(variant.like, known, f"{place}.like")
            skipped[name] = f"it is like {variant.like}, which is not in this study"
            continue
        search = _search(name, variant, like, params, models)
        is_used_whole = VectorSource.parse(search.vectors).kind in ("file", "spacy")
        if set(variant.change) == {"vector_dimensions"} and is_used_whole:
            skipped[name] = "it changes only vector_dimensions, and a vector file is used whole"
        else:
            found.append(search)
    return found, skipped


def following(search: Search, winner: ModelSettings, models: Models) -> Search:
    """The variant's search, given the setting that won for the model that it is like."""
    assert search.variant
    return replace(search, candidates=_candidates(search.name, search.variant, winner, models))


def _search(
    name: str, variant: Variant, like: Search | None, params: Params, models: Models
) -> Search:
    candidates = _candidates(name, variant, like.candidates[0] if like else None, models)
    if "vectors" in variant.change and not isinstance(candidates[0], PretrainedSettings):
        raise InputError(
            f"{PARAMS}: variants.{name}.change.vectors: {candidates[0].model} reads no pretrained "
            "vectors"
        )
    own_seeds = variant.model_dump(include=set(Seeds.model_fields), exclude_unset=True)
    seeds = (like.seeds if like else Seeds()).model_copy(update=own_seeds)
    vectors = variant.change.get("vectors", like.vectors if like else params.vectors[0])
    encoder = like.encoder if like else None
    if "encoder" in variant.change:
        place = f"variants.{name}.change.encoder"
        is_encoder = VectorSource.parse(vectors).kind == "encoder"
        if not (is_encoder and isinstance(candidates[0], PretrainedSettings)):
            raise InputError(f"{PARAMS}: {place}: this variant reads no encoder")
        encoder = _changed(encoder or params.encoder, variant.change["encoder"], place)
    return Search(
        "variant", name, candidates, seeds, vectors, variant=variant, like=like, encoder=encoder
    )


def _changed(start: EncoderSettings, change: object, place: str) -> EncoderSettings:
    given = validate(EncoderSettings, change, str(PARAMS), place)
    return start.model_copy(update=given.model_dump(exclude_unset=True))


def _candidates(
    name: str, variant: Variant, start: ModelSettings | None, models: Models
) -> tuple[ModelSettings, ...]:
    """Another model keeps those settings of `start` that it has too."""
    change = {k: value for k, value in variant.change.items() if k not in ("vectors", "encoder")}
    kept = sweep_of([start]) if start else {}
    for model, kind in models.items():
        if model.lower() == change.get("model", "").lower():
            kept = {key: value for key, value in kept.items() if key in kind.model_fields}
    if change.get("model", "").lower() in WITHOUT_MIDDLE:
        kept.pop("middle", None)
    return points_of(kept | change, f"variants.{name}.change", models)


def _in_order(variants: dict[str, Variant]) -> Iterator[tuple[str, Variant]]:
    """As they are written, but none before the variant that it is like."""
    by_plain_name = {names.plain(name): name for name in variants}
    likes = {name: by_plain_name.get(names.plain(v.like or "")) for name, v in variants.items()}
    try:
        TopologicalSorter({name: [like] for name, like in likes.items()}).prepare()
    except CycleError as error:
        circle = " is like ".join(reversed(error.args[1]))
        raise InputError(f"{PARAMS}: variants: {circle}; start one from another model") from None
    ordered: dict[str, Variant] = {}
    for name in variants:
        line = [name]
        while (like := likes[line[-1]]) and like not in ordered:
            line.append(like)
        ordered |= {each: variants[each] for each in reversed(line)}
    return iter(ordered.items())
