"""`sentitree prune`."""

from typing import Annotated

import typer

from sentitree.progress import note


def prune(
    preset: Annotated[str | None, typer.Option(help="Look in this preset's store.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Delete what is listed.")] = False,
) -> None:
    """List the stored runs, and what they were made from, that the grid no longer names."""
    from sentitree.experiment.jobs import lock_pipeline
    from sentitree.experiment.plan import Plan
    from sentitree.experiment.pruning import unnamed_folders
    from sentitree.store.folders import remove_folder

    plan = Plan(preset)
    with lock_pipeline():
        folders = unnamed_folders(plan)
        files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
        total = f"{len(folders)} folders, {sum(f.stat().st_size for f in files) / 1e6:,.0f} MB"
        for folder in folders:
            print(folder)
            if remove:
                remove_folder(folder)
    if folders:
        note(f"Removed {total}." if remove else f"{total}. Add --remove to delete them.")
    else:
        note("The grid names everything in the store.")
