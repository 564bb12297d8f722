"""Checksums of files that are too large to read at every start."""

from pathlib import Path

from sentitree.core.store.caches import cache_root, cached_bytes
from sentitree.core.store.files import file_sha256
from sentitree.core.store.keys import key_of

_LARGE = 50_000_000  # bytes


def kept_sha256(file: Path, folder: Path | None = None) -> str:
    """A large file's is kept in `folder`, or else in the user's cache, until it is touched."""
    status = file.stat()
    if status.st_size < _LARGE:
        return file_sha256(file)
    stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    kept = (folder or cache_root()) / "digests" / key_of(str(file.resolve()), stamp)
    return cached_bytes(kept, lambda: file_sha256(file).encode()).decode()
