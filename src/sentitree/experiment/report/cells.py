"""The cells of a finished table: Python objects, with Decimals for figures and None where empty.

The column `note` holds a list of remarks for each row.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
from pandas import DataFrame

from sentitree.classify.draw.terminal import printable
from sentitree.experiment.statistics.intervals import Estimate

Row = dict[str, Any]


def fixed(value: float | Decimal, places: int = 2) -> Decimal:
    """Rounded once, so that tables, figures and findings all show the same digits."""
    return Decimal(f"{value:z.{places}f}")


def estimate_cells(found: Estimate, name: str) -> Row:
    """The columns `name`, low and high."""
    return dict(zip((name, "low", "high"), (found.value, *found.interval), strict=True))


def interval_text(row: Row) -> str | None:
    return None if row["low"] is None else "{low:+} to {high:+}".format_map(row)


def estimate_text(found: Estimate) -> str:
    return "{:+} ({:+} to {:+})".format(*map(fixed, (found.value, *found.interval)))


def harmless(value: Any) -> Any:
    """Text, or a list of texts, without control characters. Anything else stays as it is."""
    if isinstance(value, list):
        return list(map(harmless, value))
    return printable(value) if isinstance(value, str) else value


def notes_of(rows: DataFrame) -> list[list[str]]:
    notes = rows["note"] if "note" in rows else [None] * len(rows)
    return [note if isinstance(note, list) else [] for note in notes]


def noted(rows: DataFrame, note: Any, where: Any = True) -> DataFrame:
    """Put a remark before the rows' others. `note` and `where` are one value, or one a row."""
    texts, wanted = (np.broadcast_to(np.asarray(each, object), len(rows)) for each in (note, where))
    notes = zip(texts, wanted, notes_of(rows), strict=True)
    return rows.assign(note=[[text, *old] if is_wanted else old for text, is_wanted, old in notes])


def records(rows: DataFrame) -> list[Row]:
    """Each row as a dict of Python objects, with None for every kind of missing value."""
    cells = rows.to_numpy(object, copy=True)
    cells[rows.isna().to_numpy(bool)] = None
    return [dict(zip(rows.columns.tolist(), row, strict=True)) for row in cells.tolist()]


def stacked(*parts: DataFrame) -> DataFrame:
    """As pandas' `concat`, but a count stays a whole number where some parts lack it."""
    return DataFrame([row for part in parts for row in records(part)], dtype=object)


def numeric(table: DataFrame) -> DataFrame:
    """For drawing: plain numbers, with NaN in an empty cell."""
    cells = table.map(lambda cell: float(cell) if isinstance(cell, Decimal) else cell)
    return cells.where(cells.notna(), float("nan")).infer_objects()


def joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return joined(map(str, value))
    return "" if value is None else str(value)
