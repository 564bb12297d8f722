"""Named entries, lists for any setting, shares of the training trees, and answers by sentence."""

import csv
import io
import json
import shutil
from collections import Counter
from contextlib import chdir

import pytest
import yaml
from support import invoke

from sentitree.core.errors import InputError
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.variations import build_fraction
from sentitree.nets.training.stored import StoredModel

SMALL = {"model": "drnn", "depth": 1, "width": 3, "dropout": 0, "epochs": 2, "step": 0.1}


def test_named_entries_get_rows_of_their_own_and_sweeps_show_every_setting(project):
    models = [
        SMALL | {"name": "plain"},
        SMALL | {"name": "penalised", "l2": [0.1, 1e-4]},
        {"model": "h1L", "name": "linear", "width": 2, "epochs": 1},
    ]
    project.set(drnn__step=[0.1, 0.03], drnn__seeds=1, claims="penalised beats plain on all")
    project.set(baselines={"models": models, "seeds": 2})
    recipe = {"settings": SMALL | {"width": [2, 4]}, "seeds": 2}
    variant = {"like": "best", "change": {"dropout": [0.1, 0.2]}, "seeds": 1}
    project.set(recipe=recipe, variants={"with": variant})
    trained = project.build()
    assert "penalised depth=1 width=3 dropout=0 l2=0.0001 seed=2" in trained
    assert "drnn depth=1 width=4 dropout=0.2 step=0.03 seed=1" in trained
    assert len(set(trained)) == len(trained)

    rows = {row["name"]: row for row in project.table("models")}
    assert list(rows) == ["1×4", "plain", "penalised", "linear", "best (our recipe)", "with"]
    (claim,) = project.table("claims")
    assert (claim["first_accuracy"], claim["second_accuracy"]) == tuple(
        rows[name]["test_all"] for name in ("penalised", "plain")
    )

    runs = [StoredModel(file.parent) for file in project.path.glob("store/runs/*/model.json")]
    tried = [row for row in project.table("sweeps") if row["name"] == "penalised"]
    assert [row["settings"] for row in tried] == ["l2=0.1", "l2=0.0001"]
    for row in tried:
        own = [
            run.scores["dev"]["root"]
            for run in runs
            if run.settings.l2 == float(row["setting.l2"]) and run.settings.model == "drnn"
        ]
        assert float(row["choosing_dev"]) == pytest.approx(sum(own) / 2, abs=0.006)
    best = max(tried, key=lambda row: float(row["choosing_dev"]))
    metrics = json.loads((project / "results/metrics.json").read_text())["baseline"]["penalised"]
    assert (best["chosen"], rows["penalised"]["settings"]) == ("yes", best["settings"])
    assert metrics["chosen"] == {"l2": float(best["setting.l2"])}
    assert metrics["test_all_sd"] == float(rows["penalised"]["test_all_sd"])

    assert [row["dropout"] for row in project.table("drnn_dropout")] == ["0.0", "0.2"]
    assert project.table("ablation")[1]["settings"] == rows["with"]["settings"]
    ablated = [row for row in project.table("runs") if row["family"] == "variant"]
    assert [row["dropout"] for row in ablated] == ["0.1", "0.2"]
    assert {f"width={row['width']}" for row in ablated} == {rows["best (our recipe)"]["settings"]}

    settings = (project / "results/settings.yaml").read_text()
    assert yaml.safe_load(settings)["drnn"]["step"] == [0.1, 0.03]
    (project / "params.yaml").write_text(settings)
    assert project.plan().awaited == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baselines": {"models": [SMALL | {"name": "RNTN"}]}}, "RNTN is the name of another"),
        ({"baselines": {"models": [SMALL | {"name": "4x174"}]}}, "name should be one word"),
        ({"baselines": {"models": [SMALL | {"name": ["a", "b"]}]}}, "name should be one word"),
        (
            {"baselines": {"models": [SMALL | {"name": "a"}, {"model": "rnn", "name": "a"}]}},
            r"models\[1\].name: a names a drnn already",
        ),
        ({"drnn__step": [0.1, -1]}, "drnn.step: should be greater than 0"),
        ({"drnn__seed": [1, 2]}, "drnn.seed: seeds do not compete"),
        ({"drnn__model": "balanced-drnn"}, "drnn.model should be drnn"),
        ({"linear": {"sweeps": "h1L", "l2": "much"}}, "linear.l2: should be a valid number"),
        ({"drnn__step": list(range(1, 201)), "drnn__l2": list(range(200))}, "past the limit"),
        ({"data__train_fraction": [0.5, 2]}, r"train_fraction\[1\]: should be less than or"),
    ],
)
def test_bad_names_and_lists_are_named(project, settings, message):
    with pytest.raises(InputError, match=message):
        project.set(**settings).plan()


