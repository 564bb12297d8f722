"""What the readers of Excel and Parquet share: a library's errors, and the limit on size."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_UNPACKED_BYTES
from sentitree.inputs.files import read_bytes
from sentitree.inputs.rows.source import Source


@contextmanager
def opened_bytes(source: Source, kind: str) -> Iterator[BytesIO]:
    """The file's bytes. An error in reading them says that the file is not of that kind."""
    content = BytesIO(read_bytes(source.path))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts not read
            yield content
    except (ImportError, InputError):
        raise
    except MemoryError:
        raise InputError(f"{source.name} does not fit in memory; split it into parts") from None
    except Exception as error:  # each engine has errors of its own
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{source.name} cannot be read as {kind} ({cause:.200}); "
            "save it again as that, or say what it is with --format"
        ) from None


def check_unpacked(size: int, source: Source) -> None:
    """Both formats store a repeated text once, so a file's own size says little."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{source.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; "
            "split it into parts, or leave out the columns that are not needed"
        )
