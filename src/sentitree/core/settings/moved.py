"""The keys that `sentitree upgrade` rewrites, so that an error can name that command."""

from collections.abc import Mapping
from typing import Any

from sentitree.core.errors import InputError

MOVED_KEYS = {
    "drnn.also_seeded": "its points are now variants",
    "baselines.controls": "controls are now variants",
    "recipe.ablations": "ablations are now variants",
    "contextual": "its rows are now variants",
    "also_train": "a study now trains all that it declares",
}


def refuse_moved_keys(values: Mapping[str, Any], source: str) -> None:
    for key, cause in MOVED_KEYS.items():
        section, _, name = key.rpartition(".")
        holder = values.get(section) if section else values
        if isinstance(holder, Mapping) and name in holder:
            raise InputError(
                f"{source}: {key} is no longer a setting, as {cause}; run `sentitree upgrade`, "
                "which rewrites params.yaml and the presets"
            )
