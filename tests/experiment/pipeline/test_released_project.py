"""Projects that earlier releases made with `init`, and ran with `dvc repro`.

The archives version-1* in tests/stored_projects/ each hold one with its store and its results, and
expected.json what its model predicted then. Never write those again.
"""

import json
import re
import shutil
from contextlib import chdir

import pandas
import pytest
from experiment.project import trained_in
from experiment.stored_projects import unpacked
from ruamel.yaml import YAML
from support import REPOSITORY, invoke

import sentitree
from sentitree.core.errors import InputError
from sentitree.experiment.pipeline.pruning import unnamed_paths
from sentitree.nets.training.stored import StoredModel


@pytest.fixture
def released(tmp_path):
    """Of commit e522a7c."""
    return unpacked("version-1-with-records", tmp_path / "project")


@pytest.fixture
def first(tmp_path):
    """Of commit 88cbe3e, after the steps that CHANGELOG.md gives. Its results are in old/."""
    project = unpacked("version-1", tmp_path / "project")
    (project / "Snakefile").unlink()
    shutil.rmtree(project / "workflow/rules")
    (project / "results").rename(project / "old")
    invoke("upgrade", project.path)
    return project.set(drnn__choosing_seeds=1, calibrate=False)


def csv_tables(folder):
    return {file.name: pandas.read_csv(file, dtype=str) for file in folder.glob("tables/*.csv")}


def changed(tables, project):
    """The tables that are gone, or differ in a column that they had."""
    now = csv_tables(project / "results")
    # As CHANGELOG.md says: runs.csv lists more, and a study without ablations has no such table.
    tables = {name: old for name, old in tables.items() if name != "ablation.csv"}
    now["runs.csv"] = now["runs.csv"].query("part in ['grid', 'ablation']").reset_index(drop=True)
    return [name for name, old in tables.items() if not old.equals(now[name][old.columns])]


def assert_predicts_as_before(project):
    expected = json.loads((project / "expected.json").read_text())
    for found in sentitree.load(project / "results/model").predict(list(expected)):
        assert found.probabilities == pytest.approx(expected[found.text], abs=1e-4)


def test_a_key_that_has_moved_names_the_upgrade(released):
    with pytest.raises(InputError, match=r"also_train is no longer .* `sentitree upgrade`"):
        released.plan()


def test_upgraded_it_trains_nothing_and_gives_the_same_tables_and_model(released):
    invoke("upgrade", released.path)
    tables = csv_tables(released / "results")
    shutil.rmtree(released / "results/model")
    assert released.build() == []
    assert changed(tables, released) == []
    assert_predicts_as_before(released)


def test_its_records_alone_give_the_same_tables(released):
    invoke("upgrade", released.path)
    tables = csv_tables(released / "results")
    for folder in ("store", "results/tables"):
        shutil.rmtree(released / folder)
    assert released.build(records="reuse") == []
    assert changed(tables, released) == []


def test_its_dvc_stages_name_the_upgrade_which_keeps_the_users_own(released):
    yaml = YAML()
    old = yaml.load(released / "dvc.yaml")
    with pytest.raises(InputError, match="run `sentitree upgrade`"):
        invoke(*old["stages"]["code"]["cmd"].split()[1:3])
    mine = {
        "mine": {"cmd": "wc results/README.md"},
        "one-run": {"cmd": "sentitree stage train --help"},
        "plan": {"cmd": "cat plan.txt"},
        "my-plan": {"cmd": "cat other-plan.txt"},
    }
    old["stages"].update(mine)
    mine["my-my-plan"] = mine.pop("plan")
    yaml.dump(old, released / "dvc.yaml")
    for _ in range(2):
        invoke("upgrade", released.path)
        new, ours = (yaml.load(folder / "dvc.yaml") for folder in (released, REPOSITORY))
        assert new["stages"] == {**ours["stages"], **mine}
        assert new["vars"] == ours["vars"]
        assert (released / ".gitignore").read_text().count("/results/weights/") == 1


@pytest.mark.slow
def test_snakemake_and_dvc_take_it_over_and_lose_no_run(released):
    runs = released.stored_runs()
    (released / "results/report.html").touch()  # the archive leaves it out
    released.run("dvc", "commit", "--force")  # so that DVC knows the store as its output
    assert "sentitree upgrade" in released.run("dvc", "repro", status=255)
    released.run("sentitree", "upgrade")
    assert trained_in(released.run("snakemake", "--cores", "8", "all")) == []
    assert trained_in(released.run("dvc", "repro")) == []
    released.run("dvc", "checkout")
    assert released.stored_runs() == runs
    assert_predicts_as_before(released)


def test_the_first_releases_runs_give_its_tables_and_its_model(first):
    runs = first.stored_runs()
    assert first.build() == [] and first.stored_runs() == runs
    old = csv_tables(first / "old")
    same = ("runs.csv", "phrase_length.csv", "learning_curves.csv", "drnn_comparison.csv")
    # Its Tree-LSTM is no better than the commonest class, which a note now says.
    compared = first / "results/tables/drnn_comparison.csv"
    compared.write_bytes(re.sub(rb"failed: [^;]*; ", b"", compared.read_bytes()))
    assert changed({name: old[name] for name in same}, first) == []
    assert set(old) <= {file.name for file in first.path.glob("results/**/tables/*")}
    assert_predicts_as_before(first)


def test_no_tree_file_gets_a_pointer_and_no_run_that_lists_words_in_their_order(first):
    first.build()
    first.run("sentitree", "stage", "keys")
    first.run("sentitree", "stage", "finish")
    assert [file.name for file in first.path.glob("results/**/*.dvc")] == ["model.dvc"]
    assert not (first / "results/weights").exists()


def test_the_first_releases_checkpoints_serve_for_more_epochs(first, capsys):
    with chdir(first.path):
        dead = [path for path in unnamed_paths(None) if path.parts[0] == "scratch"]
    assert len(dead) == 1  # the Tree-LSTM's, whose optimiser state has other names now

    def history():
        with chdir(first.path):
            return StoredModel(first.plan().steps_in("runs")[0].path).history()

    shorter = history()
    first.set(drnn__epochs=5, parser__epochs=3, linear=None, baselines=None).build()
    output = capsys.readouterr().err
    assert "parser: epoch 3 of 3" in output
    assert history()[:-1] == shorter  # with their seconds, so they did not run again


def test_tree_files_that_the_corrected_reader_reads_alike_train_nothing(first):
    before = set(first.path.glob("store/trees/*"))
    (reading,) = first.plan().awaited
    assert reading.stage.verb == "binarize"
    assert set(first.path.glob("store/trees/*")) == before  # planning reads nothing
    assert first.build(report=False) == []

    (manifest,) = (folder / "manifest.json" for folder in before)
    manifest.write_text(manifest.read_text().replace('"train.txt": "', '"train.txt": "other'))
    assert len(first.set(linear=None, baselines=None, recipe=None).build(report=False)) > 0


def test_runs_on_raw_text_train_again_since_their_vocabularies_held_addresses(first):
    assert len(first.build(report=False, preset="text")) == 1
