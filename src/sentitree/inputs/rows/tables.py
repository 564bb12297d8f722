"""What every format is read as: named columns, and records of cells."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sentitree.inputs.labels import may_be_missing
from sentitree.inputs.trees.tree import Tree

SAMPLE_ROWS = 200  # from which a header and the columns are told
Kind = Literal["missing", "number", "code", "words"]

_NUMBER = re.compile(r"[+-]?(\d++([.,]\d*+)?|[.,]\d++)([eE][+-]?\d++)?%?")
_CODE = re.compile(r"[$€£+-]?\d[\d\s.,:/+TZ€-]*+|(?i:true|false)|__label__\S*")


@dataclass(frozen=True)
class RawRow:
    line: int  # on which it starts
    cells: list[str]
    written: str = ""  # in a CSV file, its lines
    faults: Mapping[int, str] = field(default_factory=dict)  # why a cell cannot be read
    text_faults: Mapping[int, str] = field(default_factory=dict)  # why one can only be a label
    tree: Tree | None = None


@dataclass(frozen=True)
class Table:
    description: str  # for standard error
    names: Sequence[str]
    records: Iterable[RawRow]  # each with a cell for each name
    line: int = 1  # of the names
    unit: str = "line"  # what a record's `line` counts
    is_fixed: bool = False  # there is no column to choose: the text is last, and a label first


def kind_of(cell: str) -> Kind:
    """A code is a date, a time, a price, true or false, or a label of fastText's."""
    cell = cell.strip()
    if may_be_missing(cell):
        return "missing"
    return "number" if _NUMBER.fullmatch(cell) else "code" if _CODE.fullmatch(cell) else "words"


def inert_cell(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula or cell.startswith(("\t", "\r")) else cell
