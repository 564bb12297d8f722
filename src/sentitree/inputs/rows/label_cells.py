"""A row has one label, and labels are classes: cells and columns that say otherwise."""

import ast
import json
import re
from collections.abc import Sequence
from functools import lru_cache

from sentitree.core.errors import InputError, listing
from sentitree.inputs.labels import as_number
from sentitree.inputs.rows.rows import Row

_ONE_LABEL = "a model learns one for each row, so keep one, or train a model for each label"
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[+-]?\d[\d.]*+|null|None""")
# As JSON, Python and numpy write them. The last has no commas.
_LIST = re.compile(rf"\[ ?(?:(?:{_ITEM.pattern})(?:, ?| |(?=\])))*+\]")
_LIST_MARKS = ("|", ";")  # seldom in the name of a class
_MARKS = (*_LIST_MARKS, ",", "#", "/", "+", "&", " and ", " ")
_HALF_STEP = re.compile(r"-?\d+,[05]0?")  # with a decimal comma
_FEWEST_STEPS_OF_A_SCALE, _MOST_STEPS_OF_A_SCALE = 5, 21  # 0 to 10 in halves
_LEAST_SHARE_OF_NUMBERS = 0.9  # a column of scores may have a few words such as "unrated"


def single_label(cell: str, place: str) -> str:
    """The label of a cell that may hold it in a list, or as the class at 1 in spaCy's `cats`."""
    labels = _labels_in(cell) if cell.startswith(("[", "{")) else (cell,)
    if labels is None:
        raise InputError(
            f"{place}: {cell[:60]!r} is no label, list of one label, or object of classes at 0 "
            "and 1; write the label alone, or name another column with --label-column"
        )
    if len(labels) > 1:
        raise InputError(
            f"{place}: the row has {len(labels)} labels ({listing(labels, 5)}); {_ONE_LABEL}"
        )
    return labels[0] if labels else ""


@lru_cache(maxsize=1024)
def _labels_in(cell: str) -> tuple[str, ...] | None:
    if _LIST.fullmatch(cell):
        items = (item for item in _ITEM.findall(cell) if item not in ("null", "None"))
        return tuple(str(_parsed(item) or "") if item[0] in "'\"" else item for item in items)
    value = _parsed(cell)
    if isinstance(value, dict):
        shares = {str(name): _share(share) for name, share in value.items()}
        if None in shares.values():
            return None
        return tuple(name for name, share in shares.items() if share == 1)
    if isinstance(value, set):
        return tuple(sorted(map(str, value)))
    return None if isinstance(value, list) else (cell,)


def _share(value: object) -> float | None:
    return float(bool(value)) if value is None or isinstance(value, bool) else as_number(str(value))


def _parsed(text: str) -> object:
    """What JSON or Python wrote as `text`, or None."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def refuse_joined_labels(rows: Sequence[Row]) -> None:
    """Such as `food|price` beside `food`, or beside `price|food`. `R&D` alone is a class."""
    places = {row.label: row.place for row in reversed(rows)}
    classes = {_bare(label) for label in places}
    orders: dict[tuple[str, ...], list[str]] = {}
    for label in dict.fromkeys(row.label for row in rows):
        for mark in () if _HALF_STEP.fullmatch(label) else _MARKS:
            parts = list(filter(None, map(_bare, label.split(mark))))
            if len(set(parts)) < 2:
                continue
            are_classes = [part in classes for part in parts]
            is_listed = all(are_classes) or (mark in _LIST_MARKS and any(are_classes))
            is_reordered = orders.setdefault((mark, *sorted(parts)), parts) != parts
            if is_listed or is_reordered:
                raise InputError(
                    f"{places[label]}: {label[:60]!r} looks like {len(parts)} labels; "
                    f"{_ONE_LABEL}. If it is one class, rename it, or name all classes with "
                    "--classes (data.classes in params.yaml)"
                )


def _bare(label: str) -> str:
    return label.strip(" []{}()'\"").casefold()


def refuse_measurements(labels: Sequence[str], source: str) -> None:
    """Numbers that are neither the few steps of a scale, nor the numbers of classes."""
    different = set(labels)
    numbers = [value for value in map(as_number, different) if value is not None]
    if len(numbers) < _LEAST_SHARE_OF_NUMBERS * len(different):
        return
    steps = min(_MOST_STEPS_OF_A_SCALE, max(len(labels) / 2, _FEWEST_STEPS_OF_A_SCALE))
    # Whole numbers that count from 0 or 1, with few gaps.
    is_numbering = all(own.is_integer() and 0 <= own <= 1.1 * len(numbers) for own in numbers)
    if len(numbers) > steps and not is_numbering:
        raise InputError(
            f"{source}: the labels are {len(numbers):,} different numbers from {min(numbers):g} to "
            f"{max(numbers):g}, which looks like a measurement; round them into a few classes, "
            "put a letter before each if they are classes, or name the column of classes with "
            "--label-column (data.label_column in params.yaml)"
        )
