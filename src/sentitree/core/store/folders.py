"""Stored folders: written whole or not at all, with a format version and a checksum for each file.

Models, runs and everything else in `store/` are such folders. One may hold others.
"""

import errno
import json
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from sentitree.core.errors import InputError, listing
from sentitree.core.store.files import (
    copy_access,
    file_sha256,
    flush_to_disk,
    partial_folder,
    write_json,
)

FORMAT_VERSION = 3  # the newest, in which a model may leave its token table on the hub
EXPORT_VERSION = 2  # a model's parts may share a token table, and there may be two encoders
STORE_VERSION = 1  # the store's folders need none of that
MANIFEST = "manifest.json"
DOWNLOAD = "download"  # the kind of folder whose files other jobs name one by one


@contextmanager
def write_folder(path: Path, kind: str, version: int = STORE_VERSION) -> Iterator[Path]:
    """An empty folder to fill, which replaces `path` once the block has ended without an error.

    If the user adds or edits a file in `path` meanwhile, `path` stays, and that is an error.
    """
    path = path.resolve()
    before = _foreign(path)
    with partial_folder(path) as work:
        new, old = work / "new", work / "old"
        new.mkdir()
        try:
            yield new
            _write_manifest(new, kind, version)
            if path.exists():
                copy_access(path, new)
                path.rename(old)
            if added := _foreign(old) - before:
                raise _in_use(path, added)
            new.rename(path)
        except SafetensorError as error:
            if "I/O error" not in str(error):
                raise
            raise OSError(errno.EIO, str(error).partition("I/O error: ")[2], str(path)) from None
        finally:
            if old.exists() and not path.exists():  # stopped between the two renamings
                old.rename(path)


def _write_manifest(folder: Path, kind: str, version: int) -> None:
    files = {file.relative_to(folder).as_posix(): file for file in _files_under(folder)}
    checksums = {name: file_sha256(files[name]) for name in sorted(files)}
    manifest = {"kind": kind, "format_version": version, "sha256": checksums}
    write_json(folder / MANIFEST, manifest)
    for file in _files_under(folder):
        copy_access(folder / MANIFEST, file)  # safetensors ignores the umask
        flush_to_disk(file)


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Keep other commands from writing the folder `path`. The kernel frees a dead one's lock."""
    from filelock import FileLock, Timeout

    file = path.resolve().with_name(f".{path.resolve().name}.lock")
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another command is already writing {path}; wait for it to end, or name another folder"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # while it is held, so that nobody holds a lock without a name
            file.unlink()
        lock.release()


def remove_folder(path: Path) -> None:
    """Remove it so that a fault never leaves half of it under its name."""
    with partial_folder(path) as work:
        shutil.rmtree(path.rename(work / "old"))


def refuse_foreign_files(path: Path, kind: str) -> None:
    """Stop unless `write_folder` can replace `path` without losing a file of the user's."""
    if path == Path("-"):
        raise InputError(f"a {kind} is a folder, which cannot go to standard output; name one")
    if path.exists() and (not path.is_dir() or path.resolve() == Path.cwd()):
        raise InputError(f"{path} is in use for other files; name a new or empty folder")
    if (path / MANIFEST).exists():
        Folder(path, kind)  # which refuses another kind, and a newer format
    if foreign := _foreign(path):
        raise _in_use(path, foreign)


def _foreign(folder: Path) -> set[str]:
    """The files, links and folders under `folder` that are not as its manifest lists them."""
    checksums = _checksums(folder)
    parents = {parent for name in checksums for parent in Path(name).parents}

    def is_ours(name: Path) -> bool:
        entry, checksum = folder / name, checksums.get(name.as_posix())
        if checksum and entry.is_file():
            return file_sha256(entry) == checksum
        if name in parents:
            return entry.is_dir() and not entry.is_symlink()
        return bool(checksums) and name == Path(MANIFEST)

    names = (entry.relative_to(folder) for entry in folder.rglob("*"))
    return {name.as_posix() for name in names if not is_ours(name)}


def _in_use(path: Path, foreign: set[str]) -> InputError:
    return InputError(
        f"{path} is in use for other files, or edited ones, which replacing it would delete: "
        f"{listing(sorted(foreign), 5)}. Move them away, or name a new or empty folder"
    )


class Folder:
    """A stored folder, opened for reading. Each file is checked when it is asked for."""

    def __init__(self, path: Path, kind: str | None) -> None:
        """With `kind` None, it may be of any kind."""
        self.path = path
        if not (path / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if path.is_dir() else "there is no such folder"
            hint = f"; see {path / 'README.md'}" if (path / "README.md").is_file() else ""
            raise InputError(f"{path} is not a stored {kind or 'folder'}: {cause}{hint}")
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {manifest['format_version']}, from a newer "
                    f"sentitree; this one reads up to version {FORMAT_VERSION}, so upgrade it"
                )
            self.kind: str = manifest["kind"]
            if kind not in (None, self.kind):
                raise InputError(f"{path} is a stored {manifest['kind']}, not a {kind}")
            self._checksums: dict[str, str] = dict(manifest["sha256"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise self._damaged(MANIFEST) from None

    @property
    def names(self) -> list[str]:
        return list(self._checksums)

    def __contains__(self, name: str) -> bool:
        return name in self._checksums

    def file(self, name: str) -> Path:
        path = self.path / name
        if not path.is_file() or file_sha256(path) != self._checksums.get(name):
            raise self._damaged(name)
        return path

    def part(self, name: str) -> Path:
        """The stored folder `name` inside this one, if it is the one that was written here."""
        self.file(f"{name}/{MANIFEST}")
        return self.path / name

    def json(self, name: str) -> Any:
        return json.loads(self.file(name).read_bytes())

    def copy_into(self, target: Path, skipped: Container[str] = ()) -> None:
        """Copy the folder's files, but not its manifest, checking each."""
        for name in (name for name in self.names if name not in skipped):
            if not (target / name).resolve().is_relative_to(target.resolve()):
                raise self._damaged(MANIFEST)
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.file(name), target / name)

    def _damaged(self, name: str) -> InputError:
        whole = self.path  # a part is made again only with the folder that holds it
        while _is_part(whole):
            whole = whole.parent
        return InputError(
            f"{self.path / name} is damaged or missing, or comes from elsewhere; restore it, or "
            f"delete {whole} and run the command that made it again"
        )


def _is_part(folder: Path) -> bool:
    return f"{folder.name}/{MANIFEST}" in _checksums(folder.parent)


def _checksums(folder: Path) -> dict[str, str]:
    """Those in its manifest: none if it is no stored folder."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes())["sha256"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
