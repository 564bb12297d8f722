"""`sentitree predict`."""

import importlib
import io
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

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
from sentitree.core.errors import InputError
from sentitree.core.store.files import STANDARD_INPUT, display_name
from sentitree.core.store.outputs import STANDARD_OUTPUT, is_standard_output, refuse_to_overwrite


def predict(
    model: ModelFolder,
    file: Annotated[
        Path, typer.Argument(help="Lines, a table, JSON Lines or trees; - is standard input.")
    ] = STANDARD_INPUT,
    file_format: Format = None,
    no_header: NoHeader = False,
    column: TextColumn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a row.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write the rows as .csv, .jsonl or .parquet."),
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Write them as CSV, under any name.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page to browse them in.")] = None,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Add the phrases and sentences that decided.")
    ] = False,
    parser: ParserFolder = None,
    encoding: Encoding = "utf-8",
    plugins: Plugins = None,
) -> None:
    """Predict the sentiment of each row, and of every phrase in it."""
    _refuse_clashes(file, [path for path in (output, csv, html) if path], as_json)
    _import_nltk_alone()
    from sentitree.classify.predict import outputs
    from sentitree.classify.predict.deletion import deciding_phrases
    from sentitree.classify.predict.prediction import TOP_COUNT
    from sentitree.classify.predict.scoring import RowScorer
    from sentitree.classify.predict.table_files import csv_table, table_format
    from sentitree.inputs.rows.reader import RowFile

    tables = [(output, table_format(output))] if output else []
    tables += [(csv, csv_table)] if csv else []
    scorer = RowScorer(model, parser, plugins or ())
    classes = scorer.classes
    source = RowFile(file, file_settings(file_format, no_header, column, None, encoding), classes)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that lacks a character
    with ExitStack() as stack:
        writers = [outputs.json_writer(classes, phrases)] if as_json else []
        for path, open_table in tables:
            table = outputs.table_writer(path, open_table, source.header, classes, phrases)
            writers.append(stack.enter_context(table))
        if html:
            title = f"Sentiment in {display_name(Path(file.name))}"
            writers.append(stack.enter_context(outputs.html_writer(html, title, classes)))
        if not writers:
            draws = sys.stdout.isatty()
            writers.append(outputs.drawing_writer() if draws else outputs.line_writer(phrases))
        for answers in scorer.score_batches(source.batches()):
            decided: list[list[str]] = [[] for _ in answers]
            if phrases:
                decided = deciding_phrases([own for _, own in answers], scorer.score_in_any_script)
            for (row, scored), own_phrases in zip(answers, decided, strict=True):
                for write in writers:
                    write(row, scored, own_phrases[:TOP_COUNT])
            sys.stdout.flush()  # a closed pipe shows here, and typer then exits quietly


def _refuse_clashes(file: Path, targets: list[Path], as_json: bool) -> None:
    outputs = [*targets, STANDARD_OUTPUT] if as_json or not targets else targets
    refuse_to_overwrite([file], outputs)
    files = [path.resolve() for path in targets if not is_standard_output(path)]
    if len(set(files)) < len(files):
        raise InputError("-o, --csv and --html should be different files")
    if len(targets) - len(files) + as_json > 1:
        raise InputError("only one of --json, -o, --csv and --html can go to standard output")


def _import_nltk_alone() -> None:
    """Keep nltk from loading scipy and scikit-learn, which would double the command's start.

    It treats both as optional, and Python refuses to import a name that `sys.modules` maps to
    None. This costs nltk some features, so the command does it and the library does not.
    """
    modules: dict[str, Any] = sys.modules
    hidden = [name for name in ("scipy", "sklearn") if name not in modules]
    modules.update(dict.fromkeys(hidden))
    try:
        importlib.import_module("nltk")
    finally:
        for name in hidden:
            del modules[name]
