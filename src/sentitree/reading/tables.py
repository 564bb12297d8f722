"""CSV and TSV as people save them: any common separator, a title above the header, empty rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

from sentitree.errors import InputError
from sentitree.limits import MAX_LINE_CHARACTERS
from sentitree.progress import note

# The first of each is the plain name, which wins over the others.
TEXT_NAMES = ("text", "sentence", "review", "phrase", "comment", "tweet", "body", "content")
LABEL_NAMES = ("label", "sentiment", "class", "category", "polarity", "target", "rating", "stars")

_SEPARATORS = ",\t;|"
_NUMBER = re.compile(r"[+-]?(\d++([.,]\d*+)?|[.,]\d++)([eE][+-]?\d++)?%?")
_HEADING = re.compile(r"(?![\d\s]*$)[\w #%/():.-]{0,59}[\w#%)]")

Record = tuple[int, list[str]]  # the line on which a row starts, and its cells


@dataclass(frozen=True)
class Table:
    """The layout of a table, as its first lines show it."""

    source: str
    separator: str
    header_line: int
    header: list[str]
    sample: list[list[str]]  # the first rows under the header
    titled: bool  # whether anything stands above the header
    spaced: bool  # whether the header has a space after a comma, as prose has

    @classmethod
    def detect(cls, head: Sequence[str], source: str, column: str | None) -> "Table":
        """`column` is the name of the text's column, where the user gave one."""
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        tables = []
        for separator in _SEPARATORS:
            records = list(_records(head, separator, source, strict=False))
            if records:
                at = _header_index([cells for _, cells in records], column)
                sample = [cells for _, cells in records[at + 1 :]]
                spaced = ", " in head[records[at][0] - 1]
                tables.append(cls(source, separator, *records[at], sample, at > 0, spaced))
        if not tables:
            raise InputError.at(source, 1, "the file is empty")
        return max(tables, key=lambda table: table._merit(column))

    def _merit(self, column: str | None) -> tuple[bool, bool, int, int]:
        width = len(self.header)
        if width == 1:
            fitting = sum(len(cells) == 1 for cells in self.sample)
        else:
            fitting = sum(1 < len(cells) <= width for cells in self.sample)
        return _names_text(self.header, column), width > 1, fitting, width

    @property
    def is_evident(self) -> bool:
        """Whether this is a table by its content alone, and not lines of prose with commas."""
        width = len(self.header)
        agreeing = sum(len(cells) == width for cells in self.sample)
        regular = 0 < agreeing == len(self.sample)
        if width < 2:
            return False
        if self.separator == "\t" and regular and any(cells[0] for cells in self.sample):
            return True
        names_text, names_label = (
            bool(self._matching(TEXT_NAMES)),
            bool(self._matching(LABEL_NAMES)),
        )
        mostly_regular = 2 * agreeing >= len(self.sample) > 0
        if (names_text and names_label) or (self._matching(TEXT_NAMES[:1]) and mostly_regular):
            return True
        if not _is_header(self.header):
            return False
        if names_text:
            return mostly_regular
        one_word_names = all(" " not in name.strip() for name in self.header)
        holds_prose = not self.spaced and bool(self._prose_columns())
        return regular and one_word_names and (names_label or holds_prose)

    def rows(self, lines: Iterable[str]) -> Iterator[Record]:
        """The rows under the header, each as wide as it. `lines` starts at the file's start."""
        width = len(self.header)
        if self.titled:
            note(f"{self.source}: taking line {self.header_line} as the header")
        for line, cells in _records(lines, self.separator, self.source, after=self.header_line):
            if len(cells) > width:
                cause = (
                    f"the row has {len(cells)} cells, but the header on line {self.header_line} "
                    f"names {width}; put text that holds {self.separator!r} in double quotes"
                )
                raise InputError.at(self.source, line, cause)
            if width == 1 or cells != self.header:  # files that were joined repeat their header
                yield line, cells + [""] * (width - len(cells))

    def text_column(self, name: str | None, option: str) -> int:
        """`option` is how the user can name the column."""
        if name is not None:
            return self._column_named(name)
        if self._matching(TEXT_NAMES[:1]):
            return self._column_named(TEXT_NAMES[0])
        named, prose = self._matching(TEXT_NAMES), self._prose_columns()
        candidates = sorted({*named, *prose})
        if len(candidates) == 1 and (named or self._has_evident_header(candidates[0])):
            if len(self.header) > 1 or not named:
                note(f"{self.source}: the text is the column {self.header[candidates[0]]!r}")
            return candidates[0]
        raise self._unclear("text", option)

    def label_column(self, name: str | None, text_column: int, option: str) -> int:
        if name is not None:
            if self._column_named(name) == text_column:
                cause = f"the column {name!r} cannot hold both the text and the label"
                raise InputError.at(self.source, self.header_line, cause)
            return self._column_named(name)
        others = [i for i, heading in enumerate(self.header) if i != text_column and heading]
        if not others:
            cause = "the file holds no labels; give trees, or a table of text and label"
            raise InputError.at(self.source, self.header_line, cause)
        candidates = self._matching(LABEL_NAMES[:1]) or self._matching(LABEL_NAMES) or others
        if len(candidates) > 1 or candidates[0] == text_column:
            raise self._unclear("label", option)
        if _plain(self.header[candidates[0]]) != LABEL_NAMES[0]:
            note(f"{self.source}: the label is the column {self.header[candidates[0]]!r}")
        return candidates[0]

    def _matching(self, names: Sequence[str]) -> list[int]:
        return [index for index, heading in enumerate(self.header) if _plain(heading) in names]

    def _column_named(self, name: str) -> int:
        exact = [index for index, heading in enumerate(self.header) if heading == name]
        found = exact or self._matching([_plain(name)])
        if len(found) != 1:
            amount = "several columns" if found else "no column"
            cause = f"the header has {amount} named {name!r}; it has {self._listing()}"
            raise InputError.at(self.source, self.header_line, cause)
        return found[0]

    def _column(self, index: int) -> list[str]:
        return [cells[index] for cells in self.sample if index < len(cells) and cells[index]]

    def _prose_columns(self) -> list[int]:
        """Those in which most cells have three words or more."""
        columns = {index: self._column(index) for index in range(len(self.header))}
        return [
            index
            for index, cells in columns.items()
            if 2 * sum(len(cell.split(None, 2)) > 2 for cell in cells) > len(cells)
        ]

    def _has_evident_header(self, text_column: int) -> bool:
        """Whether the first row cannot be data, although we know none of its names."""
        if not _is_header(self.header):
            return False
        if self._matching(LABEL_NAMES):
            return True
        recurs = any(heading in self._column(i) for i, heading in enumerate(self.header))
        return len(self.header) > 1 and " " not in self.header[text_column] and not recurs

    def _unclear(self, role: str, option: str) -> InputError:
        cause = (
            f"it is not clear which column holds the {role}, among {self._listing()}; name it "
            f"with {option} or, if this line is no header, add one such as text,label"
        )
        return InputError.at(self.source, self.header_line, cause)

    def _listing(self) -> str:
        return ", ".join(repr(heading[:40]) for heading in self.header[:20])


