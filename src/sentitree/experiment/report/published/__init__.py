"""The figures that the papers print, all on the Stanford Sentiment Treebank.

They stand in the CSV files beside this one, with the digits that were printed and their sources.
Xu and Wang's appendix does not say which block is which model: linear_sweeps.csv is our reading.
"""

import csv
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pandas import DataFrame

from sentitree.core.settings.registry import MODELS as SETTINGS

DRNN_PAPER, LINEAR_PAPER = PAPERS = ("Irsoy and Cardie 2014", "Xu and Wang")
FAR = 2  # points; the report names each figure of ours that is further from the published one
TIMES_FASTER = 36  # h1L than RNTN, at least: 5 minutes against 3 to 5 hours
NEIGHBOR_LAYERS = 3  # of the net behind Irsoy and Cardie's Table 2

# The rows of Irsoy and Cardie's Table 1b and the columns of Xu and Wang's Table 1, in order.
DRNN_BASELINES = ("binb", "rnn", "mvrnn", "rntn", "dcnn", "paragraph-vectors")
BEST_SHAPE = "4×174"
LINEAR_BASELINES = ("vecavg", "rnn", "mvrnn", "rntn")
LINEAR_VARIANTS = ("h1Lh1", "h1nLh1", "h2nLh1", "h2Lh1", "h1L")
QUOTED = {*DRNN_BASELINES, *LINEAR_BASELINES}
# Not theirs: for each group of shapes, a one-layer net with the parameter count of its best.
MATCHED_SHAPES = {"1×67": "2×45", "1×366": "4×174"}

TITLES = {name: settings.title for name, settings in SETTINGS.items() if settings.title}


class Published(NamedTuple):
    """Test accuracies."""

    root: Decimal | None
    binary: Decimal | None
    all: Decimal | None
    source: str
    group: str
    note: str


class SweepRow(NamedTuple):
    best_epoch: int
    train_all: Decimal
    dev_all: Decimal
    test_all: Decimal


SWEPT = ["width", "middle", "step"]
SweepSetting = tuple[str, int, int | None, float]  # a linear net, and its values of those


def _rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{name}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _published(row: dict[str, str]) -> Published:
    root, binary, nodes = (Decimal(row[m]) if row[m] else None for m in ("root", "binary", "all"))
    return Published(root, binary, nodes, row["source"], row["group"], row["note"])


def _appendix() -> dict[SweepSetting, list[SweepRow]]:
    """The rows of each setting, best on dev first: one setting is printed twice."""
    settings: dict[SweepSetting, list[SweepRow]] = {}
    for row in sorted(_rows("linear_sweeps"), key=lambda row: -Decimal(row["dev_all"])):
        middle = int(row["middle"]) if row["middle"] else None
        scores = (Decimal(row[f"{split}_all"]) for split in ("train", "dev", "test"))
        setting = row["model"], int(row["width"]), middle, float(row["step"])
        settings.setdefault(setting, []).append(SweepRow(int(row["best_epoch"]), *scores))
    return settings


MODELS = {row["name"]: _published(row) for row in _rows("models")}
FIGURES = DataFrame(list(MODELS.values()), list(MODELS), dtype=object).add_prefix("published_")
# Irsoy and Cardie's Table 1a has two groups, each of about one size.
SHAPE_GROUPS = {
    group: [name for name, model in MODELS.items() if model.group == group]
    for group in ("Small nets", "Large nets")
}
SHAPES = [shape for group in SHAPE_GROUPS.values() for shape in group]
ON_AN_ENCODER = {name: model for name, model in MODELS.items() if model.group == "On an encoder"}
APPENDIX = _appendix()
NEIGHBORS = {(r["query"], int(r["layer"]), int(r["rank"])): r["phrase"] for r in _rows("neighbors")}


def figure(name: str, measure: str) -> Decimal | None:
    return getattr(MODELS.get(name), measure, None)


def off_the_appendix(models: DataFrame) -> list[bool]:
    """For each model, whether it is one of Xu and Wang's, chosen at a setting that they lack."""
    keys = models[["name", *SWEPT]].itertuples(index=False, name=None)
    return [
        is_chosen and key[0] in LINEAR_VARIANTS and key not in APPENDIX
        for key, is_chosen in zip(keys, models.chosen, strict=True)
    ]
