"""`sentitree fit`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import (
    Classes,
    Encoding,
    Format,
    LabelColumn,
    NoHeader,
    TextColumn,
    file_settings,
)
from sentitree.core.progress import note


def fit(
    file: Annotated[Path, typer.Argument(help="Rows of text and label.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    fast: Annotated[bool, typer.Option("--fast", help="Static vectors, and no encoder.")] = False,
    test: Annotated[
        Path | None, typer.Option(help="The rows for the card. [default: a sixth of FILE]")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="A time limit for the tree nets. [default: none]")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the splits and of the nets.")] = 1,
    vectors: Annotated[
        str | None,
        typer.Option(help="context:NAME, hf:NAME or a vector file. [default: RoBERTa and E5]"),
    ] = None,
    precision: Annotated[
        str | None,
        typer.Option(help="int8, float32 or bfloat16. [default: int8 for those two, else float32]"),
    ] = None,
    parser: Annotated[
        Path | None,
        typer.Option(help="A parser, or a model that has one. [default: sentiment]"),
    ] = None,
    any_language: Annotated[
        bool, typer.Option("--any-language", help="Train on text that is not English.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the card as JSON.")] = False,
    classes: Classes = None,
    file_format: Format = None,
    no_header: NoHeader = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a calibrated classifier on your table, and print how it compares with baselines.

    After an interruption, the same command goes on where it stopped.
    """
    import json

    from sentitree.classify.fitting.table import split_table
    from sentitree.cli.printing import print_text
    from sentitree.core.settings.base import validate
    from sentitree.core.settings.data import DataSettings
    from sentitree.core.settings.fitting import FitSettings
    from sentitree.core.store.files import display_name
    from sentitree.core.store.scratch import beside
    from sentitree.inputs.rows.labelled import read_labelled_rows, read_training_rows

    options = {"fast": fast, "minutes": minutes, "seed": seed, "any_language": any_language}
    pretrained = {"vectors": vectors, "precision": precision, "parser": parser}
    settings = validate(FitSettings, options | pretrained, "the options")
    declared = validate(DataSettings, {"classes": classes and classes.split(",")}, "the options")
    reading = file_settings(file_format, no_header, text_column, label_column, encoding)
    rows, names = read_training_rows(file, reading, declared.classes)
    test_rows = None if test is None else read_labelled_rows(test, reading, names)
    table = split_table(display_name(file), rows, test_rows, names, settings)

    from sentitree.classify.fitting.run import (  # slow, so after the checks
        CARD_PAGE,
        DOUBTS,
        card_record,
        fit_table,
    )

    card = fit_table(table, settings, output)
    assert card is not None
    print_text(json.dumps(card_record(card)) if as_json else card.text())
    report = beside(output, "report")
    note(
        f"The model is in {output}. Its card with the mistakes is {report / CARD_PAGE}, and "
        f"{DOUBTS} beside it lists the likeliest mislabels first. Both quote your rows."
    )
