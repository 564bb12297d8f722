"""A step's arguments as the options of `sentitree stage VERB`, and those as arguments again.

A path or a name is written as it is, and anything else as JSON. A missing or empty option is None.
"""

import argparse
import inspect
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from sentitree.core.errors import InputError
from sentitree.core.settings.base import Section, validate
from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.registry import MODELS, model_settings
from sentitree.experiment.stages import TRAIN, Stage


def text_of(value: Any) -> str:
    """An argument as its option's value."""
    if value is None:
        return ""
    return str(value) if isinstance(value, str | Path) else to_json(value).decode()


def options_of(arguments: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in arguments.items():
        if name == "plugins":
            words += [f"--plugin={file}" for file in value]
        elif value is not None:
            words.append(f"{_flag(name)}={text_of(value)}")
    return words


def parse_options(stage: Stage, words: Sequence[str]) -> tuple[dict[str, Any], Path]:
    """The arguments of the stage's function, and its output."""
    function = stage.resolve()
    parameters = inspect.signature(function).parameters
    kinds = {name: p.annotation for name, p in parameters.items() if p.default in (p.empty, None)}
    parser = argparse.ArgumentParser(
        f"sentitree stage {stage.verb}", description=function.__doc__, allow_abbrev=False
    )
    for name, kind in kinds.items():
        flags = ["--output", "-o"] if name == "output" else [_flag(name)]
        optional = type(None) in get_args(kind)
        form = "PATH" if _is_path(kind) else "TEXT" if kind is str else "JSON"
        parser.add_argument(*flags, required=not optional, metavar=form)
    if stage is TRAIN or "plugins" in parameters:
        parser.add_argument("--plugin", action="append", type=Path, default=[], dest="plugins")
    given = vars(parser.parse_args(words))
    arguments = {name: _typed(name, kind, given) for name, kind in kinds.items()}
    output = arguments.pop("output")
    return arguments | {name: given[name] for name in ("plugins",) if name in given}, output


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _is_path(kind: Any) -> bool:
    return kind in (Path, Path | None)


def _typed(name: str, kind: Any, given: dict[str, Any]) -> Any:
    text, option = given[name], _flag(name)
    if not text and type(None) in get_args(kind):
        return None
    if kind is str:
        return text
    if _is_path(kind):
        return Path(text)
    try:
        value = json.loads(text)
        if kind is ModelSettings:
            return _model_settings(value, given["plugins"])
        if isinstance(kind, type) and issubclass(kind, Section):
            return validate(kind, value, option)
        return TypeAdapter(kind).validate_python(value)
    except (json.JSONDecodeError, ValidationError):
        raise InputError(f"{option} cannot be {text!r:.60}; see --help") from None


def _model_settings(values: Any, plugins: list[Path]) -> ModelSettings:
    if not isinstance(values, dict) or "model" not in values:
        raise InputError('--settings should name its model, as in {"model": "drnn", "depth": 2}')
    known = MODELS
    if plugins:
        from sentitree.nets.models.plugins import with_plugins

        known = with_plugins(plugins)
    return model_settings(str(values["model"]), values, "--settings", known=known)
