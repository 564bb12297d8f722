"""A user's models, from Python files of their own. See docs/guides/plugins.md."""

import inspect
import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, get_args

from sentitree.core.errors import InputError
from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.registry import MODELS, Models
from sentitree.core.store.keys import file_code_key, key_of
from sentitree.nets.models.base import Model
from sentitree.nets.models.plugin_files import changed, log_of
from sentitree.nets.models.plugin_modules import new_module, run_module, unloaded

_NAME = re.compile(r"[^\W\d_][\w.+-]{0,59}")
_Found = list[tuple[str, type[ModelSettings]]]  # each model's name and settings
_loaded: dict[tuple[Path, Path, str], _Found] = {}


def with_plugins(files: Iterable[Path]) -> Models:
    """The built-in models and those of `files`, by name. This runs the files' code."""
    known = dict(MODELS)
    for file in {file.resolve(): file for file in files}.values():
        if not file.is_file():
            raise InputError(f"there is no plug-in file {file}")
        with blaming(file, "does not import"):
            found = _models_in(file)
        for name, settings in found:
            for own, (other, owner) in product((name, settings.title or name), known.items()):
                if own.lower() in (other.lower(), owner.title.lower()):
                    whose = owner.plugin or "a built-in model"
                    raise InputError(f"{file}: the name {own} is taken by {whose}; choose another")
            known[name] = settings
    return known


@contextmanager
def blaming(file: Path, what: str) -> Iterator[None]:
    """Report a failure of the user's code by its last line in their file, with no traceback."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file.resolve())]
        if isinstance(error, SyntaxError) and error.filename == str(file.resolve()):
            lines = [error.lineno]
        place = f"{file}, line {lines[-1]}" if lines else file
        raise InputError(f"{place}: {what}: {type(error).__name__}: {error}") from None


@contextmanager
def reloaded(settings: ModelSettings) -> Iterator[ModelSettings]:
    """The same settings, of the plug-in run anew, so that it remembers nothing that it has read."""
    assert settings.plugin is not None
    with unloaded(settings.implementation):
        with blaming(settings.plugin, "does not import"):
            kind = dict(_load(settings.plugin, settings.plugin_code))[settings.model]
            fresh = kind.model_validate(settings.model_dump(mode="json"))
        yield fresh


def _models_in(file: Path) -> _Found:
    """A file runs once in a process, and again after a change to its code or to what it read."""
    try:
        code = file_code_key(file)
    except SyntaxError:  # running the file says whether it is here or in a module beside it
        _load(file, "")
        raise
    version = file, file.resolve(), code
    if version not in _loaded or changed(log_of(_loaded[version][0][1].implementation).read):
        _loaded.pop(version, None)  # it may not import now
        _loaded[version] = _load(file, code)
    return _loaded[version]


def _load(file: Path, code: str) -> _Found:
    module = new_module(file, key_of(str(file), str(file.resolve()), code))
    run_module(module)
    classes = {
        value: name
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Model)
        if value.__module__ == module.__name__
    }
    # A class that others derive from is a model itself only if it is whole and has settings.
    models = [
        model
        for model in classes
        if not model.__subclasses__() or (not inspect.isabstract(model) and _settings_of(model))
    ]
    if not models:
        raise InputError(f"{file} defines no subclass of sentitree.Model or sentitree.TreeNet")
    return [_register(file, code, each, f"{module.__name__}:{classes[each]}") for each in models]


def _register(
    file: Path, code: str, model: type[Model[Any]], implementation: str
) -> tuple[str, type[ModelSettings]]:
    place, settings = f"{file}: {model.__name__}", _settings_of(model)
    if inspect.isabstract(model):
        raise InputError(f"{place} lacks {', '.join(sorted(model.__abstractmethods__))}")
    if settings is None:
        raise InputError(
            f"{place} names no settings of its own; derive a class from sentitree.ModelSettings, "
            "and give it in brackets, as in sentitree.Model[MySettings]"
        )
    if "plugin" in vars(settings):
        raise InputError(
            f"{place} shares {settings.__name__} with another model; give each its own"
        )
    name = settings.model_fields["model"].default
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{file}: {settings.__name__} should name its model, in one word that starts with a "
            'letter, as in model: str = "mine"'
        )
    settings.implementation, settings.plugin, settings.plugin_code = implementation, file, code
    return name, settings


def _settings_of(model: type) -> type[ModelSettings] | None:
    """The user's class in `Model[...]`, or else the one that `settings` is annotated with."""
    named = [inspect.get_annotations(model, eval_str=True).get("settings")]
    named += [given for base in getattr(model, "__orig_bases__", ()) for given in get_args(base)]
    for settings in named:
        if isinstance(settings, type) and issubclass(settings, ModelSettings):
            return None if settings.__module__.startswith("sentitree.") else settings
    return None
