"""Cutting a vector file into records, one at a time. Its content decides the format."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_LINE_CHARACTERS, MAX_VECTOR_DIMENSION
from sentitree.inputs.files import unpacked

MAX_BINARY_WORD_BYTES = 10_000
_CHUNK = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")

RawEntry = tuple[int, bytes, bytes]  # line (or record) number, word, numbers as in the file


@dataclass(frozen=True)
class Layout:
    dimension: int
    count: int | None = None  # None without a header, as in GloVe's files
    binary_start: int | None = None  # None in a text file

    @property
    def binary(self) -> bool:
        return self.binary_start is not None

    def place(self, path: Path, number: int) -> str:
        return f"{path}, {'record' if self.binary else 'line'} {number}"


def read_layout(path: Path) -> Layout:
    if path.is_fifo():  # it is read twice
        raise InputError(f"{path} is a pipe; name a file, which may be compressed")
    with unpacked(path) as stream:
        start = stream.read(_CHUNK)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError.at(path, 1, "this is UTF-16 text; save the vectors as UTF-8")
    skipped = len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0
    header = _HEADER.match(start, skipped)
    body = start[header.end() if header else skipped :]
    if not body.strip():
        raise InputError.at(path, 1, "the file holds no vectors")
    rows = [row for row in body.splitlines()[:100] if row.strip()] or [body.strip()]
    # A row that starts with white space may have a blank word, and one field less.
    first_row = next((row for row in rows if not row[:1].isspace()), rows[0]).split()
    numbers = len(list(takewhile(is_number, reversed(first_row[1:]))))
    if header:
        dimension = int(header[2])
        binary = numbers != dimension and not _is_text(body)
        layout = Layout(dimension, int(header[1]), header.end() if binary else None)
    elif numbers:
        layout = Layout(numbers)
    else:
        cause = (
            "this is neither a header such as `400000 300` nor a word and its numbers, with spaces "
            "between and points for decimals; the file must be word2vec binary or text, GloVe "
            "text or fastText .vec"
        )
        raise InputError.at(path, start.count(b"\n", 0, len(start) - len(body.lstrip())) + 1, cause)
    if not 1 <= layout.dimension <= MAX_VECTOR_DIMENSION:
        cause = (
            f"the vectors have {layout.dimension:,} dimensions; use 1 to {MAX_VECTOR_DIMENSION:,}"
        )
        raise InputError.at(path, 1, cause)
    return layout


def read_records(path: Path, layout: Layout) -> Iterator[RawEntry]:
    records = number = 0
    with unpacked(path) as stream:
        for record in (_binary_records if layout.binary else _text_records)(path, stream, layout):
            records, number = records + 1, record[0]
            if layout.count is not None and records > layout.count:
                raise InputError(
                    f"{layout.place(path, number)}: there are more words than the "
                    f"{layout.count:,} that the header gives; correct the header"
                )
            yield record
    if layout.count is not None and records < layout.count:
        raise InputError(
            f"{layout.place(path, number + 1)}: the file ends after {records:,} of the "
            f"{layout.count:,} words that its header gives; fetch it again, or correct the header"
        )


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_text(start: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return False
    return not _CONTROL.search(start)


def _text_records(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[RawEntry]:
    # Latin-1 maps bytes to characters one to one: it only serves to accept any line end. Bytes
    # split on ASCII white space alone, so a word may hold a no-break space.
    text = io.TextIOWrapper(stream, "latin-1")
    header_pending = layout.count is not None
    for number, characters in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(characters) == MAX_LINE_CHARACTERS and not characters.endswith("\n"):
            cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
            raise InputError.at(path, number, cause)
        whole = characters.encode("latin-1").removeprefix(codecs.BOM_UTF8)
        line = whole.strip()
        if not line:
            continue
        if header_pending:
            header_pending = False
            continue
        word, *values = line.rsplit(None, layout.dimension)
        if len(values) == layout.dimension - 1 and whole[:1].isspace() and is_number(word):
            word, values = b"", [word, *values]  # the word was white space
        word_parts = word.split()
        if len(values) < layout.dimension or (len(word_parts) > 1 and is_number(word_parts[-1])):
            origin = "the first row has" if layout.count is None else "the header gives"
            cause = (
                f"the row has {len(line.split()) - 1:,} numbers, but {origin} "
                f"{layout.dimension:,}; correct or remove it"
            )
            raise InputError.at(path, number, cause)
        yield number, word, b" ".join(values) + b"\n"


def _binary_records(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[RawEntry]:
    """A word, a space and float32 values; some programs add a newline."""
    stream.read(layout.binary_start or 0)
    size, number, pending = 4 * layout.dimension, 0, b""
    while len(pending) <= MAX_BINARY_WORD_BYTES + size and (chunk := stream.read(_CHUNK)):
        pending, start = pending + chunk, 0
        while (space := pending.find(b" ", start)) >= 0 and space + size < len(pending):
            number += 1
            yield number, pending[start:space].strip(b"\r\n"), pending[space + 1 : space + 1 + size]
            start = space + 1 + size
        pending = pending[start:]
    if pending.strip():
        raise InputError(
            f"{layout.place(path, number + 1)}: the file is cut short or damaged here; "
            "fetch it again"
        )
