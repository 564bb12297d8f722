"""`sentitree stage`: what the Snakemake rules and the DVC stages call."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sentitree.experiment.plan import Plan

stage = typer.Typer(help="Run one job of the pipeline in this folder.", no_args_is_help=True)
Config = Annotated[str, typer.Option(help="What Snakemake was given as --config, as JSON.")]


def _plan(config: str) -> "Plan":
    from sentitree.errors import InputError
    from sentitree.experiment.plan import Plan

    try:
        values = dict(json.loads(config))
    except (ValueError, TypeError):
        raise InputError('--config should be a JSON object, such as {"preset": "demo"}') from None
    return Plan.from_config(values)


@stage.command()
def run(key: str, config: Config = "{}") -> None:
    """Make the folder of the store that has this key."""
    from sentitree.experiment.jobs import run_step

    run_step(_plan(config), key)


@stage.command()
def publish(config: Config = "{}") -> None:
    """Copy the current tables, figures and report to results/, and export the best model."""
    from sentitree.experiment.publishing import publish

    publish(_plan(config))


@stage.command()
def link() -> None:
    """Tie the files that params.yaml names to the DVC stages."""
    from sentitree.experiment.dvc_links import prepare_for_dvc

    prepare_for_dvc(_plan("{}"))


@stage.command()
def code_key() -> None:
    """Print a key that changes whenever the installed package does."""
    from sentitree.store.files import file_sha256
    from sentitree.store.keys import PACKAGE, key_of

    files = sorted(f for f in PACKAGE.rglob("*") if f.is_file() and f.suffix != ".pyc")
    print(key_of([file_sha256(file) for file in files]))
