"""From claims to verdicts and answers."""

import re

import numpy as np
import pytest
from experiment.report.made_up import PAPERS, Grid, changed, random_splits, rows_of, table_of
from scipy.stats import ttest_1samp

from sentitree.core.settings.claims import CONFIRMATORY
from sentitree.experiment.report.answers import answers_of
from sentitree.experiment.report.estimates.comparisons import on_the_folds
from sentitree.nets.training.stored import StoredModel

FOUR, ONE = "net of 4 layers (4×9)", "net of one layer (1×9)"


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    """4×9 and `twin` are always right. On each fold, 4×9 and 1×9 have other runs."""
    grid = Grid(tmp_path_factory.mktemp("store"))
    grid.net(4, 9, {"skill": 1, "seeds": 2})
    grid.net(1, 9, {"skill": 0})
    grid.variant("twin", "4×9", "a faster net", {"step": 0.5}, skill=1, seeds=2)
    grid.variant("near", "4×9", change={"dropout": 0.1}, skill=1, misses=2)
    grid.variant("fair", "4×9", change={"dropout": 0.2}, skill=1, misses=6)
    grid.variant("copy", "1×9", "with a word layer", tag="copy")
    grid.variant("broken", "1×9", change={"step": 9}, diverges={1: 1})
    for fold in (1, 2, 3, 4):
        for depth, skill in [(4, 0.3), (1, 0.6)]:
            point = grid.point("drnn", 1, skill, depth=depth, width=9, tag=f"fold {fold}")
            grid.again(f"{depth}×9", "folds", point, fold=fold)
    return grid


@pytest.fixture(scope="module")
def with_claims(grid):
    study = grid.study()
    return lambda *claims, **fields: changed(study, claims=grid.listed(claims), **fields)


def asking(*tests, **fields):
    return {"claim": "It is so", "tests": tests, "question": f"Is it so, by {tests}?"} | fields


def right_roots(grid, name, folds):
    """Of the first seed, in percent, over the labelled sentences of these folds."""
    bank = grid.splits["test"]
    roots = bank.roots[bank.label[bank.roots] >= 0]
    runs = {run.fold: run.record for run in reversed(grid.runs) if run.entry == grid.entry(name)}
    said = (StoredModel(runs[fold]).predictions()["test"][roots].argmax(axis=1) for fold in folds)
    return 100 * np.concatenate([own == bank.label[roots] for own in said])


def test_the_winner_comes_first_whichever_way_the_claim_points(grid, with_claims):
    gains = 100 - right_roots(grid, "1×9", [0])
    low, high = ttest_1samp(gains, 0).confidence_interval()
    study = with_claims(asking("twin beats 1×9"), asking("1×9 beats twin"))
    sentence = (
        f"A faster net beats the {ONE} by {gains.mean():.1f} points on sentences "
        f"({low:.1f} to {high:.1f})."
    )
    yes, no = rows_of(study, "answers")
    assert (yes["answer"], no["answer"]) == (f"Yes. {sentence}", f"No. {sentence}")
    assert (
        float(yes["estimate"]) == -float(no["estimate"]) == pytest.approx(gains.mean(), abs=0.006)
    )


ANSWERS = {
    ("twin beats near",): "We can't tell. A faster net leads near by …, which could be luck.",
    ("twin beats 1×9", "twin beats near"): "In part. A faster net beats …. A faster net leads ….",
    ("twin beats 1×9", "twin beats 1×9 on all"): (
        f"Yes. A faster net beats the {ONE} by …. Its lead is … on all words and phrases (…)."
    ),
    ("twin beats 1×9", "1×9 beats near"): "It depends. A faster net beats …. Near beats ….",
    ("1×9 beats twin", "near beats twin"): "Not as far as we can tell. A faster net beats ….",
    (
        "twin is as good as 4×9",
    ): f"Yes. A faster net leads the {FOUR} …, which is less than a point.",
    ("1×9 is as good as twin on all",): "No. A faster net beats … on all words and phrases (…).",
    ("near is as good as twin",): "We can't tell. …, which may or may not be within a point.",
    ("1×9 beats 90% on all",): f"No. An accuracy of 90% beats the {ONE} by ….",
    (
        "twin beats broken",
    ): "There is no verdict. broken: diverged in the first epoch, with no score.",
    ("twin beats h1L",): "This study does not test it. h1L is not in this study.",
}


