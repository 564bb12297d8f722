"""What `FILE` or `hf:NAME` means on the command line, where there is no params.yaml."""

from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sentitree.errors import InputError
from sentitree.settings.sources import HUB_PREFIX, KNOWN_TABLES
from sentitree.store.folders import MANIFEST
from sentitree.store.keys import key_of
from sentitree.vectors.hub import fetch_token_table

BY_HAND = Path("resources")


def locate_vectors(source: str) -> tuple[Path, str]:
    """The vector file, or the token table in the user's cache, and its name."""
    if source.startswith(HUB_PREFIX):
        return _cached_table(source.removeprefix(HUB_PREFIX)), source
    path = Path(source)
    if not path.exists() or path.is_dir():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{source} {cause}; name a vector file or {_known_names()}")
    return path, path.name


def _cached_table(name: str) -> Path:
    if name not in KNOWN_TABLES:
        raise InputError(
            f"{HUB_PREFIX}{name} has no recorded revision and checksums; use {_known_names()}, "
            "or describe the table in params.yaml and run the pipeline (see docs/vectors.md)"
        )
    table = KNOWN_TABLES[name]
    path = user_cache_path("sentitree") / "token-tables" / key_of(name, table.model_dump())
    if not (path / MANIFEST).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # commands that start together fetch it once
            if not (path / MANIFEST).exists():
                fetch_token_table(name, table, path, [BY_HAND])
    return path


def _known_names() -> str:
    return " or ".join(HUB_PREFIX + name for name in KNOWN_TABLES)
