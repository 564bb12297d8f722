"""A table of a safetensors file, of which only the rows that are used are read."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}


def mapped_tensor(file: Path, name: str) -> NDArray[Any]:
    """The library's own reader copies a whole tensor."""
    with file.open("rb") as stream:
        entry = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))[name]
        start = stream.tell() + entry["data_offsets"][0]
    if entry["dtype"] not in _TYPES:
        raise ValueError(f"{name} is stored as {entry['dtype']}, which numpy cannot read")
    return np.asarray(np.memmap(file, _TYPES[entry["dtype"]], "r", start, tuple(entry["shape"])))
