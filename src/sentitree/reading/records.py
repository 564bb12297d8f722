"""Cutting CSV and TSV into cells, once the separator is known."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sentitree.errors import InputError
from sentitree.limits import MAX_LINE_CHARACTERS
from sentitree.progress import note
from sentitree.reading.columns import NUMBER


class Record(NamedTuple):
    line: int  # on which the row starts
    last_line: int
    cells: list[str]  # without the empty ones at its end
    width: int  # with them
    stray_quote: bool  # whether it had to be cut without regard to quotes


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
    uses_quotes = False  # whether a cell so far has needed them
    while True:
        taken.clear()
        stray_quote = False
        try:
            cells = next(reader)
            own = [line for _, line in taken]
            if separator == "\t" and len(own) > 1 and not uses_quotes and _are_rows(own):
                if strict:
                    note(
                        f"warning: {source}: reading lines {taken[0][0]} to {taken[-1][0]} as rows "
                        "that share a quotation, and not as one quoted cell"
                    )
                raise csv.Error
            uses_quotes = uses_quotes or len(own) > 1 or own[0].count(separator) >= len(cells) > 0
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
            cells, stray_quote = taken[0][1].rstrip("\n").split(separator), True
            again.extendleft(reversed(taken[1:]))
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
        width = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and taken[0][0] > after:
            yield Record(taken[0][0], taken[-1][0], cells, width, stray_quote)


def _are_rows(lines: Sequence[str]) -> bool:
    """Whether the lines are equally wide, with a column of numbers or of single words."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if len(set(map(len, rows))) > 1 or len(rows[0]) == 1:
        return False
    kinds = (NUMBER.fullmatch, str.isalpha)
    return any(all(map(kind, column)) for column in zip(*rows, strict=True) for kind in kinds)
