"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sentitree.core.settings.formats import FormatName
from sentitree.core.store.ready import model_folder

if TYPE_CHECKING:
    from sentitree.core.settings.data import FileSettings

Encoding = Annotated[str, typer.Option(help="The text encoding of the input files.")]
Classes = Annotated[
    str | None,
    typer.Option(help="The labels of tree files, with commas between. [default: 0,1,2,3,4]"),
]
Task = Annotated[
    Literal["fine", "binary"],
    typer.Option(help="binary makes two classes of 0 to 4, and leaves neutral sentences out."),
]
Format = Annotated[
    FormatName | None,
    typer.Option("--format", help="What the input is. [default: by its name, else lines]"),
]
NoHeader = Annotated[bool, typer.Option("--no-header", help="A table's first row is data.")]
TextColumn = Annotated[
    str | None,
    typer.Option("--column", metavar="NAME|NUMBER", help="The column of text, counted from 1."),
]
LabelColumn = Annotated[
    str | None, typer.Option(metavar="NAME|NUMBER", help="The column of labels.")
]
ModelFolder = Annotated[
    Path,
    typer.Argument(
        callback=model_folder,
        help="A model's folder, a run of the grid, or sentiment, the ready model.",
    ),
]
ParserFolder = Annotated[
    Path | None, typer.Option("--parser", help="For raw text: a parser, or a model that has one.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", help="A Python file with models of your own. May be repeated."),
]


def file_settings(
    file_format: str | None,
    no_header: bool,
    text_column: str | None,
    label_column: str | None,
    encoding: str,
) -> "FileSettings":
    from sentitree.core.settings.base import validate
    from sentitree.core.settings.data import FileSettings

    columns = {"text_column": text_column, "label_column": label_column}
    values = {"format": file_format, "no_header": no_header, "encoding": encoding}
    return validate(FileSettings, values | columns, "the options")
