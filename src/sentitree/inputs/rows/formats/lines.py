"""Formats without columns: plain lines, lines that hold their label, and trees."""

import re
from collections.abc import Iterator

from sentitree.core.errors import InputError
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import RawRow, Table
from sentitree.inputs.trees.brackets import labelled_trees, parse_trees
from sentitree.inputs.trees.tree import unescape

_MARK = re.compile(r"(?<!\S)__label__", re.IGNORECASE)
# fastText's tutorials leave the comma of a CSV after the label.
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]*+)(?:\s*+,(?!\S))?\s*+", re.IGNORECASE)
_JOINED = re.compile(r"(?<!\S)__label__[^\s,]*+,\S", re.IGNORECASE)


def read_plain_lines(source: Source) -> Table:
    if source.labelled:
        raise InputError(
            f"{source.name} reads as plain lines, so it holds no labels; give trees, or a table "
            "of text and label. If it is one, give --format table, and if each line starts with "
            "its label and a space, --format label-first (data.format in params.yaml)"
        )
    records = (RawRow(number, [line]) for number, line in _filled(source))
    return Table("plain lines", ["text"], records, is_fixed=True)


def read_label_first(source: Source) -> Table:
    """`3 What a delight`."""
    records = (RawRow(number, [*line.split(None, 1), ""][:2]) for number, line in _filled(source))
    return Table("lines that start with a label", ["label", "text"], records, is_fixed=True)


def has_fasttext_label(line: str) -> bool:
    return bool(_MARK.search(line))


def read_fasttext(source: Source) -> Table:
    """`__label__3 What a delight`, with the label anywhere in the line."""

    def record(number: int, line: str) -> RawRow:
        text = _LABEL.sub("", line).strip()
        if _JOINED.search(line) or "__label__" in text:
            cause = "the label is joined to the text; set it off by spaces, or give --no-header"
            raise InputError.at(source.name, number, cause)
        labels = list(dict.fromkeys(_LABEL.findall(line)))
        if source.labelled and len(labels) > 1:
            cause = f"the row has {len(labels)} labels; a model learns one for each row"
            raise InputError.at(source.name, number, cause)
        return RawRow(number, [" ".join(labels), text])

    records = (record(number, line) for number, line in _filled(source))
    return Table("fastText lines", ["label", "text"], records, is_fixed=True)


def read_tree_rows(source: Source) -> Table:
    if source.labelled:
        trees = labelled_trees(source.lines, source.name, source.classes)
    else:
        trees = parse_trees(source.lines, source.name)
    records = (
        RawRow(tree.line, [unescape(" ".join(tree.words))], tree=tree if tree.words else None)
        for tree in trees
    )
    return Table("trees", ["text"], records, is_fixed=True)


def _filled(source: Source) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, source.lines), 1)
    return ((number, line) for number, line in lines if line)
