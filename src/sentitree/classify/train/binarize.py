"""The binarize stage: the user's labelled files as splits of trees, with raw text parsed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sentitree.core.errors import InputError
from sentitree.core.progress import note_skipped, track
from sentitree.core.settings.data import DataSettings
from sentitree.core.store.files import display_name
from sentitree.inputs.rows.labelled import read_labelled_rows, read_training_rows
from sentitree.inputs.rows.rows import Row, batched
from sentitree.inputs.trees.splits import save_splits
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.user_splits import make_splits

if TYPE_CHECKING:
    from sentitree.nets.parser.parsing import Parser


def build_splits(
    train: Path,
    dev: Path | None,
    test: Path | None,
    settings: DataSettings,
    parser: Path | None,
    output: Path,
) -> None:
    """Store the user's files as splits of binary trees. Only raw text needs the parser."""
    files = {"train": train, "dev": dev, "test": test}
    named = settings.model_copy(update={name: file and str(file) for name, file in files.items()})

    def load_parser() -> "Parser":
        from sentitree.nets.parser.parsing import Parser

        if parser is None:
            raise InputError(
                "the data hold raw text, which needs a parser: give --parser a model that the "
                "pipeline exported, such as results/quick/model"
            )
        return Parser.load(parser)

    save_splits(output, *load_dataset(named, load_parser))


def load_dataset(
    settings: DataSettings, parser: Callable[[], "Parser"]
) -> tuple[dict[str, list[Tree]], tuple[str, ...]]:
    """The splits (train, dev, and test where there is one) and the classes.

    `parser` is called at most once, and only where there is raw text.
    """
    names = {"train": settings.train, "dev": settings.dev, "test": settings.test}
    paths = {split: Path(name) for split, name in names.items() if name is not None}
    rows: dict[str, list[Row]] = {}  # every file is checked before the slow parsing starts
    rows["train"], classes = read_training_rows(paths["train"], settings, settings.classes)
    for split in list(paths)[1:]:
        rows[split] = read_labelled_rows(paths[split], settings, classes)
    parser = cache(parser)
    splits = {split: trees_of(own, parser, paths[split]) for split, own in rows.items()}
    return make_splits(splits, settings), classes


def trees_of(rows: Sequence[Row], parser: Callable[[], "Parser"], path: Path) -> list[Tree]:
    """A text's label goes to its root. A row without words is left out."""
    if not rows[0].label:  # a file of trees
        return [row.tree for row in rows if row.tree]
    from sentitree.nets.parser.texts import parse_rows

    batches = track(list(batched(rows)), f"parsing {path.name}")
    parsed = (tree for batch in batches for tree in parse_rows(batch, parser))
    trees, empty = [], []
    for row, tree in zip(rows, parsed, strict=True):
        if tree is None:
            empty.append(row.line)
        else:
            trees.append(replace(tree, labels=[*tree.labels[:-1], row.label], line=row.line))
    if not trees:
        raise InputError(f"{rows[0].place}: the file holds no text")
    note_skipped(display_name(path), empty, "text")
    return trees
