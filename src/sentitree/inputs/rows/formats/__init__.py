"""The formats of rows, and which one a file has.

To add a format, write a function in this folder that turns a `Source` into a `Table`, and list it
in FORMATS. For --format to take its name, add that to core/settings/formats.py.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sentitree.core.errors import InputError
from sentitree.core.settings.data import FileSettings
from sentitree.inputs.rows.bracketed import are_trees, has_only_tree_parts, mostly_tree_parts
from sentitree.inputs.rows.formats import delimited, json_rows, lines, parquet, workbook
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import Table
from sentitree.inputs.trees.conllu import NOT_READ, is_conllu


class Format(NamedTuple):
    read: Callable[[Source], Table]
    endings: tuple[str, ...] = ()
    is_text: bool = True


FORMATS = {
    "lines": Format(lines.read_plain_lines),
    "table": Format(delimited.read_table, (".csv", ".tsv", ".tab")),
    "unquoted-tsv": Format(delimited.read_unquoted_tsv),
    "xlsx": Format(workbook.read_xlsx, (".xlsx", ".xlsm"), is_text=False),
    "parquet": Format(parquet.read_parquet, (".parquet", ".pq"), is_text=False),
    "jsonl": Format(json_rows.read_json, (".jsonl", ".ndjson", ".json")),
    "fasttext": Format(lines.read_fasttext),
    "label-first": Format(lines.read_label_first),
    "trees": Format(lines.read_tree_rows, (".mrg", ".ptb")),
}

_SIGNS = {"jsonl": json_rows.is_object, "fasttext": lines.has_fasttext_label}
_START_OF_JSON = re.compile(r'\s*+((\[\s*+)?\{\s*+"[^"]*+"\s*+:|\[\s*+"[^"]*+"\s*+,)')


def format_of(source: Source) -> str:
    """What --format says, else what the file's name says, else plain lines.

    The content overrules the last two only where it allows no other reading.
    """
    named = next((name for name, own in FORMATS.items() if source.ending in own.endings), None)
    if source.settings.format is not None:
        return source.settings.format
    if named and not FORMATS[named].is_text:
        return named
    head, labelled = source.head, source.labelled
    if is_conllu(head) and not source.settings.no_header:
        raise InputError.at(source.name, 1, NOT_READ)
    if labelled:
        has_trees = bool(mostly_tree_parts(head))
    else:
        has_trees = not source.has_columns and are_trees(head, source.classes)
    if has_trees and (not named or has_only_tree_parts(head[0])):  # else a header is above them
        return "trees"
    if source.settings.no_header:
        return "table"
    for name, sign in _SIGNS.items():
        if head and all(map(sign, head)):
            return name
    if named:
        return named
    if not head:
        return "trees" if labelled else "table" if source.has_columns else "lines"
    if _START_OF_JSON.match("".join(head)):
        return "jsonl"
    if labelled and head[0].lstrip().startswith("(") and head[0].count("(") > 1:
        return "trees"  # broken ones, as that reader will say
    if source.has_columns or source.settings.label_column or delimited.is_table(source):
        return "table"
    for name, sign in _SIGNS.items():
        if 2 * sum(map(sign, head)) >= len(head):
            return name
    return "lines"


def holds_trees(path: Path, settings: FileSettings) -> bool:
    """Whether a file of labelled data holds trees, and so needs no parser."""
    return format_of(Source(path, settings, (), labelled=True)) == "trees"
