"""Choosing on several seeds, folds, the two-class task, and several sources of vectors."""

import re
import zipfile
from collections import Counter
from contextlib import chdir
from statistics import fmean

import pytest
from experiment.project import trained_in

from sentitree.core.errors import InputError
from sentitree.core.store.files import file_sha256
from sentitree.experiment.pipeline.commands import options_of
from sentitree.experiment.pipeline.pruning import unnamed_paths
from sentitree.experiment.planning.running import make
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors.word_vectors import WordVectors
from sentitree.nets.training.stored import StoredModel

NETS = {"shapes": [[1, 4], [2, 3]], "dropout": [0, 0.2], "epochs": 2, "step": 0.1}
NETS |= {"seeds": 2, "choosing_seeds": 1}
RERUNS = {"folds": {"seeds": 2, "seeds_of": {"2x3": 1}}, "two_class": {"models": ["1×4"]}}


def runs_of(project):
    return [StoredModel(path.parent) for path in project.path.glob("store/runs/*/model.json")]


def test_settings_are_chosen_on_a_mean_and_only_finalists_get_the_seeds_for_it(project):
    sweep = {"model": "h1L", "width": [2, 3, 4, 5, 6], "epochs": 2}
    project.set(linear={"sweeps": [sweep], "seeds": 4, "choosing_seeds": 3, "finalists": 2})
    project.set(drnn__seeds=4, drnn__choosing_seeds=3).build()

    def dev(model, setting, measure):
        found = {}
        for run in sorted(runs_of(project), key=lambda run: run.settings.seed):
            if run.settings.model == model:
                found.setdefault(getattr(run.settings, setting), []).append(
                    run.scores["dev"][measure]
                )
        return found

    widths, rates = dev("h1L", "width", "all"), dev("drnn", "dropout", "root")
    finalists = sorted(sorted(widths), key=lambda width: -widths[width][0])[:2]
    winner = max(sorted(finalists), key=lambda width: fmean(widths[width][:3]))
    expected = dict.fromkeys(widths, 1) | dict.fromkeys(finalists, 3) | {winner: 4}
    assert {width: len(seeds) for width, seeds in widths.items()} == expected

    rate = max(sorted(rates), key=lambda rate: fmean(rates[rate][:3]))
    for row in project.table("drnn_dropout"):
        own = float(row["dropout"])
        assert (row["chosen"], row["seeds"]) == (("yes", "4") if own == rate else ("no", "3"))
        assert float(row["choosing_dev_root"]) == pytest.approx(fmean(rates[own][:3]), abs=0.006)


