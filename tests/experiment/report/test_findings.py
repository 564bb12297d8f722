"""The report's sentences follow the grid and its results."""

import numpy as np
import pytest
from experiment.report.made_up import PAPERS, Grid, changed, table_of

from sentitree.experiment.report.findings import prose_of


@pytest.mark.parametrize(
    ("deep", "flat", "reply"), [(1, 0, "Yes"), (0, 1, "No"), (1, 1, "We can't")]
)
def test_the_answer_on_depth_follows_the_regression(tmp_path, deep, flat, reply):
    grid = Grid(tmp_path)
    grid.net(4, 174, {"skill": deep, "seeds": 2})
    grid.net(1, 366, {"skill": flat, "seeds": 2})
    study = grid.study(PAPERS)
    row, answer = table_of(study, "depth_effect").iloc[0], table_of(study, "answers").iloc[0]
    assert answer.question == "Does depth help?"
    assert answer.answer.startswith(reply)
    assert (answer.estimate, answer.low, answer.high) == (row.estimate, row.low, row.high)
    assert ("A shallower net of the same size beats" in answer.answer) == (reply == "No")


def test_the_terms_are_those_of_the_grid(study):
    terms = {each.lead: each for each in prose_of(study, {"folds": table_of(study, "folds")}).terms}
    assert "1×50 has 1 layer of 50 units" in terms["DRNN, 1×50"].text
    assert terms["Xu and Wang's nets"].details == ["h1L: one linear layer."]
    assert "210 sentences" in terms["Fold"].text


def test_the_control_with_a_relu_is_never_the_best_linear_net(tmp_path):
    grid = Grid(tmp_path)
    for name, skill in (("h1L", 0.5), ("h1Lh1", 0.1), ("h1nL", 1)):
        grid.add("linear", name, grid.point(name, skill=skill))
    study = grid.study()
    found = {each.lead: each.text for each in prose_of(study, {}).findings}
    assert found["Xu and Wang's nets"].startswith("h1L, the best of 2 nets on dev")
    assert found["Our control with a ReLU"].startswith("h1nL, which is not linear, has")
    assert set(table_of(study, "phrase_length").name) == {"h1L"}


def differences(study):
    """How the study differs from the papers, which needs no table."""
    found = {each.lead: each.details for each in prose_of(study, {}).findings}
    return found.get("How we differ from the papers", [])


def test_the_differences_from_the_papers_follow_the_settings(tmp_path):
    grid = Grid(tmp_path)
    grid.net(1, 50, {"seeds": 3, "patience": 7}, {"dropout": 0}, choosing_seeds=3)
    vectors, epochs, choice, rule = differences(study := grid.study())
    assert "made-up.vec" in vectors
    assert epochs.endswith("We stop after 200, or after 7 without a better dev score.")
    assert choice.endswith("on the mean of 3 seeds.")
    assert "diagonals" in rule
    assert differences(changed(study, data="demo")) == []


def test_the_papers_own_protocol_departs_only_where_the_paper_is_silent(tmp_path):
    grid = Grid(tmp_path)
    grid.net(1, 50, {"patience": None})
    (rule,) = differences(grid.study(vectors="word2vec-google-news-300"))
    assert rule.startswith("They give no rule")


def test_only_a_variant_chosen_outside_the_appendix_is_named(tmp_path):
    grid = Grid(tmp_path)
    grid.add("linear", "h1L", grid.point("h1L", width=25, step=0.02))
    grid.add("linear", "h1nLh1", grid.point("h1nLh1", width=30, middle=15, step=0.1))
    assert differences(grid.study())[-1].startswith("For h1nLh1, dev chose a setting")


@pytest.mark.parametrize(("measure", "is_said"), [("root", True), ("all", False)])
def test_rivals_that_are_chosen_on_different_measures_are_named(tmp_path, measure, is_said):
    grid = Grid(tmp_path)
    grid.add("linear", "h1L", grid.point("h1L"))
    grid.baseline("rntn", select_on=measure)
    assert any("its own measure" in line for line in differences(grid.study())) == is_said


def test_a_sweep_of_another_setting_is_not_called_a_choice_of_dropout(tmp_path):
    grid = Grid(tmp_path)
    grid.net(1, 50, {"step": 0.01}, {"step": 0.1})
    assert not any("dropout rate" in line for line in differences(grid.study()))


def test_only_vectors_that_a_model_reads_are_named(tmp_path):
    def introduction():
        return prose_of(grid.study(vectors="hf:unread"), {}).paragraphs["introduction"]

    grid = Grid(tmp_path)
    grid.baseline("rntn")
    assert "Pretrained vectors: none." in introduction()
    grid.add("variant", "mine", grid.point("drnn"), vectors="other.vec")
    assert "Pretrained vectors: other.vec." in introduction()


@pytest.fixture(scope="module")
def scored_at(tmp_path_factory):
    """Makes a study of 4×174 and 1×50, whose test scores lie so far above the published ones."""
    grid = Grid(tmp_path_factory.mktemp("store"))
    grid.net(4, 174, {"skill": 1, "seeds": 2})
    grid.net(1, 50, {"skill": 0, "seeds": 2})
    base = grid.study()

    def study(gaps, tests, **fields):
        claims = [{"claim": t, "tests": t, "source": "Irsoy and Cardie 2014"} for t in tests]
        made = changed(base, claims=grid.listed(claims), **fields)
        scores = np.array([[49.8, 86.6], [46.1, 85.3]]) + np.reshape(gaps, (2, 2))
        made.models = made.models.assign(test_root=scores[:, 0], test_binary=scores[:, 1])
        return made

    return study


@pytest.mark.parametrize(
    ("gaps", "tests", "reply", "close"),
    [
        ([-2, 2, 0, 0], ["4×174 beats 1×50"], "Yes.", 4),
        ([-2.01, 0, 0, 0], ["4×174 beats 1×50"], "In part.", 3),
        ([0, 0, 0, 0], ["4×174 beats 1×50", "4×174 beats rnn"], "In part.", 4),
        ([0, 0, 0, 0], ["1×50 beats 4×174"], "In part.", 4),
        ([0, 0, 0, 0], [], "In part.", 4),
        ([-3, -3, 3, 0], ["4×174 beats 1×50"], "No.", 1),
    ],
)
def test_a_paper_reproduces_if_its_figures_are_close_and_its_claims_hold(
    scored_at, gaps, tests, reply, close
):
    (opening,) = prose_of(scored_at(gaps, tests), {}).opening  # it has no net of the other paper
    assert "Irsoy and Cardie" in opening.lead
    assert opening.text.startswith(
        f"{reply} Their 4×174 has 49.8% root accuracy, and ours {49.8 + gaps[0]:.2f}%. "
        f"{close} of our 4 test figures"
    )


@pytest.mark.parametrize(
    "fields",
    [{"data": "demo"}, {"task": "binary"}, {"train_fraction": 0.5}, {"extends_main": True}],
)
def test_only_a_study_on_the_papers_own_data_says_whether_they_reproduce(scored_at, fields):
    assert prose_of(scored_at([0] * 4, [], **fields), {}).opening == []