def test_one_template_words_each_verdict(with_claims):
    study = with_claims(*(asking(*tests, source=str(tests)) for tests in ANSWERS))
    for row, expected in zip(rows_of(study, "answers"), ANSWERS.values(), strict=True):
        assert re.fullmatch(re.escape(expected).replace("…", ".+"), row["answer"])


def test_a_lead_that_fails_holms_correction_says_so(with_claims):
    (alone,) = rows_of(with_claims(asking("twin beats fair")), "answers")
    assert alone["answer"].startswith("Yes.")
    (among_many,) = rows_of(with_claims(asking(*["twin beats fair"] * 30)), "answers")
    assert among_many["low"] > 0
    assert among_many["answer"].endswith("which could be luck, given how many comparisons we make.")


def test_an_answer_says_what_really_differs_and_where_a_side_has_one_seed(with_claims):
    study = with_claims(asking("twin beats near"), asking("depth_effect"), asking("twin beats 50%"))
    pair, depth, figure = (row["note"][0] for row in rows_of(study, "answers"))
    assert "twin and near differ in dropout (0.3 and 0.1), step (0.5 and 0.01)." in pair
    assert "one seed" in pair and "one seed" in depth
    assert figure.endswith("twin and 4×9 differ in step (0.5 and 0.01).")


def test_an_answer_links_a_table_that_has_all_its_numbers(with_claims):
    one, two = answers_of(
        with_claims(asking("twin beats 1×9"), asking("twin beats 1×9", "4×9 beats 1×9"))
    )
    assert (one.table, two.table) == ("claims", "verdicts")


UNTESTED = [
    (asking("twin beats rntn"), "rntn is not in this study"),
    (asking("copy beats 1×9"), "copy and 1×9 have the same settings"),
    (asking("twin beats 4×9", about="dropout"), "twin and 4×9 do not differ in dropout"),
    (asking("divergence of twin", about="l2"), "twin and 4×9 do not differ in l2"),
    (asking("twin beats 4×9", about="stpe"), "twin and 4×9 have no setting stpe in common"),
    (asking("class_biases of twin and 4×9", about="l2"), "twin and 4×9 do not differ in l2"),
    (asking("class_biases of twin and broken"), "broken has no score on a test split"),
    (asking("perturbation"), "no net was analysed"),
    (
        asking("twin beats 1×9", source=CONFIRMATORY),
        "it is judged on the folds, and a model is not trained on them",
    ),
    (
        asking("depth_effect", source=CONFIRMATORY),
        "it is judged on folds 1 to 4 alone, which only a comparison can be",
    ),
]


def test_a_claim_that_the_study_cannot_test_has_its_reason_and_no_numbers(with_claims):
    study = with_claims(*(claim for claim, _ in UNTESTED))
    found = [(row["verdict"], row["evidence"]) for row in rows_of(study, "verdicts")]
    assert found == [("not tested", reason) for _, reason in UNTESTED]
    for name in ("claims", "claims_on_folds", "class_biases"):
        assert table_of(study, name).empty


def test_a_claim_is_tested_where_its_sides_differ_in_what_it_is_about(with_claims):
    study = with_claims(asking("twin beats 1×9", about=["step", "depth"]))
    assert table_of(study, "verdicts").verdict.item() == "holds"


@pytest.mark.parametrize(
    ("splits", "shapes", "reason"),
    [
        (("train", "dev"), [1, 2], "the data has no test split"),
        (("train", "dev", "test"), [1], "it needs scores of deep nets at two depths or more"),
    ],
)
def test_the_effect_of_depth_says_why_it_is_missing(tmp_path, splits, shapes, reason):
    grid = Grid(tmp_path, random_splits(names=splits))
    for depth in shapes:
        grid.net(depth, 9)
    assert table_of(grid.study(["depth_effect"]), "verdicts").evidence.item() == reason


