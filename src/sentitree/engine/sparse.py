"""The two products of `products`, skipping the zeros that ReLU and dropout leave in x.

Each non-zero entry adds one scaled row of the other matrix. That is bound by loads, not by
arithmetic, so the other matrix is taken a block at a time, small enough for the first cache.
"""

import numpy as np

from sentitree.data.treebank import Floats, Indices
from sentitree.engine import simd
from sentitree.engine.simd import LANES, STRIP_VECTORS
from sentitree.store.compiling import compiled

_BREAK_EVEN = 0.55  # the share of non-zero entries above which the dense product is faster
_BLOCK_BYTES = 46_000
_SAMPLE = 4


@compiled
def pays(out: Floats, x: Floats, take: Indices, depth: int) -> bool:
    """Judged from a few rows of x."""
    if not STRIP_VECTORS[0] <= out.shape[1] // LANES <= STRIP_VECTORS[1] or len(take) == 0:
        return False
    nonzero = 0
    for sample in range(_SAMPLE):
        row = take[sample * len(take) // _SAMPLE]
        for j in range(depth):
            nonzero += x[row, j] != 0
    return nonzero < _BREAK_EVEN * _SAMPLE * depth


@compiled
def _workspace(stride: int) -> tuple[int, Floats, Indices, Indices, np.ndarray]:
    """The length of a block, then room for 16 packed lists and for the names of its rows."""
    block = max(2, _BLOCK_BYTES // stride // LANES) * LANES
    values = np.empty((2 * LANES, block + LANES), np.float32)
    rows = np.empty((LANES, block + LANES), np.int32)
    return block, values, rows, np.empty((2, block), np.int32), np.empty(LANES, np.int64)


@compiled
def add_product(out: Floats, put: Indices, x: Floats, take: Indices, w: Floats, depth: int) -> None:
    block, values, rows, names, counts = _workspace(w.strides[0])
    for first in range(0, depth, block):
        for j in range(block):
            names[0, j] = first + j
        for start in range(0, len(put), LANES):
            lists = min(LANES, len(put) - start)
            for i in range(lists):
                simd.pack_nonzeros(
                    values.ctypes.data + i * values.strides[0],
                    rows.ctypes.data + i * rows.strides[0], counts.ctypes.data + 8 * i,
                    x.ctypes.data + take[start + i] * x.strides[0] + 4 * first,
                    names.ctypes.data, min(block, depth - first),
                )  # fmt: skip
            for i in range(lists):
                simd.sparse_strip(
                    out.shape[1] // LANES, out.ctypes.data + put[start + i] * out.strides[0],
                    values.ctypes.data + i * values.strides[0],
                    rows.ctypes.data + i * rows.strides[0], counts[i],
                    w.ctypes.data, w.strides[0],
                )  # fmt: skip


@compiled
def add_gradient(
    out: Floats, x: Floats, take: Indices, delta: Floats, put: Indices, depth: int
) -> None:
    block, values, rows, names, counts = _workspace(delta.strides[0])
    columns = values[LANES:]  # sixteen columns of x, as rows
    for start in range(0, len(put), block):
        length = min(block, len(put) - start)
        for t in range(block):  # a short last block repeats its last row, which is not packed
            names[0, t] = put[start + min(t, length - 1)]
            names[1, t] = take[start + min(t, length - 1)]
        for first in range(0, depth, LANES):
            for t in range(0, length, LANES):
                simd.transpose_block(
                    columns.ctypes.data + 4 * t, columns.strides[0],
                    x.ctypes.data + 4 * first, x.strides[0],
                    names.ctypes.data + names.strides[0] + 4 * t,
                )  # fmt: skip
            lists = min(LANES, depth - first)
            for i in range(lists):
                simd.pack_nonzeros(
                    values.ctypes.data + i * values.strides[0],
                    rows.ctypes.data + i * rows.strides[0], counts.ctypes.data + 8 * i,
                    columns.ctypes.data + i * columns.strides[0], names.ctypes.data, length,
                )  # fmt: skip
            for i in range(lists):
                simd.sparse_strip(
                    out.shape[1] // LANES, out.ctypes.data + (first + i) * out.strides[0],
                    values.ctypes.data + i * values.strides[0],
                    rows.ctypes.data + i * rows.strides[0], counts[i],
                    delta.ctypes.data, delta.strides[0],
                )  # fmt: skip
