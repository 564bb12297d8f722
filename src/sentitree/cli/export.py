"""`sentitree export`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import ModelFolder
from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.folders import MANIFEST, refuse_foreign_files, reserved
from sentitree.core.store.keys import KEY
from sentitree.core.store.records import SUFFIX, key_in
from sentitree.nets.parser.folder import find_parser


def export(
    run: ModelFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    parser: Annotated[
        Path | None,
        typer.Option(help="A parser, or a model that has one. Default: the pipeline's latest."),
    ] = None,
    with_encoder: Annotated[
        bool, typer.Option("--with-encoder", help="Copy the model's encoder in, to work offline.")
    ] = False,
    calibrate: Annotated[bool, typer.Option(help="Fit a temperature on dev.")] = True,
) -> None:
    """Make a run stand alone, with its vectors and a parser."""
    from sentitree.classify.predict.export import export_model
    from sentitree.nets.training.stored import KIND

    _refuse_record(run)
    refuse_foreign_files(output, KIND)
    parser = parser or find_parser(run)
    with reserved(output):
        export_model(run, output, parser, with_encoder, calibrate)
    if parser is None:
        note(f"warning: {output} has no parser, so it reads only trees; add one with --parser")


def _refuse_record(run: Path) -> None:
    """Say how to get the weights of a run that the project here knows by its record alone."""
    key = key_in(run)
    if run.is_dir() or not re.fullmatch(KEY, key):
        return
    for record in sorted(Path("results").glob(f"**/records/{key}{SUFFIX}"), key=_depth):
        from sentitree.core.settings.loading import extends_main  # the light install lacks YAML

        preset = record.parts[1] if _depth(record) > 3 else None
        store = Path("store", preset) if preset and not extends_main(preset) else Path("store")
        stored = store / "runs" / key
        if stored.is_dir():
            raise InputError(f"{run} is not a run's folder; name {stored}")
        config = f"records=reuse preset={preset}" if preset else "records=reuse"
        way_out = f"`snakemake {stored / MANIFEST} --config {config}` trains it into {stored}"
        if Path(f"results/weights/runs/{key}.dvc").exists():
            way_out = f"`dvc pull` and then `dvc repro` fetch them, or {way_out}"
        raise InputError(f"the run {key} has only a record here, and no weights; {way_out}")


def _depth(path: Path) -> int:
    return len(path.parts)