def test_a_confirmatory_claim_is_judged_on_folds_1_to_4_alone(grid, with_claims):
    study = with_claims(asking("4×9 beats 1×9", source=CONFIRMATORY), "4×9 beats 1×9")
    confirmatory, other = rows_of(study, "claims_on_folds")

    def gains(*folds):
        return right_roots(grid, "4×9", folds) - right_roots(grid, "1×9", folds)

    expected = ttest_1samp(gains(1, 2, 3, 4), 0).confidence_interval()
    assert float(confirmatory["difference"]) == pytest.approx(gains(1, 2, 3, 4).mean(), abs=0.006)
    # Ours takes the spread within each fold.
    assert [float(confirmatory[end]) for end in ("low", "high")] == pytest.approx(
        [*expected], abs=0.3
    )
    assert float(other["difference"]) == pytest.approx(gains(0, 1, 2, 3, 4).mean(), abs=0.006)
    assert (confirmatory["sentences"], other["sentences"]) == (160, 200)
    assert table_of(study, "claims")[["source", "verdict"]].to_numpy().tolist() == [
        ["your own", "holds"]
    ]
    assert table_of(study, "verdicts").verdict[0] == "contradicted"
    assert table_of(study, "answers").note.item()[0].startswith("On made-up.vec: confirmatory")


def test_each_source_is_one_family_for_holms_correction(grid, with_claims):
    sources = ["ours", "ours, exploratory", "ours", "Tai et al.", "your own", "ours"]
    table = table_of(with_claims(*(asking("twin beats fair", source=s) for s in sources)), "claims")
    p = ttest_1samp(100 - right_roots(grid, "fair", [0]), 0).pvalue
    expected = [p * sources.count(source) for source in sources]
    assert table.p_holm.map(float).tolist() == pytest.approx(expected, abs=1e-4)
    assert table.paper.tolist() == [None, None, None, "Tai et al.", None, None]


@pytest.mark.parametrize("fields", [{"data": "mine.csv"}, {"data": "demo"}, {"task": "binary"}])
def test_the_papers_claims_are_off_on_other_data(with_claims, fields):
    study = with_claims(*PAPERS, "twin beats 1×9", **fields)
    assert table_of(study, "verdicts").claim.tolist() == ["twin beats 1×9"]
    assert table_of(study, "answers").empty


@pytest.mark.parametrize(
    ("skill", "reply"),
    [(1, "Yes."), (0, "It depends on the word vectors."), (0.5, "Yes on some word vectors, and")],
)
def test_claims_with_one_question_share_an_answer_that_names_their_vectors(tmp_path, skill, reply):
    grid = Grid(tmp_path, random_splits(150))
    grid.net(4, 9, {"skill": 1, "seeds": 2})
    grid.net(1, 9, {"skill": 0, "seeds": 2})
    grid.variant("deep", "4×9", "a deep net", vectors="spacy:en_tiny", skill=skill, tag="deep")
    grid.variant("flat", "1×9", "a flat net", vectors="spacy:en_tiny", skill=0.5, tag="flat")
    claims = [asking("4×9 beats 1×9"), asking("deep beats flat", source="ours, exploratory")]
    (row,) = rows_of(grid.study([claim | {"question": "Does it?"} for claim in claims]), "answers")
    assert row["answer"].startswith(reply)
    assert f" On made-up.vec, the {FOUR} beats " in row["answer"]
    assert " On word vectors from spaCy's en_tiny, a " in row["answer"]
    assert "On word vectors from spaCy's en_tiny: exploratory" in row["note"][0]


def test_a_confirmatory_comparison_that_is_not_tested_yet_counts_in_holms_correction(with_claims):
    def p_holm(*tests):
        study = with_claims(asking("4×9 beats 1×9 on binary", *tests, source=CONFIRMATORY))
        return on_the_folds(study)[0].p_holm

    assert p_holm("rnn beats 1×9", "twin beats 1×9") == pytest.approx(3 * p_holm(), rel=1e-9, abs=0)
