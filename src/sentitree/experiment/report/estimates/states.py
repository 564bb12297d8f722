"""What the analyses of one net's states found: Irsoy and Cardie's Figure 3 and Table 2."""

from typing import NamedTuple

from pandas import DataFrame

from sentitree.experiment.analysis.analysis_records import AnalysesRecord
from sentitree.experiment.report.study import Study, once
from sentitree.experiment.statistics.intervals import Estimate, accuracy, contrast

ORIGIN = ("shape", "dropout", "seed", "vectors")  # the columns that name that net
_SHARED = {"share_a_word": "a word", "share_the_label": "the label"}


class Agreement(NamedTuple):
    """How many of a layer's neighbours share something with their query."""

    shared: str
    layer: int
    share: float
    queries: int
    over_first_layer: Estimate | None
    under_top_layer: Estimate


@once
def analysis_rows(study: Study, part: str) -> DataFrame:
    """The rows of one part of the analyses, each with the run that made it."""
    if study.results.analyses is None or study.results.analysed is None:
        return DataFrame()
    run = study.run(study.results.analysed)
    run["shape"] = f"{run['depth']}×{run['width']}"
    rows = getattr(AnalysesRecord.read(study.folder / study.results.analyses), part)
    return DataFrame(rows, dtype=object).assign(**{key: run[key] for key in (*ORIGIN, "depth")})


@once
def agreements(study: Study) -> list[Agreement]:
    if (counts := analysis_rows(study, "agreement")).empty:
        return []
    layers, found = dict(list(counts.groupby("layer"))), []
    for column, shared in _SHARED.items():
        tallies = [[own[[column, "neighbors"]].to_numpy(int).T[None]] for own in layers.values()]
        for (layer, own), tally in zip(layers.items(), tallies, strict=True):
            gain = None if tally is tallies[0] else contrast((1, -1), [tally, tallies[0]])
            gap = contrast((1, -1), [tallies[-1], tally])
            found.append(Agreement(shared, layer, accuracy(*tally), len(own), gain, gap))
    return found
