"""Which column holds the text, the label and the id.

A column is taken by its name, or as the only one that is left. Anything else is refused.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sentitree.core.errors import InputError, listing
from sentitree.inputs.rows.tables import Kind, kind_of

_TEXTS = ("sentence", "review", "phrase", "comment", "tweet", "body", "content")
# The first of each is the plain name, which wins over the others.
TEXT_NAMES = ("text", *_TEXTS, *(f"{name} text" for name in _TEXTS))
_LABELS = ("sentiment", "class", "category", "polarity", "target", "rating", "stars", "cats")
LABEL_NAMES = ("label", *_LABELS)
_WORDS_OF_PROSE = 3
_LEAST_SHARE_OF_PROSE = 0.25  # in sentence pairs, each premise comes three times

_OPTIONS = {
    "text": "--column (data.text_column in params.yaml)",
    "label": "--label-column (data.label_column in params.yaml)",
}


@dataclass(frozen=True)
class Columns:
    names: Sequence[str]  # 1, 2, 3 and so on where there is no header
    sample: Sequence[Sequence[str]]  # the first rows
    place: str = ""  # of the names, for messages

    def text(self, wanted: str | None, label: str | None) -> int:
        """`wanted` and `label` are the names or numbers that the user gave."""
        if wanted is not None:
            return self._find(wanted)
        named = self.matching(TEXT_NAMES[:1]) or self.matching(TEXT_NAMES)
        taken = {*self.matching(LABEL_NAMES), *self.ids(), self._find(label) if label else None}
        possible = [at for at in range(len(self.names)) if self._can_be_text(at)]
        found = named or [at for at in possible if at not in taken]
        if len(found) != 1:
            raise self._unclear("text")
        (index,) = found
        if self.kinds[index]["number"] > self.kinds[index]["words"] and {*possible} - {index}:
            raise InputError(
                f"{self.place}: the text's column, {self.names[index][:40]!r}, holds numbers; name "
                f"the right one, among {listing(self.names)}, with {_OPTIONS['text']}"
            )
        filled = [at for at in possible if at not in taken and self.kinds[at]]
        if filled and not self.kinds[index]:
            raise InputError(
                f"{self.place}: the column {self.names[index][:40]!r} is blank in the first "
                f"{len(self.sample):,} rows; name the column of text, such as "
                f"{listing([self.names[at] for at in filled], 5)}, with {_OPTIONS['text']}"
            )
        return index

    def prose(self) -> list[int]:
        """The columns in which many of the filled cells have several words, and differ."""

        def is_prose(cells: list[str]) -> bool:
            filled = [cell for cell in cells if kind_of(cell) != "missing"]
            texts = {cell for cell in filled if kind_of(cell) == "words" and cell[0] not in "[{"}
            long = sum(len(text.split()) >= _WORDS_OF_PROSE for text in texts)
            return long > _LEAST_SHARE_OF_PROSE * len(filled)

        others = set(range(len(self.names))) - set(self.matching(LABEL_NAMES))
        return [at for at in sorted(others) if is_prose(self.values(at))]

    def label(self, wanted: str | None, text: int) -> int:
        if wanted is not None:
            if (index := self._find(wanted)) == text:
                cause = f"the column {wanted!r} cannot hold both the text and the label"
                raise InputError(f"{self.place}: {cause}")
            return index
        others = [index for index, name in enumerate(self.names) if index != text and name]
        if others in ([], self.ids()):
            cause = "the file holds no labels; give trees, or a table of text and label"
            if others:
                cause += f". If its ids are the labels, name them with {_OPTIONS['label']}"
            raise InputError(f"{self.place}: {cause}")
        found = self.matching(LABEL_NAMES[:1]) or self.matching(LABEL_NAMES) or others
        if len(found) > 1 or found[0] == text:
            raise self._unclear("label")
        return found[0]

    def id(self) -> int | None:
        """The column named `id`, or else the only one named like `review_id`."""
        found = self.matching(["id"]) or self.ids()
        return found[0] if len(found) == 1 else None

    def ids(self) -> list[int]:
        words = (name.replace("_", " ").casefold().split() for name in self.names)
        return [index for index, own in enumerate(words) if own[-1:] == ["id"]]

    def matching(self, names: Sequence[str]) -> list[int]:
        """Without regard to case, spaces and underscores."""
        wanted = set(map(plain_name, names))
        return [index for index, name in enumerate(self.names) if plain_name(name) in wanted]

    def values(self, index: int) -> list[str]:
        return [cells[index] for cells in self.sample if index < len(cells)]

    @cached_property
    def kinds(self) -> list[Counter[Kind]]:
        """How many cells of each kind each column has, apart from missing values."""
        columns = (map(kind_of, self.values(index)) for index in range(len(self.names)))
        return [Counter(kind for kind in own if kind != "missing") for own in columns]

    def _can_be_text(self, index: int) -> bool:
        """One that is empty so far may hold text further down."""
        kinds = self.kinds[index]
        return "words" in kinds if kinds else bool(self.names[index].strip())

    def _find(self, wanted: str) -> int:
        exact = [index for index, name in enumerate(self.names) if name == wanted]
        found = exact or self.matching([wanted])
        if not found and is_position(wanted) and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        if len(found) != 1:
            amount = "several columns" if found else "no column"
            cause = f"the file has {amount} named {wanted!r}; it has {listing(self.names)}"
            if is_position(wanted):
                cause += f", which count from 1 to {len(self.names)}"
            raise InputError(f"{self.place}: {cause}")
        return found[0]

    def _unclear(self, role: str) -> InputError:
        return InputError(
            f"{self.place}: it is not clear which column holds the {role}, among "
            f"{listing(self.names)}; name it with {_OPTIONS[role]}"
        )


def is_position(name: str | None) -> bool:
    return name is not None and name.isdecimal() and len(name) < 4


def plain_name(name: str) -> str:
    return "".join(name.replace("_", " ").casefold().split())
