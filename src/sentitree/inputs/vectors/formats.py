"""Vector files of any size, a block of words at a time; see docs/guides/vectors.md."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sentitree.core.errors import InputError
from sentitree.core.progress import note, track
from sentitree.core.wording import counted
from sentitree.inputs.vectors.entries import Layout, RawEntry, is_number, read_layout, read_records

BLOCK_NUMBERS, BLOCK_WORDS = 1_000_000, 10_000  # a block holds at most these


def read_blocks(path: Path) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """The file's words and their (words, dimension) vectors, in order, duplicates included."""
    undecoded, first_undecoded = 0, ""
    blank, first_blank, kept = 0, "", 0
    for layout, records in _record_blocks(path):
        block = records
        if not layout.binary and (blanks := [number for number, word, _ in records if not word]):
            blank, first_blank = blank + len(blanks), first_blank or layout.place(path, blanks[0])
            block = [record for record in records if record[1]]
        kept += len(block)
        words = [word.decode(errors="replace") for _, word, _ in block]
        for (number, raw, _), word in zip(block, words, strict=True):
            if "\ufffd" in word and word.encode() != raw:
                undecoded += 1
                first_undecoded = first_undecoded or layout.place(path, number)
        yield words, _vectors(path, layout, block)
    if not kept:
        raise InputError(f"{first_blank}: no row has a word; write each as a word and its numbers")
    if blank:
        note(f"warning: {first_blank}: left out {counted(blank, 'row')} with a blank word")
    if undecoded:  # word2vec cuts long words, even inside a character
        note(
            f"warning: {first_undecoded}: the word is not UTF-8 and matches nothing "
            f"({undecoded:,} such in all); if the file has another encoding, convert it"
        )


def _record_blocks(path: Path) -> Iterator[tuple[Layout, list[RawEntry]]]:
    try:
        layout = read_layout(path)
        size = min(BLOCK_NUMBERS // layout.dimension, BLOCK_WORDS)
        records = read_records(path, layout)
        total = None if layout.count is None else math.ceil(layout.count / size)
        for block in track(iter(lambda: list(islice(records, size)), []), "Reading vectors", total):
            yield layout, block
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    except Exception as error:  # each decompressor that xopen may pick has errors of its own
        raise InputError(f"{path}: cannot be unpacked: {error}; fetch it again") from None


def _vectors(path: Path, layout: Layout, block: Sequence[RawEntry]) -> NDArray[np.float32]:
    numbers = b"".join(record[2] for record in block)
    try:
        values = (
            np.frombuffer(numbers, "<f4") if layout.binary else list(map(float, numbers.split()))
        )
        with np.errstate(over="ignore"):
            vectors = np.asarray(values, np.float32).reshape(len(block), layout.dimension)
    except ValueError:
        number, field = next((n, f) for n, _, row in block for f in row.split() if not is_number(f))
        cause = f"{field.decode(errors='replace')[:40]!r} is not a number such as -0.25"
        raise InputError.at(path, number, f"{cause}; correct or remove the row") from None
    finite = np.isfinite(vectors).all(axis=1)
    if not finite.all():
        number, word, _ = block[int(finite.argmin())]
        raise InputError(
            f"{layout.place(path, number)}: the vector of {word.decode(errors='replace')[:40]!r} "
            "has a value that is not finite in float32; correct or remove it"
        )
    return vectors
