"""Matrix products that gather and scatter their rows as they go.

BLAS would need the rows copied together first, and repacks the weights at every call, which near
the root costs more than the arithmetic. Every matrix here is padded with zeros to whole vectors.
"""

import numpy as np

from sentitree.data.treebank import Floats, Indices
from sentitree.engine import simd, sparse
from sentitree.engine.simd import LANES, TILE_ROWS, TILE_VECTORS
from sentitree.store.compiling import compiled

_ROWS_IN_CACHE = 96


@compiled
def add_product(out: Floats, put: Indices, x: Floats, take: Indices, w: Floats, depth: int) -> None:
    """out[put] += x[take, :depth] · w."""
    if sparse.pays(out, x, take, depth):
        sparse.add_product(out, put, x, take, w, depth)
        return
    vectors = out.shape[1] // LANES
    panels = -(-vectors // TILE_VECTORS)
    for panel in range(panels):
        first, last = panel * vectors // panels, (panel + 1) * vectors // panels
        column = 4 * LANES * first
        for row in range(0, len(put), TILE_ROWS):
            simd.product_tile(
                min(TILE_ROWS, len(put) - row), last - first,
                out.ctypes.data + column, out.strides[0], put.ctypes.data + 4 * row,
                x.ctypes.data, x.strides[0], take.ctypes.data + 4 * row,
                w.ctypes.data + column, w.strides[0], depth,
            )  # fmt: skip


@compiled
def add_gradient(
    out: Floats, x: Floats, take: Indices, delta: Floats, put: Indices, depth: int
) -> None:
    """out[:depth] += x[take, :depth]ᵀ · delta[put]: the gradient of `add_product` in w."""
    if sparse.pays(out, x, take, depth):
        sparse.add_gradient(out, x, take, delta, put, depth)
        return
    vectors = out.shape[1] // LANES
    panels = -(-vectors // TILE_VECTORS)
    for start in range(0, len(put), _ROWS_IN_CACHE):
        count = min(_ROWS_IN_CACHE, len(put) - start)
        for panel in range(panels):
            first, last = panel * vectors // panels, (panel + 1) * vectors // panels
            column = 4 * LANES * first
            for row in range(0, depth, TILE_ROWS):
                simd.gradient_tile(
                    min(TILE_ROWS, depth - row), last - first,
                    out.ctypes.data + row * out.strides[0] + column, out.strides[0],
                    x.ctypes.data + 4 * row, x.strides[0], take.ctypes.data + 4 * start,
                    delta.ctypes.data + column, delta.strides[0], put.ctypes.data + 4 * start,
                    count,
                )  # fmt: skip


@compiled
def transpose(out: Floats, x: Floats) -> None:
    """out = xᵀ, where the rows of x are padded like its columns."""
    rows = np.arange(x.shape[0], dtype=np.int32)
    for row in range(0, x.shape[0], LANES):
        for column in range(0, x.shape[1], LANES):
            simd.transpose_block(
                out.ctypes.data + column * out.strides[0] + 4 * row, out.strides[0],
                x.ctypes.data + 4 * column, x.strides[0], rows.ctypes.data + 4 * row,
            )  # fmt: skip


@compiled
def swap_float_mode(mode: Indices) -> None:
    simd.swap_float_mode(mode.ctypes.data)
