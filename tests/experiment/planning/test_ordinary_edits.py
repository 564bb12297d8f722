"""An ordinary edit gives a true report, or an error that names the cause."""

import pytest
from experiment.studies import choices_of, committed_study, rewrite, rows_by, write_yaml

from sentitree.core.errors import InputError
from sentitree.core.store.records import key_in

SMALL_SHAPES = [[1, 50], [2, 45], [3, 40]]
DEPTH_NEEDED = {
    "claim": "Two layers beat one with an extra layer on each word",
    "source": "ours, exploratory",
    "tests": ["2×3 beats word-layer on root"],
    "about": "word_layer_width",
    "question": "Is depth needed?",
}


@pytest.fixture
def committed(tmp_path):
    return committed_study(tmp_path / "committed")


def test_a_control_follows_an_edit_to_the_epochs(built):
    claim = {"claim": "All epochs beat stopping early", "tests": "all-epochs beats 1x4"}
    built.set(variants={"all-epochs": {"like": "1x4", "change": {"patience": None}}})
    built.set(claims=[claim | {"about": "patience"}], drnn__patience=2).build(report=False)
    built.set(drnn__epochs=1).build()
    assert {row["epochs_run"] for row in built.table("runs")} == {"1"}
    (row,) = built.table("claims")
    assert (float(row["difference"]), row["verdict"]) == (0, "undecided")
    assert "all-epochs and 1×4 differ in patience (null and 2)" in row["note"]


def test_every_control_of_the_extended_study_follows_an_edit_to_the_epochs(committed):
    plan = committed.set(drnn__epochs=1).plan(preset="extended", records="reuse")
    nets = [each for each in plan.declaration.searches if "drnn" in each.candidates[0].model]
    assert {"all-epochs", "word-layer", "balanced-deep", "tied"} < {each.name for each in nets}
    assert {settings.epochs for each in nets for settings in each.candidates} == {1}


def test_a_renamed_control_is_an_error_where_folds_name_it_and_else_an_untested_claim(committed):
    preset = committed / "workflow/presets/extended.yaml"
    rewrite(preset, "  word-layer:", "  extra:")
    rewrite(preset, "like: word-layer", "like: extra")
    with pytest.raises(InputError, match=r"extended\.yaml: folds: word-layer is not in the study"):
        committed.plan(preset="extended", records="reuse")

    rewrite(preset, " word-layer,", " extra,")
    plan = committed.plan(preset="extended", records="reuse")
    assert plan.runs.to_train == {}
    missing = [test.missing for claim in plan.study.claims for test in claim.tests if test.missing]
    assert missing.count("word-layer is not in this study") == 4
    assert [model.family for model in plan.study.models if model.name == "extra"] == ["variant"]


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("extra", {"word_layer_width": 3}, "word-layer is not in this study"),
        ("word-layer", {"width": 5}, "2×3 and word-layer do not differ in word_layer_width"),
    ],
    ids=["renamed", "without its layer"],
)
def test_a_question_stays_and_says_why_its_control_no_longer_answers_it(
    project, name, change, reason
):
    project.set(drnn__shapes=[[1, 4], [2, 3]], drnn__dropout=0, drnn__seeds=1)
    project.set(claims=write_yaml(project, "claims.yaml", [DEPTH_NEEDED]))
    project.set(variants={name: {"like": "1x4", "change": change}}).build()
    (verdict,) = project.table("verdicts")
    assert (verdict["verdict"], verdict["evidence"]) == ("not tested", reason)
    page = (project / "results/README.md").read_text()
    assert f"**Is depth needed?** This study does not test it. {reason}." in page
    assert rows_by("name", project.table("models"))[name]["family"] == "variant"


def test_one_more_row_of_data_trains_the_folds_again_and_keeps_their_tables(project):
    project.set(drnn__dropout=0, drnn__seeds=1, folds={}).build()
    tables, (before,) = set(project.tables()), project.table("folds")
    with (project / "data/train.txt").open("a") as stream:
        stream.write("(3 (2 quite) (3 good))\n")
    trained = project.build(records="reuse")
    assert (len(trained), sum(" in fold " in label for label in trained)) == (5, 4)
    assert set(project.tables()) == tables
    assert int(project.table("folds")[0]["sentences"]) == int(before["sentences"]) + 1


def test_one_seed_trains_at_most_the_net_whose_weights_the_analyses_need(committed):
    plan = committed.set(drnn__seeds=1).plan(records="reuse")
    assert plan.listing.undecided == []
    analysed = key_in(choices_of(plan)["3×200"].seeds[0])
    assert {run.key for run in plan.runs.to_train} <= {analysed}
    plan = committed.set(analyses=None).plan(records="reuse")
    assert plan.report and plan.runs.to_train == {}


def test_fewer_epochs_train_the_nets_again_and_no_fold_or_other_model(committed):
    plan = committed.set(drnn__epochs=5).plan(records="reuse")
    runs = [run.arguments for run in plan.runs.to_train]
    assert {(run["settings"].model, run["settings"].epochs) for run in runs} == {("drnn", 5)}
    assert {run["trees"] for run in runs} == {plan.inputs.trees.path}
    assert not any(plan.declaration.rerun_seeds.values())


@pytest.mark.parametrize("preset", [None, pytest.param("extended", marks=pytest.mark.slow)])
def test_with_only_the_small_shapes_no_gain_from_depth_is_claimed(committed, preset):
    committed.set(drnn__shapes=SMALL_SHAPES, analyses=None)
    if preset is None:
        committed.set(linear=None, baselines=None, claims="workflow/claims/papers.yaml")
    assert committed.build(preset=preset, records="reuse") == []
    folder = f"results/{preset or ''}"
    nets = rows_by("name", committed.table("models", folder))
    assert float(nets["2×45"]["test_root"]) < float(nets["1×50"]["test_root"])
    answer = rows_by("question", committed.table("answers", folder))["Does depth help?"]
    assert not answer["answer"].startswith(("Yes", "In part"))
    about_depth = [
        row for row in committed.table("verdicts", folder) if row["claim"].startswith("Depth")
    ]
    assert about_depth and not any(row["verdict"].startswith("holds") for row in about_depth)
    for row in committed.table("answers", folder):
        if "single words" in row["question"]:  # it asks of the large nets
            assert row["answer"].startswith("This study does not test it.")
