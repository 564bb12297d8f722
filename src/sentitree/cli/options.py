"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Encoding = Annotated[str, typer.Option(help="The text encoding of the input files.")]
Classes = Annotated[
    str | None,
    typer.Option(help="The labels of tree files, with commas between. [default: 0,1,2,3,4]"),
]
TextColumn = Annotated[str | None, typer.Option("--column", help="A table's column of text.")]
LabelColumn = Annotated[str | None, typer.Option(help="A table's column of labels.")]
ParserFolder = Annotated[
    Path | None, typer.Option("--parser", help="For raw text: a parser, or a model that has one.")
]
