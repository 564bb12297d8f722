"""Figures: legible at both widths, and fit for a paper as PDF."""

from itertools import combinations

import numpy as np
import pytest
from browser import PHONE, SMALLEST_TEXT
from experiment.report.made_up import Grid, read_table, table_of
from pandas import DataFrame
from PIL import Image
from scipy import stats

from sentitree.experiment.report.captions import processors
from sentitree.experiment.report.cells import numeric
from sentitree.experiment.report.figures import claims, drnn, models
from sentitree.experiment.report.figures.style import NARROW, WIDE
from sentitree.experiment.report.study import OFFICIAL
from sentitree.experiment.statistics.intervals import contrast

PHONE_FIGURE = PHONE["width"] - 32  # pixels; the test of the page checks this
every_report = pytest.mark.parametrize(
    "name",
    ["quick", *(pytest.param(each, marks=pytest.mark.slow) for each in ("whole", "awkward"))],
)


def real_pictures(folder):
    return [path for path in folder.rglob("*.png") if path.read_bytes().startswith(b"\x89PNG")]


@every_report
def test_no_words_overlap_leave_the_figure_or_are_too_small_for_a_phone(name, request):
    folder, drawn = request.getfixturevalue(name)
    widths = [figure.get_figwidth() for figure in drawn]
    assert widths.count(NARROW) == widths.count(WIDE) == len(real_pictures(folder)) > 0
    for figure, texts in drawn.items():
        title = figure.get_suptitle()
        assert len(texts) > 5
        for text, box in texts.items():
            assert figure.bbox.count_contains(box.corners()) == 4, (title, text)
            assert text.get_fontsize() / 72 * PHONE_FIGURE / NARROW >= SMALLEST_TEXT
        boxes = [(text, box.padded(-1)) for text, box in texts.items()]
        for (first, box), (second, other) in combinations(boxes, 2):
            assert not box.overlaps(other), (title, first, second)


@every_report
def test_every_figure_is_sharp_and_has_a_small_undated_pdf_with_its_fonts_inside(name, request):
    figures = real_pictures(request.getfixturevalue(name).folder)
    assert len(figures) >= (1 if name == "quick" else 10)
    for figure in figures:
        assert Image.open(figure).width > 900
        pdf = figure.with_suffix(".pdf").read_bytes()
        assert pdf.count(b"/FontFile2") == pdf.count(b"/Type /FontDescriptor") > 0
        assert b"/Type3" not in pdf
        assert b"Date" not in pdf
        assert len(pdf) < 60_000


def test_the_claims_figure_draws_each_interval_in_its_row_on_a_linear_axis(study, report):
    drawn = claims.claims(study, numeric(table_of(study, "claims")), WIDE)
    bars = set()
    for axes in drawn.axes:
        assert axes.get_xscale() == "linear"
        labels = [label.get_text() for label in axes.get_yticklabels()]
        ticks = {y: x for x, y in axes.lines[1].get_xydata()}
        for lines in axes.collections:
            for (low, y), (high, _) in lines.get_segments():
                bars.add((labels[int(y)], low, ticks[y], high))
    assert bars == {
        (
            f"{row['first']} vs {row['second']}",
            *(float(row[column]) for column in ("low", "difference", "high")),
        )
        for row in read_table(report, "claims")
        if row["p_holm"]
    }


def test_the_figure_of_depth_draws_the_regressions_intervals(study):
    table = numeric(table_of(study, "depth_effect"))
    (bars,) = drnn.depth_effect(study, table, WIDE).axes[0].collections
    expected = table.dropna(subset="depth")[["depth", "low", "depth", "high"]].to_numpy(float)
    assert np.reshape(bars.get_segments(), (-1, 4)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "plot", "columns", "axis"),
    [
        ("drnn_depth_width", drnn.accuracy_by_depth, ["test_root"], 1),
        ("drnn_comparison", models.comparison, ["test_root", "test_binary"], 0),
        ("linear_variants", models.linear_variants, ["test_all", "test_root"], 0),
    ],
)
def test_each_score_in_a_main_figure_has_its_interval_as_a_bar(study, name, plot, columns, axis):
    table = numeric(table_of(study, name))
    drawn = plot(study, table, WIDE)
    segments = [s for axes in drawn.axes for bars in axes.collections for s in bars.get_segments()]
    expected = []
    for column in columns:
        scored = table.dropna(subset=column)
        low, high = scored[f"{column}_low"], scored[f"{column}_high"]
        assert ((low <= scored[column]) & (scored[column] <= high)).all()
        expected += zip(low, high, strict=True)
    assert sorted(tuple(s[:, axis]) for s in segments if len(s)) == sorted(expected)
    assert "Bars are 95% intervals" in " ".join(drawn.get_supxlabel().split())


def test_a_bar_is_the_textbooks_for_one_seed_and_the_estimators_for_more(study):
    rows = numeric(table_of(study, "drnn_depth_width")).set_index("shape")
    one, sentences = rows.loc["1×67"], len(study.labels)
    error = np.sqrt(one.test_root * (100 - one.test_root) / (sentences - 1))
    reach = stats.t.ppf(0.975, sentences - 1) * error
    assert one.test_root_high - one.test_root == pytest.approx(reach, abs=0.02)
    settings = study.models.set_index("name").setting
    for shape in ("1×50", "2×45"):  # two seeds that differ much give a bar from 0 to 100
        expected = contrast([1], [study.tallies(settings[shape], "root", OFFICIAL)]).interval
        found = rows.loc[shape, ["test_root_low", "test_root_high"]].tolist()
        assert found == pytest.approx(np.clip(expected, 0, 100), abs=0.005)


def test_the_figure_of_times_calls_no_variant_a_baseline_and_no_control_linear(tmp_path):
    grid = Grid(tmp_path)
    grid.add("linear", "h1nL", grid.point("h1nL"))
    grid.variant("narrow", "h1nL", change={"width": 5})
    study = grid.study()
    drawn = models.accuracy_by_time(study, numeric(table_of(study, "timing")), WIDE)
    (legend,) = drawn.subfigs[0].legends
    assert {text.get_text() for text in legend.texts} == {"variants", "our control with a ReLU"}


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["B", "B"], "Processor: B."),
        (["B", "B; A", "A; B"], "The times compare only roughly, as the processors differ: A, B."),
    ],
)
def test_each_processor_is_named_once(cells, said):
    assert processors(DataFrame({"processor": cells})) == said


@pytest.mark.parametrize(("count", "said"), [(1, "One seed."), (3, "Means of 3 seeds.")])
def test_the_heat_map_counts_the_seeds_that_chose(study, count, said):
    table = numeric(table_of(study, "drnn_dropout")).assign(choosing_seeds=count, seeds=5)
    drawn = drnn.dropout(study, table, WIDE)
    assert f" {said} A frame marks" in " ".join(drawn.get_supxlabel().split())


def test_each_learning_curve_has_a_panel_with_its_name(study):
    table = numeric(table_of(study, "learning_curves")).dropna(subset="dev_root")
    panels = models.learning_curves(study, table, WIDE).axes
    assert {axes.get_title(): axes.lines[0].get_ydata().tolist() for axes in panels} == {
        name: epochs.dev_root.tolist() for name, epochs in table.groupby("name")
    }
