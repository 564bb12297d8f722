"""Cutting CSV and TSV into cells, once the separator is known."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sentitree.errors import InputError
from sentitree.limits import MAX_LINE_CHARACTERS
from sentitree.reading.columns import NUMBER


class Record(NamedTuple):
    line: int  # on which the row starts
    last_line: int
    cells: list[str]  # without the empty ones at its end
    width: int  # with them


def read_records(
    lines: Iterable[str], separator: str, source: str, after: int = 0, strict: bool = True
) -> Iterator[Record]:
    """The rows that are not empty and start after the line `after`."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    numbered = enumerate(lines, 1)
    taken: list[tuple[int, str]] = []  # the lines of the row in hand
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        while entry := again.popleft() if again else next(numbered, None):
            if entry[0] >= after:
                taken.append(entry)
                yield entry[1]

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        try:
            cells = next(reader)
            if separator == "\t" and len(taken) > 1 and _are_rows([line for _, line in taken]):
                raise csv.Error  # a quotation that runs over several rows, and no quoted cell
        except StopIteration:
            return
        except csv.Error:
            if strict and separator != "\t" and taken[0][0] > after:
                cause = (
                    "a cell opens with a double quote that does not close at its end; put the "
                    'whole cell in double quotes, and write each one inside it as ""'
                )
                raise InputError.at(source, taken[0][0], cause) from None
            # Much TSV is written without quoting, so there a stray quote is part of the text.
            cells = taken[0][1].rstrip("\n").split(separator)
            again.extendleft(reversed(taken[1:]))
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
        width = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and taken[0][0] > after:
            yield Record(taken[0][0], taken[-1][0], cells, width)


def _are_rows(lines: Sequence[str]) -> bool:
    """Whether the lines are equally wide, with a column of numbers or of single words."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if len(set(map(len, rows))) > 1 or len(rows[0]) == 1:
        return False
    kinds = (NUMBER.fullmatch, str.isalpha)
    return any(all(map(kind, column)) for column in zip(*rows, strict=True) for kind in kinds)
