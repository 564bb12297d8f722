"""The two papers' claims and the user's own, each put to a paired bootstrap on the test split."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import numpy as np
from pandas import DataFrame

from sentitree.analysis.bootstrap import Bootstrap, accuracy, verdict_on_beats, verdict_on_equals
from sentitree.report import published
from sentitree.report.study import MEASURE_NAMES, Setting, Study, divergence_notes
from sentitree.report.table import Row, cell_text, fixed, noted

_WITH_DROPOUT = f"{published.DROPOUT_SHAPE} with dropout"
_WITHOUT_DROPOUT = f"{published.DROPOUT_SHAPE} without dropout"
_NARROW_WIDTH = 10
_NARROW = f"h1L at d = {_NARROW_WIDTH}"
_THRESHOLD = "80%"
OWN = "your own"  # in place of a paper


class Pair(NamedTuple):
    paper: str
    claim: str
    first: str
    second: str
    measure: str = "root"
    relation: str = "beats"


def _pairs() -> list[Pair]:
    deep, linear, best = published.DRNN_PAPER, published.LINEAR_PAPER, published.BEST_SHAPE
    helps = [("2×45", "1×50"), ("2×45", "1×67"), (best, "1×340"), (best, "1×366")]
    hurts = [("2×45", "3×40"), (best, "5×157")]
    return [
        *(Pair(deep, "Depth helps at about equal size", *pair) for pair in helps),
        *(Pair(deep, "Too much depth hurts", *pair) for pair in hurts),
        Pair(deep, "Dropout helps", _WITH_DROPOUT, _WITHOUT_DROPOUT),
        Pair(deep, "One layer of the DRNN beats the tanh RNN", "1×340", "rnn"),
        *(
            Pair(deep, "The paper's best DRNN beats each baseline", best, baseline)
            for baseline in published.DRNN_BASELINES
        ),
        *(
            Pair(linear, "Each variant beats VecAvg, RNN and MV-RNN", variant, baseline, "all")
            for variant in published.LINEAR_VARIANTS
            for baseline in ("vecavg", "rnn", "mvrnn")
        ),
        *(Pair(linear, "h1L beats its ReLU control", "h1L", "h1nL", m) for m in ("all", "root")),
        *(
            Pair(linear, "h1L is as good as RNTN, within a point", "h1L", "rntn", measure, "equals")
            for measure in ("all", "root")
        ),
        Pair(linear, f"h1L passes 80 at d = {_NARROW_WIDTH}", _NARROW, _THRESHOLD, "all"),
    ]


PAIRS = _pairs()
_COLUMNS = (
    *("paper", "claim", "first", "relation", "second", "measure", "first_seeds", "second_seeds"),
    *("first_accuracy", "second_accuracy", "difference", "low", "high", "verdict"),
    *("published_difference", "vectors", "note"),
)


def claims(study: Study) -> DataFrame:
    """One row for each of the papers' pairs that the grid has, and then the user's."""
    sides = _sides(study)
    # The threshold is a figure of the treebank, and means nothing on other data.
    known = {*sides, _THRESHOLD} if study.has_published else set(sides)
    applies = (study.has_published or study.is_synthetic) and "test" in study.splits
    cases = [(p, sides) for p in PAIRS if applies and p.first in known and p.second in known]
    for own in study.results.claims:
        first, second = study.contenders[own.first], study.contenders[own.second]
        pair = Pair(OWN, own.sentence, first.title, second.title, own.measure, own.relation)
        cases.append((pair, {first.title: first.shown, second.title: second.shown}))
    return judged(study, cases)


def judged(study: Study, cases: Sequence[tuple[Pair, dict[str, Setting]]]) -> DataFrame:
    """A row for each pair, given with the settings that its names stand for."""
    bootstrap = cache(lambda: Bootstrap(study.splits["test"]))
    return study.table(_COLUMNS, [_judge(study, bootstrap, *case) for case in cases])


def _sides(study: Study) -> dict[str, Setting]:
    sides = {each.name: each.shown for each in study.contenders if each.family != "recipe"}
    net, linear = (
        study.family("drnn").get(published.DROPOUT_SHAPE),
        study.family("linear").get("h1L"),
    )
    nets, widths = net.candidates if net else [], linear.candidates if linear else []
    for name, measure, candidates in (
        (_WITH_DROPOUT, "root", [each for each in nets if each.settings.dropout > 0]),
        (_WITHOUT_DROPOUT, "root", [each for each in nets if each.settings.dropout == 0]),
        (_NARROW, "all", [each for each in widths if each.settings.width == _NARROW_WIDTH]),
    ):
        chosen = [each for each in candidates if each in sides.values()]
        if candidates:
            sides[name] = max(chosen or candidates, key=lambda each: each.first_seed(measure) or -1)
    return sides


def _judge(
    study: Study, bootstrap: Callable[[], Bootstrap], pair: Pair, sides: dict[str, Setting]
) -> Row:
    compared = {
        key: sides[name] for key in ("first", "second") if (name := getattr(pair, key)) in sides
    }
    row: Row = {**pair._asdict(), "note": []}
    row["second"] = published.TITLES.get(pair.second, pair.second)
    row["vectors"] = cell_text([study.vectors_of(side.settings) for side in compared.values()])
    row["published_difference"] = None if pair.paper == OWN else _published_difference(pair)
    for key, side in compared.items():
        row[f"{key}_seeds"] = len(side.scored)
        row["note"] += [f"{row[key]}: {note}" for note in divergence_notes(side.runs)]
    if not all(side.scored for side in compared.values()):
        return row
    if compared["first"].mean("test", pair.measure) is None:
        return noted(
            row, f"the data give no {MEASURE_NAMES[pair.measure]} accuracy on a test split"
        )

    tallies = {
        key: np.stack([study.tallies(run)[pair.measure] for run in side.scored])
        for key, side in compared.items()
    }
    row |= {f"{key}_accuracy": fixed(accuracy(counts)) for key, counts in tallies.items()}
    threshold = float(_THRESHOLD.removesuffix("%"))
    difference = bootstrap().difference(tallies["first"], tallies.get("second", threshold))
    row |= dict(zip(("difference", "low", "high"), map(fixed, difference), strict=True))
    judge = verdict_on_beats if pair.relation == "beats" else verdict_on_equals
    row["verdict"] = judge(row["low"], row["high"])  # as printed, so that a reader can check it

    if "second" not in tallies:
        row = noted(row | {"second_accuracy": fixed(threshold)}, "compared with a fixed figure")
    if any(len(side.scored) == 1 for side in compared.values()):
        row = noted(row, "a side has one seed, so the interval leaves out its seed noise")
    if pair.first == _WITH_DROPOUT:
        row = noted(row, f"at rate {compared['first'].settings.dropout}, the best above 0 on dev")
    if pair.relation == "equals" and row["low"] > 0:
        row = noted(row, f"{row['first']} is the better of the two")
    return row


def _published_difference(pair: Pair) -> Decimal | None:
    printed = {name: getattr(figures, pair.measure) for name, figures in published.MODELS.items()}
    narrow = published.appendix()["h1L", _NARROW_WIDTH, None, 0.02][0]
    printed |= {
        _WITH_DROPOUT: printed[published.DROPOUT_SHAPE],
        _WITHOUT_DROPOUT: published.ROOT_WITHOUT_DROPOUT,
        _NARROW: narrow.test_all,
        _THRESHOLD: Decimal(_THRESHOLD.removesuffix("%")),
    }
    first, second = printed.get(pair.first), printed.get(pair.second)
    return None if first is None or second is None else first - second
