"""What depth is worth: a regression over every setting of the deep nets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pandas import DataFrame, concat, get_dummies

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import joined, records
from sentitree.experiment.report.frames import swept_text
from sentitree.experiment.report.naming import differences
from sentitree.experiment.report.study import OFFICIAL, Study, once
from sentitree.experiment.statistics.intervals import Estimate, coefficient

DOUBLING = "twice the layers"
_SAME_SIZE = 1.1  # sizes within this ratio are too alike to be a term of the regression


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


def _terms(study: Study, nets: DataFrame) -> Iterator[DepthTerm]:
    """Doubling the depth, then each depth over the least. None where size can't be told from it."""
    if nets.depth.nunique() < 2:
        return
    models = [study.tallies(setting, "root", OFFICIAL) or [] for setting in nets.setting]
    depth, size = nets.depth.to_numpy(int), np.log2(nets.parameters.to_numpy(float))
    # Variants may each have another dropout rate without sweeping it.
    settings = [swept_text(net["swept"] | {"dropout": net["dropout"]}) for net in records(nets)]
    held = get_dummies(settings).to_numpy(float)
    if np.ptp(size) > np.log2(_SAME_SIZE):
        held = np.column_stack([held, size])
    if not (doubling := coefficient(np.log2(depth), held, models)):
        return
    # Equal scores leave a rounding error, which would count as a sure gain.
    doubling = doubling._replace(value=round(doubling.value, 9))
    basis = len(nets), int(nets.seeds.min()), joined(nets.vectors)
    yield DepthTerm(DOUBLING, doubling, *basis)
    least, *deeper = np.unique(depth).tolist()
    levels = (depth[:, None] == deeper).astype(float)
    for place, layers in enumerate(deeper):
        others = np.column_stack([held, np.delete(levels, place, axis=1)])
        if found := coefficient(levels[:, place], others, models):
            yield DepthTerm(f"{layers} layers over {least}", found, *basis, layers)
