"""The user's rows, checked and split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentitree.classify.fitting.checks import check_label_column, check_language, check_size
from sentitree.core.errors import InputError
from sentitree.core.progress import note, note_skipped
from sentitree.core.settings.fitting import FitSettings
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.splitting import (
    Fold,
    describe_repeats,
    group_texts,
    hold_out,
    make_folds,
)
from sentitree.nets.parser.texts import has_words
from sentitree.nets.training.class_scores import Integers

_SPARE_FOLDS = 3


@dataclass(frozen=True)
class SplitTable:
    source: str
    classes: tuple[str, ...]
    train: Sequence[Row]
    test: Sequence[Row]
    folds: Sequence[Fold]
    spare_folds: Sequence[Fold]  # of the rows that no fold of a large table holds out
    notes: Sequence[str]  # for the card

    def labels(self, rows: Sequence[Row]) -> Integers:
        return _numbered(rows, self.classes)


def split_table(
    source: str,
    rows: Sequence[Row],
    test: Sequence[Row] | None,
    classes: Sequence[str],
    settings: FitSettings,
) -> SplitTable:
    """Without `test`, some of `rows` are held out for it. Every row has one of `classes`."""
    rows = _usable(rows, source)
    check_label_column([row.label for row in rows], source)
    if not settings.any_language:
        check_language(rows, source)
    every = [*rows, *(_usable(test, "the test file") if test else ())]
    groups, labels = group_texts([row.text for row in every]), _numbered(every, classes)
    notes = [describe_repeats(groups, labels, [row.place for row in every])]

    tested: Integers = np.arange(len(rows), len(every))
    trained = np.flatnonzero(~np.isin(groups, groups[tested]))
    if leaks := len(rows) - len(trained):
        notes.append(f"Training rows left out because the test file has their text: {leaks:,}.")
    _, firsts = np.unique(groups[trained], return_index=True)
    check_size(np.bincount(labels[trained][firsts], minlength=len(classes)).tolist(), source)
    if test is None:
        tested = hold_out(groups, labels, settings.seed)
        trained = np.setdiff1d(trained, tested)
    folds = make_folds(groups[trained], labels[trained], settings.seed)

    splits = {"training": trained, "dev": trained[np.concatenate([fold.dev for fold in folds])]}
    for name, own in (splits | ({"test": tested} if len(tested) else {})).items():
        if missing := sorted(set(range(len(classes))) - set(labels[own].tolist())):
            names = ", ".join(repr(classes[label][:40]) for label in missing[:20])
            more = f" and {len(missing) - 20:,} more" if len(missing) > 20 else ""
            notes.append(f"Classes without a row in the {name} split: {names}{more}.")
    notes.insert(
        0, f"Training rows: {len(trained):,}, in {len(folds)} folds. Test rows: {len(tested):,}."
    )
    for line in notes:
        note(f"{source}: {line}")
    train, test = ([every[at] for at in own.tolist()] for own in (trained, tested))
    spare = _spare_folds(groups[trained], folds)
    return SplitTable(source, tuple(classes), train, test, folds, spare, notes)


def _spare_folds(groups: Integers, folds: Sequence[Fold]) -> list[Fold]:
    """Nothing is chosen on these. They only give each row an answer out of fold."""
    part = groups % _SPARE_FOLDS
    part[np.concatenate([fold.dev for fold in folds])] = -1
    spare = (
        Fold(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(_SPARE_FOLDS)
    )
    return [fold for fold in spare if len(fold.dev)]


def _usable(rows: Sequence[Row], source: str) -> list[Row]:
    """Those with words and, in a file of trees, a label at the root, which alone is used."""
    labelled = [row for row in map(_with_root_label, rows) if row.label]
    note_skipped(
        source, [row.line for row in map(_with_root_label, rows) if not row.label], "a label"
    )
    pairs = [(row, has_words(row)) for row in labelled]
    note_skipped(source, [row.line for row, kept in pairs if not kept], "text")
    if not any(kept for _, kept in pairs):
        raise InputError(f"{source} has no row with both a text and a label")
    return [row for row, kept in pairs if kept]


def _with_root_label(row: Row) -> Row:
    return row if row.label or not row.tree else replace(row, label=row.tree.labels[-1] or "")


def _numbered(rows: Sequence[Row], classes: Sequence[str]) -> Integers:
    numbers = {name: number for number, name in enumerate(classes)}
    return np.array([numbers[row.label] for row in rows], np.intp)
