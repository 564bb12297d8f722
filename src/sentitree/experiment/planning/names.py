"""The names by which variants, claims, folds and commands find a model of the study."""

import re
from collections.abc import Iterable
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.params import RecipeSection
from sentitree.core.settings.registry import Models
from sentitree.experiment.planning.search import Search

_OWN_NAME = re.compile(r"[^\W\d_][\w×.+-]{0,59}")
_SHAPE = re.compile(r"\d+x\d+")


def plain(name: str) -> str:
    return name.casefold().replace("×", "x").replace(" ", "")


def find(name: str, searches: Iterable[Search], place: str) -> Search | None:
    """By its name or its title, in any letter case."""
    found = [each for each in searches if plain(name) in (plain(each.name), plain(each.title))]
    if len(found) > 1:
        raise InputError(f"{place}: two models of the study are named {name}; rename one")
    return found[0] if found else None


def among(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that this is a spelling of."""
    return next((each for each in names if plain(each) == plain(name)), None)


def unknown_name(name: str, searches: Iterable[Search], place: str, hint: str = "") -> InputError:
    names = ", ".join(search.name for search in searches)
    return InputError(f"{place}: {name} is not in the study, which has {names:.400}{hint}")


def is_grid_name(name: str, models: Models) -> bool:
    """Whether a grid could have it, so that it is no typing error where this grid lacks it."""
    known = [*models, RecipeSection.model_fields["name"].default]
    return bool(_SHAPE.fullmatch(plain(name))) or plain(name) in map(plain, known)


def refuse_unfit_name(name: Any, key: str, models: Models) -> None:
    if not isinstance(name, str) or not _OWN_NAME.fullmatch(name):
        raise InputError(
            f"{PARAMS}: {key} should be one word that starts with a letter, such as "
            f"with-tanh, not {name!r:.60}"
        )
    if name.lower() in map(str.lower, models):  # it would stand beside that one's published figures
        raise InputError(f"{PARAMS}: {key}: {name} is the name of another model")
