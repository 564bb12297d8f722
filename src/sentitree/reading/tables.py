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
_MOST = 0.8  # of the first rows, the last of which may be cut short
_HINT = f"; if this line is no header, give {NO_HEADER} and columns by number"


@dataclass(frozen=True)
class Table:
    """The layout of a table, as its first lines show it."""

    separator: str
    columns: Columns
    header_line: int  # 0 where there is no header
    titles: Sequence[Record]  # what stands above the header
    records: Sequence[Record]  # the first rows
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
                tables.append(cls(separator, columns, 0, [], records, head))
                continue
            at = headers.header_index(records, settings.text_column)
            line, names, below = records[at].line, records[at].cells, records[at + 1 :]
            sample = [record.cells for record in below if record.cells != names]
            columns = Columns(source, line, names, sample, _HINT)
            tables.append(cls(separator, columns, line, records[:at], below, head[line - 1 :]))
        if not tables:
            raise InputError.at(source, 1, "the file is empty")
        if settings.no_header:
            return _without_header(tables)
        return max(tables, key=lambda table: table._merit(settings.text_column))

    def _merit(self, column: str | None) -> tuple[float, ...]:
        """The shape of the rows outweighs a cell named `text`, which a wrong cut may produce."""
        names = self.columns.names
        named, wide = headers.names_text(names, column), len(names) > 1
        sound = wide and self._fit >= _MOST and len(self.titles) <= len(self.records) + 2
        is_header = headers.could_be_header(names)
        at_top = named and not self.titles and (is_header or sound)
        first = sound and named and is_header, at_top, sound, sound and is_header, named, wide
        return *first, self._fit, self._tight, len(names)

    @property
    def _fit(self) -> float:
        """The share of the first rows that have a cell for each column, and no broken quote."""
        width = len(self.columns.names)
        fitting = sum(
            len(record.cells) <= width <= record.width
            and (self.separator == "\t" or not record.stray_quote)
            for record in self.records
        )
        return fitting / max(len(self.records), 1)

    @property
    def _tight(self) -> bool:
        """Whether the first row's separators have no space after them, as those of prose have."""
        first = re.sub('"[^"]*"', "_", next(line for line in self.head if line.strip()))
        return self.separator == "\t" or not re.search(f"[{self.separator}] ", first)

    def is_certain(self) -> bool | None:
        """For a file that nothing declares: True for a table, False for lines, None for either."""
        columns, width = self.columns, len(self.columns.names)
        if width < 2:
            return False
        regular = self._fit == 1
        mostly_regular = self._fit >= 0.5
        is_tabbed = self.separator == "\t" and any(cells[0] for cells in columns.sample)
        names_text, names_label = columns.matching(TEXT_NAMES), columns.matching(LABEL_NAMES)
        is_header = headers.could_be_header(columns.names)
        one_word_names = is_header and all(" " not in name.strip() for name in columns.names)
        is_text = bool(columns.matching(TEXT_NAMES[:1]))
        typed, quoted = headers.has_typed_column(columns), self._has_quoted_cell()
        shown = (typed and mostly_regular) or (quoted and regular)
        is_named = names_text and (names_label or (mostly_regular and (is_header or is_text)))
        if is_tabbed and regular:
            return True
        if is_named and self.titles:  # the lines above it would be lost
            return (is_header and (shown or (self._tight and regular and self._is_titled))) or None
        if is_named and names_label:
            return is_header or mostly_regular or None
        if is_named:
            plausible = is_header and (self._tight or (is_text and one_word_names))
            return shown or (plausible and regular) or None
        if regular and one_word_names and (names_label or (self._tight and columns.prose())):
            return shown or (self._tight and (bool(names_label) or self.separator != ",")) or None
        is_cut = self._fit >= _MOST and (quoted or is_tabbed or (typed and is_header))
        return None if self._tight and (is_cut or self._has_number_column()) else False

    def may_hold_labels(self, wanted: str | None) -> bool:
        """For a file that has to be a table, unless it is prose: `Well,it was fine`."""
        columns = self.columns
        if wanted is not None or columns.matching([*TEXT_NAMES, *LABEL_NAMES]):
            return True
        is_prose = self.separator == "," and columns.prose() == [1] and len(columns.names) == 2
        return len(columns.names) > 1 and self._fit > 0 and not is_prose

    @property
    def _is_titled(self) -> bool:
        """Whether what stands above the header is too short, or too far, to be lines of text."""
        return (
            len(self.titles) == 1 < len(self.records)
            or self.titles[-1].last_line + 1 < self.header_line
        )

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
            if self.titles and record.cells == ["```"]:  # pasted from Markdown
                continue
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

    def merit(table: Table) -> tuple[float, ...]:
        columns, width = table.columns, len(table.columns.names)
        quoted = table._has_quoted_cell() and not any(r.stray_quote for r in table.records)
        signs = (table.separator == "\t") + any(map(columns.is_numeric, range(width)))
        return width > 1, table._fit, quoted, signs, table._tight

    merits = list(map(merit, tables))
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
