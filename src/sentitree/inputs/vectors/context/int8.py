"""BERT and RoBERTa in ONNX Runtime, with products of 8-bit integers. Needs no torch.

The graph is built from the encoder's own files at each start, so no second copy is stored.
A sum's last bit can decide a rounding, which later layers magnify. So no sum here may depend on
the threads or on the processor.
"""

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from sentitree.core.errors import InputError
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.inputs.vectors.context.library import library_errors, needing_the_extra
from sentitree.inputs.vectors.context.positions import ROBERTAS, most_tokens, positions_of
from sentitree.inputs.vectors.context.processor import has_feature
from sentitree.inputs.vectors.context.subwords import Tokens
from sentitree.inputs.vectors.token_table import plain_tokenizer

_DESIGNS = ("bert", *ROBERTAS)
_ROTATED_TOGETHER = 32  # dimensions
_LARGEST = 127
_EXACT_UP_TO = 2**24  # float32 holds every whole number up to this
_TINY = np.float32(1e-30)  # the scale of a row of zeros
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


def import_onnx() -> tuple[Any, Any]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the runtime reports to its maker
    with needing_the_extra():
        import onnx
        import onnxruntime
    return onnx, onnxruntime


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
            embedded = words[ids] + positions[positions_of(ids, self._config)]
            found = session.run([f"layer {layer}" for layer in layers], {"embedded": embedded})
            states[:, own, :length] = found
        return states

    def _load(self, depth: int) -> tuple[Any, Floats, Floats]:
        """A session of the first `depth` layers, and the two tables whose sum it reads."""
        runtime = import_onnx()[1]
        options = runtime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # between two calls
        if not has_feature("avx512vnni", "avxvnni"):  # the faster products would overflow there
            options.add_session_config_entry("session.x64quantprecision", "1")
        with library_errors(self._name), safe_open(self._weights, "numpy") as tensors:
            names = {_plain_name(name): name for name in tensors.keys()}  # noqa: SIM118 (no dict)

            def weight(name: str) -> Floats:
                return tensors.get_tensor(names[name]).astype(np.float32, copy=False)

            model = _Graph(weight, self._config).serialized(depth)
            session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
            words, positions, kinds = (
                weight(f"embeddings.{table}_embeddings.weight")
                for table in ("word", "position", "token_type")
            )
        return session, words, positions + kinds[0]


