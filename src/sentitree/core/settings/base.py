"""What all settings share: closed, frozen classes, and errors that name the key."""

import difflib
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from sentitree.core.errors import InputError


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _one_or_more(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def as_list(value: Any) -> list[Any]:
    """A setting that may be null, one value or a list."""
    return [] if value is None else _one_or_more(value)


Item = TypeVar("Item")
_Number = BeforeValidator(_not_a_truth_value)
Count = Annotated[int, Field(ge=1), _Number]
Whole = Annotated[int, Field(ge=0), _Number]
Rate = Annotated[float, Field(ge=0, lt=1), _Number]
Positive = Annotated[float, Field(gt=0), _Number]
NonNegative = Annotated[float, Field(ge=0), _Number]
OneOrMore = Annotated[list[Item], Field(min_length=1), BeforeValidator(_one_or_more)]
AnyNumber = Annotated[list[Item], BeforeValidator(as_list)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_default=True,
        defer_build=True,
        extra="forbid",
    )

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        known = cls.known_keys()
        for key in values if isinstance(values, dict) else ():
            if key not in known:
                raise unknown_key(str(key), known)
        return values


def unknown_key(key: str, known: list[str]) -> PydanticCustomError:
    close = difflib.get_close_matches(key.lower(), known, n=1)
    context = {"key": key, "close": close[0] if close else "", "known": ", ".join(known)}
    return PydanticCustomError("unknown_key", "unknown key", context)


SectionType = TypeVar("SectionType", bound=Section)


def validate(section: type[SectionType], values: Any, source: str, under: str = "") -> SectionType:
    """Type `values`, or raise an error that names `source` and the key, below the key `under`."""
    try:
        return section.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    place = under
    for part in error["loc"]:
        place += f"[{part}]" if isinstance(part, int) else f".{part}"
    place = place.lstrip(".")
    if error["type"] == "unknown_key":
        context, prefix = error["ctx"], f"{place}." if place else ""
        hint = f"the settings here are {context['known']}"
        if context["close"]:
            hint = f"did you mean {prefix}{context['close']}?"
        raise InputError(f"{source}: {prefix}{context['key']} is not a setting; {hint}")
    if error["type"] == "too_short" and not error["input"]:
        raise InputError(f"{source}: {place} is an empty list; give at least one value")
    cause = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not isinstance(error["input"], dict):
        cause += f", not {error['input']!r:.60}"
    raise InputError(f"{source}: {place}: {cause}" if place else f"{source}: {cause}")
