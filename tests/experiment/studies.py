"""Helpers for tests of what a study declares."""

import shutil

from experiment.project import Project
from ruamel.yaml import YAML
from support import REPOSITORY


def write_yaml(project, name, content):
    YAML().dump(content, project / name)
    return name


def write_preset(project, name, **settings):
    write_yaml(project, f"workflow/presets/{name}.yaml", settings)


def rewrite(file, old, new):
    """An edit as a user makes it."""
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def committed_study(path):
    """The repository's settings and records, without a store."""
    for name in (
        "workflow/claims",
        "workflow/presets",
        "results/records",
        "results/extended/records",
    ):
        shutil.copytree(REPOSITORY / name, path / name)
    shutil.copy(REPOSITORY / "params.yaml", path)
    return Project(path)


def searches_of(plan):
    return {search.name: search for search in plan.declaration.searches}


def choices_of(plan):
    return {search.name: choice for search, choice in plan.listing.choices.items()}


def rows_by(column, rows):
    return {row[column]: row for row in rows}
