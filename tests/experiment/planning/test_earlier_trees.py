"""A project on its own files that 0.2.0 (commit 6ae7ebb) ran, before the reader was corrected.

Its main study is on a table of raw text. Of its presets, `folded` and `halved` are on tree files,
`traces` has a Penn trace in one training row, and `workbook` reads Excel.
"""

import shutil
from contextlib import chdir

import pytest
from experiment.project import edit_record
from experiment.stored_projects import unpacked
from support import invoke

from sentitree.experiment.pipeline.commands import options_of
from sentitree.experiment.planning import untouched_files
from sentitree.experiment.planning.running import make
from sentitree.experiment.upgrading.project import upgraded_settings
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.run_records import DataRecord


def upgraded(path, has_store):
    project = unpacked("version-2-own-files", path)
    if not has_store:
        shutil.rmtree(project / "store")
    with upgraded_settings(project.path):
        return project


@pytest.fixture(scope="module")
def _clone(tmp_path_factory):
    return upgraded(tmp_path_factory.mktemp("clone") / "project", has_store=False)


@pytest.fixture
def clone(_clone, tmp_path):
    return _clone.copy(tmp_path / "clone")


def planned(project, preset=None):
    return project.plan(preset=preset, records="reuse")


def recorded_runs(project, preset=None):
    return {row["run"] for row in project.table("runs", f"results/{preset or ''}")}


@pytest.mark.parametrize("preset", [None, "folded", "halved"])
def test_a_clone_keeps_every_run_with_its_folds_and_controls(clone, preset):
    plan = planned(clone, preset)
    assert {run.key for run in plan.runs.named} == recorded_runs(clone, preset)
    assert not plan.awaited and not plan.runs.to_train


@pytest.mark.parametrize("preset", ["traces", "workbook"])
def test_what_the_correction_may_have_changed_is_still_declared_and_trains_again(clone, preset):
    plan = planned(clone, preset)
    assert plan.runs.to_train
    assert not {run.key for run in plan.runs.named} & recorded_runs(clone, preset)
    assert (plan.params.folds is not None) == (preset == "workbook")


def test_a_record_that_disagrees_with_the_files_is_not_used(clone):
    record = clone / f"results/records/{planned(clone).inputs.trees.key}.json.gz"
    edit_record(record, lambda content: content["sentences"].update(train=1))
    assert planned(clone).runs.to_train


def test_a_clone_adds_a_seed_on_the_trees_that_0_2_0_made(clone, tmp_path):
    trees = planned(clone, "folded").inputs.trees
    with chdir(clone.path):
        invoke("stage", "binarize", *options_of(trees.arguments), "-o", trees.path)
    original = unpacked("version-2-own-files", tmp_path / "original")
    assert (clone / trees.output).read_bytes() == (original / trees.output).read_bytes()
    trained = clone.set(drnn__seeds=2).build(report=False, preset="folded", records="reuse")
    assert trained and all("seed=2" in label for label in trained)


@pytest.mark.parametrize("is_alike", [True, False])
def test_after_any_correction_a_records_checksum_decides(clone, monkeypatch, is_alike):
    trees = planned(clone, "halved").inputs.trees
    with chdir(clone.path):
        splits = load_splits(make(trees))
    checksum = DataRecord.of(trees.key, splits).trees_sha256 if is_alike else "0" * 64
    record = clone / f"results/halved/records/{trees.key}.json.gz"
    edit_record(record, lambda content: content.update(trees_sha256=checksum))
    shutil.rmtree(clone / "store")
    monkeypatch.setattr(untouched_files, "_CORRECTION", ())
    assert planned(clone, "halved").inputs.reading
    assert (clone.build(report=False, preset="halved", records="reuse") == []) == is_alike


def test_a_record_without_a_checksum_serves_after_no_other_correction(clone, monkeypatch):
    monkeypatch.setattr(untouched_files, "_CORRECTION", ())
    assert planned(clone).runs.to_train


@pytest.mark.slow
def test_beside_its_store_a_workbook_keeps_its_runs_and_then_so_does_a_clone(tmp_path):
    project = upgraded(tmp_path / "project", has_store=True)
    assert project.build(preset="workbook", records="reuse") == []
    assert project.cloned(tmp_path / "clone").build(preset="workbook", records="reuse") == []