class _Graph:
    """The layers of Devlin et al. (2019). A value is the name of a (rows, tokens, width) tensor."""

    def __init__(self, weight: Callable[[str], Floats], config: Mapping[str, Any]) -> None:
        self._onnx, self._weight, self._config = import_onnx()[0], weight, config
        self._model = self._onnx.helper.make_model(
            self._onnx.GraphProto(name="encoder"),
            opset_imports=[self._onnx.helper.make_opsetid(*s) for s in (("", 17), (_RUNTIME, 1))],
            ir_version=8,
        )

    def serialized(self, depth: int) -> bytes:
        helper, graph = self._onnx.helper, self._model.graph
        layers = [self._norm("embedded", "embeddings")]
        for number in range(depth):
            layers.append(self._layer(layers[-1], f"encoder.layer.{number}"))
        kind = self._onnx.TensorProto.FLOAT, ["rows", "tokens", self._config["hidden_size"]]
        graph.input.append(helper.make_tensor_value_info("embedded", *kind))
        for number, value in enumerate(layers):
            graph.node.append(helper.make_node("Identity", [value], [f"layer {number}"]))
            graph.output.append(helper.make_tensor_value_info(f"layer {number}", *kind))
        return self._model.SerializeToString()

    def _layer(self, x: str, name: str) -> str:
        op = self._op
        read = self._linear(x, *(f"{name}.attention.self.{n}" for n in ("query", "key", "value")))
        mixed = self._attention(*read)
        added = op("Add", x, *self._linear(mixed, f"{name}.attention.output.dense"))
        x = self._norm(added, f"{name}.attention.output")
        wide = op("Gelu", *self._linear(x, f"{name}.intermediate.dense"), domain=_RUNTIME)
        added = op("Add", x, *self._linear(wide, f"{name}.output.dense"))
        return self._norm(added, f"{name}.output")

    def _attention(self, *read: str) -> str:
        """softmax(Q Kᵀ / √d) V for each head.

        The runtime's own softmax adds in an order that depends on the processor. Its products do
        not, so a column of ones beside V gives the denominators.
        """
        op, heads = self._op, self._config["num_attention_heads"]
        d = self._config["hidden_size"] // heads
        q, k, v = (op("Reshape", x, [0, 0, heads, d]) for x in read)
        q = op("Transpose", op("Mul", q, np.float32(1 / math.sqrt(d))), perm=[0, 2, 1, 3])
        scores = op("MatMul", q, op("Transpose", k, perm=[0, 2, 3, 1]))
        odds = op("Exp", op("Sub", scores, op("ReduceMax", scores, axes=[-1])))
        with_ones = op("Pad", v, [0, 0, 0, 0, 0, 0, 0, 1], np.float32(1))
        sums = op("MatMul", odds, op("Transpose", with_ones, perm=[0, 2, 1, 3]))
        mixed = op("Div", op("Slice", sums, [0], [d], [-1]), op("Slice", sums, [d], [d + 1], [-1]))
        return op("Reshape", op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def _linear(self, x: str, *names: str) -> list[str]:
        """x Wᵀ + b for each of `names`. Each token and each row of W is rounded on its own scale.

        A few dimensions of x are far larger than the rest, which would round to almost nothing.
        So x and W are first rotated alike, which spreads those out and keeps their product.
        """
        op, weights = self._op, [self._weight(f"{name}.weight") for name in names]
        width = weights[0].shape[1]
        rotation = _hadamard(math.gcd(width, _ROTATED_TOGETHER))
        blocks = op("Reshape", x, [0, -1, len(rotation)])
        x = op("Reshape", op("MatMul", blocks, rotation), [0, -1, width])
        largest = op("Max", op("ReduceMax", op("Abs", x), axes=[-1]), _TINY)
        step, zero = np.float32(1 / _LARGEST), np.uint8(_LARGEST + 1)
        whole, found = op("QuantizeLinear", op("Div", x, largest), step, zero), []
        for name, weight in zip(names, weights, strict=True):
            rounded, steps = round_weights(weight, len(rotation))
            product = op("MatMulIntegerToFloat", whole, rounded, step, steps, zero, domain=_RUNTIME)
            found.append(op("Add", op("Mul", product, largest), self._weight(f"{name}.bias")))
        return found

    def _norm(self, x: str, name: str) -> str:
        scale, shift = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._op("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node. An input is a value, or numbers."""
        graph, names = self._model.graph, []
        for each in inputs:
            names.append(each if isinstance(each, str) else f"array {len(graph.initializer)}")
            if not isinstance(each, str):
                array = self._onnx.numpy_helper.from_array(np.asarray(each), names[-1])
                graph.initializer.append(array)
        value = f"value {len(graph.node)}"
        graph.node.append(self._onnx.helper.make_node(kind, names, [value], **attributes))
        return value


def round_weights(weight: Floats, size: int) -> tuple[NDArray[np.int8], Floats]:
    """Wᵀ in int8 and each column's step, after rotating W's rows in blocks of `size`.

    W first becomes whole numbers, whose sums float32 holds exactly in whatever order BLAS adds.
    The steps undo the growth of both this rotation and that of x.
    """
    unit = np.maximum(np.abs(weight).max(axis=1), _TINY) / np.float32(_EXACT_UP_TO / size)
    whole = np.rint(weight / unit[:, None])
    by_block = whole.reshape(len(weight), -1, size).transpose(1, 2, 0)
    rotated = (_hadamard(size) @ by_block).reshape(-1, len(weight))
    steps = np.maximum(np.abs(rotated).max(axis=0), 1) / _LARGEST
    rotated /= steps
    return np.rint(rotated, out=rotated).astype(np.int8), steps * unit / size


def _hadamard(size: int) -> Floats:
    """A symmetric matrix of ±1, whose square is `size` times the identity. For powers of two."""
    shared_bits = np.bitwise_count(np.arange(size)[:, None] & np.arange(size))
    return np.where(shared_bits % 2, -1, 1).astype(np.float32)


def _plain_name(name: str) -> str:
    """Without the prefix of a model that has a head, and without the first BERT's spellings."""
    name = name.removeprefix("roberta.").removeprefix("bert.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _threads() -> int:
    """As many as torch would take."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(named)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
