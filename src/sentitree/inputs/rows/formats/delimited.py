"""CSV and TSV, with any common separator."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_LINE_CHARACTERS
from sentitree.inputs.rows.headers import NO_HEADER, Header, find_header, table_under, trimmed
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import SAMPLE_ROWS, RawRow, Table, kind_of

_ONE_COLUMN = "\udc80"  # as a separator: `read_lines` lets no line hold it
_UNQUOTED = "If the file's quotes are all part of its text, give --format unquoted-tsv"


@dataclass(frozen=True)
class _Reading:
    """The first rows, as one separator cuts them."""

    separator: str
    quoted: bool  # whether a double quote can enclose a cell
    sample: Sequence[RawRow]
    header: Header | None

    @classmethod
    def of(cls, source: Source, separator: str, quoted: bool = True) -> "_Reading":
        sample = list(islice(_records(source.peek(), separator, quoted), SAMPLE_ROWS))
        header = find_header(sample, source)
        if header and len(header.record.cells) == 1 and separator != _ONE_COLUMN:
            header = None
        return cls(separator, quoted, sample, header)

    @property
    def rows(self) -> list[RawRow]:
        return [record for record in self.sample if trimmed(record.cells)]

    def regularity(self) -> float:
        """The share of the rows that have the usual number of cells, if that is several."""
        widths = [len(record.cells) for record in self.rows] or [1]
        return widths.count(usual) / len(widths) if (usual := mode(widths)) > 1 else 0

    def is_tight(self, record: RawRow) -> bool:
        """Whether it is cut where prose has no such mark: with no space after it, not in 1,000."""
        tight = rf"(?!(?<=\d),\d\d\d\b)[{self.separator}][^ ]"
        return len(record.cells) > 1 and bool(re.search(tight, record.written.strip()))

    def is_unlike_prose(self) -> bool:
        rows = self.rows
        starts_with_number = all(kind_of(row.cells[0]) == "number" for row in rows)
        is_cut = sum(map(self.is_tight, rows)) >= 0.8 * len(rows)
        return is_cut or (starts_with_number and self.regularity() == 1)


def read_table(source: Source) -> Table:
    reading = _choose(source, _readings(source))
    if reading.separator == "\t" and _has_stray_quote(reading):
        reading = _Reading.of(source, "\t", quoted=False)
    return _table(source, reading)


def read_unquoted_tsv(source: Source) -> Table:
    return _table(source, _Reading.of(source, "\t", quoted=False))


def is_table(source: Source) -> bool:
    """Whether a file that nothing declares a table is one, and not prose. A doubt is refused."""
    readings = _readings(source)[:-1]
    for reading in readings:
        if header := reading.header:
            signs = header.names_text, header.names_other, header.is_above_numbers
            is_tight = reading.separator == "\t" or reading.is_tight(header.record)
            has_rows = len(header.columns.sample) > len(header.titles)
            if header.fits and has_rows and sum(signs) + is_tight > 1:
                return True
    for reading in readings:
        is_named = reading.header and reading.header.fits and reading.header.names_text
        is_long = len(reading.rows) > 1 or reading.separator == "\t"
        if is_named or (is_long and reading.is_unlike_prose()):
            if source.labelled:  # and so it is no prose
                return True
            cause = (
                f"this may be lines of text, or a table with {reading.separator!r} between its "
                f"columns; give --format lines or --format table, with {NO_HEADER} if this line "
                "is no header"
            )
            raise InputError.at(source.name, reading.rows[0].line, cause)
    return False


def _readings(source: Source) -> list[_Reading]:
    return [_Reading.of(source, separator) for separator in (*",\t;|", _ONE_COLUMN)]


def _choose(source: Source, readings: Sequence[_Reading]) -> _Reading:
    """The one with the clearest header, or else the only one that cuts the rows alike."""
    best = max(reading.regularity() for reading in readings)
    regular = [reading for reading in readings if reading.regularity() == best > 0.5]
    sound = [reading for reading in regular if not any(row.faults for row in reading.rows)]
    regular = sound or regular
    chosen = max(readings, key=lambda reading: reading.header.rank if reading.header else ())
    if header := chosen.header:
        # The wrong separator may have cut a name such as `review` out of a text.
        rivals = [reading for reading in sound if best == 1 and reading is not chosen]
        if not header.titles:
            rivals = [own for own in rivals if own.is_unlike_prose() and not header.is_certain]
        return replace(chosen, header=None) if rivals else chosen
    if not regular or not source.settings.no_header:
        return regular[0] if regular else readings[-1]
    found = [reading for reading in regular if reading.is_unlike_prose()]
    if len(regular[0].rows) > 4:  # no text has as many tabs in each of these
        found = [reading for reading in found if reading.separator == "\t"] or found
    if len(found) != 1:
        marks = " and ".join(repr(reading.separator) for reading in found or regular)
        cause = (
            f"{marks} could separate the columns, or be part of the text; add a header, or put "
            "the text in double quotes, or give --format lines"
        )
        raise InputError.at(source.name, regular[0].rows[0].line, cause)
    return found[0]


def _table(source: Source, reading: _Reading) -> Table:
    records = _records(source.lines, reading.separator, reading.quoted)
    checked = _with_sound_quotes(records, reading, source.name)
    return table_under(reading.header, reading.sample, checked, source, "table")


def _records(lines: Iterable[str], separator: str, quoted: bool) -> Iterator[RawRow]:
    """A record whose quote does not close has that as the fault of its first cell."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    quote = '"' if quoted else None
    reader = csv.reader(
        watched(), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    while True:
        start = reader.line_num + 1
        try:
            record = RawRow(start, next(reader))
        except StopIteration:
            return
        except csv.Error:
            fault = "a cell opens with a double quote that does not close at its end"
            record = RawRow(start, taken[0].rstrip("\n").split(separator), faults={0: fault})
        yield replace(record, written="".join(taken))
        taken.clear()


def _has_stray_quote(reading: _Reading) -> bool:
    """Much TSV is written without quoting, and a text in it may start with a quote."""
    start = reading.header.record.line if reading.header else 0
    return any(row.faults for row in reading.sample if row.line > start) and not any(
        map(_shows_quoting, reading.sample)
    )


def _with_sound_quotes(
    records: Iterable[RawRow], reading: _Reading, source: str
) -> Iterator[RawRow]:
    is_tsv, start = reading.separator == "\t", reading.header.record.line if reading.header else 0
    in_doubt = is_tsv and not any(map(_shows_quoting, reading.sample))
    for record in records:
        if record.faults and record.line > start:
            cause = (
                f"{record.faults[0]}; put the whole cell in double quotes, and write each one "
                'inside it as ""'
            )
            if is_tsv:
                cause += f". {_UNQUOTED}"
            raise InputError.at(source, record.line, cause)
        if in_doubt and _may_be_several_rows(record):
            last = record.line + record.written.rstrip("\n").count("\n")
            cause = (
                f"lines {record.line} to {last} may be several rows, or one whose quoted cell "
                f"holds tabs and line breaks. {_UNQUOTED}; if not, save it with commas"
            )
            raise InputError.at(source, record.line, cause)
        yield record


def _shows_quoting(record: RawRow) -> bool:
    """Whether a cell needed its quotes, or each of several cells has them."""
    written = record.written
    quoted = [cell for cell in record.cells if '"' + cell.replace('"', '""') + '"' in written]
    needs = '["]' if _may_be_several_rows(record) else '["\t\n]'
    return any(re.search(needs, cell) for cell in quoted) or len(quoted) == len(record.cells) > 1


def _may_be_several_rows(record: RawRow) -> bool:
    """Whether its first line, cut at every tab, is a row of the same kind."""
    first, *others = record.written.rstrip("\n").split("\n")
    cut = first.split("\t")
    return (
        bool(others)
        and len(cut) == len(record.cells) == others[-1].count("\t") + 1 > 1
        and ("words", "number")
        not in zip(map(kind_of, cut), map(kind_of, record.cells), strict=True)
    )
