"""The header of a CSV file or a spreadsheet, and the title above it.

A header is a row that names a column: by a usual name, by the user's, or by a word above numbers.
A title is what stands above the header, unless that could be one of the table's rows.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from statistics import mode

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.data import FileSettings
from sentitree.core.wording import counted
from sentitree.inputs.rows.columns import LABEL_NAMES, TEXT_NAMES, Columns, is_position, plain_name
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import RawRow, Table, kind_of

NO_HEADER = "--no-header (data.no_header in params.yaml)"
_TITLE_ROWS = 20


class Header:
    """The record `at` of `sample` as the header, and what speaks for that."""

    def __init__(self, sample: Sequence[RawRow], at: int, settings: FileSettings) -> None:
        self.record, self.names = sample[at], trimmed(sample[at].cells)
        self.titles = [record for record in sample[:at] if trimmed(record.cells)]
        self._sample, self._at = sample, at
        text, label = (
            None if is_position(name) else name
            for name in (settings.text_column, settings.label_column)
        )
        named = Columns(self.names, [])
        self.names_text = bool(named.matching([text] if text else TEXT_NAMES))
        self.names_other = bool(named.matching([label] if label else LABEL_NAMES) or named.ids())
        self._wanted, self._is_plain = text, bool(named.matching([text or "text"]))

    @cached_property
    def columns(self) -> Columns:
        below = (record.cells for record in self._sample[self._at + 1 :])
        return Columns(self.names, [row for row in below if trimmed(row) not in ([], self.names)])

    @cached_property
    def fits(self) -> bool:
        """Whether most rows under it are as wide."""
        rows, width = self.columns.sample, len(self.names)
        return 2 * sum(len(trimmed(row)) <= width <= len(row) for row in rows) > len(rows)

    @property
    def is_above_numbers(self) -> bool:
        pairs = zip(self.names, self.columns.kinds, strict=True)
        return any(
            kind_of(name) == "words" and own["number"] == own.total() > 1 for name, own in pairs
        )

    @property
    def is_certain(self) -> bool:
        """Whether it has names that no row of data is likely to have."""
        counted = [name for name in self.names if name]  # as pandas writes unnamed columns
        is_numbered = len(self.names) > 1 and counted == list(map(str, range(len(counted))))
        is_named = self.names_text and (self.names_other or self._wanted is not None)
        return is_numbered or is_named or (self._is_plain and not self._has_figure_of_its_column())

    @property
    def rank(self) -> tuple[int, ...]:
        """`text` in the first row wins. Then the more names, an empty row above, the earlier."""
        is_first = self._is_plain and not self.titles and not self._follows_gap(2)
        names = self.names_text + self.names_other
        return is_first, names, self._is_apart, self.fits, -self.record.line, len(self.record.cells)

    def is_possible(self) -> bool:
        if self._wanted and not self.names_text:
            return False
        is_named = self.names_text or self.names_other
        if self.titles and not (
            (is_named or self._is_apart)
            and self.fits
            and not self._has_figure_of_its_column()
            and self.names not in [trimmed(title.cells) for title in self.titles]
            and sum(title.written.count('"') for title in self.titles) % 2
            == 0  # or it is in a cell
        ):
            return False
        if self.is_certain:
            return True
        is_data = self._has_figure_of_its_column() or self._recurs() or self._is_under_data()
        return (is_named or self.is_above_numbers) and not is_data

    def doubt(self) -> str | None:
        """The file's other reading, if its first row has one."""
        if self._is_under_data():
            return (
                f"this may be a row of data, above a header on line {self.record.line}. Put an "
                f"empty row under a title, or move the header to the top, or give {NO_HEADER}"
            )
        if self.is_certain or not self._follows_gap(2) or self._follows_gap(4):
            return None
        below = self._sample[self._at + 2]
        if below.cells[1:] or re.search("[,\t;|]", below.written):
            return (
                f"this may be the header, or a title above one on line {below.line}; give "
                "--column NAME, or remove the title or the empty row"
            )
        return None

    @property
    def _is_apart(self) -> bool:
        """Whether an empty row parts it from a title, in a file that is not all spaced out."""
        return bool(self.titles) and self._follows_gap(0) and not self._follows_gap(2)

    def _follows_gap(self, offset: int) -> bool:
        at = self._at + offset
        return 0 < at < len(self._sample) and _is_empty(self._sample[at - 1])

    def _has_figure_of_its_column(self) -> bool:
        """Such as a number above numbers."""
        pairs = zip(self.names, self.columns.kinds, strict=True)
        return any(kind_of(name) in own.keys() - {"words"} for name, own in pairs)

    def _recurs(self) -> bool:
        """As `review,Cold soup` does above `review,Hot tea`."""
        return any(" " in name.strip() for name in self.names) and any(
            name.strip() and name in self.columns.values(at) for at, name in enumerate(self.names)
        )

    def _is_under_data(self) -> bool:
        """Whether a title has the width of the rows, and their kind of cell in each column."""

        def is_like_rows(cells: Sequence[str]) -> bool:
            pairs = zip(map(kind_of, cells), self.columns.kinds, strict=True)
            return all(kind in own or kind == "missing" or not own for kind, own in pairs)

        titles = (trimmed(title.cells) for title in self.titles)
        alike = sum(is_like_rows(own) for own in titles if len(own) == len(self.names))
        # In a table of one column, any title is like a row.
        return alike > (2 if self._is_plain and len(self.names) == 1 else self._is_apart)


