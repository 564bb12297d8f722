"""The one rule by which labels become classes, in files and in Python."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

NO_LABEL_MARK = "_"
SENTIMENT_NAMES = ("very negative", "negative", "neutral", "positive", "very positive")
_NAME_OF_NUMBER = {str(number): name for number, name in enumerate(SENTIMENT_NAMES)}

# What spreadsheets, databases and pandas write for a missing value.
_MISSING = re.compile(
    r"|_|#?n/a|nan|null|<na>|\\n|#(div/0|null|num|ref|value|spill|calc|error)!|#name\?"
)
_MISSING_NUMBER = re.compile(r"na|none|-|\?|#.*")  # among words, NA may be North America
_NUMBER = re.compile(r"[+-]?\d{1,15}([.,]\d{1,18})?(e[+-]?\d\d?)?")
_ZERO_FRACTION = re.compile(r"([+-]?\d+)(\.0+|,00?)")
_COLOUR_OR_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def is_sentiment_scale(classes: Sequence[str]) -> bool:
    """Whether these are the treebank's five classes, by their numbers or by their names."""
    return tuple(classes) in (tuple(_NAME_OF_NUMBER), SENTIMENT_NAMES)


def class_names(labels: Iterable[object], known: Sequence[str] = ()) -> list[str]:
    """Each label's class, or "" where it means "no label".

    Labels are compared as text, without case or outer spaces. The one exception is that 3.0 is 3
    where no label has another fraction. A class is spelled as in `known`, or else as most of its
    labels spell it. A name in `known` is a class even if it looks like a missing value.
    Where `known` are the names of the treebank's classes, 0 to 4 stand for them.
    """
    written = ["" if label is None else str(label) for label in labels]
    # A table may keep fastText's mark before its labels.
    names = {
        label: _printable_label(label).removeprefix("__label__") for label in {*written, *known}
    }
    if not any(map(_has_fraction, names.values())):
        names = {label: _whole(name) for label, name in names.items()}
    keys = {label: _folded(name) for label, name in names.items()}

    present = {key for key in keys.values() if not _MISSING.fullmatch(key)}
    numbers = {key for key in present if _NUMBER.fullmatch(key)}
    if len(numbers) > 1 and all(map(_MISSING_NUMBER.fullmatch, present - numbers)):
        present = numbers
    classes = {keys[name]: name for name in known}
    if tuple(known) == SENTIMENT_NAMES:
        classes |= _NAME_OF_NUMBER
    for label, _ in Counter(written).most_common():
        classes.setdefault(keys[label], names[label] if keys[label] in present else "")
    exact = {name: name for name in known}
    return [exact.get(label) or classes[keys[label]] for label in written]


def _printable_label(label: str) -> str:
    """With single spaces and no colour codes, and U+FFFD for a control code or half an emoji."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(_COLOUR_OR_INVISIBLE.sub("", label).split()))


def may_be_missing(cell: str) -> bool:
    """Whether it would be no label among numbers."""
    return bool(_MISSING.fullmatch(cell := cell.casefold()) or _MISSING_NUMBER.fullmatch(cell))


def as_number(label: str) -> float | None:
    label = _folded(label)
    return float(label.replace(",", ".")) if _NUMBER.fullmatch(label) else None


def natural_order(label: str) -> tuple[float, list[str], str]:
    """Numbers by value, then words, in which "2 stars" precedes "10 stars"."""
    number, parts = as_number(label), re.findall(r"\d+|\D+", _folded(label))
    padded = [part.zfill(20) if part.isdigit() else part for part in parts]
    return float("inf") if number is None else number, padded, label


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def _has_fraction(label: str) -> bool:
    return as_number(label) is not None and bool(re.search("[.,]", _whole(label)))


def _whole(label: str) -> str:
    return match[1] if (match := _ZERO_FRACTION.fullmatch(label)) else label
