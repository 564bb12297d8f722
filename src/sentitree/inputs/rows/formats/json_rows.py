"""JSON Lines and JSON arrays, in which an object is a row, and pandas' object of columns."""

import json
from collections.abc import Iterator
from typing import Any

from sentitree.core.errors import InputError
from sentitree.inputs.rows.columns import TEXT_NAMES, Columns
from sentitree.inputs.rows.formats.objects import table_of_objects
from sentitree.inputs.rows.source import Source
from sentitree.inputs.rows.tables import Table

_DECODER = json.JSONDecoder(parse_float=str, strict=False)  # the label 1.10 stays as it is written


def is_object(line: str) -> bool:
    return line.lstrip().startswith("{") and bool(_parsed(line))


def read_json(source: Source) -> Table:
    if source.head and source.head[0].lstrip().startswith("["):
        return table_of_objects("JSON array", _items(source), source, "row")
    if nested := _object_of_objects(source):
        return table_of_objects("JSON object", enumerate(_rows(nested, source), 1), source, "row")
    return table_of_objects("JSON Lines", _lines(source), source, "line")


def _object_of_objects(source: Source) -> dict[str, dict[str, Any]] | None:
    """The whole file, if it is one."""
    is_indented = bool(source.head) and source.head[0].strip() == "{"
    whole = _parsed("".join(source.peek())) if is_indented or len(source.head) == 1 else None
    is_nested = isinstance(whole, dict) and all(isinstance(own, dict) for own in whole.values())
    return whole if is_nested else None


def _rows(nested: dict[str, dict[str, Any]], source: Source) -> Iterator[dict[str, Any]]:
    """The outer keys are the columns, unless only the inner ones can be."""
    inner = list(dict.fromkeys(key for own in nested.values() for key in own))
    wanted = [*TEXT_NAMES, source.settings.text_column or "text"]

    def rank(keys: list[str]) -> tuple[bool, bool]:
        return bool(Columns(keys, ()).matching(wanted)), not all(map(str.isdecimal, keys))

    if rank(inner) > rank(list(nested)):
        rows = nested
    else:
        rows = {key: {name: own.get(key) for name, own in nested.items()} for key in inner}
    has_own_index = list(rows) != list(map(str, range(len(rows))))
    for key, row in rows.items():
        yield {"": key} | row if has_own_index else row  # without a name, as in pandas' CSV


def _lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(source.lines, 1):
        if line.strip():
            yield number, _as_object(_parsed(line), f"{source.name}, line {number}")


def _items(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        items = _DECODER.decode("".join(source.lines))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        cause = f"this is not JSON ({getattr(error, 'msg', error)}); correct it, or give --format"
        raise InputError.at(source.name, getattr(error, "lineno", 1), cause) from None
    for number, item in enumerate(items, 1):
        yield number, _as_object(item, f"{source.name}, row {number}")


def _as_object(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict | str):
        raise InputError(
            f'{place}: this is not one JSON object such as {{"text": "Fine."}}; write one object '
            "a line, or one array of objects, or give another --format"
        )
    return value if isinstance(value, dict) else {"text": value}


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
