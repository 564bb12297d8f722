"""The figures that the papers print, as the CSV files of the package hold them."""

import csv
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from support import REPOSITORY

from sentitree.experiment.report import published

OURS = Path(published.__file__).parent
MEASURES = ("root", "binary", "all")


def read(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("name", ["models", "linear_sweeps", "neighbors"])
def test_every_row_is_whole_and_names_its_source(name):
    for row in read(OURS, name):
        assert None not in (*row, *row.values()), row
        assert row["source"], row


def test_each_model_of_the_papers_tables_has_its_figures_once():
    assert len(read(OURS, "models")) == len(published.MODELS)
    assert len(published.SHAPES) == 8
    for name in (*published.SHAPES, *published.DRNN_BASELINES):
        assert 40 < published.figure(name, "root") < 50 < published.figure(name, "binary") < 90
    for name in (*published.LINEAR_BASELINES, *published.LINEAR_VARIANTS):
        assert 70 < published.figure(name, "all") < 81
    best = max(published.SHAPES, key=lambda shape: published.figure(shape, "root"))
    assert best == published.BEST_SHAPE


def test_each_headline_figure_of_the_linear_nets_is_a_row_of_their_appendix():
    printed = {(row["model"], Decimal(row["test_all"])) for row in read(OURS, "linear_sweeps")}
    assert {(name, published.figure(name, "all")) for name in published.LINEAR_VARIANTS} <= printed


def test_table_2_has_five_neighbours_of_two_queries_in_three_layers():
    counts = Counter((query, layer) for query, layer, _ in published.NEIGHBORS)
    assert counts == {
        (q, layer): 5 for q in ("charming results", "not great") for layer in (1, 2, 3)
    }


def test_the_published_figures_equal_an_independent_transcription():
    folder = REPOSITORY / "../shared/published"
    if not folder.is_dir():
        pytest.skip("the transcription is not at hand")

    names = {title: name for name, title in published.TITLES.items()}
    names |= {"DRNN (4, 174)": "4×174", "Tree-LSTM (fixed GloVe)": "treelstm"}
    for row in read(folder, "models") + read(folder, "drnn_depth_width"):
        name = row.get("model") or f"{row['depth']}×{row['width']}"
        if name == "Tree-LSTM (tuned GloVe)":
            assert (
                "root {root}, binary {binary}".format_map(row) in published.MODELS["treelstm"].note
            )
            continue
        figures = [str(published.figure(names.get(name, name), m) or "") for m in MEASURES]
        assert figures == [row.get(measure, "") for measure in MEASURES]
    sweeps = read(folder, "linear_sweeps")
    assert len(sweeps) == len(read(OURS, "linear_sweeps"))
    for row in sweeps:
        middle = int(row["middle_dim"]) if row["middle_dim"] else None
        printed = published.APPENDIX[row["model"], int(row["word_dim"]), middle, float(row["step"])]
        assert tuple(Decimal(row[name]) for name in published.SweepRow._fields) in printed
    assert {
        (row["query"], int(row["layer"]), int(row["rank"])): row["phrase"]
        for row in read(folder, "drnn_neighbors")
    } == published.NEIGHBORS