def test_reruns_are_trained_where_they_are_declared_and_only_there(project, tmp_path):
    project.set(drnn=NETS, claims=["2x3 beats 1x4"])
    assert len(project.build()) == 6
    assert len(list(project.path.glob("store/trees/*/manifest.json"))) == 1
    assert not (project / "results/tables/folds.csv").exists()
    official = project.table("claims")

    trained = project.set(**RERUNS).build()
    assert Counter(label.rpartition(" in ")[2] for label in trained) == {
        **{f"fold {number}": 3 for number in (1, 2, 3, 4)},
        "the two-class task": 1,
    }
    tables = {name: project.table(name) for name in ("folds", "claims_on_folds", "two_class")}
    assert project.table("claims") == official

    plan = project.plan(two_class="null")
    right, asked = Counter(), Counter()
    chosen = {row["shape"]: float(row["dropout"]) for row in project.table("drnn_depth_width")}
    by_trees = {}
    for step in plan.steps_in("runs"):
        settings = step.arguments["settings"]
        if settings.dropout == chosen[shape := f"{settings.depth}×{settings.width}"]:
            score = StoredModel(project / step.path).scores["test"]["root"]
            by_trees.setdefault((shape, step.arguments["trees"]), []).append(score)
    for (shape, trees), scores in by_trees.items():
        sentences = len(load_splits(project / trees)["test"])
        right[shape] += fmean(scores) * sentences
        asked[shape] += sentences
    (claim,) = tables["claims_on_folds"]
    assert (claim["first_seeds"], claim["second_seeds"], claim["sentences"]) == ("1", "2", "75")
    assert "a side has one seed" in claim["note"] and not claim["with_unchosen_rate"]
    assert float(claim["difference"]) == pytest.approx(
        (right["2×3"] - right["1×4"]) / 75, abs=0.006
    )
    assert asked == {"1×4": 75, "2×3": 75}
    assert "2x3 beats 1x4" in (project / "results/README.md").read_text()

    (row,) = tables["two_class"]
    model = StoredModel(project / "store/runs" / row["run"])
    assert model.classes == ("negative", "positive")
    assert float(row["two_class_test"]) == pytest.approx(model.scores["test"]["root"], abs=0.006)

    assert project.build() == []
    with chdir(project.path):
        assert not [path for path in unnamed_paths(None) if "reports" not in path.parts]
    clone = project.cloned(tmp_path / "clone")
    assert clone.build(records="reuse") == []
    for each in (project, clone):
        assert {name: each.table(name) for name in tables} == tables

    assert len(clone.build()) == 6 + len(trained)  # a reproduction
    assert {name: clone.table(name) for name in tables} == tables
    (label,) = clone.set(two_class={"models": ["1×4", "2×3"]}).build(records="reuse")
    assert label.startswith("drnn depth=2") and label.endswith("two-class task")
    assert clone.table("two_class")[0] == row and clone.table("folds") == tables["folds"]

    assert clone.set(folds=None).build(records="reuse") == []  # their records are still there
    assert not {"folds.csv", "claims_on_folds.csv"} & set(clone.tables())


def test_a_claim_on_folds_says_what_a_rate_that_lost_on_dev_would_give(project):
    project.set(drnn=NETS, claims=["1x4 beats 2x3"]).build(report=False)
    choices = project.plan().listing.choices.values()
    won = next(each.settings.dropout for each in choices if each.search.name == "2×3")
    (other,) = set(NETS["dropout"]) - {won}
    project.set(variants={"runner-up": {"like": "2x3", "change": {"dropout": other}}})
    project.set(folds={"seeds": 1}).build()
    scores = {row["name"]: row for row in project.table("folds")}
    first, lost = scores["1×4"], scores["runner-up"]
    (claim,) = project.table("claims_on_folds")
    label, figures = claim["with_unchosen_rate"].split(": ")
    points, low, high = map(float, re.findall(r"[+-][\d.]+", figures))

    assert label == f"with 2×3 at dropout {lost['dropout']}, which lost on dev"
    expected = float(first["folds_root"]) - float(lost["folds_root"])
    assert points == pytest.approx(expected, abs=0.011) and low <= points <= high
    assert points != float(claim["difference"])
    assert claim["second_accuracy"] == scores["2×3"]["folds_root"]
    assert claim["with_unchosen_rate"] in (project / "results/report.html").read_text()


@pytest.mark.slow
def test_snakemake_makes_the_finalists_and_the_other_trees_by_its_rules(project):
    sweep = {"model": "h1L", "width": [2, 3], "epochs": 1}
    linear = {"sweeps": [sweep], "seeds": 2, "choosing_seeds": 2, "finalists": 1}
    project.set(drnn=None, linear=linear, two_class={})
    output = project.run("snakemake", "binarize", "train")
    assert len(trained_in(output)) == 4 and output.count("Choosing on dev") >= 2
    assert "fold" not in output
    planned = project.set(folds={}).run("snakemake", "binarize", "-n", "-p")
    assert planned.count("sentitree stage fold --trees=") == 4


