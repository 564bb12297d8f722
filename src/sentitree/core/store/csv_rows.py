"""Writing CSV, with lines that end alike on every system."""

import csv
import io
from collections.abc import Iterable
from typing import IO


def write_csv(stream: IO[str], rows: Iterable[Iterable[object]]) -> None:
    for row in rows:
        # With CRLF, or else Python 3.11 leaves a cell with a carriage return unquoted.
        csv.writer(line := io.StringIO()).writerow(row)
        stream.write(line.getvalue().removesuffix("\r\n") + "\n")
