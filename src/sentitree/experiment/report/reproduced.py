"""Whether each paper reproduced: our test figures beside theirs, and the verdicts on its claims."""

from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import fixed, records
from sentitree.experiment.report.study import MEASURE_NAMES, Study
from sentitree.experiment.report.verdicts import judged_claims

# The model and the measure that each paper leads with.
_HEADLINES = {
    published.DRNN_PAPER: (published.BEST_SHAPE, "root"),
    published.LINEAR_PAPER: ("h1L", "all"),
}


class Gap(NamedTuple):
    """A test figure of ours beside its published counterpart."""

    name: str
    title: str
    measure: str
    ours: Decimal
    theirs: Decimal
    source: str

    @property
    def points(self) -> Decimal:
        return self.ours - self.theirs

    @property
    def is_close(self) -> bool:
        return abs(self.points) <= published.FAR


class Reproduction(NamedTuple):
    paper: str
    gaps: list[Gap]  # of the paper's own models
    headline: Gap | None
    verdicts: Counter[str]

    @property
    def reply(self) -> str:
        close = sum(gap.is_close for gap in self.gaps)
        if 2 * close < len(self.gaps):
            return "No"
        is_whole = close == len(self.gaps) and set(self.verdicts) == {"holds"}
        return "Yes" if is_whole else "In part"


def gaps_of(study: Study) -> list[Gap]:
    """A baseline's published binary figure is of a two-class model, so ours is where it can."""
    if not study.has_published:
        return []
    two_class = study.summary[study.summary.part == "two_class"].set_index("setting").test_root
    found = []
    for model in records(study.family("drnn", "linear", "baseline")):
        for measure, name in MEASURE_NAMES.items():
            ours, theirs = model[f"test_{measure}"], published.figure(model["name"], measure)
            has_two_class = model["family"] == "baseline" and model["setting"] in two_class
            if measure == "binary" and has_two_class:
                ours, name = two_class[model["setting"]], "two-class"
            if theirs and ours is not None and (ours := fixed(ours)).is_finite():
                source = published.MODELS[model["name"]].source
                found.append(Gap(model["name"], model["title"], name, ours, theirs, source))
    return found


def reproductions(study: Study) -> list[Reproduction]:
    """Of the papers that the study has a model of."""
    found = []
    for paper, (name, measure) in _HEADLINES.items():
        if gaps := [gap for gap in gaps_of(study) if gap.source == paper]:
            led_with = (g for g in gaps if (g.name, g.measure) == (name, MEASURE_NAMES[measure]))
            verdicts = Counter(c.verdict for c in judged_claims(study) if c.stated.source == paper)
            found.append(Reproduction(paper, gaps, next(led_with, None), verdicts))
    return found
