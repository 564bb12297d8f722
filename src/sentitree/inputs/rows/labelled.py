"""The rows of a file to train or to score on, and the classes that they make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentitree.core.errors import InputError, listing
from sentitree.core.limits import MAX_CLASSES
from sentitree.core.progress import note, note_skipped
from sentitree.core.settings.data import FileSettings
from sentitree.core.store.files import display_name
from sentitree.inputs.labels import class_names, natural_order
from sentitree.inputs.rows.label_cells import refuse_joined_labels, refuse_measurements
from sentitree.inputs.rows.reader import RowFile
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES, has_labels


def read_training_rows(
    path: Path, settings: FileSettings, declared: Sequence[str] | None
) -> tuple[list[Row], tuple[str, ...]]:
    """The rows and their classes. Those of trees are `declared`, or else 0 to 4."""
    classes = tuple(declared or SENTIMENT_CLASSES)
    file = RowFile(path, settings, classes, labelled=True)
    if file.format == "trees":
        rows = _tree_rows(file, classes)
        used = {label for row in rows if row.tree for label in row.tree.labels if label}
        if not declared and used in ({"0", "1"}, {"0", "1", "2"}):
            classes = tuple(sorted(used))
            note(
                f"{file.source}: no label is above 2, so the classes are {', '.join(classes)}, and "
                "not 0 to 4, in which 0 and 1 are both negative"
            )
        return rows, classes
    rows = _text_rows(file, declared or ())
    if declared:
        refuse_other_labels(rows, declared)
    else:
        refuse_measurements([row.label for row in rows], file.source)
        refuse_joined_labels(rows)
    return rows, _classes_of(rows, file.source, declared)


def read_labelled_rows(path: Path, settings: FileSettings, classes: Sequence[str]) -> list[Row]:
    """Each row has one of `classes` as its label, or else a tree that holds the labels."""
    rows = read_rows(path, settings, classes)
    refuse_other_labels(rows, classes)
    if tuple(classes) == SENTIMENT_CLASSES and labels_of(rows).isdisjoint("34"):
        note(
            f"warning: {display_name(path)} has no label above 2, yet the classes are 0 to 4, in "
            "which 0 and 1 are both negative; if its scale is another, use a model with those "
            "classes"
        )
    return rows


def read_rows(path: Path, settings: FileSettings, classes: Sequence[str]) -> list[Row]:
    """Those that have a label. In a table, it need not be one of `classes`."""
    file = RowFile(path, settings, classes, labelled=True)
    return _tree_rows(file, classes) if file.format == "trees" else _text_rows(file, classes)


def labels_of(rows: Sequence[Row]) -> set[str]:
    """A tree's labels count only where its row has none."""
    trees = (row.tree for row in rows if row.tree and not row.label)
    labels = {row.label for row in rows}.union(*(tree.labels for tree in trees))
    return {label for label in labels if label}


def refuse_other_labels(
    rows: Sequence[Row],
    classes: Sequence[str],
    way_out: str = "correct it, or train on data that has it",
) -> None:
    known = {"", *classes}
    if stranger := next((row for row in rows if row.label not in known), None):
        raise InputError(
            f"{stranger.place}: the label {stranger.label[:40]!r} is not one of the classes "
            f"{listing(classes)}; {way_out}"
        )


def _tree_rows(file: RowFile, classes: Sequence[str]) -> list[Row]:
    rows = list(file)
    trees = [row.tree for row in rows if row.tree]
    if not has_labels(trees):
        raise InputError(
            f"{rows[0].place}: the file holds no labels: no node has one of {', '.join(classes)}; "
            "if its classes have other names, declare them with --classes (data.classes in "
            "params.yaml)"
        )
    note_skipped(file.source, [row.line for row in rows if not row.tree], "words")
    return [row for row in rows if row.tree]


def _text_rows(file: RowFile, classes: Sequence[str]) -> list[Row]:
    """Those with a text and a label. A label that is one of `classes` is spelled as there."""
    rows = list(file)
    names = class_names((row.label for row in rows), classes)
    labelled = [replace(row, label=name) for row, name in zip(rows, names, strict=True) if name]
    kept = [row for row in labelled if row.text.strip()]
    if not labelled:
        cause = "the file holds no labels; if another column has them, name it with --label-column"
        raise InputError(f"{rows[0].place}: {cause}")
    if not kept:
        raise InputError(f"{rows[0].place}: the file holds no text")
    unlabelled = [row.line for row, name in zip(rows, names, strict=True) if not name]
    note_skipped(file.source, unlabelled, "a label")
    note_skipped(file.source, [row.line for row in labelled if not row.text.strip()], "text")
    return kept


def _classes_of(
    rows: Sequence[Row], source: str, declared: Sequence[str] | None
) -> tuple[str, ...]:
    """In the declared order, or else the natural one."""
    counts = Counter(row.label for row in rows)
    if not 2 <= len(counts) <= MAX_CLASSES:
        found = f"{len(counts):,} different labels"
        if len(counts) == 1:
            found = f"only the label {rows[0].label[:40]!r}"
        cause = f"the file has {found}; training takes from 2 to {MAX_CLASSES:,} classes"
        if len(counts) > 1:
            cause += ". If that column holds ids or measurements, name another with --label-column"
        raise InputError.at(source, rows[0].line, cause)
    classes = tuple(sorted(counts, key=declared.index if declared else natural_order))
    note(f"{source}: the classes are {listing(classes)}")
    if lone := next((row for row in rows if counts[row.label] == 1), None):
        note(f"warning: {lone.place}: no other row has the label {lone.label[:40]!r}")
    return classes
