"""`sentitree export`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import ModelFolder
from sentitree.core.progress import note
from sentitree.core.store.folders import refuse_foreign_files, reserved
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

    refuse_foreign_files(output, KIND)
    parser = parser or find_parser(run)
    with reserved(output):
        export_model(run, output, parser, with_encoder, calibrate)
    if parser is None:
        note(f"warning: {output} has no parser, so it reads only trees; add one with --parser")
