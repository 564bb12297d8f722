"""The user's own data, as trees or as a table of text and labels, made into splits."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sentitree.data.brackets import read_trees
from sentitree.data.splits import save_splits
from sentitree.data.trees import SENTIMENT_CLASSES, Tree
from sentitree.errors import InputError
from sentitree.limits import MAX_CLASSES
from sentitree.progress import note, track
from sentitree.reading.formats import holds_trees, peek
from sentitree.reading.labels import label_identity, missing_labels, natural_order
from sentitree.reading.rows import Row, batched
from sentitree.reading.tables import Table
from sentitree.settings.data import DataSettings
from sentitree.store.files import display_name, read_lines

if TYPE_CHECKING:
    from sentitree.parser.parsing import Parser


@dataclass(frozen=True)
class _LabelledRow:
    line: int
    row: Row
    label: str


def build_splits(
    train: Path,
    dev: Path | None,
    test: Path | None,
    settings: DataSettings,
    parser: Path | None,
    output: Path,
) -> None:
    """Store the user's files as splits of binary trees. Only raw text needs the parser."""
    files = {"train": train, "dev": dev, "test": test}
    named = settings.model_copy(update={name: file and str(file) for name, file in files.items()})

    def load_parser() -> "Parser":
        from sentitree.parser.parsing import Parser

        if parser is None:
            raise InputError(
                "the data hold raw text, which needs a parser: give --parser a model that the "
                "pipeline exported, such as results/quick/model"
            )
        return Parser.load(parser)

    save_splits(output, *load_dataset(named, load_parser))


def load_dataset(
    settings: DataSettings, parser: Callable[[], "Parser"]
) -> tuple[dict[str, list[Tree]], tuple[str, ...]]:
    """The splits (train, dev, and test where there is one) and the classes.

    `parser` is called at most once, and only where there is raw text.
    """
    names = {"train": settings.train, "dev": settings.dev, "test": settings.test}
    paths = {split: Path(name) for split, name in names.items() if name is not None}
    columns = settings.text_column, settings.label_column
    tables = {
        split: _read_table(path, settings.encoding, *columns)
        for split, path in paths.items()
        if not holds_trees(path, settings.encoding)
    }
    classes = tuple(settings.classes or SENTIMENT_CLASSES)
    if "train" in tables:
        classes = _classes_of(tables["train"], paths["train"], settings.classes)

    # Every file is checked before the slow parsing starts.
    tables = {split: _with_classes(rows, classes) for split, rows in tables.items()}
    splits = {
        split: _read_labelled_trees(path, classes, settings.encoding)
        for split, path in paths.items()
        if split not in tables
    }
    parser = cache(parser)
    splits |= {split: _parse(rows, parser, paths[split]) for split, rows in tables.items()}
    for split, trees in splits.items():
        _note_another_scale(trees, classes, paths[split])
    if "dev" not in splits:
        splits |= _split(splits["train"], settings, with_test="test" not in splits)
    return {split: splits[split] for split in names if split in splits}, classes


def read_labelled(
    path: Path,
    classes: Sequence[str],
    parser: Callable[[], "Parser"],
    *,
    encoding: str = "utf-8",
    text_column: str | None = None,
    label_column: str | None = None,
) -> list[Tree]:
    """The trees of one file, for a model that knows `classes`."""
    if holds_trees(path, encoding):
        trees = _read_labelled_trees(path, classes, encoding)
    else:
        rows = _read_table(path, encoding, text_column, label_column)
        trees = _parse(_with_classes(rows, classes), cache(parser), path)
    _note_another_scale(trees, classes, path)
    return trees


def _note_another_scale(trees: Iterable[Tree], classes: Sequence[str], path: Path) -> None:
    """Labels 0 and 1, or 0 to 2, usually end at "positive". Among 0 to 4 they do not."""
    labels = {label for tree in trees for label in tree.labels}
    if tuple(classes) == SENTIMENT_CLASSES and not labels & {"3", "4"}:
        note(
            f"warning: {display_name(path)} has no label above 2, yet the classes are 0 to 4, in "
            "which 0 and 1 are both negative; for another scale, train with --classes 0,1 or the "
            "like (data.classes in params.yaml)"
        )


def _read_labelled_trees(path: Path, classes: Sequence[str], encoding: str) -> list[Tree]:
    trees = read_trees(path, classes, encoding)
    if not _has_labels(trees):
        raise InputError.at(
            display_name(path),
            trees[0].line,
            f"the file holds no labels: no node has one of {', '.join(classes)}; if its classes "
            "have other names, declare them with --classes (data.classes in params.yaml)",
        )
    return trees


def _has_labels(trees: Iterable[Tree]) -> bool:
    return any(label is not None for tree in trees for label in tree.labels)


