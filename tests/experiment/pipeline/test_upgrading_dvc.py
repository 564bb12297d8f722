"""A project whose dvc.lock lists results/weights and results/model as outputs of a stage.

Commit 6ae7ebb wrote the archive. It is as after `dvc pull` in a clone, and so has no store.
"""

import shutil

import pytest
from experiment.pipeline.test_released_project import unpacked
from experiment.project import trained_in
from ruamel.yaml import YAML
from support import REPOSITORY


@pytest.fixture
def pulled(tmp_path):
    return unpacked("version-2-pulled", tmp_path / "project")


def weights(project):
    files = project.path.glob("results/**/weights.safetensors")
    return {file: file.read_bytes() for file in files}


def test_it_is_not_upgraded_while_only_its_lock_knows_of_some_weights(pulled):
    before = (pulled / "dvc.yaml").read_bytes()
    shutil.rmtree(next(pulled.path.glob("results/weights/runs/*")))
    assert "run `dvc pull`" in pulled.run("sentitree", "upgrade", status=2)
    assert (pulled / "dvc.yaml").read_bytes() == before
    (pulled / "dvc.lock").unlink()
    pulled.run("sentitree", "upgrade")


def test_its_slurm_profile_gets_todays_resources(pulled):
    pulled.run("sentitree", "upgrade")
    new, ours = (YAML().load(top / "profiles/slurm/config.yaml") for top in (pulled, REPOSITORY))
    assert dict(new) == dict(ours)


@pytest.mark.slow
def test_its_weights_outlive_a_checkout_and_get_pointers_that_git_sees(pulled):
    before = weights(pulled)
    (pulled / "results/figures").mkdir()  # the archive leaves these out
    (pulled / "results/report.html").touch()
    pulled.run("dvc", "commit", "--force")  # so that DVC knows the weights as its outputs
    assert "sentitree upgrade" in pulled.run("dvc", "repro", status=255)
    pulled.run("sentitree", "upgrade")
    pulled.run("dvc", "checkout")
    assert weights(pulled) == before
    assert trained_in(pulled.run("dvc", "repro")) == []
    assert weights(pulled) == before
    listed = pulled.run("git", "ls-files", "-o", "--exclude-standard", "results/weights").split()
    assert len(listed) == 5 and all(name.endswith(".dvc") for name in listed)
