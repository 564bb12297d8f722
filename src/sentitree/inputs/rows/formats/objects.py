"""A table of rows that are dicts, as JSON and Parquet give them."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.inputs.rows.columns import LABEL_NAMES, TEXT_NAMES, Columns
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import SAMPLE_ROWS, RawRow, Table


def table_of_objects(
    description: str, objects: Iterator[tuple[int, dict[str, Any]]], source: Source, unit: str
) -> Table:
    """Each object comes with its number. The columns are the keys of the first ones."""
    if not (sample := list(islice(objects, SAMPLE_ROWS))):
        raise InputError.at(source.name, 1, "the file is empty")
    names = list(dict.fromkeys(key for _, values in sample for key in values))
    unseen = _preferred_names(names, source)

    def records() -> Iterator[RawRow]:
        warned = False
        for number, values in chain(sample, objects):
            if new := sorted(values.keys() - names):
                place = f"{source.name}, {unit} {number}"
                if rivals := Columns(new, ()).matching(unseen):
                    cause = f"the key {new[rivals[0]]!r} first appears here"
                    raise InputError(f"{place}: {cause}; give every row that key, if only as null")
                if not warned:
                    warned = True
                    note(f"warning: {place}: ignoring the new key {new[0][:40]!r}")
            yield _record(number, values, names)

    return Table(description, names, records(), sample[0][0], unit)


def _preferred_names(names: list[str], source: Source) -> list[str]:
    """The usual names that would win over any of `names` as the text's or the label's column."""
    roles: list[Sequence[str]] = []
    if source.settings.text_column is None:
        roles.append(TEXT_NAMES)
    if source.labelled and source.settings.label_column is None:
        roles.append(LABEL_NAMES)
    has = Columns(names, ()).matching
    return [
        name
        for usual in roles
        if not has(usual[:1])
        for name in (usual[:1] if has(usual) else usual)
    ]


def as_cell(value: Any) -> str:
    if value is None or value != value:  # Python writes a missing value as NaN
        return ""
    if isinstance(value, datetime):  # a spreadsheet holds a date as its midnight
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _record(number: int, values: dict[str, Any], names: list[str]) -> RawRow:
    cells = [as_cell(values.get(key)) for key in names]
    faults, text_faults = {}, {}
    for at, key in enumerate(names):
        if key not in values:
            text_faults[at] = f"the object has no key {key!r}; write null for a row without text"
        elif isinstance(values[key], list | dict):
            text_faults[at] = f"{key!r} holds a list or an object; it should be a single value"
        elif isinstance(values[key], bytes) and cells[at].encode() != values[key]:
            faults[at] = f"{key!r} holds bytes that are not UTF-8 text; store it as a string"
    return RawRow(number, cells, faults=faults, text_faults=text_faults)
