"""Running a plug-in's file as part of a package of its own, with the modules beside it.

Two plug-ins may each have a `helper.py`. So `import helper` in one of their files means that
package's `helper`, which is always compiled from its source.
"""

import builtins
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    ModuleSpec,
    SourceFileLoader,
)
from pathlib import Path
from types import ModuleType
from typing import Any

from sentitree.nets.models.plugin_files import PACKAGE_PREFIX, is_installed, start_log


def new_module(file: Path, version: str) -> ModuleType:
    """The module of `file`, not yet run, in a package that holds nothing else so far."""
    name, path = PACKAGE_PREFIX + version, file.resolve()
    _unload(name)
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [str(path.parent)]
    start_log(package, file)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    module = importlib.util.module_from_spec(ModuleSpec(f"{name}.__plugin__", None))
    module.__file__, sys.modules[module.__name__] = str(path), module
    return module


def modules_of(module: str) -> dict[str, ModuleType]:
    """All that is loaded of the package that holds `module`."""
    top = module.partition(".")[0]
    return {name: each for name, each in sys.modules.copy().items() if name.split(".")[0] == top}


@contextmanager
def unloaded(module: str) -> Iterator[None]:
    """Another copy of the package may be loaded meanwhile."""
    first = _unload(module)
    try:
        yield
    finally:
        _unload(module)
        sys.modules.update(first)


def _unload(module: str) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in modules_of(module)}


def run_module(module: ModuleType) -> None:
    own_import = partial(_import, module.__name__.partition(".")[0])
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import}
    file = str(module.__file__)
    exec(compile(Path(file).read_bytes(), file, "exec", dont_inherit=True), vars(module))


def _import(
    package: str,
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    top = name.partition(".")[0]
    if level or not _is_beside(top, sys.modules[package].__path__[0]):
        return __import__(name, globals, locals, fromlist, level)
    __import__(f"{package}.{name}", fromlist=fromlist)
    return sys.modules[f"{package}.{name if fromlist else top}"]


def _is_beside(name: str, folder: str) -> bool:
    """A file or folder of the user's never hides an installed module, such as `random`."""
    if name in sys.stdlib_module_names or not (own := _Finder.find_in(folder, name)):
        return False
    if (other := importlib.util.find_spec(name)) is None:
        return True
    if other.origin and not own.origin:  # as in Python, a plain folder gives way to a module
        return False
    places = other.submodule_search_locations or [str(other.origin)]
    return not any(is_installed(Path(place), Path(folder, name)) for place in places)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        run_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        return _Finder.find_in(path[0], name) if path and name.startswith(PACKAGE_PREFIX) else None

    @staticmethod
    def find_in(folder: str, name: str) -> ModuleSpec | None:
        finder = FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_Loader, [".py"]))
        return finder.find_spec(name)
