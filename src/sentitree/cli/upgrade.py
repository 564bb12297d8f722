"""`sentitree upgrade`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.core.progress import note


def upgrade(folder: Annotated[Path, typer.Argument(help="A pipeline's folder.")] = Path()) -> None:
    """Bring a project from `init` to this release: its settings, DVC stages and missing files."""
    from sentitree.experiment.pipeline.project_files import upgrade_project
    from sentitree.experiment.upgrading.project import upgraded_settings

    with upgraded_settings(folder) as changes:
        upgrade_project(folder)
    for change in changes or ["The settings need no change."]:
        note(change)
    note(f"{folder / 'dvc.yaml'} is up to date. Run `dvc repro`, and commit what changed.")
