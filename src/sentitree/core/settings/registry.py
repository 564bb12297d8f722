"""Model names. A settings class in one of three modules registers the names that it accepts."""

from collections.abc import Mapping
from typing import Any, get_args

from sentitree.core.errors import InputError
from sentitree.core.settings import baselines, models, without_syntax
from sentitree.core.settings.base import validate
from sentitree.core.settings.models import ModelSettings

Models = Mapping[str, type[ModelSettings]]
MODELS: Models = {
    name: settings
    for module in (models, baselines, without_syntax)
    for settings in vars(module).values()
    if isinstance(settings, type) and issubclass(settings, ModelSettings)
    for name in get_args(settings.model_fields["model"].annotation)
}


def model_settings(
    name: str,
    values: Mapping[str, Any],
    source: str = "settings",
    under: str = "",
    known: Models = MODELS,
) -> ModelSettings:
    """The typed settings of the model `name`: its defaults, with `values` laid over them."""
    spelled = {each.lower(): each for each in known}.get(name.lower())
    if spelled is None:
        place = f"{source}: {under}" if under else source
        raise InputError(f"{place}: {name} is not a model; the models are {', '.join(known)}")
    return validate(known[spelled], {**values, "model": spelled}, source, under)
