"""A table as cells of text with headings and footnotes, ready for HTML, Markdown or LaTeX."""

from numbers import Number
from typing import Any, NamedTuple

from pandas import DataFrame

from sentitree.experiment.report import captions
from sentitree.experiment.report.cells import Row, cell_text, noted, records
from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.study import ONE_SEED, Study
from sentitree.experiment.report.tables.spec import TableSpec

_MOST_CLASSES_NAMED = 8


class TextRow(NamedTuple):
    cells: list[str]
    marks: list[int]  # footnote numbers
    heading: str = ""  # of the group that starts here


class TextTable(NamedTuple):
    table: TableSpec
    headers: list[tuple[str, str]]  # each with the one that spans it and its neighbours, or ""
    is_number: list[bool]
    rows: list[TextRow]
    footnotes: list[str]
    remark: str = ""


def for_page(study: Study, table: TableSpec, rows: DataFrame) -> TextTable:
    headers = {column: ("", _header(column)) for column in table.shown.split()}
    remark = f"Vectors: {captions.vectors_in(rows)}. {captions.net(rows)}".strip()
    if not headers:
        return _on_paper(study, table, rows)._replace(remark=remark)
    laid_out = _with_vector_notes(rows)
    if table.page_layout:
        laid_out = table.page_layout(study, laid_out)
    return _as_text(table, laid_out, headers)._replace(remark=remark)


def for_paper(study: Study, rows: DataFrame, on_page: TextTable) -> TextTable:
    """Its remark is all that a caption needs to stand alone."""
    table = on_page.table
    text = _on_paper(study, table, rows) if table.paper_layout else on_page
    has_spread = any("±" in cell for row in text.rows for cell in row.cells)
    measured = table.page_layout(study, rows) if table.page_layout else rows
    spread = "± is one standard deviation" if has_spread else ""
    facts = [captions.source(study, rows), captions.net(rows) or captions.seeds(measured, spread)]
    if table.paper_layout and f"{study.split}_root" in rows:
        facts.insert(0, f"Accuracy on {study.split}, in percent.")
    if not study.has_published and len(study.classes) <= _MOST_CLASSES_NAMED:
        facts.append(f"Classes: {', '.join(study.classes)}.")
    if study.is_synthetic:
        facts.append(captions.SYNTHETIC_IN_BRIEF)
    return text._replace(remark=" ".join(filter(None, facts)))


def _on_paper(study: Study, table: TableSpec, rows: DataFrame) -> TextTable:
    assert table.paper_layout
    laid_out = table.paper_layout(study, _with_vector_notes(rows))
    shown = [c for c in laid_out if c not in ("heading", "note") and not c.endswith("_sd")]
    return _as_text(table, laid_out, {column: column.rpartition("/")[::2] for column in shown})


def _as_text(table: TableSpec, frame: DataFrame, headers: dict[str, tuple[str, str]]) -> TextTable:
    """Columns that are wholly empty are left out."""
    rows, lines, heading = records(frame), [], ""
    shown = [column for column in headers if any(row.get(column) is not None for row in rows)]
    footnotes: dict[str, int] = {}
    for row in rows:
        notes = [note for note in row.get("note") or () if not note.endswith(ONE_SEED)]
        marks = sorted({footnotes.setdefault(note, len(footnotes) + 1) for note in notes})
        previous, heading = heading, row.get("heading", "")
        cells = [_cell(row, column) for column in shown]
        lines.append(TextRow(cells, marks, "" if heading == previous else heading))
    is_number = [any(_is_number(row[column]) for row in rows) for column in shown]
    return TextTable(table, [headers[column] for column in shown], is_number, lines, [*footnotes])


def _with_vector_notes(rows: DataFrame) -> DataFrame:
    """Where only some rows read pretrained vectors, the others get a note."""
    if "note" not in rows or captions.vectors_in(rows) == NO_PRETRAINED_VECTORS:
        return rows
    return noted(rows, "no pretrained vectors", rows.vectors == NO_PRETRAINED_VECTORS)


def _header(column: str) -> str:
    if column == "p_holm":
        return "p (Holm)"
    return column.replace("_", " ").replace(" all", " all-node").replace("f1", "F1")


def _is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _cell(row: Row, column: str) -> str:
    value = row.get(column)
    if value is None:
        return "–"
    if column.endswith(("difference", "estimate")) and _is_number(value):
        return f"{value:+}"
    if column == "p_holm" and not value:
        return "<0.0001"
    if column in ("parameters", "phrases") and _is_number(value):
        return f"{value:,}"
    spread = row.get(f"{column}_sd")
    return cell_text(value) + (f" ± {spread}" if _is_number(spread) else "")
