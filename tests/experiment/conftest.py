import os
import shutil

import pytest
from experiment.project import Project
from filelock import FileLock

# Every test of a finished pipeline is also a test of this name.
AWKWARD = 'it\'s a "$HOME" {x} dir'


@pytest.fixture
def project(tmp_path):
    """A tiny pipeline that has not run."""
    return Project.create(tmp_path / "project")


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    path, output = shared / "built" / AWKWARD, shared / "built.log"
    with FileLock(shared / "built.lock"):
        if not output.exists():
            shutil.rmtree(path, ignore_errors=True)
            output.write_text(Project.create(path).run("snakemake", "--cores", "8", "all"))
    return Project(path), output.read_text()


@pytest.fixture
def built(_built, tmp_path):
    """A copy of a tiny pipeline that Snakemake has run to its end."""
    return _built[0].copy(tmp_path / AWKWARD)


@pytest.fixture
def first_output(_built):
    """What Snakemake printed on that run."""
    return _built[1]
