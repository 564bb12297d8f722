"""The revisions lock, which lets keys outlive changes to the code that compute the same.

For each unit (a stage, a model, or the checkpoints of one), revisions.json holds a revision and
the hash of the code that was last checked to compute it. That code enters keys as its revision,
and any other code by its own hash. `make lock` renews the file; see docs/development.md.
"""

import json
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.registry import MODELS
from sentitree.core.store.keys import code_key, key_of

LOCK = Path(__file__).with_name("revisions.json")

# Today's keys of the states that the presets contextual and large encode in bfloat16, and the keys
# that their published records rest on. Those were made with `auto`, which chose bfloat16.
PUBLISHED_KEYS = {"9a28ee7c10f6d626": "afd022a5c4468d24", "d106d85d3e241a0e": "aef5924cf208b413"}

_PLUGIN_INPUTS = "sentitree.nets.training.plugin_inputs:plugin_inputs"  # by name: it is above core
_LOOP = "nets.training.loop"
_STAGES = {
    "download": ["inputs.download", "inputs.vectors.hub"],
    "demo": ["inputs.trees.demo"],
    "corpus": ["inputs.trees.splits"],
    "variations": ["inputs.trees.variations"],
    "tree files": ["classify.train.binarize"],
    "text files": ["classify.train.binarize"],
    "parser": ["nets.parser.training"],
    "parser checkpoint": ["nets.parser.span_learner", _LOOP],
    "subset": ["inputs.vectors.subset"],
    "spacy vectors": ["inputs.vectors.spacy_vectors"],
    "encoder download": ["inputs.vectors.context.stages"],
    "encoder states": ["inputs.vectors.context.stages"],
    "int8 states": ["inputs.vectors.context.stages"],
    "train": ["nets.training.run"],
    "analyses": ["experiment.analysis.states"],
    "parser table": ["experiment.analysis.parser_table"],
    # What a user's model is built on.
    "plug-in": ["nets.models.tree_net"],
    "plug-in checkpoint": ["nets.models.tree_net", _LOOP],
}


def units() -> dict[str, list[str]]:
    """Each unit's modules. Its code is these and all that they import."""
    found = dict(_STAGES)
    for settings in MODELS.values():
        module = settings.implementation.partition(":")[0].removeprefix("sentitree.")
        found[unit_of(settings)] = [module]
        found[f"{unit_of(settings)} checkpoint"] = [_LOOP, module]
    return found


def unit_of(settings: type[ModelSettings]) -> str:
    """Models that share their code share a unit, which has the name of the default one."""
    return settings.model_fields["model"].default


def code_of(unit: str) -> str:
    return code_key(*(f"sentitree.{module}" for module in units()[unit]))


@cache
def revision(unit: str) -> str:
    return _lock()["units"][unit]["revision"] if is_locked(unit) else code_of(unit)


def is_locked(unit: str) -> bool:
    return _lock()["units"].get(unit, {}).get("code") == code_of(unit)


def earlier_revisions(unit: str) -> list[str]:
    return _lock()["units"][unit].get("earlier", [])


def model_revision(settings: ModelSettings, checkpoint: bool = False) -> str:
    """A plug-in counts by its code, by the revision of what it is built on, and by the files that
    it reads. Finding those checks the plug-in, unless it has passed as it is now."""
    kind = " checkpoint" if checkpoint else ""
    if settings.plugin is None:
        return revision(unit_of(type(settings)) + kind)
    files = pkgutil.resolve_name(_PLUGIN_INPUTS)(settings).checksums
    return key_of(settings.plugin_code, revision("plug-in" + kind), *files)


def keyed_values(settings: BaseModel) -> dict[str, Any]:
    """The settings as keys see them: one added since its class was locked counts only once it
    differs from the default that it was added with."""
    added, values = added_settings(type(settings)), settings.model_dump(mode="json")
    return {k: value for k, value in values.items() if k not in added or value != added[k]}


def added_settings(kind: type[BaseModel]) -> dict[str, Any]:
    """The settings added since a class was locked, each with the default that it was added with."""
    for section in kind.__mro__:
        locked = _lock()["settings"].get(section.__name__)
        if locked and section.__module__.startswith("sentitree."):
            return dict(locked["added"])
    return {}


@cache
def _lock() -> dict[str, Any]:
    return json.loads(LOCK.read_bytes())
