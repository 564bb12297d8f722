"""The projects in tests/stored_projects/, which earlier releases made."""

import tarfile

from experiment.project import Project
from support import REPOSITORY


def unpacked(name, folder):
    with tarfile.open(REPOSITORY / f"tests/stored_projects/{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(folder)
    project = Project(folder)
    project.run("git", "init")
    return project
