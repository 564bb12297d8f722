"""What the DVC stages hand each other, without running `dvc repro`."""

import hashlib
import json
import re
import shutil
import subprocess
from contextlib import chdir
from functools import wraps
from unittest.mock import patch

import pytest
from dvc.repo import Repo
from experiment.project import differing
from ruamel.yaml import YAML
from support import REPOSITORY, invoke
from typer.testing import CliRunner

from sentitree.classify.train import binarize
from sentitree.cli import app
from sentitree.core.errors import InputError
from sentitree.experiment import stages
from sentitree.experiment.pipeline import dvc_finish
from sentitree.experiment.pipeline.dvc_keys import KEYS, idle_targets, keys_by_target
from sentitree.experiment.planning.plan import Plan

STALE = "dvc.lock is stale: run `make dvc-lock`, and commit what it changes"


# DVC's own use of a library.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:dvc.*")


def keys(project):
    with chdir(project.path):
        return keys_by_target(Plan())


def md5_of(content):
    """As DVC hashes a file's bytes, or a folder's by their names."""
    if isinstance(content, bytes):
        return hashlib.md5(content).hexdigest()
    listing = [{"md5": md5_of(content[name]), "relpath": name} for name in sorted(content)]
    return md5_of(json.dumps(listing).encode()) + ".dir"


def content_of(path):
    if path.is_file():
        return path.read_bytes()
    return {
        f.name: f.read_bytes()
        for f in path.iterdir()
        if path.name != "figures" or f.suffix != ".pdf"
    }


def test_the_committed_lock_is_todays_and_names_only_what_a_clone_has():
    yaml = YAML(typ="safe", pure=True)
    lock, declared = (yaml.load(REPOSITORY / f"dvc.{end}")["stages"] for end in ("lock", "yaml"))
    assert list(declared) == ["plan", *stages.TARGETS, "finish"] and set(lock) == set(declared)
    assert lock["aggregate"]["params"]["params.yaml"] == yaml.load(REPOSITORY / "params.yaml"), (
        STALE
    )
    with chdir(REPOSITORY):
        for target, text in keys_by_target(Plan(None, {"records": "reuse"})).items():
            assert (KEYS / target).read_text(encoding="utf-8") == text, STALE
    for name, stage in declared.items():
        commands = [
            re.findall(r"(?:sentitree|snakemake) [^']*", str(each["cmd"]))
            for each in (stage, lock[name])
        ]
        assert commands[0] == commands[1], STALE
        outputs = [*stage.get("outs", ()), *stage.get("metrics", ())]
        assert all(options["cache"] is False for each in outputs for options in each.values())
        locked = [*lock[name].get("deps", ()), *lock[name].get("outs", ())]
        assert {each["path"] for each in locked} == {*stage.get("deps", ()), *map(min, outputs)}, (
            STALE
        )
        for each in locked:
            assert each["md5"] == md5_of(content_of(REPOSITORY / each["path"])), (
                f"{each['path']}: {STALE}"
            )


def test_this_repository_commits_no_pointer_since_it_has_no_remote():
    command = ["git", "ls-files", "*.dvc"]
    assert subprocess.run(command, cwd=REPOSITORY, capture_output=True).stdout == b""


@pytest.mark.parametrize(
    ("change", "touched"),
    [
        ({"drnn__shapes": [[1, 4], [2, 3]]}, ["aggregate", "train"]),
        ({"drnn__seeds": 3}, ["aggregate", "train"]),
        ({"analyses": {"queries": ["very good"]}}, ["aggregate"]),
        ({"data__test": None}, ["aggregate", "binarize", "subset", "train"]),
    ],
)
def test_a_change_touches_only_the_keys_of_its_stages(project, change, touched):
    assert differing(keys(project), keys(project.set(**change))) == touched


def test_the_keys_are_the_same_before_and_after_a_run_and_follow_the_data(project, built):
    assert keys(project) == keys(built)
    data = project / "data/dev.txt"
    data.write_text(data.read_text().partition("\n")[2])
    assert differing(keys(project), keys(built)) == ["aggregate", "binarize", "subset", "train"]


def idle(project):
    with chdir(project.path):
        return idle_targets(Plan.from_config({"records": "reuse"}))


def test_a_stage_is_idle_where_the_store_has_all_that_it_makes(project, built):
    assert idle(project) == ["download", "parser"]  # it reads its own tree files
    assert idle(built) == list(stages.TARGETS)
    (built / "results/README.md").unlink()
    assert idle(built) == list(stages.TARGETS)[:-1]
    assert idle(built.set(drnn__seeds=3)) == list(stages.TARGETS)[:-2]


def test_no_file_of_keys_is_empty(project):
    assert all(keys(project).values())


@pytest.fixture
def tracked(built, tmp_path, monkeypatch):
    """A finished project in git, after DVC's first and last stage."""
    project = built.copy(tmp_path / "no braces, which DVC cannot take")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", project.environment["DVC_SITE_CACHE_DIR"])
    project.run("git", "init")
    first_and_last_stage(project)
    return project


def first_and_last_stage(project):
    with chdir(project.path):
        invoke("stage", "keys")
        invoke("stage", "finish")


def pointers(project):
    files = project.path.glob("results/**/*.dvc")
    return {str(file.relative_to(project / "results")): file.read_text() for file in files}


@pytest.mark.slow
def test_the_weights_that_dvc_tracks_feed_another_store_and_hold_no_trees(tracked, tmp_path):
    assert {path.name for path in (tracked / "results/weights").iterdir()} == {"runs", "vectors"}
    clone = tracked.cloned(tmp_path / "clone")
    shutil.copytree(tracked / "results/weights", clone / "results/weights")
    with chdir(clone.path):
        invoke("stage", "keys")
    assert clone.build(figures=True) == []
    assert differing(clone.results(), tracked.results()) == []


