"""`sentitree evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import Encoding, LabelColumn, ParserFolder, TextColumn


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model folder, or a run of the grid.")],
    file: Annotated[Path, typer.Argument(help="Trees, or a CSV or TSV of text and labels.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    parser: ParserFolder = None,
) -> None:
    """Print a model's root, binary and all-node accuracy, in percent."""
    import json

    from sentitree.data.treebank import Treebank
    from sentitree.parser.datasets import read_labelled
    from sentitree.parser.texts import TextReader
    from sentitree.training.metrics import score
    from sentitree.training.stored import StoredModel

    stored = StoredModel(model)
    labelled = read_labelled(
        file,
        stored.classes,
        lambda: TextReader(model, parser).parser,
        encoding=encoding,
        text_column=text_column,
        label_column=label_column,
    )
    trees = Treebank.of(labelled, stored.classes)
    scores = score(trees, stored.load().probabilities(trees))
    if as_json:
        print(json.dumps(scores))
    else:
        for name, value in scores.items():
            print(f"{name:<7}{'does not apply' if value is None else f'{value:.2f}'}")