def test_shares_of_the_training_trees_are_seeded_stratified_and_nested(built, tmp_path):
    (trees,) = built.path.glob("store/trees/*")

    def kept(fraction, seed=1):
        build_fraction(trees, fraction, seed, tmp_path / "share")
        splits = load_splits(tmp_path / "share")
        assert splits["test"].sentences() == whole["test"].sentences()
        labels = splits["train"].label[splits["train"].roots].tolist()
        return Counter(zip(labels, map(tuple, splits["train"].sentences()), strict=True))

    whole, smaller = load_splits(trees), Counter()
    classes = Counter(whole["train"].label[whole["train"].roots].tolist())
    for fraction in (0.1, 0.25, 0.5, 0.9):
        share = kept(fraction)
        assert share.total() == round(60 * fraction) and smaller <= share
        found = Counter(label for label, _ in share.elements())
        assert all(abs(found[label] - fraction * count) < 1.2 for label, count in classes.items())
        smaller = share
    assert kept(0.5) == kept(0.5) != kept(0.5, seed=2)


def test_each_share_chooses_its_own_settings_and_the_largest_is_the_studys(built, tmp_path):
    before = built.table("runs")
    trained = built.set(data__train_fraction=[0.25, 1]).build()
    assert len(trained) == 3 and all(
        label.endswith("in 25% of the training trees") for label in trained
    )
    assert [run for run in built.table("runs") if run["part"] == "grid"] == before
    quarter, whole = curve = built.table("training_size")
    assert [(row["train_fraction"], row["sentences"]) for row in curve] == [
        ("0.25", "15"),
        ("1", "60"),
    ]
    assert whole["test_all"] == built.table("models")[0]["test_all"] != quarter["test_all"]

    clone = built.cloned(tmp_path / "clone")
    assert clone.build(records="reuse") == [] and clone.table("training_size") == curve
    assert not (clone / "store/trees").exists()
    assert built.set(data__train_fraction=0.25).build() == []
    assert built.table("models")[0]["test_all"] == quarter["test_all"]
    assert "25% of its training trees" in (built / "results/README.md").read_text()


def test_answers_come_from_records_and_give_the_tables_accuracies(built, tmp_path):
    clone = built.cloned(tmp_path / "clone")
    (clone / "workflow/presets/one.yaml").write_text("drnn: {seeds: 1}")
    with chdir(clone.path):
        text = invoke("answers", "1x4", "--split", "dev").stdout
        with pytest.raises(InputError, match="rntn is not in the study, which has 1×4"):
            invoke("answers", "rntn")
        clone.set(drnn__epochs=1)
        with pytest.raises(InputError, match="1×4 is not trained yet"):
            invoke("answers", "1x4")
        with pytest.raises(InputError, match="run `snakemake all --config preset=one records="):
            invoke("answers", "1x4", "--preset", "one")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0]) == ["text", "gold", "1×4 seed 1", "1×4 seed 2"]
    lines = (built / "data/dev.txt").read_text().splitlines()
    assert [row["gold"] for row in rows] == [line[1] for line in lines]
    assert rows[0]["text"].split() == [
        word.rstrip(")") for word in lines[0].split() if word[0] != "("
    ]
    for run in (run for run in built.table("runs") if run["chosen"] == "yes"):
        right = sum(row[f"1×4 seed {run['seed']}"] == row["gold"] for row in rows)
        assert float(run["dev_root"]) == pytest.approx(100 * right / len(rows), abs=0.006)
    assert not (clone / "store/runs").exists()

    shutil.rmtree(built / "results")
    with chdir(built.path):
        assert invoke("answers", "1x4", "--split", "dev").stdout == text  # from the store alone


def test_a_study_on_tree_files_alone_needs_nothing_of_the_treebank(project):
    plan = project.set(parser={}, vectors="none", analyses={}).plan()
    assert [
        step.stage.verb for step in plan.steps.by_key.values() if step.stage.verb != "train"
    ] == ["binarize"]
    assert project.set(parser={"trees": "demo"}).plan().inputs.parser