def test_dvc_and_git_see_every_pointer_and_git_no_weights(tracked):
    with Repo(str(tracked.path)) as repository:
        seen = {each.stage.path for each in repository.index.outs if each.use_cache}
    assert seen == {str(tracked / "results" / name) for name in pointers(tracked)}
    shared = ["results/model*", "results/weights"]
    listed = tracked.run("git", "ls-files", "-o", "--exclude-standard", *shared)
    assert set(listed.split()) == {f"results/{name}" for name in pointers(tracked)}


@pytest.mark.slow
def test_pointers_stay_without_their_weights_for_as_long_as_the_study_names_them(tracked):
    before = pointers(tracked)
    assert len(before) == 5  # three runs, their vectors and the model
    for folder in [
        "store",
        "results/model",
        ".dvc/cache",
        *tracked.path.glob("results/weights/*/*/"),
    ]:
        shutil.rmtree(tracked / folder)
    first_and_last_stage(tracked)
    assert pointers(tracked) == before

    tracked.set(drnn__shapes=[[2, 3]], drnn__seeds=1).build(records="reuse")
    first_and_last_stage(tracked)
    runs = {f"weights/runs/{run['run']}.dvc" for run in tracked.table("runs")}
    assert {name for name in pointers(tracked) if "runs" in name} == runs
    assert pointers(tracked)["model.dvc"] != before["model.dvc"]


@pytest.mark.slow
def test_a_run_that_only_matches_its_record_leaves_the_first_pointer(tracked):
    before = pointers(tracked)
    for folder in ["store/runs", "scratch", *tracked.path.glob("results/weights/runs/*/")]:
        shutil.rmtree(tracked / folder)
    assert len(tracked.build()) == 3
    first_and_last_stage(tracked)
    assert pointers(tracked) == before


def test_a_study_of_the_treebank_or_the_demo_has_no_private_pages(built, monkeypatch):
    (built / "results/private/notes.txt").write_text("the user's")
    monkeypatch.chdir(built.path)
    dvc_finish._renew_private_pages(built.set(data={"train": "demo"}).plan())
    assert not (built / "results/private/report.html").exists()
    assert (built / "results/private/notes.txt").exists()


def test_a_file_of_the_users_in_the_models_folder_is_not_shared(tracked):
    before = pointers(tracked)
    (tracked / "results/model/rows.csv").write_text("text,label")
    with pytest.raises(InputError, match=r"rows\.csv"):
        first_and_last_stage(tracked)
    assert pointers(tracked) == before


def test_a_change_before_the_last_stage_is_an_error(tracked):
    before = pointers(tracked)
    (tracked / KEYS / "aggregate.done").touch()
    tracked.set(drnn__shapes=[[2, 3]])
    with chdir(tracked.path), pytest.raises(InputError, match="changed while `dvc repro` ran"):
        invoke("stage", "finish")
    assert pointers(tracked) == before


def test_a_stage_neither_plans_nor_publishes_under_other_keys_than_were_written(built, monkeypatch):
    monkeypatch.chdir(built.path)
    invoke("stage", "keys")
    before = built.tables()
    built.set(drnn__seeds=1)
    monkeypatch.setenv("SENTITREE_DVC_STAGE", "1")
    with pytest.raises(InputError, match="changed while `dvc repro` ran"):
        invoke("stage", "publish")
    assert built.tables() == before
    declared = YAML().load(built / "dvc.yaml")
    assert {"same_keys": "SENTITREE_DVC_STAGE=1"} in declared["vars"]
    assert all("${same_keys} snakemake" in declared["stages"][n]["cmd"][0] for n in stages.TARGETS)


def test_a_file_that_is_cut_and_restored_while_a_job_reads_it_leaves_no_trees(project, monkeypatch):
    data, build_splits = project / "data/train.txt", binarize.build_splits

    @wraps(build_splits)
    def on_half_the_file(**arguments):
        whole = data.read_text()
        data.write_text("".join(whole.splitlines(keepends=True)[:30]))
        build_splits(**arguments)
        data.write_text(whole)

    monkeypatch.setattr(binarize, "build_splits", on_half_the_file)
    with pytest.raises(InputError, match=r"train\.txt changed while a job read it"):
        project.build()
    assert not list(project.path.glob("store/trees/*"))


@pytest.mark.slow
def test_the_private_pages_follow_a_checkout_and_are_made_in_a_clone(tracked, tmp_path):
    page = tracked / "results/private/report.html"
    before = page.read_bytes()
    page.write_text("another branch's")
    first_and_last_stage(tracked)
    assert page.read_bytes() == before

    clone = tracked.cloned(tmp_path / "clone")
    with patch("sentitree.experiment.report.build.draw_figures", lambda *_: {}):
        first_and_last_stage(clone)
    assert "1×4" in (clone / "results/private/report.html").read_text()
    assert clone.stored_runs() == {}
    assert differing(clone.tables(), tracked.tables()) == []


def test_with_nothing_to_do_the_last_stage_plans_nothing_but_names_outdated_studies(
    tracked, monkeypatch
):
    monkeypatch.setattr("sentitree.experiment.pipeline.outdated.outdated_studies", lambda: ["old"])
    with chdir(tracked.path):
        invoke("stage", "keys")
        monkeypatch.delattr(Plan, "from_config")
        assert CliRunner().invoke(app, ["stage", "finish"]).output == "old\n"
