"""The rows to score a model on: by its own classes, or as negative and positive."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sentitree.core.errors import InputError, listing
from sentitree.core.progress import note
from sentitree.core.settings.data import FileSettings
from sentitree.core.store.files import display_name
from sentitree.inputs.labels import as_number, is_sentiment_scale, natural_order
from sentitree.inputs.rows.labelled import labels_of, read_rows, refuse_other_labels
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.variations import SIDES, TWO_CLASSES

_NEGATIVE, _POSITIVE = TWO_CLASSES
_WORDS: dict[str, str | None] = {
    **dict.fromkeys(("negative", "neg", "very negative", "bad", "false", "no"), _NEGATIVE),
    **dict.fromkeys(("positive", "pos", "very positive", "good", "true", "yes"), _POSITIVE),
    "neutral": None,
}
_KNOWN_SIDES = "two numbers, the scale from 0 to 4, or words such as negative and positive"
_ROWS_FOR_A_THIRD_CLASS = 20  # among which data of five classes would show one


def sides_of(labels: Collection[str]) -> dict[str, str | None] | None:
    """Whether each label is negative, positive, or neutral (None), if that is clear."""
    if all(label.casefold() in _WORDS for label in labels):
        return {label: _WORDS[label.casefold()] for label in labels}
    if set(labels) <= set(SENTIMENT_CLASSES) and not set(labels).isdisjoint("34"):
        return {label: SIDES.get(label) for label in labels}
    if len(labels) == 2 and None not in map(as_number, labels):
        return dict(zip(sorted(labels, key=natural_order), TWO_CLASSES, strict=True))
    return None


def model_sides(classes: Sequence[str]) -> list[str | None]:
    """The side of each of a model's classes."""
    sides = sides_of(classes) or {}
    if not set(sides.values()).issuperset(TWO_CLASSES):
        raise InputError(
            f"--task binary takes a model whose classes are {_KNOWN_SIDES}, and this one has "
            f"{listing(classes, 10)}; leave the option out"
        )
    return [sides[name] for name in classes]


def read_two_class_rows(path: Path, settings: FileSettings) -> list[Row]:
    """Neutral sentences are left out, and neutral phrases lose their label."""
    rows, source = read_rows(path, settings, SENTIMENT_CLASSES), display_name(path)
    labels = sorted(labels_of(rows), key=natural_order)
    if (sides := sides_of(labels)) is None:
        raise InputError(
            f"{source}: it is not clear which of the labels {listing(labels, 10)} are negative and "
            f"which positive; --task binary takes {_KNOWN_SIDES}, so rename them"
        )
    note(f"{source}: " + ", ".join(f"{label} is {sides[label] or 'left out'}" for label in labels))
    kept = [_with_sides(row, sides) for row in rows if not _is_neutral(row, sides)]
    if not labels_of(kept):
        raise InputError(f"{source}: every row is neutral, so --task binary has none")
    return kept


def _is_neutral(row: Row, sides: Mapping[str, str | None]) -> bool:
    label = row.label or (row.tree.labels[-1] if row.tree else None)
    return label is not None and sides[label] is None


def _with_sides(row: Row, sides: Mapping[str, str | None]) -> Row:
    if row.label or not row.tree:
        return replace(row, label=sides[row.label] or "")
    labels = [sides[label] if label else None for label in row.tree.labels]
    return replace(row, tree=replace(row.tree, labels=labels))


def read_rows_to_score(
    path: Path, settings: FileSettings, classes: Sequence[str], is_task_named: bool
) -> list[Row]:
    """Unless the task is named, a file that seems to have fewer classes than 0 to 4 is refused."""
    rows = read_rows(path, settings, classes)
    labels = sorted(labels_of(rows), key=natural_order)
    if sides_of(labels) and sides_of(classes):
        way_out = "correct it, or to score negative against positive, give --task binary"
        refuse_other_labels(rows, classes, way_out)
    else:
        refuse_other_labels(rows, classes)
    if is_task_named or not is_sentiment_scale(classes):
        return rows
    numbers = {name: str(number) for number, name in enumerate(classes) if name in labels}
    has_two = len(labels) == 2 and len(rows) >= _ROWS_FOR_A_THIRD_CLASS
    if has_two or set(numbers.values()).isdisjoint("34"):
        shown = [own if own == name else f"{own} ({name})" for name, own in numbers.items()]
        way_out = "If they are negative and positive, give --task binary"
        if len(labels) > 2:
            way_out = "If they are negative, neutral and positive, write them as 1, 2 and 3"
        raise InputError(
            f"{display_name(path)} has only the labels {listing(shown)}, and the model's classes "
            f"run from 0, very negative, to 4, very positive. {way_out}; if they are on the "
            "model's scale, give --task fine"
        )
    return rows
