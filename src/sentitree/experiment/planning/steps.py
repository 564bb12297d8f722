"""A step: one call of a stage's function, which writes one folder of the store."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentitree.core.errors import InputError
from sentitree.core.store.checksums import Stamp, kept_sha256, stamp_of
from sentitree.core.store.folders import DOWNLOAD, MANIFEST, Folder, remove_folder
from sentitree.core.store.revisions import keyed_values
from sentitree.experiment.stages import Stage


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    label: str
    stage: Stage
    arguments: dict[str, Any]
    path: Path
    needs: tuple["Step", ...]
    stamps: dict[Path, Stamp] = field(default_factory=dict)  # of the user's files, as keyed

    def __repr__(self) -> str:
        return f"<{self.stage.verb} {self.label}: {self.key}>"

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def output(self) -> Path:
        """The file that shows the step to be done."""
        return self.path / MANIFEST

    @property
    def is_done(self) -> bool:
        return self.output.exists()

    def run(self) -> None:
        needed = {step.path for step in self.needs}
        for value in self.arguments.values():
            if isinstance(value, Path) and value.parent in needed:
                Folder(value.parent, DOWNLOAD).file(value.name)
        function = self.stage.resolve()
        taken = inspect.signature(function).parameters  # `plugins` may only serve to type settings
        function(**{k: v for k, v in self.arguments.items() if k in taken}, output=self.path)
        for file, stamp in self.stamps.items():
            if not file.exists() or stamp_of(file) != stamp:  # even if it has been put back
                remove_folder(self.path)
                raise InputError(f"{file} changed while a job read it; run the command again")


def with_needs(steps: Iterable[Step]) -> list[Step]:
    """These steps and all that they are made of, each after its needs."""
    found: dict[Step, None] = {}
    for step in steps:
        found |= dict.fromkeys([*with_needs(n for n in step.needs if n not in found), step])
    return list(found)


def undone_with_needs(steps: Iterable[Step]) -> list[Step]:
    """The jobs that it takes to make these steps. A finished one needs nothing."""
    found: dict[Step, None] = {}
    for step in (step for step in steps if not step.is_done and step not in found):
        found |= dict.fromkeys([*undone_with_needs(step.needs), step])
    return list(found)


class Steps:
    """Makes steps, and finds them again by key."""

    def __init__(self, store: Path, scratch: Path) -> None:
        self.store, self.scratch = store, scratch
        self.by_key: dict[str, Step] = {}
        self._checksums: dict[Path, str] = {}  # of the files that are no step's
        self._stamps: dict[Path, Stamp] = {}  # of those, from before they were read

    def add(self, stage: Stage, label: str, /, **arguments: Any) -> Step:
        needs: dict[Step, None] = {}
        key = stage.key(arguments, lambda value: self._describe(value, needs))
        if "run" in arguments:  # a stored run names its vectors, and does not hold them
            needs |= dict.fromkeys(self.by_key[arguments["run"].name].needs)
        paths = (value for value in arguments.values() if isinstance(value, Path))
        stamps = {path: self._stamps[path] for path in paths if path in self._stamps}
        step = Step(label, stage, arguments, self.store / stage.folder / key, tuple(needs), stamps)
        return self.by_key.setdefault(key, step)

    def under(self, revision: str, step: Step) -> Step:
        """The same step, under the key that an earlier revision of its code gave it."""
        key = step.stage.key(step.arguments, lambda value: self._describe(value, {}), revision)
        return self.by_key.setdefault(key, replace(step, path=step.path.with_name(key)))

    @contextmanager
    def on_trial(self) -> Iterator[None]:
        """The steps that are made within are forgotten, so that `prune` keeps nothing for them."""
        before = dict(self.by_key)
        yield
        self.by_key = before

    def add_stored(self, folder: Path, stage: Stage) -> None:
        """Count an input of `stage` by its key, although the step that made it is not known."""
        self.by_key[folder.name] = Step(folder.name, stage, {}, folder, ())

    def content_of(self, file: Path) -> str:
        if file not in self._checksums:
            self._stamps[file] = stamp_of(file)
            self._checksums[file] = kept_sha256(file, self.scratch)  # every job asks for it
        return self._checksums[file]

    def _describe(self, value: Any, needs: dict[Step, None]) -> Any:
        """`value` for JSON: a step's folder by its key, and a user's file by its content."""
        if isinstance(value, Path):
            for folder, member in ((value, ""), (value.parent, value.name)):
                if (step := self.by_key.get(folder.name)) and step.path == folder:
                    needs[step] = None
                    return [step.key, member]
            return self.content_of(value)
        if isinstance(value, BaseModel):
            return keyed_values(value)
        if is_dataclass(value):
            value = {each.name: getattr(value, each.name) for each in fields(value)}
        if isinstance(value, dict):
            return {name: self._describe(item, needs) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._describe(item, needs) for item in value]
        return value
