"""`sentitree phrases`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import (
    Encoding,
    Format,
    ModelFolder,
    NoHeader,
    ParserFolder,
    Plugins,
    TextColumn,
    file_settings,
)
from sentitree.core.store.outputs import STANDARD_OUTPUT, refuse_to_overwrite


def phrases(
    model: ModelFolder,
    file: Annotated[
        Path, typer.Argument(help="Lines, a table, JSON Lines or trees; - is standard input.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .jsonl or .parquet file.")
    ] = STANDARD_OUTPUT,
    file_format: Format = None,
    no_header: NoHeader = False,
    column: TextColumn = None,
    parser: ParserFolder = None,
    encoding: Encoding = "utf-8",
    plugins: Plugins = None,
) -> None:
    """Add up, for each class, the weights of the phrases in the rows that the model gives it."""
    from sentitree.classify.predict.class_phrases import class_phrases
    from sentitree.classify.predict.scoring import RowScorer
    from sentitree.classify.predict.table_files import table_format
    from sentitree.inputs.rows.reader import RowFile

    refuse_to_overwrite([file], [output])
    open_table = table_format(output)
    scorer = RowScorer(model, parser, plugins or ())
    settings = file_settings(file_format, no_header, column, None, encoding)
    answers = scorer.score_batches(RowFile(file, settings, scorer.classes).batches())
    columns = [("label", str), ("phrase", str), ("rows", int), ("weight", float)]
    with open_table(output, columns) as write:
        for row in class_phrases(own for batch in answers for _, own in batch if own):
            write(row)
