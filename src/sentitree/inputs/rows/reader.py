"""The one reader: a user's file, in any format, as a stream of rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.data import FileSettings
from sentitree.inputs.rows.columns import Columns, is_position
from sentitree.inputs.rows.formats import FORMATS, format_of
from sentitree.inputs.rows.label_cells import single_label
from sentitree.inputs.rows.rows import Row, batched, with_written_trees
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import SAMPLE_ROWS, RawRow

_ROWS_BETWEEN_NOTES = 20_000


class RowFile:
    """Reading it says how it was read.

    With `labelled`, a row has its label, and a tree those of `classes` that it names.
    """

    def __init__(
        self, path: Path, settings: FileSettings, classes: Sequence[str], labelled: bool = False
    ) -> None:
        self._source = source = Source(path, settings, classes, labelled)
        self.source, self.format = source.name, format_of(source)
        texts = source.head if self.format == "lines" else []
        table = FORMATS[self.format].read(source)
        self.header = table.names  # the names of each row's cells
        self._description, self._unit = table.description, table.unit
        records = iter(table.records)
        if table.is_fixed:
            self._refuse_columns()
            text, label, id_at = len(table.names) - 1, 0 if table.names[1:] else None, None
        else:
            sample = list(islice(records, SAMPLE_ROWS))
            columns = Columns(table.names, [row.cells for row in sample], self._place(table.line))
            text = columns.text(settings.text_column, settings.label_column if labelled else None)
            label = columns.label(settings.label_column, text) if labelled else None
            records, texts, id_at = chain(sample, records), columns.values(text), columns.id()
            self._description += f", column {_quoted(table.names[text])}"
            if label is not None:
                self._description += f", labels in {_quoted(table.names[label])}"
            if unread := [at for at in columns.prose() if at not in (text, label)]:
                self._note_unread(text, unread)
        self._rows: Iterable[Row] = (self._row(record, text, label, id_at) for record in records)
        if self.format != "trees" and settings.format != "lines":
            self._rows = with_written_trees(self._rows, classes, texts)

    def __iter__(self) -> Iterator[Row]:
        count = 0
        for count, row in enumerate(self._rows, 1):
            yield row
            if count % _ROWS_BETWEEN_NOTES == 0 and not self._source.labelled:
                note(f"{self.source}: {self._description}, {count:,} rows so far")
        if not count:
            content = "trees" if self.format == "trees" else "text"
            raise InputError.at(self.source, 1, f"the file holds no {content}")
        note(f"{self.source}: {self._description}, {count:,} {'row' if count == 1 else 'rows'}")

    def batches(self) -> Iterator[list[Row]]:
        """Of bounded size. A line that is typed at a terminal is one, to be answered at once."""
        return ([row] for row in self) if self._source.is_typed else batched(self)

    def _row(self, record: RawRow, text: int, label: int | None, id_at: int | None) -> Row:
        cells, place = record.cells, self._place(record.line)
        if fault := record.faults.get(text) or record.text_faults.get(text):
            raise InputError(f"{place}: {fault}")
        written = ""
        if label is not None:
            if label in record.faults:
                raise InputError(f"{place}: {record.faults[label]}")
            written = " ".join(cells[label].split())
            if written not in self._source.classes:
                written = single_label(written, place)
        row_id = None if id_at is None else cells[id_at]
        return Row(place, cells[text], cells, record.tree, record.line, row_id, written)

    def _note_unread(self, text: int, unread: Sequence[int]) -> None:
        names = [_quoted(self.header[at] or str(at + 1)) for at in (text, *unread[:5])]
        note(
            f"note: {self.source}: the text in {', '.join(names[1:])} is not read, only that in "
            f"{names[0]}; a model reads one column, so join them in one if it needs both"
        )

    def _refuse_columns(self) -> None:
        """In training, --column may be meant for another of the command's files."""
        wanted = self._source.settings.text_column
        is_ignored = self._source.labelled and (self.format == "trees" or not is_position(wanted))
        if wanted is not None and not is_ignored:
            raise InputError(
                f"{self.source} is read as {self.format}, a format without columns; "
                "leave out --column, or give --format table"
            )

    def _place(self, line: int) -> str:
        return f"{self.source}, {self._unit} {line}"


def _quoted(name: str) -> str:
    return f"`{repr(name[:40])[1:-1]}`"
