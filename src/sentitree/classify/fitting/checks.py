"""Tables that no classifier should be trained on, found before any training."""

from collections import Counter
from collections.abc import Sequence

import regex

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.inputs.labels import as_number
from sentitree.inputs.rows.label_cells import refuse_measurements
from sentitree.inputs.rows.rows import Row

FEWEST_TEXTS = 10
FEWEST_OF_A_CLASS = 3
_TEXTS_SAMPLED, _CHARACTERS_SAMPLED = 2_000, 1_000
_WORD = regex.compile(r"(?<![@#/.\w'’])\p{L}+")
_LATIN = regex.compile(r"\p{Latin}")
_ENGLISH = (
    "the and of to it that this with for not but you are have has had be at from they he she my "
    "his her very were would what when which there their about just"
)
_LEAST_SHARE_IN_ENGLISH = 0.03  # of those words among all


def check_label_column(labels: Sequence[str], source: str) -> None:
    """Refuses a column that does not hold classes."""
    counts = Counter(labels)
    way_out = "name the column of classes with --label-column"
    if len(counts) == 1:
        raise InputError(
            f"{source}: every row has the label {labels[0][:40]!r}; it takes two classes"
        )
    numbers = [value for value in map(as_number, counts) if value is not None]
    is_numeric = len(numbers) == len(counts)
    has_fractions = is_numeric and not all(number.is_integer() for number in numbers)
    if len(labels) >= FEWEST_TEXTS and len(counts) > len(labels) / 2 and not has_fractions:
        raise InputError(
            f"{source}: {len(labels):,} rows have {len(counts):,} different labels, so the column "
            f"holds ids or the like, not classes; {way_out}"
        )
    refuse_measurements(labels, source)


def check_size(texts_by_class: Sequence[int], source: str) -> None:
    """`texts_by_class` counts different texts."""
    usable = sum(count >= FEWEST_OF_A_CLASS for count in texts_by_class)
    if sum(texts_by_class) < FEWEST_TEXTS or usable < 2:
        commonest = " and ".join(f"{count:,}" for count in sorted(texts_by_class)[:-3:-1])
        raise InputError(
            f"{source} has too few rows to split: its different texts number "
            f"{sum(texts_by_class):,}, with {commonest} in the two largest classes. It takes "
            f"{FEWEST_TEXTS}, with {FEWEST_OF_A_CLASS} in each of two classes, and a good "
            "classifier takes some hundreds"
        )


def check_language(rows: Sequence[Row], source: str) -> None:
    """Refuses another script. Latin letters may be English keywords, so they get only a note."""
    sample = rows[:: len(rows) // _TEXTS_SAMPLED + 1]
    words = Counter(
        word for row in sample for word in _WORD.findall(row.text[:_CHARACTERS_SAMPLED].casefold())
    )
    if sum(count for word, count in words.items() if _LATIN.match(word)) < words.total() / 2:
        raise InputError(
            f"{source}: the text is not English (most of it is in another script), and the parser "
            "and the default vectors know only English; to train all the same, add --any-language "
            "(any_language=True in Python), best with --vectors for that language"
        )
    if sum(words[word] for word in _ENGLISH.split()) < _LEAST_SHARE_IN_ENGLISH * words.total():
        note(
            f"note: {source}: the text has few of the commonest English words; if it is not "
            "English, --vectors for its language should give a better model"
        )
