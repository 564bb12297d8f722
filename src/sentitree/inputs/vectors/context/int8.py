"""BERT and RoBERTa in ONNX Runtime, with products of 8-bit integers. Needs no torch.

The graph is built from the encoder's own files. That takes seconds, so the user's cache keeps it.
"""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from sentitree.core.errors import InputError
from sentitree.core.store.caches import cache_root, cached_bytes
from sentitree.core.store.checksums import kept_sha256
from sentitree.core.store.keys import code_key, key_of
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.inputs.vectors.context.int8_graph import Graph
from sentitree.inputs.vectors.context.library import library_errors
from sentitree.inputs.vectors.context.positions import ROBERTAS, most_tokens, positions_of
from sentitree.inputs.vectors.context.processor import has_feature
from sentitree.inputs.vectors.context.subwords import Tokens
from sentitree.inputs.vectors.mapped import mapped_tensor
from sentitree.inputs.vectors.token_table import plain_tokenizer

_DESIGNS = ("bert", *ROBERTAS)


def import_runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the runtime reports to its maker
    import onnxruntime

    return onnxruntime


class Int8Model:
    """A sentence's states do not depend on its batch: nothing is padded, and no scale is shared."""

    def __init__(self, name: str, files: Mapping[str, Path]) -> None:
        self._name, self._weights = name, files["model.safetensors"]
        with library_errors(name):
            self._config = config = json.loads(files["config.json"].read_bytes())
            design = config.get("hidden_act"), config.get("position_embedding_type", "absolute")
            if config["model_type"] not in _DESIGNS or design != ("gelu", "absolute"):
                raise InputError(
                    f"{name} is not built as BERT and RoBERTa are, so it cannot run in int8; "
                    "set its precision to float32"
                )
            self.depth: int = config["num_hidden_layers"]
            self.width: int = config["hidden_size"]
            self.positions = most_tokens(config)
            self._tokenizer = plain_tokenizer(files["tokenizer.json"].read_bytes())
        self._by_depth: dict[int, tuple[Any, Floats, Floats]] = {}

    def tokens(self, text: str) -> Tokens:
        found = self._tokenizer.encode(text)
        return Tokens(found.ids, found.offsets, found.special_tokens_mask)

    def states(self, rows: Sequence[Indices], layers: Sequence[int]) -> Floats:
        if (depth := max(layers)) not in self._by_depth:
            self._by_depth = {depth: self._load(depth)}
        session, words, positions = self._by_depth[depth]
        states = np.zeros((len(layers), len(rows), max(map(len, rows)), self.width), np.float32)
        for length, group in groupby(range(len(rows)), lambda row: len(rows[row])):
            own = list(group)
            ids = np.array([rows[row] for row in own])
            embedded = words[ids].astype(np.float32) + positions[positions_of(ids, self._config)]
            found = session.run([f"layer {layer}" for layer in layers], {"embedded": embedded})
            states[:, own, :length] = found
        return states

    def _load(self, depth: int) -> tuple[Any, Floats, Floats]:
        """A session of the first `depth` layers, and the two tables whose sum it reads."""
        runtime = import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # between two calls
        if not has_feature("avx512vnni", "avxvnni"):  # the faster products would overflow there
            options.add_session_config_entry("session.x64quantprecision", "1")
        with library_errors(self._name), safe_open(self._weights, "numpy") as tensors:
            names = {_plain_name(name): name for name in tensors.keys()}  # noqa: SIM118 (no dict)

            def weight(name: str) -> Floats:
                return tensors.get_tensor(names[name]).astype(np.float32, copy=False)

            key = key_of(
                kept_sha256(self._weights), self._config, depth, code_key(Graph.__module__)
            )
            model = cached_bytes(
                cache_root() / "int8" / key, lambda: Graph(weight, self._config).serialized(depth)
            )
            session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
            words = mapped_tensor(self._weights, names["embeddings.word_embeddings.weight"])
            positions = weight("embeddings.position_embeddings.weight")
            kinds = weight("embeddings.token_type_embeddings.weight")
        return session, words, positions + kinds[0]


def _plain_name(name: str) -> str:
    """Without the prefix of a model that has a head, and without the first BERT's spellings."""
    name = name.removeprefix("roberta.").removeprefix("bert.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _threads() -> int:
    """As many as torch would take."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(named)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
