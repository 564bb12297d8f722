"""What depth is worth: a regression over every setting of the deep nets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pandas import DataFrame, concat, get_dummies

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import joined, records
from sentitree.experiment.report.frames import swept_text
from sentitree.experiment.report.naming import differences
from sentitree.experiment.report.study import OFFICIAL, Study, once
from sentitree.experiment.statistics.intervals import (
    Estimate,
    Folds,
    coefficient,
    coefficient_weights,
    contrast,
    unexplained,
)

DOUBLING = "twice the layers"
_SAME_SIZE = 1.1  # sizes within this ratio are too alike to be a term of the regression
_ABOUT_EQUAL = 1.25  # within this one, size is left out where the grid can't tell it from depth
_LEAST_LEFT = 0.25  # of depth's variance, once size is held fixed; with less, it can't


class DepthTerm(NamedTuple):
    term: str
    estimate: Estimate
    settings: int
    seeds: int  # the fewest that a setting has
    vectors: str
    depth: int | None = None  # where the term is one depth against the least


@once
def depth_terms(study: Study) -> list[DepthTerm]:
    """Over all shapes, then within each of the paper's groups, then on each other source."""
    scored = study.summary[study.summary.test_root.notna()]
    own = scored[(scored.family == "drnn") & (scored.part == "grid")]
    terms = list(_terms(study, own))
    if study.has_published:
        shape = own.name.replace(published.MATCHED_SHAPES)
        for title, shapes in published.SHAPE_GROUPS.items():
            if not shape.isin(shapes).all():
                terms += _doubling(study, own[shape.isin(shapes)], f"among the {title.lower()}")
    for source, nets in _on_other_vectors(study, scored).groupby("source", sort=False):
        terms += _doubling(study, nets, f"on {source}")
        terms += _between_sources(study, own, nets, str(source))
    return terms


def _on_other_vectors(study: Study, scored: DataFrame) -> DataFrame:
    """The shapes on each further source, and variants that are a shape on other vectors."""
    variants = scored[scored.like.notna() & (scored.part == "grid")]
    is_shape = [
        (like := study.model(row["like"]))["family"] == "drnn"
        and set(differences(row, like)) - {"dropout"} == {"vectors"}
        for row in records(variants)
    ]
    shapes = scored[(scored.family == "drnn") & (scored.part == "other_vectors")]
    return concat([shapes, variants.loc[is_shape]])


def _doubling(study: Study, nets: DataFrame, where: str) -> list[DepthTerm]:
    found = next(_terms(study, nets), None)
    return [found._replace(term=f"{DOUBLING}, {where}")] if found else []


def _between_sources(
    study: Study, own: DataFrame, others: DataFrame, source: str
) -> Iterator[DepthTerm]:
    """The study's own vectors at the settings that another source has, and the difference."""
    key = ["depth", "width", "dropout"]
    alike = own.merge(others[key].drop_duplicates(), on=key)
    if len(alike) != len(others):
        return
    ours, theirs = (_doubling_weights(nets) for nets in (alike, others))
    if ours and theirs:
        if len(alike) < len(own):
            yield from _doubling(study, alike, f"at those settings on {study.vectors}")
        both = concat([alike, others])
        gap = contrast([*ours, *(-weight for weight in theirs)], _tallies(study, both))
        yield DepthTerm(f"{DOUBLING}, {study.vectors} minus {source}", gap, *_basis(both))


def _held(nets: DataFrame) -> NDArray[np.floating] | None:
    """The columns of what is held fixed. None where the shapes can't tell depth from size."""
    # Variants may each have another dropout rate without sweeping it.
    settings = [swept_text(net["swept"] | {"dropout": net["dropout"]}) for net in records(nets)]
    held = get_dummies(settings).to_numpy(float)
    size, depth = (np.log2(nets[name].to_numpy(float)) for name in ("parameters", "depth"))
    if np.ptp(size) <= np.log2(_SAME_SIZE):
        return held
    with_size = np.column_stack([held, size])
    if unexplained(depth, with_size).var() >= _LEAST_LEFT * unexplained(depth, held).var():
        return with_size
    return held if np.ptp(size) <= np.log2(_ABOUT_EQUAL) else None


def _doubling_weights(nets: DataFrame) -> list[float] | None:
    if nets.depth.nunique() < 2 or (held := _held(nets)) is None:
        return None
    return coefficient_weights(np.log2(nets.depth.to_numpy(int)), held)


def _tallies(study: Study, nets: DataFrame) -> list[Folds]:
    return [study.tallies(setting, "root", OFFICIAL) or [] for setting in nets.setting]


def _basis(nets: DataFrame) -> tuple[int, int, str]:
    return len(nets), int(nets.seeds.min()), joined(nets.vectors)


def _terms(study: Study, nets: DataFrame) -> Iterator[DepthTerm]:
    """Doubling the depth, then each depth over the least."""
    if not (weights := _doubling_weights(nets)) or (held := _held(nets)) is None:
        return
    models, depth = _tallies(study, nets), nets.depth.to_numpy(int)
    doubling = contrast(weights, models)
    # Equal scores leave a rounding error, which would count as a sure gain.
    doubling = doubling._replace(value=round(doubling.value, 9))
    basis = _basis(nets)
    yield DepthTerm(DOUBLING, doubling, *basis)
    least, *deeper = np.unique(depth).tolist()
    levels = (depth[:, None] == deeper).astype(float)
    for place, layers in enumerate(deeper):
        others = np.column_stack([held, np.delete(levels, place, axis=1)])
        if found := coefficient(levels[:, place], others, models):
            yield DepthTerm(f"{layers} layers over {least}", found, *basis, layers)
