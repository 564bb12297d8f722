"""A file's bytes or lines, whether it is plain, compressed, or the only file in a zip archive."""

import io
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from xopen import xopen

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_LINE_CHARACTERS, MAX_UNPACKED_BYTES
from sentitree.core.store.files import COMPRESSED, STANDARD_INPUT, display_name

_UNDECODED = re.compile("[\udc80-\udcff]")
# A NUL byte may be in a cell. UTF-16 has one beside each letter, and other files long runs.
_NOT_TEXT = re.compile(r"^[^\0]?\0{1,3}[^\0]\0|\0{16}")
_BYTES_AT_ONCE = 2**20
_WORKBOOK = "xl/workbook.xml"
_ZIP = b"PK\x03\x04"
_NOT_CONTENT = re.compile(r"/$|^__MACOSX/|(^|/)\.DS_Store$")


def read_lines(
    path: Path, encoding: str = "utf-8", longest: int = MAX_LINE_CHARACTERS
) -> Iterator[str]:
    """The lines of a text file, plain or packed, with `\\n` ends and no byte-order mark."""
    name, number = display_name(path), 0
    with _opened(path) as file:
        try:
            stream = io.TextIOWrapper(file, encoding, "surrogateescape")
            while line := stream.readline(longest + 1):
                number += 1
                if len(line) > longest:
                    cause = f"the line is longer than {longest:,} characters"
                    raise InputError.at(name, number, cause)
                if "\0" in line and (_NOT_TEXT.search(line) or _UNDECODED.search(line)):
                    cause = (
                        f"this is not {encoding.upper()} text, as it holds NUL bytes. If the file "
                        "is UTF-16, give --encoding utf-16; if it is Excel's or Parquet, give "
                        "--format xlsx or --format parquet; else remove them"
                    )
                    raise InputError.at(name, number, cause)
                if _UNDECODED.search(line):
                    raise UnicodeError
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            cause = (
                f"this is not {encoding.upper()} text; name the file's encoding with --encoding "
                "(data.encoding in params.yaml), such as latin-1, cp1252 or utf-16"
            )
            raise InputError.at(name, max(number, 1), cause) from None
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of a text encoding") from None


def read_bytes(path: Path) -> bytes:
    content = io.BytesIO()
    with _opened(path) as file:
        while piece := file.read(_BYTES_AT_ONCE):  # a read reserves all that it asks for
            content.write(piece)
            if content.tell() > MAX_UNPACKED_BYTES:
                limit = f"the limit of {MAX_UNPACKED_BYTES:,} bytes"
                raise InputError(f"{display_name(path)} is past {limit}")
    return content.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else unpacked(path) as file:
            yield file
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{display_name(path)}: cannot be read: {cause}") from None


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The content decides how, never the name."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        # Given a name, xopen would trust its ending.
        nameless = stack.enter_context(open(file.fileno(), "rb", closefd=False))
        if not nameless.peek(4).startswith(_ZIP):
            yield stack.enter_context(xopen(nameless, "rb", threads=0))
        elif not nameless.seekable():
            raise InputError(f"{path} is a zip archive in a pipe; name the file itself")
        else:
            archive = stack.enter_context(zipfile.ZipFile(nameless))
            if _WORKBOOK in archive.namelist():  # an .xlsx file is itself the content
                nameless.seek(0)
                yield nameless
            else:
                yield stack.enter_context(archive.open(_only_member(path, archive)))


def content_ending(path: Path) -> str:
    """`.csv` for reviews.CSV, reviews.csv.gz, and a zip archive that holds reviews.csv."""
    if path.suffix.lower() == ".zip" and path.is_file() and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            path = Path(_only_member(path, archive))
    endings = [ending.lower() for ending in path.suffixes]
    return next((ending for ending in reversed(endings) if ending not in COMPRESSED), "")


def _only_member(path: Path, archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not _NOT_CONTENT.search(name)]
    if {"[Content_Types].xml", "content.xml"} & set(names):
        raise InputError(f"{path} is a spreadsheet or a document; save it as .xlsx, CSV or text")
    if len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} files ({', '.join(names):.200}); "
            "unpack it and name one of them"
        )
    return names[0]
