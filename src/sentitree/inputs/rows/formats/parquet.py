"""Parquet files, which pandas reads whole."""

from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from typing import Any

from sentitree.inputs.rows.formats.binary import check_unpacked, opened_bytes
from sentitree.inputs.rows.formats.objects import table_of_objects
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import Table

_BYTES_AT_ONCE = 2**26
_FEWEST_ROWS_AT_ONCE, _MOST_ROWS_AT_ONCE = 16, 4096


def read_parquet(source: Source) -> Table:
    import pandas as pd

    with opened_bytes(source, "Parquet") as content:
        _check_size(content, source)
        frame = pd.read_parquet(content, engine="pyarrow", dtype_backend="pyarrow")
        if any(frame.index.names):  # such as the ids
            frame = frame.reset_index(allow_duplicates=True)
    return table_of_objects("Parquet", enumerate(_rows(frame), 1), source, "row")


def _check_size(content: BytesIO, source: Source) -> None:
    """Unpacks a few rows at a time, and keeps none."""
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(content)
    stored = [file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)]
    check_unpacked(max(sum(stored), file.metadata.num_rows * file.metadata.num_columns), source)
    rows = _BYTES_AT_ONCE // max([1, *stored])  # as a row is seldom larger than its stored group
    rows = min(max(rows, _FEWEST_ROWS_AT_ONCE), _MOST_ROWS_AT_ONCE)
    for size in accumulate(_unpacked_sizes(file, rows)):
        check_unpacked(size, source)


def _unpacked_sizes(file: Any, rows: int) -> Iterator[int]:
    """In bytes. Categorical columns stay packed, and each batch copies all their categories."""
    import pyarrow as pa
    import pyarrow.compute as pc

    categorical = [own.name for own in file.schema_arrow if pa.types.is_dictionary(own.type)]
    others = [name for name in file.schema_arrow.names if name not in categorical]
    for batch in file.iter_batches(rows, columns=others, use_threads=False):
        yield batch.nbytes
    for batch in file.iter_batches(columns=categorical, use_threads=False):
        for column in batch.columns:
            lengths = pc.binary_length(column.dictionary).take(column.indices)
            yield pc.sum(lengths, min_count=0).as_py()


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    names = list(map(str, frame.columns))
    for start in range(0, len(frame), _MOST_ROWS_AT_ONCE):
        part = frame.iloc[start : start + _MOST_ROWS_AT_ONCE]
        columns = (_values(column) for _, column in part.items())
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _values(column: Any) -> list[Any]:
    """As pandas shows them, with None for a missing one."""
    import pyarrow as pa

    array = pa.array(column)
    if isinstance(array.type, pa.ExtensionType):  # such as a month, which is stored as a count
        shown = array.to_pandas().astype(object)
        return list(shown.where(shown.notna(), None))
    if pa.types.is_float32(array.type):  # or 0.1 would be 0.10000000149011612
        array = array.cast(pa.string()).cast(pa.float64())
    return list(array.to_pylist())
