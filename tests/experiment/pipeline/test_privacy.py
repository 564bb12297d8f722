"""What git or DVC would share of a study on the user's own table."""

import shutil

import pytest
from experiment.project import Project, trained_in
from experiment.repositories import clone_of, commit
from experiment.stored_projects import unpacked
from planted import leaks_under, write_planted_table
from support import invoke


def test_only_a_folder_that_git_ignores_quotes_the_rows(project):
    write_planted_table(project / "reviews.csv")
    project.set(data={"train": "reviews.csv"}, analyses={"queries": ["is fine"]})
    project.set(parser={"trees": "data/train.txt", "width": 4, "epochs": 1})
    project.set(drnn__dropout=[0], drnn__seeds=1, baselines={"models": ["binb"]})
    project.set(linear={"sweeps": [{"model": "h1L", "width": 3, "epochs": 1}]}).build()
    project.run("git", "init")
    project.run("sentitree", "stage", "keys")
    project.run("sentitree", "stage", "finish")

    (project / ".gitignore").write_text("")  # that of an older project knows nothing of private/
    listed = project.run("git", "ls-files", "--others", "--exclude-standard", "results", "workflow")
    shared = [project / name for name in listed.splitlines()]
    assert {"model", "weights", "records", "tables"} <= {
        file.relative_to(project.path).parts[1] for file in shared
    }
    assert leaks_under(*shared) == {}
    assert leaks_under(project / "results/private")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning:dvc.*")
@pytest.mark.parametrize("is_upgraded", [False, True])
def test_no_row_reaches_a_remote_or_a_commit(tmp_path, is_upgraded):
    project = unpacked("version-2-own-files", tmp_path / "earlier")
    if is_upgraded:
        invoke("upgrade", project.path)
    else:
        earlier, project = project, Project(tmp_path / "new")
        invoke("init", project.path)
        shutil.copytree(earlier / "data", project / "data")
        for name in ("params.yaml", "reviews.csv"):
            shutil.copy(earlier / name, project.path)
    (project / ".git/info").mkdir(exist_ok=True)
    (project / ".git/info/exclude").write_text("/reviews.*\n/penn*.csv\n")  # the rows themselves
    project.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    assert len(trained_in(project.run("dvc", "repro"))) == (0 if is_upgraded else 1)
    commit(project)
    project.run("dvc", "push")

    clone = clone_of(project, tmp_path / "clone")
    shutil.rmtree(clone / ".git")
    assert list(clone.path.glob("results/weights/runs/*.dvc"))
    assert leaks_under(clone.path, tmp_path / "remote") == {}
    assert leaks_under(project / "results/private")
