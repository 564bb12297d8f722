"""The diagrams of the nets, and the parse tree of Figure 3."""

from itertools import combinations
from types import SimpleNamespace

import pytest
import torch
import yaml
from experiment.report.made_up import Grid, sketched
from pandas import DataFrame
from recursive_reference import VARIANTS

from sentitree.core.settings.analyses import Analyses
from sentitree.experiment.report.build import write_report
from sentitree.experiment.report.figures.images import rendered
from sentitree.experiment.report.figures.nets import WIRINGS
from sentitree.experiment.report.figures.parse_tree import parse_tree
from sentitree.experiment.report.figures.style import NARROW, WIDE, house_style
from sentitree.experiment.report.naming import LINEAR_NETS
from sentitree.experiment.report.perturbed_tree import MOST_LEAVES, perturbed_tree
from sentitree.inputs.trees.brackets import format_tree

FIGURE_3 = [
    "best variations",
    "the best variations",
    "the best variations on this theme",
    "of the best variations on this theme",
    "one of the best variations on this theme",
    "is one of the best variations on this theme",
    "is one of the best variations on this theme .",
    "Roger Dodger is one of the best variations on this theme .",
]


@pytest.fixture
def defaults(tmp_path):
    """As much of a study as the tree needs, with the paper's sentence in its settings."""
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump({"analyses": {"tree": Analyses().tree}}))
    return SimpleNamespace(folder=tmp_path, is_synthetic=False)


def rows_of(word, phrases):
    return DataFrame({"word": word, "node": range(1, len(phrases) + 1), "phrase": phrases})


def growing(count):
    return rows_of("a", [" ".join("a" * (node + 2)) for node in range(count)])


def test_each_linear_net_is_drawn_as_the_reference_computes_it():
    assert set(WIRINGS) == set(LINEAR_NETS)
    for name, wiring in WIRINGS.items():
        passed_up, *functions = VARIANTS[name]
        layers = tuple("ReLU" if each is torch.relu else "linear" for each in functions if each)
        assert wiring == (layers, passed_up + 1)


def test_each_number_of_the_papers_tree_stands_above_the_middle_of_its_phrase(defaults):
    (axes,) = parse_tree(defaults, rows_of("best", FIGURE_3), WIDE).axes
    along = {text.get_text(): text.get_position()[0] for text in axes.texts}
    assert [word for word in along if not word.isdigit()] == FIGURE_3[-1].split()
    for number, phrase in enumerate(FIGURE_3, 1):
        first, *_, last = phrase.split()
        assert along[str(number)] == pytest.approx((along[first] + along[last]) / 2)
    assert [text.get_text() for text in axes.texts if text.get_weight() == "bold"] == ["best"]


def test_a_sentence_that_is_not_the_settings_is_drawn_from_its_phrases(defaults):
    phrases = ["very good", "not very good", "not very good today", "so not very good today"]
    tree, path = perturbed_tree(defaults, rows_of("good", phrases))
    assert format_tree(tree) == "(_ (_ so) (_ (_ (_ not) (_ (_ very) (_ good))) (_ today)))"
    assert path == [3, 4, 5, 7, 8]


def test_the_largest_tree_is_legible_on_a_phone_and_a_larger_one_is_left_out(defaults):
    assert parse_tree(defaults, growing(MOST_LEAVES), NARROW) is None
    with house_style():
        rendered(figure := parse_tree(defaults, growing(MOST_LEAVES - 1), NARROW))
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_on_own_data_the_tree_is_private_and_the_nets_stand_with_the_terms(tmp_path):
    grid = Grid(tmp_path)
    (run,) = grid.net(2, 9).runs
    study = grid.study(data="mine.csv", analysed=run, analyses=grid.analyses())
    with sketched():
        write_report(study, folder := tmp_path / "results")
    assert list(folder.rglob("parse_tree.png")) == [folder / "private/figures/parse_tree.png"]
    assert "parse_tree" in (folder / "private/report.html").read_text("utf-8")
    for page, heading in (("README.md", "\n## "), ("report.html", "<h2 ")):
        text = (folder / page).read_text("utf-8")
        assert "parse_tree" not in text
        (section,) = (part for part in text.split(heading) if "deep_net.png" in part)
        assert "Terms" in section.partition("\n")[0]
