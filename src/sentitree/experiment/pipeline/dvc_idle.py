"""Marks that let a DVC stage with nothing to do end at once. Importing this has to stay cheap."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from sentitree.core.store.keys import key_of

# dvc.yaml starts no Snakemake for a stage that has a file here.
IDLE = Path(".snakemake/idle")
_FINISHED = Path(".snakemake/finished")
_CLOSING_LINES = Path(".snakemake/closing-lines")
# What the stage `finish` reads or writes. A folder's time changes with the names in it.
_WATCHED = (
    "workflow/keys/*",
    "store/runs",
    "store/vectors",
    "store/parser",
    "results/records/*",
    "results/private/*",
    "results/private/*/*",
    "results/model*",
    "results/weights/*",
    "results/weights/*/*.dvc",
)


def mark_idle(targets: Iterable[str]) -> None:
    """These stages, and no others."""
    shutil.rmtree(IDLE, ignore_errors=True)
    IDLE.mkdir(parents=True)
    for target in targets:
        (IDLE / target).touch()


def leave_closing_lines(lines: Iterable[str]) -> None:
    """For the last stage to print. The first has the planner loaded, and so finds them cheaply."""
    _CLOSING_LINES.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def take_closing_lines() -> list[str]:
    if not _CLOSING_LINES.exists():
        return []
    lines = _CLOSING_LINES.read_text(encoding="utf-8").splitlines()
    _CLOSING_LINES.unlink()
    return lines


def mark_finished() -> None:
    _FINISHED.write_text(_state())


def is_finished() -> bool:
    """Whether all is as the stage `finish` last left it."""
    return _FINISHED.exists() and _FINISHED.read_text() == _state()


def _state() -> str:
    paths = sorted(path for pattern in _WATCHED for path in Path().glob(pattern) if path.exists())
    return key_of([(str(path), path.stat().st_ctime_ns) for path in paths])
