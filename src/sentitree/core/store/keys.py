"""Keys: short hashes of settings and of code, which name everything that is stored."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sentitree.core.store.caches import cache_root, cached_bytes

KEY = "[0-9a-f]" * 16  # as a glob and as a regular expression
PACKAGE = Path(__file__).parents[2]

# Code that cannot change a result. Settings enter a key by their typed values.
_UNKEYED = (
    "core.errors",
    "core.limits",
    "core.processes",
    "core.progress",
    "core.settings",
    "core.store.caches",
    "core.store.folders",
    "core.store.keys",
    "core.store.revisions",
    "nets.training.checkpoint",
    "nets.training.messages",
    "nets.training.machine",
    "nets.models.plugins",
    "nets.models.plugin_files",
    "nets.models.plugin_modules",
    "nets.training.plugin_check",
    "nets.training.plugin_inputs",
)
_OWN_SOURCE = Path(__file__).read_bytes()
_IGNORED_FIELDS = {"annotation", "returns", "kind", "type_comment", "type_ignores"}


def key_of(*parts: Any) -> str:
    """The key of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_key(*modules: str) -> str:
    """The key of these modules and of all of ours that they import.

    Comments, docstrings, layout and type annotations are left out, and the key is the same on
    every Python version.
    """
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in digests:
            digests[module], imported = _read_module(module)
            waiting += imported
    return key_of(digests)


def file_code_key(file: Path) -> str:
    """The same for a user's file, with the modules beside it that it imports."""
    digests: dict[Path, str] = {}
    ours: set[str] = set()
    waiting = [file]
    while waiting:
        if (path := waiting.pop()) not in digests:
            digests[path], imported = _read_source(path)
            ours.update(name for name in imported if _source_of(name))
            waiting += (found for name in imported for found in _run_by(name, path, file.parent))
    return key_of(list(digests.values()), code_key(*sorted(ours)))


def _run_by(name: str, importer: Path, top: Path) -> Iterator[Path]:
    """The files under `top` that an import runs: the module, and each package around it."""
    parts, level = name.lstrip(".").split("."), len(name) - len(name.lstrip("."))
    folder = importer.parents[min(level, len(importer.parents)) - 1] if level else top
    return filter(None, (_file_of(folder, parts[: end + 1]) for end in range(len(parts))))


@cache
def _source_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    is_unkeyed = any(f"{module}.".startswith(f"sentitree.{name}.") for name in _UNKEYED)
    if top != "sentitree" or not parts or is_unkeyed:
        return None
    return _file_of(PACKAGE, parts)


def _file_of(folder: Path, parts: list[str]) -> Path | None:
    base = folder.joinpath(*parts)
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _read_module(module: str) -> tuple[str, list[str]]:
    source = _source_of(module)
    if source is None:
        raise ModuleNotFoundError(module)
    digest, imported = _read_source(source)
    return digest, [name for name in imported if _source_of(name)]


def _read_source(source: Path) -> tuple[str, list[str]]:
    """Its key and its imports. The user's cache keeps them, by its bytes and by this file's."""
    text = source.read_bytes()

    def parse() -> bytes:
        imported: list[str] = []
        outline = " ".join(_outline(ast.parse(text), imported))
        return json.dumps([key_of(outline), imported]).encode()

    name = hashlib.sha256(_OWN_SOURCE + text).hexdigest()
    digest, imported = json.loads(cached_bytes(cache_root() / "code-keys" / name, parse))
    return digest, imported


def _outline(node: Any, imported: list[str]) -> Iterator[str]:
    """Node types and non-empty fields, in order. Adds the modules that it meets to `imported`."""
    if isinstance(node, list):
        for item in node:
            if not _has_no_effect(item):
                yield from _outline(item, imported)
    elif isinstance(node, ast.Constant):
        yield ascii(node.value)
    elif isinstance(node, ast.AST):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            imported += [node.module] if node.module and not node.level else []
            imported += [prefix + alias.name for alias in node.names]
        yield f"({type(node).__name__}"
        for name, value in sorted(ast.iter_fields(node)):
            if name not in _IGNORED_FIELDS and value is not None and value != []:
                yield name
                yield from _outline(value, imported)
        yield ")"
    else:
        yield ascii(node)


def _has_no_effect(node: Any) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return True
    return False
