"""What a source of vectors means on the command line, where there is no params.yaml."""

from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.sources import (
    HUB_PREFIX,
    KNOWN_ENCODERS,
    KNOWN_TABLES,
    EncoderSettings,
)
from sentitree.core.settings.vector_source import VectorSource
from sentitree.core.store.caches import cache_root, can_write
from sentitree.core.store.folders import MANIFEST
from sentitree.core.store.keys import key_of
from sentitree.inputs.vectors.hub import BY_HAND, fetch_token_table


def locate_vectors(source: VectorSource) -> tuple[Path, str]:
    """The vector file, or the token table in the user's cache, and its name."""
    if source.kind == "encoder":
        raise InputError(
            f"{source} gives a word no vector outside its sentence; name a vector file or "
            f"{_known_names()}"
        )
    if source.kind == "spacy":
        raise InputError(
            f"{source} is for the pipeline; name it under vectors in params.yaml (see "
            f"docs/guides/vectors.md), or here name a vector file or {_known_names()}"
        )
    if source.kind == "table":
        return _cached_table(source.name), str(source)
    path = Path(source.name)
    if not path.exists() or path.is_dir():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{source} {cause}; name a vector file or {_known_names()}")
    return path, path.name


def encode_trees(
    source: VectorSource,
    trees: Path,
    settings: EncoderSettings,
    dimensions: int,
    device: str,
    output: Path,
) -> None:
    """Both stages of an encoder. The user's cache keeps its work for the next command."""
    from sentitree.inputs.vectors.context.stages import build_states, fetch_encoder

    name, cache = source.name, _cache()
    with TemporaryDirectory(prefix="sentitree-") as work:
        fetched = Path(work, "encoder")
        fetch_encoder(name, KNOWN_ENCODERS.get(name), [BY_HAND], fetched)
        build_states(fetched, trees, settings, dimensions, device, [BY_HAND], cache, output)
    note(f"note: {cache / 'encoded'} keeps the encoded text for next time, and may be deleted")


def _cached_table(name: str) -> Path:
    if name not in KNOWN_TABLES:
        raise InputError(
            f"{HUB_PREFIX}{name} has no recorded revision and checksums; use {_known_names()}, "
            "or describe the table in params.yaml and run the pipeline (see docs/guides/vectors.md)"
        )
    table = KNOWN_TABLES[name]
    place = Path("token-tables", key_of(name, table.model_dump()))
    path = cache_root() / place
    if not (path / MANIFEST).exists():
        path = _cache() / place
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # commands that start together fetch it once
            if not (path / MANIFEST).exists():
                fetch_token_table(name, table, path, [BY_HAND])
    return path


def _cache() -> Path:
    if not can_write(folder := cache_root()):
        raise InputError(
            f"the cache folder {folder} cannot be written; set XDG_CACHE_HOME to a folder that can"
        )
    return folder


def _known_names() -> str:
    return " or ".join(HUB_PREFIX + name for name in KNOWN_TABLES)
