"""`sentitree evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sentitree.cli.options import (
    Encoding,
    Format,
    LabelColumn,
    ModelFolder,
    NoHeader,
    ParserFolder,
    Plugins,
    TextColumn,
    file_settings,
)
from sentitree.core.errors import InputError


def evaluate(
    model: ModelFolder,
    file: Annotated[Path, typer.Argument(help="Trees, or rows of text and label.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    html: Annotated[Path | None, typer.Option(help="Write the scores as a page.")] = None,
    task: Annotated[
        Literal["fine", "binary"] | None,
        typer.Option(help="binary scores negative against positive; fine, the model's classes."),
    ] = None,
    file_format: Format = None,
    no_header: NoHeader = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    parser: ParserFolder = None,
    plugins: Plugins = None,
) -> None:
    """Print a model's accuracy, macro-F1, confusion and calibration, in percent."""
    import json

    from sentitree.classify.predict.evaluation import evaluate_rows
    from sentitree.classify.predict.scoring import RowScorer
    from sentitree.cli.printing import print_text
    from sentitree.core.store.files import display_name
    from sentitree.core.store.outputs import is_standard_output, open_output, refuse_to_overwrite
    from sentitree.inputs.rows.tasks import model_sides, read_rows_to_score, read_two_class_rows

    if html and is_standard_output(html):
        raise InputError("standard output takes the scores; give --html the name of a file")
    refuse_to_overwrite([file], filter(None, [html]))
    scorer, source = RowScorer(model, parser, plugins or ()), display_name(file)
    settings = file_settings(file_format, no_header, text_column, label_column, encoding)
    if task == "binary":
        sides, rows = model_sides(scorer.classes), read_two_class_rows(file, settings)
    else:
        sides, rows = None, read_rows_to_score(file, settings, scorer.classes, task is not None)
    title = f"{model.resolve().name} on {display_name(Path(file.name))}"
    scores, card = evaluate_rows(scorer, rows, source, title, sides)
    if html:
        if card is None:
            raise InputError(f"{source}: no root has a label, so there is nothing for --html")
        with open_output(html) as stream:
            stream.write(card.page())
    if as_json:
        print(json.dumps({**scores, **(card.scores if card else {})}))
        return
    parts = [card.text()] if card else []
    if not rows[0].label:  # a file of trees
        shown = {
            name: "does not apply" if own is None else f"{own:.2f}" for name, own in scores.items()
        }
        parts.insert(0, "\n".join(f"{name:<7}{value}" for name, value in shown.items()))
    print_text("\n\n".join(parts))
