"""Checksums of files that are too large to read at every start."""

from pathlib import Path

from sentitree.core.store.caches import cache_root, cached_bytes
from sentitree.core.store.files import file_sha256
from sentitree.core.store.keys import key_of

_LARGE = 50_000_000  # bytes

Stamp = tuple[int, ...]


def stamp_of(file: Path) -> Stamp:
    """Any write changes it."""
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def kept_sha256(file: Path, folder: Path | None = None) -> str:
    """A large file's is kept in `folder`, or else in the user's cache, until it is touched."""
    if file.stat().st_size < _LARGE:
        return file_sha256(file)
    kept = (folder or cache_root()) / "digests" / key_of(str(file.resolve()), stamp_of(file))
    return cached_bytes(kept, lambda: file_sha256(file).encode()).decode()