def inert_cell(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula or cell.startswith(("\t", "\r")) else cell


def _plain(heading: str) -> str:
    return " ".join(heading.replace("_", " ").casefold().split())


def _is_header(cells: Sequence[str]) -> bool:
    return all(_HEADING.fullmatch(cell.strip()) for cell in cells if cell.strip())


def _names_text(cells: Sequence[str], column: str | None) -> bool:
    names = TEXT_NAMES if column is None else (_plain(column),)
    return any(_plain(cell) in names for cell in cells)


def _header_index(rows: Sequence[list[str]], column: str | None) -> int:
    """The first row that names the text, or else the first that is no shorter than most."""
    usual = mode(len(cells) for cells in reversed(rows))
    first_full = next(index for index, cells in enumerate(rows) if len(cells) >= usual)
    named = [index for index, cells in enumerate(rows) if _names_text(cells, column)]
    if column is None:
        # Further down, a cell such as "review" is data, unless a label's name stands beside it.
        under_header = len(rows[first_full]) > 1 and _is_header(rows[first_full])
        named = [
            index
            for index in named
            if index <= first_full
            or any(_plain(cell) in LABEL_NAMES for cell in rows[index])
            or (not under_header and TEXT_NAMES[0] in map(_plain, rows[index]))
        ]
    return max(named, key=lambda index: len(rows[index]) > 1, default=first_full)


def _are_rows(lines: Sequence[str]) -> bool:
    """Whether the lines are equally wide, with a column of numbers or of single words."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if len(set(map(len, rows))) > 1 or len(rows[0]) == 1:
        return False
    kinds = (_NUMBER.fullmatch, str.isalpha)
    return any(all(map(kind, column)) for column in zip(*rows, strict=True) for kind in kinds)


def _records(
    lines: Iterable[str], separator: str, source: str, after: int = 0, strict: bool = True
) -> Iterator[Record]:
    """The rows that are not empty and start after the line `after`, without empty last cells."""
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
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and taken[0][0] > after:
            yield taken[0][0], cells
