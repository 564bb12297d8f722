"""A table, written row by row as CSV, JSON Lines or Parquet."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.csv_rows import write_csv
from sentitree.core.store.files import COMPRESSED, atomic_file
from sentitree.core.store.outputs import is_standard_output, open_output
from sentitree.core.wording import counted
from sentitree.inputs.rows.tables import inert_cell

Cells = Sequence[str | int | float | None]
Columns = Sequence[tuple[str, type]]  # each one's name, and str, int or float
WriteRow = Callable[[Cells], None]
TableFormat = Callable[[Path, Columns], AbstractContextManager[WriteRow]]

_DECIMALS = 6
_ROWS_IN_A_GROUP = 10_000


def table_format(path: Path) -> TableFormat:
    """By the file's name. Standard output takes CSV."""
    is_packed = path.suffix.lower() in (*COMPRESSED, ".zip")
    ending = Path(path.stem if is_packed else path).suffix.lower()
    if ending == ".csv" or is_standard_output(path):
        return csv_table
    if ending in (".jsonl", ".ndjson"):
        return json_lines_table
    if ending == ".parquet" and not is_packed:
        return parquet_table
    raise InputError(f"{path}: the name tells the format, so end it in .csv, .jsonl or .parquet")


@contextmanager
def csv_table(path: Path, columns: Columns, quiet: bool = False) -> Iterator[WriteRow]:
    """No cell runs as a formula in a spreadsheet. Unless `quiet`, a note counts those changed."""
    guarded = 0
    with open_output(path) as stream:

        def write(cells: Cells) -> None:
            nonlocal guarded
            plain = list(map(_csv_cell, cells))
            inert = list(map(inert_cell, plain))
            guarded += sum(map(str.__ne__, plain, inert))
            write_csv(stream, [inert])

        write([name for name, _ in columns])
        yield write
    if guarded and not quiet:
        note(
            f"note: {counted(guarded, 'cell')} got a ' in front, so as not to run as a "
            "formula in a spreadsheet; -o with a .jsonl or .parquet file keeps text unchanged"
        )


def _csv_cell(cell: str | int | float | None) -> str:
    if isinstance(cell, float):
        return f"{cell:.{_DECIMALS}f}"
    return "" if cell is None else str(cell)


@contextmanager
def json_lines_table(path: Path, columns: Columns) -> Iterator[WriteRow]:
    names = _distinct_names(columns)
    with open_output(path) as stream:
        yield lambda cells: print(json.dumps(_record(names, cells)), file=stream)


@contextmanager
def parquet_table(path: Path, columns: Columns) -> Iterator[WriteRow]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    names = [name.encode(errors="replace").decode() for name in _distinct_names(columns)]
    types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema(zip(names, (types[kind] for _, kind in columns), strict=True))
    group: list[dict[str, object]] = []
    with (
        atomic_file(path) as partial,
        partial.open("wb") as file,
        ParquetWriter(file, schema) as to,
    ):

        def flush() -> None:
            to.write_table(pa.Table.from_pylist(group, schema))
            group.clear()

        def write(cells: Cells) -> None:
            if len(group) == _ROWS_IN_A_GROUP:
                flush()
            # UTF-8 cannot hold half an emoji, which JSON can bring.
            whole = [
                c.encode(errors="replace").decode() if isinstance(c, str) else c for c in cells
            ]
            group.append(_record(names, whole))

        yield write
        flush()


def _record(names: Sequence[str], cells: Cells) -> dict[str, object]:
    rounded = (round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in cells)
    return dict(zip(names, rounded, strict=True))


def _distinct_names(columns: Columns) -> list[str]:
    """A name that CSV repeats gets underscores behind it, as keys must differ."""
    names: dict[str, None] = {}
    for name, _ in columns:
        while name in names:
            name += "_"
        names[name] = None
    return list(names)