def _read_table(
    path: Path, encoding: str, text_column: str | None, label_column: str | None
) -> list[_LabelledRow]:
    source = display_name(path)
    head, lines = peek(read_lines(path, encoding))
    table = Table.detect(head, source, text_column)
    text_at = table.text_column(text_column, "--column (data.text_column in params.yaml)")
    label_at = table.label_column(
        label_column, text_at, "--label-column (data.label_column in params.yaml)"
    )
    rows = [
        _LabelledRow(
            line, Row(f"{source}, line {line}", cells[text_at]), " ".join(cells[label_at].split())
        )
        for line, cells in table.rows(lines)
    ]
    missing = missing_labels({row.label for row in rows})
    labelled = [row for row in rows if row.label not in missing]
    kept = [row for row in labelled if row.row.text.strip()]
    if not kept:
        cause = f"the table holds no {'text' if labelled else 'labels'}"
        raise InputError.at(source, table.header_line, cause)
    _note_skipped(source, [row.line for row in rows if row.label in missing], "a label")
    _note_skipped(source, [row.line for row in labelled if not row.row.text.strip()], "text")
    return kept


def _note_skipped(source: str, lines: Sequence[int], missing: str) -> None:
    if lines:
        count = "1 row" if len(lines) == 1 else f"{len(lines):,} rows"
        note(f"warning: {source}: left out {count} without {missing}, first on line {lines[0]}")


def _classes_of(
    rows: Sequence[_LabelledRow], path: Path, declared: Sequence[str] | None
) -> tuple[str, ...]:
    """Each label in its commonest spelling, or as declared where those are the same classes."""
    spellings: dict[str | float, str] = {}
    for label, _ in Counter(row.label for row in rows).most_common():
        identity = label_identity(label)
        is_whole = isinstance(identity, float) and identity.is_integer()
        spellings.setdefault(identity, str(int(identity)) if is_whole else label)
    if not 2 <= len(spellings) <= MAX_CLASSES:
        found = f"{len(spellings):,} different labels"
        if len(spellings) == 1:
            found = f"only the label {rows[0].label[:40]!r}"
        cause = f"the table has {found}; training takes from 2 to {MAX_CLASSES:,} classes"
        raise InputError.at(path, rows[0].line, cause)
    classes = tuple(sorted(spellings.values(), key=natural_order))
    if declared is not None:
        _with_classes(rows, declared)  # refuses any other label
        classes = tuple(name for name in declared if label_identity(name) in spellings)
    note(f"{path}: the classes are {_listing(classes)}")
    counts = Counter(label_identity(row.label) for row in rows)
    if lone := next((row for row in rows if counts[label_identity(row.label)] == 1), None):
        note(f"warning: {lone.row.place}: no other row has the label {lone.label[:40]!r}")
    return classes


def _listing(classes: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in classes[:20]) + ", ..." * (len(classes) > 20)


def _with_classes(rows: Sequence[_LabelledRow], classes: Sequence[str]) -> list[_LabelledRow]:
    names = {label_identity(name): name for name in classes}
    for row in rows:
        if label_identity(row.label) not in names:
            raise InputError(
                f"{row.row.place}: the label {row.label[:40]!r} is not one of the classes "
                f"{_listing(classes)}; correct it, or train on data that has it"
            )
    return [replace(row, label=names[label_identity(row.label)]) for row in rows]


def _parse(rows: Sequence[_LabelledRow], parser: Callable[[], "Parser"], path: Path) -> list[Tree]:
    from sentitree.parser.texts import parse_rows

    batches = track(list(batched(row.row for row in rows)), f"parsing {path.name}")
    parsed = (tree for batch in batches for tree in parse_rows(batch, parser, ()))
    trees, empty = [], []
    for row, tree in zip(rows, parsed, strict=True):
        if tree is None:
            empty.append(row.line)
        else:
            trees.append(replace(tree, labels=[*tree.labels[:-1], row.label], line=row.line))
    if not trees:
        raise InputError.at(path, empty[0], "the table holds no text")
    _note_skipped(str(path), empty, "text")
    return trees


def _split(trees: Sequence[Tree], settings: DataSettings, with_test: bool) -> dict[str, list[Tree]]:
    """Each root label is divided in the same shares, and keeps at least one tree for training."""
    shares = {"dev": settings.split.dev}
    if with_test and settings.split.test:
        shares["test"] = settings.split.test
    rng = random.Random(settings.split_seed)  # only random() repeats across Python versions
    groups: dict[str | None, list[int]] = defaultdict(list)
    for index in sorted(range(len(trees)), key=lambda _: rng.random()):
        groups[trees[index].labels[-1]].append(index)

    chosen: dict[str, list[int]] = {name: [] for name in ("train", *shares)}
    seen = 0
    for group in sorted(groups.values(), key=len):
        seen += len(group)
        for name, share in shares.items():
            # Rounding the running total carries one class's remainder over to the next.
            due = max(round(seen * share), int(seen == len(trees))) - len(chosen[name])
            chosen[name] += [group.pop() for _ in range(min(due, len(group) - 1))]
        chosen["train"] += group

    splits = {name: [trees[index] for index in sorted(own)] for name, own in chosen.items()}
    for name, own in splits.items():
        if not _has_labels(own):
            raise InputError(
                f"{settings.train} has too few labelled rows to split: the {name} split holds no "
                "labels; add rows, or give a dev file with --dev (data.dev in params.yaml)"
            )
    sizes = ", ".join(f"{len(own):,} {name}" for name, own in splits.items())
    note(f"{settings.train}: made a stratified split with seed {settings.split_seed}: {sizes}")
    return splits
