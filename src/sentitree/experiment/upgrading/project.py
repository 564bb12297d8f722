"""Upgrading a project's params.yaml and presets: all of them, or none."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.settings.base import as_list
from sentitree.core.settings.claims import is_claims_file
from sentitree.core.settings.loading import (
    PARAMS,
    PRESETS,
    load_params,
    overlay,
    preset_names,
    written_values,
)
from sentitree.core.store.files import atomic_file
from sentitree.experiment.planning.declaration import declare
from sentitree.experiment.upgrading import earlier, ours
from sentitree.experiment.upgrading.claims import PAPERS
from sentitree.experiment.upgrading.extended import extended_values
from sentitree.experiment.upgrading.recorded import has_records
from sentitree.experiment.upgrading.study import Study
from sentitree.experiment.upgrading.yaml_text import with_values

# What our comments in 0.2.0's params.yaml said, and is no longer true.
_ON_ALSO_TRAIN = re.compile(
    r" A study has them once `--config also_train=controls` has added them\."
    r"| A study has these\r?\n# once `--config also_train=folds` .* and then keeps them\."
)


@dataclass
class _Upgrade:
    texts: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    main: Study | None = None

    def rewrite(self, path: Path, values: dict[str, Any], notes: list[str]) -> None:
        try:
            text = path.read_bytes().decode()
        except UnicodeDecodeError:
            raise InputError(f"{path} is not in UTF-8; save it so") from None
        if (new := with_values(text, values)) != text:
            self.texts[path] = _ON_ALSO_TRAIN.sub("", new)
            self.notes += [f"{path} is rewritten.", *(f"  {note}" for note in notes)]

    def add(self, path: Path, text: str) -> None:
        self.texts[path] = text
        self.notes.append(f"{path} is new.")


@contextmanager
def upgraded_settings(folder: Path) -> Iterator[list[str]]:
    """Rewrite the settings, and say what changed. If the block fails, they are put back."""
    if not (folder / PARAMS).is_file():
        raise InputError(f"{folder} has no {PARAMS}; name a pipeline's folder")
    with chdir(folder):
        upgrade = _plan()
    with ExitStack() as undo:
        _write({folder / path: text for path, text in upgrade.texts.items()}, undo)
        with chdir(folder):
            _check(upgrade)
        yield upgrade.notes
        undo.pop_all()


def _plan() -> _Upgrade:
    upgrade = _Upgrade()
    old_main = new_main = written_values(None)
    is_earlier = _is_earlier(old_main)
    if is_earlier:
        upgrade.main = main = Study(old_main, None, {})
        main.upgrade()
        new_main = main.values
        if not ours.EXTENDED.exists():
            new_main["see_also"] = [*as_list(new_main.get("see_also")), ours.EXTENDED.stem]
            text = with_values(
                ours.text_of(ours.EXTENDED), extended_values(main), keep_removed=False
            )
            upgrade.add(ours.EXTENDED, text)
        upgrade.rewrite(PARAMS, new_main, _with_removed_keys(main.notes, old_main))
    for preset in preset_names():
        if is_earlier or earlier.split(written_values(preset))[1]:
            _plan_preset(upgrade, preset, old_main, new_main)
    for path in ours.claims_files() if upgrade.texts else ():
        if not path.exists():
            upgrade.add(path, ours.text_of(path))
    return upgrade


def _check(upgrade: _Upgrade) -> None:
    """Load what was written."""
    if upgrade.main:
        declare(load_params(), None, upgrade.main.models)
    for path in upgrade.texts:
        if path.parent == PRESETS:
            load_params(path.stem)


def _is_earlier(values: dict[str, Any]) -> bool:
    """Without a key that has moved, it shows in the lack of all that this release brought."""
    if earlier.split(values)[1]:
        return True
    claims = as_list(values.get("claims"))
    has_new_claims = any(is_claims_file(claim) or isinstance(claim, dict) for claim in claims)
    has_new_keys = any(key in values for key in ("variants", "see_also", "title"))
    return not (has_new_claims or has_new_keys or Path(PAPERS).exists())


def _plan_preset(
    upgrade: _Upgrade, preset: str, old_main: dict[str, Any], new_main: dict[str, Any]
) -> None:
    path, written = PRESETS / f"{preset}.yaml", written_values(preset)
    try:
        study = Study(overlay(old_main, written, f"{path}: "), preset, new_main)
        study.upgrade()
    except InputError as error:
        if has_records(preset):
            raise InputError(f"{path} can't be upgraded: {error}") from None
        # One of ours that the user never ran may not fit their params.yaml.
        upgrade.notes.append(f"{path} is left as it is, since it does not load: {error}")
        return
    values = _what_differs(study.values, new_main, earlier.split(written)[0])
    said = upgrade.main.notes if upgrade.main else []
    notes = [note for note in _with_removed_keys(study.notes, written) if note not in said]
    upgrade.rewrite(path, values, notes)


def _what_differs(
    wanted: Mapping[str, Any], inherited: Mapping[str, Any], written: Mapping[str, Any]
) -> dict[str, Any]:
    """What a preset has to say to get `wanted`. It goes on naming the keys that it has named."""
    own: dict[str, Any] = {}
    for key, value in wanted.items():
        theirs = inherited.get(key)
        if key not in written and key in inherited and value == theirs:
            continue
        if isinstance(value, dict) and isinstance(theirs, dict):
            inner = _what_differs(value, theirs, written.get(key) or {})
            if inner or key in written:
                own[key] = inner
        elif key not in written and _extends(value, theirs):
            own[f"{key}+"] = value[len(inherited[key]) :]
        else:
            own[key] = value
    return own


def _extends(value: Any, start: Any) -> bool:
    is_list = isinstance(value, list) and isinstance(start, list)
    return is_list and bool(start) and value[: len(start)] == start


def _with_removed_keys(notes: list[str], written: dict[str, Any]) -> list[str]:
    """Also names the keys that have moved and leave nothing behind."""
    silent = [key for key in earlier.split(written)[1] if not any(key in note for note in notes)]
    return notes + [f"{key} is no longer needed" for key in silent]


def _write(texts: dict[Path, str], undo: ExitStack) -> None:
    """No file is replaced until all are written."""
    with ExitStack() as partials:
        for path, text in texts.items():
            for parent in reversed(path.parents):
                if not parent.exists():
                    parent.mkdir()
                    undo.callback(_remove_if_empty, parent)
            undo.callback(_put_back, path, path.read_bytes() if path.exists() else None)
            partials.enter_context(atomic_file(path)).write_bytes(text.encode())


def _put_back(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif path.read_bytes() != content:
        with atomic_file(path) as partial:
            partial.write_bytes(content)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
