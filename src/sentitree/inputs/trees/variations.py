"""Other trees made of a stored set: a fold, the two-class task, or fewer training trees."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES, Tree, has_labels

FOLDS = (1, 2, 3, 4)  # fold 0 is the split as it is given
TWO_CLASSES = ("negative", "positive")
SIDES = {"0": "negative", "1": "negative", "3": "positive", "4": "positive"}
_NEUTRAL = "2"


def build_fold(trees: Path, fold: int, output: Path) -> None:
    """Score one quarter of the training trees, and train on the rest and on the test trees."""
    splits, classes = _read(trees)
    if "test" not in splits or len(splits["train"]) < len(FOLDS):
        raise InputError(
            f"folds need a test split and {len(FOLDS)} training rows or more; add those, or set "
            "folds to null"
        )
    folds = _deal(splits["train"])
    scored = [tree for tree, own in zip(splits["train"], folds, strict=True) if own == fold]
    seen = set(map(_text, scored))  # a sentence may be there twice
    train = [tree for tree in (*splits["train"], *splits["test"]) if _text(tree) not in seen]
    _save(output, {"train": train, "dev": splits["dev"], "test": scored}, classes, f"fold {fold}")


def _text(tree: Tree) -> str:
    """Without case and spaces. The tokenizer has made its typography plain."""
    return "".join(tree.words).casefold()


def _deal(trees: Sequence[Tree]) -> list[int]:
    """Each tree's fold. The trees of each root label go round the folds in a seeded order."""
    rng = random.Random(1)  # only random() repeats across Python versions
    order = sorted(range(len(trees)), key=lambda i: (trees[i].labels[-1] or "", rng.random()))
    folds = [0] * len(trees)
    for turn, index in enumerate(order):
        folds[index] = FOLDS[turn % len(FOLDS)]
    return folds


def build_two_classes(trees: Path, output: Path) -> None:
    """Leave neutral sentences out, and neutral phrases without a label."""
    splits, classes = _read(trees)
    if tuple(classes) != SENTIMENT_CLASSES:
        raise InputError(
            f"the binary task makes two classes of 0 to 4, but the data have "
            f"{', '.join(classes):.200}; leave the task out to train on those"
        )
    halved = {name: two_classes(own) for name, own in splits.items()}
    _save(output, halved, TWO_CLASSES, "the binary task")


def two_classes(trees: Iterable[Tree]) -> list[Tree]:
    return [
        replace(tree, labels=[SIDES.get(label or "") for label in tree.labels])
        for tree in trees
        if tree.labels[-1] != _NEUTRAL
    ]


def build_fraction(trees: Path, fraction: float, seed: int, output: Path) -> None:
    """Keep a share of the training trees, with each root label in its proportion.

    With one seed, a smaller share is part of every larger one.
    """
    splits, classes = _read(trees)
    train, rng = splits["train"], random.Random(seed)
    by_label: dict[str | None, list[int]] = {}
    for index in sorted(range(len(train)), key=lambda _: rng.random()):
        by_label.setdefault(train[index].labels[-1], []).append(index)
    turns = [((n + 0.5) / len(own), i) for own in by_label.values() for n, i in enumerate(own)]
    kept = sorted(index for _, index in sorted(turns)[: round(fraction * len(train))])
    splits["train"] = [train[index] for index in kept]
    _save(output, splits, classes, f"data.train_fraction {fraction:g}")


def _read(trees: Path) -> tuple[dict[str, list[Tree]], Sequence[str]]:
    banks = load_splits(trees)
    splits = {name: list(map(bank.tree, range(len(bank)))) for name, bank in banks.items()}
    return splits, banks["train"].classes


def _save(output: Path, splits: dict[str, list[Tree]], classes: Sequence[str], name: str) -> None:
    for split in (split for split, trees in splits.items() if not has_labels(trees)):
        raise InputError(f"{name} leaves no label in the {split} split; it needs more rows")
    save_splits(output, splits, classes)
