"""A model's input embedding table, from the Hugging Face hub or from files placed by hand."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from sentitree.errors import InputError
from sentitree.limits import MAX_VECTOR_DIMENSION
from sentitree.progress import note
from sentitree.settings.sources import HubTable
from sentitree.store.files import file_sha256
from sentitree.store.folders import write_folder
from sentitree.vectors.token_table import KIND, TokenTable

BY_HAND = Path("resources")  # where commands look, which have no params.yaml


def fetch_token_table(name: str, table: HubTable, output: Path, folders: Sequence[Path]) -> None:
    """Store the table and tokenizer of the hub's model `name` (`owner/model`) as `output`."""
    tokenizer = obtain(name, table.revision, "tokenizer.json", table.tokenizer_sha256, folders)
    weights = obtain(name, table.revision, "model.safetensors", table.sha256, folders)
    tokens = TokenTable.compact(_read_rows(weights, table.tensor), tokenizer.read_bytes())
    try:
        needed = max(tokens.tokenizer.get_vocab().values()) + 1
    except ValueError as error:
        raise InputError(f"{tokenizer} cannot be used as a tokenizer: {error}") from None
    if needed > len(tokens.rows):
        raise InputError(
            f"{weights}: {table.tensor} has {len(tokens.rows):,} rows for {needed:,} tokens; "
            "name the model's input embedding table"
        )
    with write_folder(output, KIND) as folder:
        tokens.write(folder)


def obtain(name: str, revision: str, file: str, sha256: str, folders: Sequence[Path]) -> Path:
    places = [folder / part for folder in folders for part in (name, Path(name).name, "")]
    for path in (place / file for place in places):
        if path.is_file():
            if file_sha256(path) == sha256:
                return path
            note(f"warning: {path} is not the {file} of {name}: its sha256 is not {sha256}")

    from huggingface_hub import constants, hf_hub_download

    for again in (False, True):  # the hub's client checks no sha256, so its cache may be damaged
        try:
            path = Path(hf_hub_download(name, file, revision=revision, force_download=again))
        except Exception as error:  # the client passes on those of whichever HTTP library it has
            if not again:
                cause = f"the hub did not give it ({str(error).partition(chr(10))[0]:.300})"
            break
        if (found := file_sha256(path)) == sha256:
            return path
        cause = f"its sha256 is {found}, not {sha256}"
    by_hand = f" and put it in {places[0]}" if places else ""
    raise InputError(
        f"cannot get {file} of {name}: {cause}. Try again with a connection, or download "
        f"{constants.ENDPOINT}/{name}/resolve/{revision}/{file} by hand{by_hand}"
    )


def _read_rows(weights: Path, tensor: str) -> NDArray[Any]:
    try:
        with safe_open(weights, "numpy") as tensors:
            names = tensors.keys()
            if tensor not in names:
                likely = ", ".join([name for name in names if "emb" in name] or names)
                raise InputError(f"{weights} has no tensor {tensor}; it has {likely:.300}")
            rows = tensors.get_tensor(tensor)
    except (SafetensorError, TypeError) as error:  # numpy has no bfloat16
        raise InputError(f"{weights}: {tensor} cannot be read as float32: {error}") from None
    if rows.ndim != 2 or rows.shape[1] > MAX_VECTOR_DIMENSION or not np.isfinite(rows).all():
        raise InputError(
            f"{weights}: {tensor}, of shape {rows.shape}, is not a table of finite values with at "
            f"most {MAX_VECTOR_DIMENSION:,} columns; name the model's input embedding table"
        )
    return rows
