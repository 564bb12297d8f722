"""`sentitree binarize`."""

from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import Classes, Encoding


def binarize(
    file: Annotated[Path, typer.Argument(help="Bracketed trees, or - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file to write, or -.")
    ] = None,
    classes: Classes = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write one binary tree a line. New nodes get the label _, which means none."""
    from sentitree.core.progress import note
    from sentitree.core.settings.base import validate
    from sentitree.core.settings.data import DataSettings
    from sentitree.core.store.files import display_name
    from sentitree.core.store.outputs import STANDARD_OUTPUT, open_output, refuse_to_overwrite
    from sentitree.inputs.trees.brackets import format_tree, read_all_trees
    from sentitree.inputs.trees.tree import SENTIMENT_CLASSES

    output = output or STANDARD_OUTPUT
    refuse_to_overwrite([file], [output])
    given = {"classes": None if classes is None else classes.split(",")}
    names = validate(DataSettings, given, "the options").classes or SENTIMENT_CLASSES
    trees = read_all_trees(file, names, encoding)
    if not any(any(tree.labels) for tree in trees):
        note(
            f"note: no label in {display_name(file)} is one of {', '.join(names)}, so all "
            "become _; to keep other labels, name them with --classes"
        )
    with open_output(output) as stream:
        stream.writelines(f"{format_tree(tree)}\n" for tree in trees)
