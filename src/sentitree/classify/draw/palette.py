"""What each class is called and coloured, in the terminal and in HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sentitree.inputs.labels import SENTIMENT_NAMES
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES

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
_SIGNS = ("−−", "−", "=", "+", "++")


@dataclass(frozen=True)
class ClassStyle:
    title: str
    colour: str  # "#rrggbb"
    ink: str  # of text on that colour
    mark: str  # a few characters that tell the class without its colour
    side: int | None  # -1 negative, 0 neutral, 1 positive; None where the classes have no order


def class_styles(classes: Sequence[str]) -> list[ClassStyle]:
    """The scale where the names have an order, and otherwise colours that imply none."""
    titles = list(classes)
    if tuple(classes) == SENTIMENT_CLASSES:
        titles = [f"{label} {name}" for label, name in zip(classes, SENTIMENT_NAMES, strict=True)]
    places = _places_on_scale(classes)
    styles = []
    for index, (title, mark) in enumerate(zip(titles, _marks(classes, places), strict=True)):
        colour = _SCALE[places[index]] if places else _UNORDERED[index % len(_UNORDERED)]
        side = (places[index] > 2) - (places[index] < 2) if places else None
        styles.append(ClassStyle(title, colour, _ink(colour), mark, side))
    return styles


def _places_on_scale(classes: Sequence[str]) -> list[int] | None:
    names = [name.casefold().replace("_", " ") for name in classes]
    if set(names) == set(SENTIMENT_NAMES):
        return [SENTIMENT_NAMES.index(name) for name in names]
    if all(name in _PLACE_ON_SCALE for name in names):
        return [_PLACE_ON_SCALE[name] for name in names]
    if all(re.fullmatch(r"[+-]?\d+(\.\d+)?", name) for name in names):
        ranks = {name: rank for rank, name in enumerate(sorted(names, key=float))}
        return [round(4 * ranks[name] / (len(names) - 1)) for name in names]
    return None


def _marks(classes: Sequence[str], places: Sequence[int] | None) -> list[str]:
    """The first kind of mark that differs for all: the name, a sign, initials, a number."""
    kinds = [list(classes)] if all(len(name) <= 2 for name in classes) else []
    if places:
        signs = _SIGNS if {1, 3} & set(places) else [sign[0] for sign in _SIGNS]
        kinds.append([signs[place] for place in places])
    kinds += [[name[:letters].strip() for name in classes] for letters in (1, 2)]
    numbers = [str(number) for number in range(1, len(classes) + 1)]
    return next((marks for marks in kinds if len(set(marks) - {""}) == len(classes)), numbers)


def _ink(colour: str) -> str:
    """Black or white, whichever has more contrast by WCAG's formula."""
    red, green, blue = (((c / 255 + 0.055) / 1.055) ** 2.4 for c in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#ffffff"
