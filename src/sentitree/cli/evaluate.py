"""`sentitree evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import (
    Encoding,
    Format,
    LabelColumn,
    NoHeader,
    ParserFolder,
    Plugins,
    TextColumn,
    file_settings,
)


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model folder, or a run of the grid.")],
    file: Annotated[Path, typer.Argument(help="Trees, or rows of text and label.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    file_format: Format = None,
    no_header: NoHeader = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    parser: ParserFolder = None,
    plugins: Plugins = None,
) -> None:
    """Print a model's root, binary and all-node accuracy, in percent."""
    import json

    from sentitree.data.treebank import Treebank
    from sentitree.parser.datasets import read_labelled
    from sentitree.parser.texts import TextReader
    from sentitree.predict.scoring import finite_probabilities
    from sentitree.store.files import display_name
    from sentitree.training.metrics import score
    from sentitree.training.stored import StoredModel

    stored = StoredModel(model, plugins or ())
    settings = file_settings(file_format, no_header, text_column, label_column, encoding)
    reader = TextReader(model, parser)
    labelled = read_labelled(file, stored.classes, lambda: reader.parser, settings)
    trees = Treebank.of(labelled, stored.classes)
    places = [f"{display_name(file)}, line {tree.line}" for tree in labelled]
    scores = score(trees, finite_probabilities(stored.load(), trees, places))
    if as_json:
        print(json.dumps(scores))
    else:
        for name, value in scores.items():
            print(f"{name:<7}{'does not apply' if value is None else f'{value:.2f}'}")
