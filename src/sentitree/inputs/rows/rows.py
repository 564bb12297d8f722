"""A row: one text, with its place in the user's file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sentitree.core.errors import InputError
from sentitree.inputs.rows.bracketed import is_tree
from sentitree.inputs.trees.brackets import parse_trees
from sentitree.inputs.trees.tree import Tree

_ROWS_AT_ONCE = 256
_CHARACTERS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Row:
    place: str  # for messages: "reviews.csv, line 3"
    text: str  # as the user wrote it; in a file of trees, the words
    cells: Sequence[str] = ()  # the whole row, as CSV output repeats it
    tree: Tree | None = None  # where the user gave one
    line: int = 0  # on which it starts, where it comes from a file
    id: str | None = None  # where a table has such a column
    label: str = ""  # as written, where labels were asked for


def with_written_trees(
    rows: Iterable[Row], classes: Collection[str], sample: Iterable[str]
) -> Iterator[Row]:
    """The rows, each with its tree if its text is one. `sample` is texts from the same source."""
    among_trees = any(is_tree(text, classes) for text in sample)
    for row in rows:
        if not is_tree(row.text, classes, among_trees):
            yield row
            continue
        try:
            tree, *others = parse_trees([row.text], "")
        except InputError as error:
            raise InputError(f"{row.place}: {str(error).partition(': ')[2]}") from None
        if others:
            raise InputError(f"{row.place}: the text holds {len(others) + 1} trees; give one a row")
        yield replace(row, tree=tree) if tree.words else replace(row, text="")


def batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(row.text)
        if len(batch) == _ROWS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
