"""`sentitree train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sentitree.cli.options import (
    Classes,
    Encoding,
    Format,
    LabelColumn,
    NoHeader,
    ParserFolder,
    Plugins,
    TextColumn,
)
from sentitree.errors import InputError

if TYPE_CHECKING:
    from sentitree.settings.models import ModelSettings

_SOURCE = "the options"


def train(
    train: Annotated[Path, typer.Option(help="Trees, or rows of text and label.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[Path | None, typer.Option(help="Without it, --train is split.")] = None,
    test: Annotated[Path | None, typer.Option(help="Scored once, at the chosen epoch.")] = None,
    vectors: Annotated[
        str | None,
        typer.Option(help="A vector file, hf:NAME or context:NAME. [default: RoBERTa's table]"),
    ] = None,
    layers: Annotated[
        str | None, typer.Option(help="The layers of context:NAME to read, such as 8,10,12.")
    ] = None,
    model: Annotated[str, typer.Option(help="drnn, h1L, rntn, treelstm and so on.")] = "drnn",
    depth: int | None = None,
    width: int | None = None,
    dropout: float | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
    classes: Classes = None,
    file_format: Format = None,
    no_header: NoHeader = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    parser: ParserFolder = None,
    device: Literal["cpu", "cuda"] = "cpu",
    plugins: Plugins = None,
) -> None:
    """Train one model, keep its best epoch on dev, and print its scores as JSON.

    After an interruption, the same command goes on from the last epoch.
    """
    import json

    from sentitree.experiment.standalone import train_standalone
    from sentitree.settings.base import validate
    from sentitree.settings.data import DataSettings
    from sentitree.settings.sources import CONTEXT_PREFIX, EncoderSettings

    named = {"depth": depth, "width": width, "dropout": dropout, "epochs": epochs, "seed": seed}
    settings = _settings(model, named, assignments or [], plugins or [])
    data = {
        "train": str(train),
        "dev": dev and str(dev),
        "test": test and str(test),
        "classes": None if classes is None else classes.split(","),
        "format": file_format,
        "no_header": no_header,
        "text_column": text_column,
        "label_column": label_column,
        "encoding": encoding,
    }
    if layers is not None and not (vectors or "").startswith(CONTEXT_PREFIX):
        raise InputError(f"--layers is for --vectors {CONTEXT_PREFIX}NAME alone")
    encoder = validate(EncoderSettings, {"layers": layers and layers.split(",")}, _SOURCE)
    scores = train_standalone(
        settings, validate(DataSettings, data, _SOURCE), vectors, parser, device, output, encoder
    )
    if not scores:
        raise typer.Exit(1)
    print(json.dumps(scores))


def _settings(
    model: str, named: dict[str, Any], assignments: list[str], plugins: list[Path]
) -> "ModelSettings":
    from sentitree.models.plugins import with_plugins
    from sentitree.settings.registry import model_settings

    values = {name: value for name, value in named.items() if value is not None}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: write it as KEY=VALUE, such as l2=1e-4")
        if name in values or name == "model":
            raise InputError(f"--set {assignment}: {name} is given twice")
        values[name] = None if value.lower() in ("null", "none") else value
    return model_settings(model, values, _SOURCE, known=with_plugins(plugins))
