"""Excel workbooks: which sheet holds the table, and its rows."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from sentitree.core.errors import InputError, listing
from sentitree.core.limits import MAX_EMPTY_COLUMNS, MAX_EMPTY_ROWS
from sentitree.inputs.rows.formats.binary import opened_bytes
from sentitree.inputs.rows.headers import Header, find_header, table_under
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import SAMPLE_ROWS, RawRow, Table

if TYPE_CHECKING:
    from sentitree.inputs.rows.formats.sheets import Sheet

_NO_VALUE = (
    "the cell is a formula with no saved value. If it is meant as one, open the workbook in a "
    "spreadsheet and save it; if it is text that starts with =, write the table as CSV"
)


def read_xlsx(source: Source) -> Table:
    from sentitree.inputs.rows.formats.sheets import visible_sheets

    with opened_bytes(source, "Excel's .xlsx") as content:
        sheets = visible_sheets(content, source)
    headers = {name: find_header(_sample(own), source) for name, own in sheets.items()}
    name = _choose_sheet(sheets, headers, source)
    header, sheet = headers[name], sheets.pop(name)
    _refuse_stray_cells(sheet, f"{source.name}, sheet {name!r}")
    _fill_merged_cells(sheet, header.record.line if header else 0)
    # No cell can slip here, so one beyond the header is in a column without a name.
    width = _columns(sheet, header.record.line if header else 0)[-1] + 1
    description = f"sheet {name!r}"
    if sheets:
        description += f" (not {listing(list(sheets), 5)})"
    # Under the header of a single column, an empty cell is a row.
    records = _records(sheet, width, [""] if header and width == 1 else [])
    return table_under(header, _sample(sheet), records, source, description, width)


def _choose_sheet(
    sheets: Mapping[str, "Sheet"], headers: Mapping[str, Header | None], source: Source
) -> str:
    """The only one, or else the only one whose header names a column of text.

    Notes and legends have columns such as `Comment` too, so a usual name also needs the most rows.
    """
    if not sheets:
        raise InputError.at(source.name, 1, "the file is empty")
    named = [name for name, header in headers.items() if header and header.names_text]
    if named and source.settings.text_column is None:
        sizes = {name: len(own.rows) for name, own in sheets.items()}
        named = [name for name in sheets if name in named or sizes[name] > sizes[named[0]]]
    if len(possible := named or list(sheets)) > 1:
        raise InputError(
            f"{source.name}: the rows could be on any of the sheets {listing(possible)}; hide or "
            "delete the others, or name a column that only the right one has with --column"
        )
    return possible[0]


def _columns(sheet: "Sheet", first_line: int = 0) -> list[int]:
    """Those that hold something."""
    return sorted({at for line, row in sheet.rows.items() if line >= first_line for at in row})


def _sample(sheet: "Sheet") -> list[RawRow]:
    """The first rows, without any stray cell far to their right."""
    columns = _columns(sheet)
    ends = (at for at, after in pairwise(columns) if after - at - 1 > MAX_EMPTY_COLUMNS)
    return list(islice(_records(sheet, next(ends, columns[-1]) + 1, []), SAMPLE_ROWS))


def _records(sheet: "Sheet", width: int, empty: list[str]) -> Iterator[RawRow]:
    for line in range(min(sheet.rows), max(sheet.rows) + 1):
        row = sheet.rows.get(line)
        cells = [row.get(at, "") for at in range(width)] if row else empty
        yield RawRow(line, cells, faults=dict.fromkeys(sheet.unsaved.get(line, ()), _NO_VALUE))


def _refuse_stray_cells(sheet: "Sheet", place: str) -> None:
    from openpyxl.utils import get_column_letter

    def refusal(line: int, at: int, gap: str) -> InputError:
        return InputError(
            f"{place}: the cell {get_column_letter(at + 1)}{line} ({sheet.rows[line][at][:40]!r}) "
            f"lies past more than {gap}; delete it if it is a stray one, or else delete those"
        )

    for before, at in pairwise(_columns(sheet)):
        if at - before - 1 > MAX_EMPTY_COLUMNS:
            line = next(line for line, row in sheet.rows.items() if at in row)
            raise refusal(line, at, f"{MAX_EMPTY_COLUMNS:,} empty columns")
    for before, line in pairwise(sorted(sheet.rows)):
        if line - before - 1 > MAX_EMPTY_ROWS:
            raise refusal(line, min(sheet.rows[line]), f"{MAX_EMPTY_ROWS:,} empty rows")


def _fill_merged_cells(sheet: "Sheet", header_line: int) -> None:
    """A cell that spans several rows is in each of them that holds anything else."""
    lines = sorted(sheet.rows)
    for at, span in sheet.merged:
        if span.start > header_line and at in sheet.rows.get(span.start, ()):
            for line in lines[bisect_left(lines, span.start) : bisect_left(lines, span.stop)]:
                sheet.rows[line][at] = sheet.rows[span.start][at]