def find_header(sample: Sequence[RawRow], source: Source) -> Header | None:
    """`sample` is the file's first records, with the empty ones."""
    if source.settings.no_header:
        return None
    filled = [at for at, record in enumerate(sample) if trimmed(record.cells)]
    rows = (Header(sample, at, source.settings) for at in filled[:_TITLE_ROWS])
    return max(filter(Header.is_possible, rows), key=lambda header: header.rank, default=None)


def _is_empty(record: RawRow) -> bool:
    """A lone empty cell is a row, of a table of one column."""
    return len(record.cells) != 1 and not trimmed(record.cells)


def trimmed(cells: Sequence[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return list(cells[:end])


def table_under(
    header: Header | None,
    sample: Sequence[RawRow],
    records: Iterable[RawRow],
    source: Source,
    description: str,
    least_width: int = 0,
) -> Table:
    """`header` is what was found in `sample`, and `records` start at the file's start.

    Columns without a name follow the header's, up to `least_width`.
    """
    filled = [record for record in sample if trimmed(record.cells)]
    if not filled:
        raise InputError.at(source.name, 1, "the file is empty")
    first = filled[0]
    if source.settings.no_header:
        if len(Columns(first.cells, []).matching(["text", "label"])) > 1:
            note(f"warning: {source.name}: despite --no-header, the first row looks like a header")
        width = mode(len(record.cells) for record in filled)
        names = [str(number + 1) for number in range(width)]
        rows = _rows(records, names, width, 0, source.name)
        return Table(f"{description} with no header", names, rows, first.line)
    if header is None:
        if not is_position(wanted := source.settings.text_column) and wanted:
            widest = max(filled[:2], key=lambda record: len(trimmed(record.cells)))
            place = f"{source.name}, line {widest.line}"
            Columns(trimmed(widest.cells), [], place).text(wanted, None)  # says what it has
        cause = (
            f"it is not clear that this line is a header. If the file has no header, give "
            f"{NO_HEADER} and --column NUMBER; if it has one, give --column NAME; to read whole "
            "lines, give --format lines, or --format label-first if each starts with its label"
        )
        raise InputError.at(source.name, first.line, cause)
    if doubt := header.doubt():
        raise InputError.at(source.name, first.line, doubt)
    line, names = header.record.line, header.names + [""] * (least_width - len(header.names))
    if header.titles:
        description += f" with its header on line {line}"
    usual = mode(map(len, header.columns.sample or [names]))  # a separator may end each row
    widest_row = max(len(header.record.cells), usual, least_width)
    return Table(description, names, _rows(records, names, widest_row, line, source.name), line)


def _rows(
    records: Iterable[RawRow], names: list[str], widest: int, header_line: int, source: str
) -> Iterator[RawRow]:
    header = [plain_name(name) for name in trimmed(names)] if header_line else []
    for record in records:
        cells, filled = record.cells, trimmed(record.cells)
        is_lone_cell = len(cells) == len(names) == 1 and not record.written.isspace()
        is_row = filled or is_lone_cell or record.faults
        if record.line <= header_line or not is_row or filled == ["```"]:  # Markdown's fence
            continue
        # Tables that were joined repeat their header.
        if len(filled) == len(header) > 1 and plain_name(filled[0]) in header:
            if (own := list(map(plain_name, filled))) == header:
                continue
            if sorted(own) == sorted(header):
                cause = (
                    f"this repeats the header of line {header_line} in another order; give the "
                    "rows below it the same order as those above, and remove it"
                )
                raise InputError.at(source, record.line, cause)
        if not len(filled) <= len(names) <= len(cells) <= widest:
            others = f"the header on line {header_line} names" if header_line else "the others have"
            cause = (
                f"the row has {counted(len(cells), 'cell')}, but {others} "
                f"{len(names)}; give each row a cell for each column, and put text that holds "
                "a separator or a line break in double quotes"
            )
            raise InputError.at(source, record.line, cause)
        yield RawRow(record.line, cells[: len(names)], faults=record.faults)
