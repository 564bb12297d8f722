"""CSV and TSV as people save them: any common separator, a title above the header, empty rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

from sentitree.errors import InputError
from sentitree.reading import headers
from sentitree.reading.columns import LABEL_NAMES, NUMBER, TEXT_NAMES, Columns, is_number
from sentitree.reading.records import Record, read_records
from sentitree.settings.data import FileSettings

NO_HEADER = "--no-header (data.no_header in params.yaml)"
_SEPARATORS = ",\t;|"
_HINT = f"; if this line is no header, give {NO_HEADER} and columns by number"


@dataclass(frozen=True)
class Table:
    """The layout of a table, as its first lines show it."""

    separator: str
    columns: Columns
    header_line: int  # 0 where there is no header
    titles: Sequence[Record]  # what stands above the header
    head: Sequence[str]  # the first lines, from the header on

    @classmethod
    def of(cls, head: Sequence[str], source: str, settings: FileSettings) -> "Table":
        tables = []
        for separator in _SEPARATORS:
            if not (records := list(read_records(head, separator, source, strict=False))):
                continue
            if settings.no_header:
                names = [str(n + 1) for n in range(mode(record.width for record in records))]
                columns = Columns(source, records[0].line, names, [r.cells for r in records])
                tables.append(cls(separator, columns, 0, [], head))
                continue
            at = headers.header_index(records, settings.text_column)
            line, sample = records[at].line, [record.cells for record in records[at + 1 :]]
            columns = Columns(source, line, records[at].cells, sample, _HINT)
            tables.append(cls(separator, columns, line, records[:at], head[line - 1 :]))
        if not tables:
            raise InputError.at(source, 1, "the file is empty")
        if settings.no_header:
            return _without_header(tables)
        return max(tables, key=lambda table: table._merit(settings.text_column))

    def _merit(self, column: str | None) -> tuple[bool, bool, int, bool, int]:
        names, sample = self.columns.names, self.columns.sample
        fitting = sum(min(2, len(names)) <= len(cells) <= len(names) for cells in sample)
        return headers.names_text(names, column), len(names) > 1, fitting, self._tight, len(names)

    @property
    def _tight(self) -> bool:
        """Whether the first row's separators have no space after them, as those of prose have."""
        first = next(line for line in self.head if line.strip())
        return self.separator == "\t" or not re.search(f"[{self.separator}] ", first)

    def is_certain(self) -> bool | None:
        """For a file that nothing declares: True for a table, False for lines, None for either."""
        columns, width = self.columns, len(self.columns.names)
        if width < 2:
            return False
        agreeing = sum(len(cells) == width for cells in columns.sample)
        regular = 0 < agreeing == len(columns.sample)
        mostly_regular = 2 * agreeing >= len(columns.sample) > 0
        if self.separator == "\t" and regular and any(cells[0] for cells in columns.sample):
            return True
        names_text, names_label = columns.matching(TEXT_NAMES), columns.matching(LABEL_NAMES)
        is_header = headers.could_be_header(columns.names)
        one_word_names = is_header and all(" " not in name.strip() for name in columns.names)
        is_text = bool(columns.matching(TEXT_NAMES[:1]))
        shown = self._has_quoted_cell() or headers.has_typed_column(columns)
        if names_text and names_label:
            return shown or not self.titles or (self._tight and mostly_regular) or None
        if names_text and mostly_regular and (is_header or is_text):
            return shown or self._tight or (is_text and one_word_names) or None
        if regular and one_word_names and (names_label or (self._tight and columns.prose())):
            return shown or bool(names_label and self._tight) or None
        if self._tight and ((regular and self._has_quoted_cell()) or self._has_number_column()):
            return None
        return False

    def _has_quoted_cell(self) -> bool:
        quoted = re.compile(rf'[{self.separator}]"[^"\s]|"[{self.separator}]\S')
        return any(map(quoted.search, self.head))

    def _has_number_column(self) -> bool:
        """Whether every row starts or ends with a number, and not with a part of 1,000."""
        rows = self.columns.sample
        if not rows or min(map(len, rows)) < 2:
            return False
        edges = (
            [(r[0], f"{r[0]},{r[1]}") for r in rows],
            [(r[-1], ",".join(r[-2:])) for r in rows],
        )
        return any(
            all(is_number(cell) for cell, _ in edge)
            and not all(re.search(r"\d,\d\d\d\b", pair) for _, pair in edge)
            for edge in edges
        )

    def check_header(self, wanted: str | None) -> None:
        """Refuse a first row that may be data, as it would be lost."""
        columns = self.columns
        if not self.header_line:
            return
        if not headers.is_evident_header(columns, wanted):
            cause = (
                f"it is not clear that this line is a header. If the file has no header, give "
                f"{NO_HEADER} and --column NUMBER; if it has one, give --column NAME; to read "
                "whole lines, give --format lines"
            )
            raise InputError.at(columns.source, columns.line, cause)
        for title in self.titles:
            if headers.is_data(title.cells, columns):
                cause = (
                    f"this row is like those under the header, which is on line {columns.line}; "
                    f"move the header to the top, or give {NO_HEADER}"
                )
                raise InputError.at(columns.source, title.line, cause)

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells, one for each column. `lines` starts at the file's start."""
        source, names = self.columns.source, self.columns.names
        for record in read_records(lines, self.separator, source, after=self.header_line):
            too_short = not self.header_line and record.width < len(names)
            if len(record.cells) > len(names) or too_short:
                origin = f"the header on line {self.header_line} names"
                cause = (
                    f"the row has {record.width if too_short else len(record.cells)} cells, but "
                    f"{origin if self.header_line else 'the others have'} {len(names)}; put text "
                    f"that holds {self.separator!r} in double quotes"
                )
                raise InputError.at(source, record.line, cause)
            # Files that were joined repeat their header.
            if len(names) == 1 or not self.header_line or record.cells != names:
                yield record.line, record.cells + [""] * (len(names) - len(record.cells))


def _without_header(tables: Sequence[Table]) -> Table:
    """The separator that cuts most rows alike. Of equals, it is the one that prose does not use."""

    def merit(table: Table) -> tuple[bool, int, bool, bool]:
        columns, width = table.columns, len(table.columns.names)
        records = read_records(table.head, table.separator, columns.source, strict=False)
        fitting = sum(len(record.cells) <= width <= record.width for record in records)
        fitting -= len(columns.sample)
        typed = any(map(columns.is_numeric, range(width)))
        return width > 1, fitting, table.separator == "\t", typed or table._has_quoted_cell()

    merits = [(*merit(table), table._tight) for table in tables]
    best, *equals = (t for t, own in zip(tables, merits, strict=True) if own == max(merits))
    if equals and len(best.columns.names) > 1:
        cause = (
            f"both {best.separator!r} and {equals[0].separator!r} could separate the columns; "
            "add a header, or put the text in double quotes"
        )
        raise InputError.at(best.columns.source, best.columns.line, cause)
    return best


def inert_cell(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula or cell.startswith(("\t", "\r")) else cell
