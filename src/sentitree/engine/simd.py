"""The innermost loops, written as LLVM vector code so that their sums stay in registers.

Arguments are addresses and strides in bytes, and nothing is checked.
"""

import platform
from collections.abc import Callable

from llvmlite import ir
from numba.core import cgutils

from sentitree.engine.target import HAS_AVX512
from sentitree.engine.vector_code import FLOAT, INT32, INT64, LANES, VECTOR, Code, routine

TILE_ROWS = 6
# As many sums as the registers hold beside their operands.
TILE_VECTORS = 4 if HAS_AVX512 else 1
# Skipping zeros pays for rows of this many vectors, and only with AVX-512's compress instruction.
STRIP_VECTORS = (8, 24) if HAS_AVX512 else (1, 0)


def _add_outer_products(
    code: Code,
    targets: list[ir.Value],
    vectors: int,
    count: ir.Value,
    operands: Callable[[ir.Value], tuple[list[ir.Value], ir.Value]],
) -> None:
    """targets[r] += Σ_t scalar_r(t) · row(t), where `operands` gives scalars and row."""
    builder = code.builder
    sums = [
        [cgutils.alloca_once_value(builder, VECTOR(None)) for _ in range(vectors)] for _ in targets
    ]
    with cgutils.for_range(builder, count) as loop:
        scalars, row = operands(loop.index)
        pieces = [code.load(VECTOR, row, v) for v in range(vectors)]
        for scalar, slots in zip(scalars, sums, strict=True):
            factor = code.broadcast(scalar)
            for piece, slot in zip(pieces, slots, strict=True):
                terms = factor, piece, builder.load(slot)
                builder.store(code.call("llvm.fmuladd.v16f32", VECTOR, *terms), slot)
    for target, slots in zip(targets, sums, strict=True):
        for v, slot in enumerate(slots):
            total = builder.fadd(code.load(VECTOR, target, v), builder.load(slot))
            code.store(total, target, v)


def _product_tile(code: Code, rows: int, vectors: int, *arguments: ir.Value) -> None:
    """out[put[r]] += x[take[r], :depth] · w, for r < rows."""
    out, out_stride, put, x, x_stride, take, w, w_stride, depth = arguments
    sources = [code.row(x, x_stride, take, r) for r in range(rows)]
    _add_outer_products(
        code,
        [code.row(out, out_stride, put, r) for r in range(rows)],
        vectors,
        depth,
        lambda t: ([code.load(FLOAT, row, t) for row in sources], code.offset(w, t, w_stride)),
    )


def _gradient_tile(code: Code, rows: int, vectors: int, *arguments: ir.Value) -> None:
    """out[r] += Σ_t x[take[t], r] · delta[put[t]], for r < rows and t < count."""
    out, out_stride, x, x_stride, take, delta, delta_stride, put, count = arguments

    def operands(t: ir.Value) -> tuple[list[ir.Value], ir.Value]:
        row = code.row(x, x_stride, take, t)
        scalars = [code.load(FLOAT, row, r) for r in range(rows)]
        return scalars, code.row(delta, delta_stride, put, t)

    targets = [code.offset(out, r, out_stride) for r in range(rows)]
    _add_outer_products(code, targets, vectors, count, operands)


def _sparse_strip(code: Code, vectors: int, *arguments: ir.Value) -> None:
    """out += Σ_t values[t] · w[rows[t]], for t < count."""
    out, values, rows, count, w, w_stride = arguments
    _add_outer_products(
        code,
        [out],
        vectors,
        count,
        lambda t: ([code.load(FLOAT, values, t)], code.row(w, w_stride, rows, t)),
    )


def _pack_nonzeros(code: Code, *arguments: ir.Value) -> None:
    """The non-zero entries of x[:length] go to `values`, theirs of `names` to `rows`."""
    if not HAS_AVX512:  # never called there, and LLVM aborts on its emulation of compress
        return
    values, rows, count_out, x, names, length = arguments
    builder, integers = code.builder, ir.VectorType(INT64, LANES)
    count = cgutils.alloca_once_value(builder, INT64(0))
    with cgutils.for_range_slice(builder, INT64(0), length, INT64(LANES)) as (start, _):
        entries = code.load(VECTOR, code.offset(x, start, 4))
        numbers = code.load(ir.VectorType(INT32, LANES), code.offset(names, start, 4))
        remaining = code.broadcast(builder.sub(length, start))
        keep = builder.and_(
            builder.fcmp_unordered("!=", entries, VECTOR(None)),
            builder.icmp_signed("<", integers(list(range(LANES))), remaining),
        )
        packed = builder.load(count)
        for vector, kind, target in ((entries, "f32", values), (numbers, "i32", rows)):
            name = f"llvm.experimental.vector.compress.v16{kind}"
            kept = code.call(name, vector.type, vector, keep, vector.type(None))
            code.store(kept, code.offset(target, packed, 4))
        found = builder.ctpop(builder.zext(builder.bitcast(keep, ir.IntType(LANES)), INT64))
        builder.store(builder.add(packed, found), count)
    code.store(builder.load(count), count_out)


def _transpose_block(code: Code, *arguments: ir.Value) -> None:
    """out[:16, :16] = x[take[:16], :16]ᵀ, by interleaving the two halves four times."""
    out, out_stride, x, x_stride, take = arguments
    half = LANES // 2
    low = [lane for i in range(half) for lane in (i, i + LANES)]
    high = [lane + half for lane in low]
    rows = [code.load(VECTOR, code.row(x, x_stride, take, r)) for r in range(LANES)]
    for _ in range(4):
        rows = [code.shuffle(rows[r], rows[r + half], s) for r in range(half) for s in (low, high)]
    for r, row in enumerate(rows):
        code.store(row, code.offset(out, r, out_stride))


def _swap_float_mode(code: Code, mode: ir.Value) -> None:
    """Exchange x86's control register with the int32 at `mode`. Arm has no slow denormals."""
    if platform.machine().lower() in ("x86_64", "amd64"):
        byte = ir.IntType(8).as_pointer()
        before = cgutils.alloca_once(code.builder, INT32)
        code.call("llvm.x86.sse.stmxcsr", ir.VoidType(), code.builder.bitcast(before, byte))
        code.call("llvm.x86.sse.ldmxcsr", ir.VoidType(), code.builder.inttoptr(mode, byte))
        code.store(code.builder.load(before), mode)


product_tile = routine(_product_tile, TILE_ROWS, TILE_VECTORS)
gradient_tile = routine(_gradient_tile, TILE_ROWS, TILE_VECTORS)
sparse_strip = routine(_sparse_strip, STRIP_VECTORS[1])
pack_nonzeros = routine(_pack_nonzeros)
transpose_block = routine(_transpose_block)
swap_float_mode = routine(_swap_float_mode)
