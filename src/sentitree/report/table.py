"""A table of results, and its CSV file."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from sentitree.reading.tables import inert_cell

# Cells by column; a missing one is empty. `note` holds a list of remarks.
Row = dict[str, Any]


def fixed(value: float | None, places: int = 2) -> Decimal | None:
    """Rounded once, so that tables, figures and findings all show the same digits."""
    return None if value is None else Decimal(f"{value:z.{places}f}")


def noted(row: Row, *notes: str) -> Row:
    return row | {"note": [*notes, *row.get("note", ())]}


def groups(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    grouped: dict[Any, list[Row]] = {}
    for row in rows:
        key = tuple(row.get(column) for column in columns)
        grouped.setdefault(key if len(key) > 1 else key[0], []).append(row)
    return grouped


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(dict.fromkeys(value))
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row]

    def write(self, folder: Path) -> None:
        with (folder / f"{self.name}.csv").open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerow(self.columns)
            for row in self.rows:
                writer.writerow(inert_cell(cell_text(row.get(c))) for c in self.columns)


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))
