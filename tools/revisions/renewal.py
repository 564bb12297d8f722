"""Comparing today's code with the reference numbers, and writing the lock that follows."""

import contextlib
import io
import json
import pkgutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

import sentitree.core.settings
from sentitree.core.errors import InputError
from sentitree.core.settings.base import Section
from sentitree.core.store.files import atomic_file
from sentitree.core.store.keys import key_of
from sentitree.core.store.revisions import LOCK, code_of, units
from tools.revisions.numbers import Numbers, differences

REFERENCES = Path(__file__).with_name("references.json")


def probe(unit: str) -> Numbers:
    from tools.revisions import models, stages

    with tempfile.TemporaryDirectory() as work, contextlib.redirect_stderr(io.StringIO()):
        if unit in stages.PROBES:
            return stages.PROBES[unit](Path(work))
        if unit.endswith(" checkpoint"):
            return models.probe_checkpoint(unit.removesuffix(" checkpoint"))
        return models.probe_model(unit)


def changed_numbers(unit: str) -> list[str]:
    """The reference numbers that today's code does not give."""
    return differences(probe(unit), _read(REFERENCES).get(unit, {"a reference": ""}))


def stale_parts() -> list[str]:
    """The units whose code the lock has not seen, and the classes with settings new to it."""
    lock = _read(LOCK)
    stale = [unit for unit in units() if lock["units"].get(unit, {}).get("code") != code_of(unit)]
    settings = _renewed_settings(lock["settings"])
    return stale + [name for name in settings if settings[name] != lock["settings"].get(name)]


def renew(same: Collection[str] = (), new: Collection[str] = ()) -> Iterator[str]:
    """Yields a line for each unit that it probes.

    The author says which units compute the `same`, and which start a `new` revision. The numbers
    can refute the first, and never prove it: their inputs are small.
    """
    lock, references = _read(LOCK), _read(REFERENCES)
    settings = _renewed_settings(lock["settings"])
    stale, renewed = stale_parts(), {}
    refuted, undecided = [], []
    for unit in units():
        if unit not in stale and unit not in new and unit in references:
            renewed[unit] = lock["units"][unit]
            continue
        code, found = code_of(unit), probe(unit)
        locked = lock["units"].get(unit, {})
        revision = locked.get("revision")
        changed = f"{'; '.join(differences(found, references.get(unit, {}))):.200}"
        # A new revision is the code's own hash if it can be, so that what it has trained stays.
        fresh = key_of(revision, code) if code in (revision, locked.get("code")) else code
        if revision is None:
            revision, line = code, "is new"
        elif unit in new:
            revision, line = fresh, "starts a new revision, as asked"
        elif changed and unit in same:
            refuted.append(unit)
            line = f"does not compute the same: {changed} changed"
        elif changed:
            revision, line = fresh, f"starts a new revision: {changed} changed"
        elif unit in same:  # the old numbers stay, so that small differences cannot add up unseen
            found, line = found | references.get(unit, {}), "keeps its revision"
        else:
            undecided.append(unit)
            line = "has new code, which gives the reference numbers"
        renewed[unit], references[unit] = locked | {"revision": revision, "code": code}, found
        if locked.get("revision", revision) != revision:
            renewed[unit]["earlier"] = [*locked.get("earlier", ()), locked["revision"]]
        yield f"{unit} {line}"
    _refuse_open_units(refuted, undecided)
    _write(REFERENCES, {unit: references[unit] for unit in renewed})
    _write(LOCK, {"units": renewed, "settings": settings})


def as_word(unit: str) -> str:
    """As the command line names it."""
    return unit.replace(" ", "-")


def _refuse_open_units(refuted: list[str], undecided: list[str]) -> None:
    if refuted:
        names = " ".join(map(as_word, refuted))
        raise InputError(f'nothing is written. Mend the change, or add NEW="{names}"')
    if undecided:
        names = " ".join(map(as_word, undecided))
        raise InputError(
            "nothing is written, as small inputs can't show that no result changes. For a "
            f'refactoring, run `make lock SAME="{names}"`, or SAME=all. List under NEW each unit '
            "that may compute something else on any input"
        )


def _renewed_settings(locked: dict[str, Any]) -> dict[str, Any]:
    """For each class, the settings that it began with, and the first default of each later one."""
    for module in pkgutil.iter_modules(
        sentitree.core.settings.__path__, "sentitree.core.settings."
    ):
        pkgutil.resolve_name(module.name)  # so that every class is defined
    sections = {section.__name__: section for section in _subclasses(Section)}
    if gone := sorted(name for name in locked if name not in sections and locked[name]["added"]):
        raise InputError(f"{LOCK} has settings of {gone[0]}, which is gone; rename them there")
    renewed = {}
    for name, section in sorted(sections.items()):
        fields = section.model_fields
        before = locked.get(name, {"first": " ".join(fields), "added": {}})
        added = {
            setting: to_jsonable_python(field.get_default(call_default_factory=True))
            for setting, field in fields.items()
            if setting not in before["first"].split() and not field.is_required()
        }
        renewed[name] = {"first": before["first"], "added": added | before["added"]}
    return renewed


def _subclasses(base: type[Section]) -> Iterator[type[Section]]:
    for section in base.__subclasses__():
        if section.__module__.startswith("sentitree.core.settings."):
            yield section
            yield from _subclasses(section)


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def _write(path: Path, content: dict[str, dict[str, Any]]) -> None:
    """One entry a line, so that a diff shows what changed."""
    groups = [
        f' "{group}": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in own.items())
        + "\n }"
        for group, own in content.items()
    ]
    with atomic_file(path) as partial:
        partial.write_text("{\n" + ",\n".join(groups) + "\n}\n")
