"""The files that a plug-in reads, as Python's audit events tell them."""

import os
import re
import sys
import sysconfig
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.store.files import file_sha256
from sentitree.core.store.keys import PACKAGE, key_of

PACKAGE_PREFIX = "sentitree_plugin_"
_LOG = "__file_log__"  # an attribute of each such package
# Each event, and the place of the path among its arguments.
_EVENTS = {"open": 0, "os.listdir": 0, "os.scandir": 0, "sqlite3.connect": 0, "import": 1}
_EVENTS |= {"ctypes.dlopen": 0, "tempfile.mkdtemp": 0}
# What these modules read on a plug-in's behalf is code, a cache, or vectors that have a key.
_OTHER_READERS = (
    "importlib._bootstrap",
    "linecache",
    "numba.",
    "sentitree.inputs.vectors.",
    "sentitree.nets.engine.",
    "sentitree.nets.models.plugin",
)
_SYSTEM = ("/dev", "/etc", "/lib", "/proc", "/sys", "/usr/lib")
_INSTALLED = {PACKAGE, Path(sysconfig.get_path("stdlib")), *map(Path, _SYSTEM)}
# Libraries open these in compiled code, which raises no event.
_OPENED_UNSEEN = re.compile(
    r"(\.(safetensors|parquet|arrow|h5|hdf5|onnx|bin|model)|tokenizer\.json)$"
)
_LARGE = 1_000_000  # bytes


@dataclass
class FileLog:
    """What the code of one plug-in's package has opened so far."""

    plugin: Path
    read: dict[Path, str] = field(default_factory=dict)  # each one's `content_of` at that time
    written: set[Path] = field(default_factory=set)
    allowed: Collection[str] | None = None  # while it is set, reading any other file is refused

    def add_read(self, path: Path) -> None:
        if self.written & {path, *path.parents} or is_installed(path, self.plugin):
            return
        if self.allowed is not None and str(path) not in self.allowed and path.is_file():
            raise InputError(
                f"{self.plugin} reads {path}, which it did not read when it was checked, so "
                "editing that file would retrain nothing; read it at the top of the plug-in"
            )
        if path not in self.read:
            self.read[path] = content_of(path)


def log_of(module: str) -> FileLog:
    return vars(sys.modules[module.partition(".")[0]])[_LOG]


def start_log(package: ModuleType, plugin: Path) -> None:
    _install_hook()
    vars(package)[_LOG] = FileLog(plugin)


def is_installed(path: Path, plugin: Path | None = None) -> bool:
    """Whether it is the system's or a library's, and not in one such folder with `plugin`."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (pathlib's raises without a home)
    return any(
        folder in _INSTALLED
        or folder.name in ("site-packages", "dist-packages", "__pycache__")
        or (folder.parent == home and folder.name.startswith("."))  # caches and settings
        for folder in {path, *path.parents} - set(plugin.resolve().parents if plugin else ())
    )


def opened_unseen(names: Collection[str], plugin: Path) -> set[Path]:
    """Where a plug-in that has these strings may read a file without an event."""
    files = filter(_OPENED_UNSEEN.search, names)
    return {folder / name for name in files for folder in (Path.cwd(), plugin.resolve().parent)}


def content_of(path: Path) -> str:
    """A file's checksum, a folder's names as a key, and "" for what cannot be read."""
    try:
        if not path.is_file():
            return key_of(sorted(entry.name for entry in path.iterdir()))
        status = path.stat()
        if status.st_size < _LARGE:
            return file_sha256(path)
        return _sha256_at(path, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return ""


def changed(contents: Mapping[Any, str]) -> list[Path]:
    return [Path(path) for path, content in contents.items() if content_of(Path(path)) != content]


@cache
def _sha256_at(path: Path, *version: int) -> str:
    return file_sha256(path)


@cache
def _install_hook() -> None:
    """Once, and only in a process with a plug-in: a hook cannot be removed."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (log := _caller(sys._getframe().f_back)):
        return
    if isinstance(name := arguments[_EVENTS[event]], str | bytes | os.PathLike):
        path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (it keeps links)
        if event == "tempfile.mkdtemp":
            log.written.add(path)
        elif event != "open" or not arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            log.add_read(path)
        elif not path.is_dir():  # a temporary file is opened by its folder's name
            log.written.add(path)


def _caller(frame: FrameType | None) -> FileLog | None:
    """The log of the nearest plug-in up the stack."""
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_OTHER_READERS):
            return None
        if module.startswith(PACKAGE_PREFIX):
            return log_of(module)
        frame = frame.f_back
    return None
