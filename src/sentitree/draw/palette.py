"""What each class is called and coloured, in the terminal and in HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sentitree.data.trees import SENTIMENT_CLASSES

_SENTIMENT_NAMES = ("very negative", "negative", "neutral", "positive", "very positive")
# Red through grey to blue stays apart under colour blindness, on dark and on light ground.
_SCALE = ("#c2362b", "#ef9668", "#c9c9c9", "#7db8e0", "#2a72c0")
_UNORDERED = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_PLACE_ON_SCALE = {
    name: place
    for place, names in enumerate(
        ["negative neg bad", "", "neutral neu mixed ok", "", "positive pos good"]
    )
    for name in names.split()
}


@dataclass(frozen=True)
class ClassStyle:
    title: str
    colour: str  # "#rrggbb"
    ink: str  # of text on that colour


def class_styles(classes: Sequence[str]) -> list[ClassStyle]:
    titles = list(classes)
    if tuple(classes) == SENTIMENT_CLASSES:
        titles = [f"{label} {name}" for label, name in zip(classes, _SENTIMENT_NAMES, strict=True)]
    colours = _colours(classes)
    return [ClassStyle(t, colour, _ink(colour)) for t, colour in zip(titles, colours, strict=True)]


def _colours(classes: Sequence[str]) -> list[str]:
    """The scale where the names have an order, and otherwise colours that imply none."""
    names = [name.casefold().replace("_", " ") for name in classes]
    if set(names) == set(_SENTIMENT_NAMES):
        return [_SCALE[_SENTIMENT_NAMES.index(name)] for name in names]
    if all(name in _PLACE_ON_SCALE for name in names):
        return [_SCALE[_PLACE_ON_SCALE[name]] for name in names]
    if all(re.fullmatch(r"[+-]?\d+(\.\d+)?", name) for name in names):
        ranks = {name: rank for rank, name in enumerate(sorted(names, key=float))}
        return [_SCALE[round(4 * ranks[name] / (len(names) - 1))] for name in names]
    return [_UNORDERED[index % len(_UNORDERED)] for index in range(len(names))]


def _ink(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 110 else "#ffffff"
