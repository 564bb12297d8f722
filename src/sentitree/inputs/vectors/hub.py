"""A model's input embedding table, from the Hugging Face hub or from files placed by hand."""

import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_VECTOR_DIMENSION
from sentitree.core.progress import note
from sentitree.core.settings.sources import HubTable
from sentitree.core.store.checksums import kept_sha256
from sentitree.core.store.folders import write_folder
from sentitree.inputs.vectors.token_table import KIND, TokenTable

BY_HAND = Path("resources")  # where commands look, which have no params.yaml
_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
# What BERT, Llama, GPT-2, T5 and BART, GPT-NeoX and Mamba call their input table.
_TABLE_NAMES = ("word_embeddings", "embed_tokens", "wte", "shared", "embed_in", "embeddings")


def fetch_token_table(name: str, table: HubTable, output: Path, folders: Sequence[Path]) -> None:
    """Store the table and tokenizer of the hub's model `name` (`owner/model`) as `output`."""
    tokenizer = obtain(name, table.revision, "tokenizer.json", table.tokenizer_sha256, folders)
    weights = _obtain_weights(name, table, folders)
    tokens = TokenTable(_read_rows(weights, table.tensor), tokenizer.read_bytes())
    try:
        needed = max(tokens.tokenizer.get_vocab().values()) + 1
    except ValueError as error:
        raise InputError(f"{tokenizer} cannot be used as a tokenizer: {error}") from None
    if needed > len(tokens.rows):
        raise InputError(
            f"{weights}: the table has {len(tokens.rows):,} rows for {needed:,} tokens; "
            "name the model's input embedding table"
        )
    with write_folder(output, KIND) as folder:
        tokens.write(folder)


def obtain(name: str, revision: str, file: str, sha256: str, folders: Sequence[Path]) -> Path:
    places = _places(name, folders)
    for path in (place / file for place in places):
        if path.is_file():
            if kept_sha256(path) == sha256:
                return path
            note(f"warning: {path} is not the {file} of {name}: its sha256 is not {sha256}")

    from huggingface_hub import constants

    by_hand = f"download {constants.ENDPOINT}/{name}/resolve/{revision}/{file} by hand"
    by_hand += f" and put it in {places[0]}" if places else ""
    try:
        path = download(name, revision, file)
    except Exception as error:  # the client passes on those of whichever HTTP library it has
        raise InputError(
            f"cannot get {file} of {name}: the hub did not give it "
            f"({str(error).partition(chr(10))[0]:.300}). Try again with a connection and with "
            f"HF_HOME set to a folder that can be written, or {by_hand}"
        ) from None
    if (found := kept_sha256(path)) != sha256:  # the hub's client checks none
        raise InputError(
            f"cannot get {file} of {name}: its sha256 is {found}, not {sha256}. If the hub's "
            f"cache is damaged, delete {path.resolve()} and try again, or {by_hand}"
        )
    return path


def offline_advice(files: Collection[str]) -> str:
    """What follows the error of `obtain`, where a trained model lacks its encoder."""
    return (
        f"The model needs its encoder's {', '.join(files)}. For a machine without a connection, "
        "you can also copy them into the model on one that has it: "
        "sentitree export MODEL -o NEW --with-encoder"
    )


def download(name: str, revision: str | None, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, file, revision=revision))


def _places(name: str, folders: Sequence[Path]) -> list[Path]:
    return [folder / part for folder in folders for part in (name, Path(name).name, "")]


def _obtain_weights(name: str, table: HubTable, folders: Sequence[Path]) -> Path:
    """The model's one file, or the shard that holds the table. The index needs no checksum."""
    indices = (place / _INDEX for place in _places(name, folders))
    index = next(filter(Path.is_file, indices), None)
    if index is None or not _shards(index) or (index.parent / _WEIGHTS).is_file():
        try:
            return obtain(name, table.revision, _WEIGHTS, table.sha256, folders)
        except InputError:
            with suppress(Exception):  # as in `obtain`
                index = index or download(name, table.revision, _INDEX)
            if index is None or not _shards(index):
                raise
    shards = _shards(index)
    shard = shards[_table_name(index, shards, table.tensor)]
    return obtain(name, table.revision, shard, table.sha256, folders)


def _shards(index: Path) -> dict[str, str]:
    """The file of each tensor: none if `index` is no index."""
    try:
        listed = json.loads(index.read_bytes())["weight_map"]
        return {tensor: Path(file).name for tensor, file in listed.items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def _table_name(file: Path, names: Collection[str], wanted: str | None) -> str:
    """The tensor that is named in full or by its module, or else the one with a usual name."""
    if wanted is not None and wanted in names:
        return wanted

    def ending_in(module: str) -> list[str]:
        return [n for n in names if f".{n}".endswith((f".{module}", f".{module}.weight"))]

    usual = [found for module in _TABLE_NAMES if (found := ending_in(module))]
    for found in usual if wanted is None else [ending_in(wanted)]:
        if len(found) == 1:
            return found[0]
    likely = [name for found in usual for name in found] or [n for n in names if "emb" in n]
    missing = f"no tensor {wanted}" if wanted else "no table under a usual name, so set `tensor`"
    raise InputError(f"{file} has {missing}; it has {', '.join(likely or names):.300}")


def _read_bfloat16(weights: Path, tensor: str) -> NDArray[np.float32]:
    """numpy has no such type, but it is the upper half of a float32."""
    with weights.open("rb") as file:
        entry = json.loads(file.read(int.from_bytes(file.read(8), "little")))[tensor]
        start, end = entry["data_offsets"]
        file.seek(start, os.SEEK_CUR)
        halves = np.frombuffer(file.read(end - start), "<u2").reshape(entry["shape"])
    return np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)


def _read_rows(weights: Path, wanted: str | None) -> NDArray[Any]:
    try:
        with safe_open(weights, "numpy") as tensors:
            tensor = _table_name(weights, tensors.keys(), wanted)
            is_bfloat16 = tensors.get_slice(tensor).get_dtype() == "BF16"
            rows = _read_bfloat16(weights, tensor) if is_bfloat16 else tensors.get_tensor(tensor)
    except (SafetensorError, TypeError, AttributeError) as error:  # numpy has no float8 either
        raise InputError(f"{weights}: the table cannot be read as float32: {error}") from None
    if rows.ndim != 2 or rows.shape[1] > MAX_VECTOR_DIMENSION or not np.isfinite(rows).all():
        raise InputError(
            f"{weights}: {tensor}, of shape {rows.shape}, is not a table of finite values with at "
            f"most {MAX_VECTOR_DIMENSION:,} columns; name the model's input embedding table"
        )
    return rows
