"""The layers of BERT and RoBERTa as an ONNX graph, with products of 8-bit integers.

A sum's last bit can decide a rounding, which later layers magnify. So no sum here may depend on
the threads or on the processor.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_ROTATED_TOGETHER = 32  # dimensions
_LARGEST = 127
_EXACT_UP_TO = 2**24  # float32 holds every whole number up to this
_TINY = np.float32(1e-30)  # the scale of a row of zeros
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Graph:
    """The layers of Devlin et al. (2019). A value is the name of a (rows, tokens, width) tensor."""

    def __init__(self, weight: Callable[[str], Floats], config: Mapping[str, Any]) -> None:
        import onnx  # slow, and not needed where the graph is cached

        self._onnx, self._weight, self._config = onnx, weight, config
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