def test_each_source_of_vectors_chooses_its_own_settings_and_the_first_is_the_studys(project):
    lines = (project / "data/vectors.txt").read_text().splitlines()
    short = [" ".join(line.split()[:4]) for line in lines if len(line.split()) > 2]
    (project / "short.txt").write_text("\n".join(short))
    project.set(linear={"sweeps": [{"model": "h1L", "width": 2, "epochs": 1}]}).build()
    before = {name: project.table(name) for name in ("runs", "drnn_depth_width")}

    trained = project.set(vectors=["data/vectors.txt", "short.txt"]).build()
    assert len(trained) == 3 and all(label.endswith(" on short.txt") for label in trained)
    assert {name: project.table(name)[: len(before[name])] for name in before} == before
    assert [run["vectors"] for run in project.table("runs")].count("short.txt") == 3
    ours, other = project.table("sources")
    assert (ours["vectors"], other["vectors"], other["name"]) == ("vectors.txt", "short.txt", "1×4")
    assert ours["test_root"] == before["drnn_depth_width"][0]["test_root"]
    weights = StoredModel(project / "store/runs" / other["run"]).load().state()
    assert weights["WLx"].shape == (3, 4)


def test_a_named_file_is_taken_from_its_archive_and_scaled(project):
    plain = project / "data/vectors.txt"
    with zipfile.ZipFile(project / "data/sample.zip", "w") as packed:
        packed.write(plain, "sample/vectors.txt")
        packed.writestr("sample/README", "about it")
    remote = {"file": "sample.zip", "member": "sample/vectors.txt", "sha256": file_sha256(plain)}
    downloads = {"folders": ["data"], "files": {"sample": remote | {"scale": 3}}}
    plan = project.set(vectors=["data/vectors.txt", "sample"], downloads=downloads).plan()
    given, scaled = plan.steps_in("vectors")
    with chdir(project.path):
        make(given)
        make(scaled.needs[0])
        project.run(
            "sentitree", "stage", "subset", *options_of(scaled.arguments), "-o", scaled.path
        )
        given, scaled = (WordVectors.load(step.path) for step in (given, scaled))
        words = [*given.words[:5], "unheard-of"]
        assert scaled.lookup(words) == pytest.approx(3 * given.lookup(words), rel=1e-5)


def test_a_whole_study_can_be_on_the_binary_task_with_a_tree_lstm_as_its_recipe(project):
    recipe = {"settings": {"model": "treelstm", "width": 3, "epochs": 1}, "seeds": 2}
    project.set(variants={"tuned": {"like": "best", "change": {"vector_step": 0.1}, "seeds": 1}})
    project.set(data__task="binary", drnn=None, recipe=recipe).build()
    assert StoredModel(project / "results/model").classes == ("negative", "positive")
    assert "settings of the Tree-LSTM" in project.table("drnn_comparison")[0]["note"]
    assert project.table("ablation")[1]["settings"] == "vector_step=0.1"
    assert "two-class task" in (project / "results/README.md").read_text()


@pytest.mark.parametrize(
    ("folds", "warning"),
    [
        ({"models": ["1x4", "9x9"]}, "folds skips 9x9, which is not in this study"),
        (
            {"models": "1x4", "seeds_of": {"2x3": 2}},
            "folds.seeds_of skips 2x3, which is not in folds.models",
        ),
    ],
)
def test_folds_warn_of_a_name_that_has_no_effect(project, folds, warning):
    plan = project.set(drnn=NETS, folds=folds).plan()
    assert plan.warnings == [f"params.yaml: {warning}"]
    assert [search.name for search in plan.declaration.rerun_seeds["folds"]] == ["1×4"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": {"models": ["mine"]}}, "folds: mine is not in the study, which has 1×4"),
        ({"two_class": {"seeds_of": {"mine": 2}}}, "two_class: mine is not in the study"),
        ({"folds": {"seeds": 10**9}}, "past the limit"),
        ({"recipe": {"name": "1x4", "settings": {}}, "claims": "1x4 beats x"}, "two models of the"),
        ({"vectors": ["demo", "demo"]}, "names a source twice"),
        ({"recipe": {"settings": {"model": "rntm"}}}, "recipe.settings: rntm is not a model"),
        ({"recipe": {"settings": {"widht": 3}}}, r"did you mean recipe\.settings\.width"),
    ],
)
def test_bad_settings_are_named(project, settings, message):
    with pytest.raises(InputError, match=message):
        project.set(**settings).plan()
