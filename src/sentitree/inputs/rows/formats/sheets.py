"""The cells of a workbook's visible sheets, as a spreadsheet shows them.

Only the cells that hold something are kept. openpyxl's own sheets fill every gap, lose merged
ranges when they stream, and unescape text in part, so this calls the parsers below them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_ROOT_RELS, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from sentitree.core.errors import InputError
from sentitree.inputs.rows.formats.binary import check_unpacked
from sentitree.inputs.rows.formats.number_formats import shown
from sentitree.inputs.rows.source import Source

_STRICT = b"purl.oclc.org/ooxml"
# Only what XML cannot hold is escaped, and the underscore before what looks like an escape. Any
# other, as in img_x1920_y1080, is text from a program that escapes nothing.
_ESCAPE = re.compile(r"_x((?i:00[01][\da-f]|005f|d[89a-f][\da-f]{2}|fff[ef]))_")


@dataclass
class Sheet:
    """Rows count from 1, and columns from 0."""

    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    unsaved: dict[int, list[int]] = field(default_factory=dict)  # formulas without a value
    merged: list[tuple[int, range]] = field(default_factory=list)  # first column, and rows


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        is_empty = cell["value"] is None and element.get("t") != "str"  # which may be empty text
        cell["is_unsaved"] = is_empty and element.find(FORMULA_TAG) is not None
        return cell


def visible_sheets(content: BytesIO, source: Source) -> dict[str, Sheet]:
    """Those that are not empty, by name."""
    reader = ExcelReader(content, read_only=True, data_only=True, keep_links=False)
    check_unpacked(sum(part.file_size for part in reader.archive.infolist()), source)
    if _STRICT in reader.archive.read(ARC_ROOT_RELS):
        raise InputError(
            f"{source.name} is saved as Strict Open XML, which is not read; save it as an ordinary "
            "Excel Workbook (.xlsx), or as CSV"
        )
    reader.read_manifest()
    reader.read_workbook()
    apply_stylesheet(reader.archive, reader.wb)
    strings = list(_shared_strings(reader))
    sheets = {
        sheet.name: _read_sheet(reader, part.target, strings, source)
        for sheet, part in reader.parser.find_sheets()
        if sheet.state == "visible" and part.Type.endswith("/worksheet")
    }
    return {name: sheet for name, sheet in sheets.items() if sheet.rows}


def _shared_strings(reader: Any) -> Iterator[str]:
    if part := reader.package.find(SHARED_STRINGS):
        with reader.archive.open(part.PartName[1:]) as stream:
            for _, node in iterparse(stream):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                    yield Text.from_tree(node).content
                    node.clear()


def _read_sheet(reader: Any, part: str, strings: list[str], source: Source) -> Sheet:
    book, sheet, size = reader.wb, Sheet(), 0
    known = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    formats = {at: known.get(style.numFmtId, "") for at, style in enumerate(book._cell_styles)}
    with reader.archive.open(part) as stream:
        dates = book.epoch, book._date_formats, book._timedelta_formats
        parser = _Parser(stream, strings, True, *dates)
        for _, cells in parser.parse():
            parser.row_dimensions.clear()  # a million rows may have a style and no cell
            for cell in cells:
                line, at = cell["row"], cell["column"] - 1
                text = _unescaped(shown(cell["value"], formats.get(cell["style_id"], "")))
                if text.strip() or cell["is_unsaved"]:
                    sheet.rows.setdefault(line, {})[at] = text
                    size += len(text)
                if cell["is_unsaved"]:
                    sheet.unsaved.setdefault(line, []).append(at)
            check_unpacked(size, source)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merged.append((merged.min_col - 1, range(merged.min_row, merged.max_row + 1)))
    return sheet


def _unescaped(text: str) -> str:
    """A carriage return is saved as _x000D_, and by some programs an emoji as two such halves."""
    if "_x" not in text:
        return text
    halves = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
