"""The rows of a file to predict for: lines, CSV, TSV or trees, read as a stream."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sentitree.data.brackets import parse_trees
from sentitree.data.trees import Tree, unescape
from sentitree.reading.formats import peek, starts_with_trees
from sentitree.reading.tables import Table
from sentitree.store.files import STANDARD_INPUT, display_name, read_lines

_ROWS_AT_ONCE = 256
_CHARACTERS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Row:
    place: str  # for messages: "reviews.csv, line 3"
    text: str
    cells: Sequence[str] = ()  # the whole row, as CSV output repeats it
    tree: Tree | None = None  # where the file holds trees


def open_rows(
    path: Path, classes: Collection[str], column: str | None, encoding: str
) -> tuple[list[str], Iterator[list[Row]]]:
    """The names of the columns, and the rows in batches of bounded size."""
    source, lines = display_name(path), read_lines(path, encoding)
    if path == STANDARD_INPUT and column is None and sys.stdin.isatty():
        return ["text"], ([row] for row in _line_rows(lines, source))  # answer each line at once
    head, lines = peek(lines)
    if column is None and starts_with_trees(head, classes):
        return ["text"], batched(_tree_rows(lines, source))
    named_as_table = {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes[-2:]}
    declared = column is not None or named_as_table
    if declared or any(line.strip(' \t\n,;|"') for line in head):
        table = Table.detect(head, source, column)
        if declared or table.is_evident:
            at = table.text_column(column, "--column")
            rows = (Row(f"{source}, line {n}", cells[at], cells) for n, cells in table.rows(lines))
            return table.header, batched(rows)
    return ["text"], batched(_line_rows(lines, source))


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


def _line_rows(lines: Iterable[str], source: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            yield Row(f"{source}, line {number}", text, [text])


def _tree_rows(lines: Iterable[str], source: str) -> Iterator[Row]:
    for tree in parse_trees(lines, source):
        text = unescape(" ".join(tree.words))
        yield Row(f"{source}, line {tree.line}", text, [text], tree)
