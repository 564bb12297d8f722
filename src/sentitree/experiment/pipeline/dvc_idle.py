"""Marks that let a DVC stage with nothing to do end at once. Importing this has to stay cheap."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from sentitree.core.store.keys import key_of

# dvc.yaml starts no Snakemake for a stage that has a file here.
IDLE = Path(".snakemake/idle")
_FINISHED = Path(".snakemake/finished")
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


def mark_finished() -> None:
    _FINISHED.write_text(_state())


def is_finished() -> bool:
    """Whether all is as the stage `finish` last left it."""
    return _FINISHED.exists() and _FINISHED.read_text() == _state()


def _state() -> str:
    paths = sorted(path for pattern in _WATCHED for path in Path().glob(pattern) if path.exists())
    return key_of([(str(path), path.stat().st_ctime_ns) for path in paths])
