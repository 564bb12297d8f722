"""The innermost loops of products, written as vector code so that their sums stay in registers.

Arguments are addresses and strides in bytes, and nothing is checked. Widths count half vectors.
Every loop adds its terms to the result one by one and in order, so tiles, blocks and skipped zeros
change no bit of it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir
from numba.core import cgutils

from sentitree.core.store.compiling import compiled
from sentitree.nets.engine.routines import link, routine, shared_routine
from sentitree.nets.engine.target import HAS_AVX512
from sentitree.nets.engine.vector_code import FLOAT, HALF, INT64, LANES, VECTOR, Code

# As many sums as the registers hold beside their operands.
TILE_ROWS = 6
TILE_VECTORS = 4 if HAS_AVX512 else 1
STRIP_VECTORS = 12 if HAS_AVX512 else 7
LONGEST_BLOCK = 64  # the bits of a mask
_NARROW = 4 if HAS_AVX512 else 0  # half vectors

Sums = list[ir.Value]


@contextmanager
def _sums(code: Code, targets: list[ir.Value], halves: int) -> Iterator[list[Sums]]:
    """The rows at `targets`, in registers."""
    kinds = [VECTOR] * (halves // 2)
    if halves % 2:
        kinds.append(ir.VectorType(FLOAT, HALF))
    places = [[code.offset(row, v, 4 * LANES) for v in range(len(kinds))] for row in targets]
    sums = [list(map(code.variable, map(code.load, kinds, row))) for row in places]
    yield sums
    for slots, row in zip(sums, places, strict=True):
        for slot, place in zip(slots, row, strict=True):
            code.store(code.builder.load(slot), place)


def _add_multiples(code: Code, sums: list[Sums], factors: list[ir.Value], row: ir.Value) -> None:
    """sums[r] += the number at factors[r] · row."""
    builder = code.builder
    kinds = [slot.allocated_type for slot in sums[0]]
    pieces = [code.load(kind, code.offset(row, v, 4 * LANES)) for v, kind in enumerate(kinds)]
    for factor, slots in zip(factors, sums, strict=True):
        spread = code.broadcast(code.load(FLOAT, factor))
        for piece, slot in zip(pieces, slots, strict=True):
            part = code.shuffle(spread, spread, list(range(piece.type.count)))
            builder.store(code.multiply_add(part, piece, builder.load(slot)), slot)


@contextmanager
def _set_bits(code: Code, mask: ir.Value) -> Iterator[ir.Value]:
    """A loop over the places of a mask's ones, from the lowest."""
    builder, left = code.builder, code.variable(mask)
    body, end = builder.append_basic_block(), builder.append_basic_block()
    builder.cbranch(builder.icmp_unsigned("!=", mask, INT64(0)), body, end)
    builder.position_at_end(body)
    bits = builder.load(left)
    yield builder.cttz(bits, cgutils.true_bit)
    builder.store(rest := builder.and_(bits, builder.sub(bits, INT64(1))), left)
    builder.cbranch(builder.icmp_unsigned("!=", rest, INT64(0)), body, end)
    builder.position_at_end(end)


def _nonzero(code: Code, x: ir.Value) -> ir.Value:
    return code.builder.fcmp_unordered("!=", x, x.type(None))


def _product_tile(code: Code, rows: int, halves: int, *arguments: ir.Value) -> None:
    """out[put[r]] += x[take[r], :depth] · w, for r < rows."""
    out, out_stride, put, x, x_stride, take, w, w_stride, depth = arguments
    sources = [code.row(x, x_stride, take, r) for r in range(rows)]
    targets = [code.row(out, out_stride, put, r) for r in range(rows)]
    with _sums(code, targets, halves) as sums, code.loop(0, depth) as t:
        factors = [code.offset(source, t, 4) for source in sources]
        _add_multiples(code, sums, factors, code.offset(w, t, w_stride))


def _gradient_tile(code: Code, rows: int, halves: int, *arguments: ir.Value) -> None:
    """out[r] += Σ_t x[take[t], r] · delta[put[t]], for r < rows and t < count."""
    out, out_stride, x, x_stride, take, delta, delta_stride, put, count = arguments
    targets = [code.offset(out, r, out_stride) for r in range(rows)]
    with _sums(code, targets, halves) as sums, code.loop(0, count) as t:
        source = code.row(x, x_stride, take, t)
        factors = [code.offset(source, r, 4) for r in range(rows)]
        row = code.row(delta, delta_stride, put, t)
        _add_multiples(code, sums, factors, row)
        # The next block's rows, where they follow these. Narrow tiles would wait for them.
        if halves <= _NARROW:
            code.prefetch(code.offset(source, count, x_stride))
            for v in range(len(sums[0])):
                code.prefetch(code.offset(code.offset(row, count, delta_stride), v, 4 * LANES))


def _product_strips(code: Code, halves: int, *arguments: ir.Value) -> None:
    """out[put[i]] += x[take[i], :depth] · w, for i < count, over the non-zero entries of x.

    Neither `count` nor `depth` passes LONGEST_BLOCK.
    """
    out, out_stride, put, x, x_stride, take, w, w_stride, depth, count = arguments
    builder, masks = code.builder, code.array(8 * LONGEST_BLOCK)
    with code.loop(0, count) as i:
        source, mask = code.row(x, x_stride, take, i), code.offset(masks, i, 8)
        with code.loop(0, depth, HALF) as t:
            entries = code.load(ir.VectorType(FLOAT, HALF), code.offset(source, t, 4))
            bits = builder.bitcast(_nonzero(code, entries), ir.IntType(HALF))
            code.store(bits, mask, builder.udiv(t, INT64(HALF)))
    used = builder.lshr(INT64(-1), builder.sub(INT64(64), depth))
    with code.loop(0, count) as i:
        source, mask = (
            code.row(x, x_stride, take, i),
            builder.and_(code.load(INT64, masks, i), used),
        )
        target = code.row(out, out_stride, put, i)
        with _sums(code, [target], halves) as sums, _set_bits(code, mask) as t:
            _add_multiples(code, sums, [code.offset(source, t, 4)], code.offset(w, t, w_stride))


def _gradient_strips(code: Code, halves: int, *arguments: ir.Value) -> None:
    """out[j] += Σ_t x[take[t], j] · delta[put[t]], for j < depth, over the non-zero entries of x.

    `count`, the number of terms, does not pass LONGEST_BLOCK.
    """
    out, out_stride, x, x_stride, take, delta, delta_stride, put, depth, count = arguments
    builder, words = code.builder, ir.VectorType(INT64, LANES)
    rows, masks = code.array(8 * LONGEST_BLOCK), code.array(8 * LANES)
    columns = code.array(4 * LANES * LONGEST_BLOCK)  # sixteen of x
    with code.loop(0, count) as t:
        code.store(code.row(delta, delta_stride, put, t), rows, t)
    with code.loop(0, depth, LANES) as first:
        found, bit = code.variable(words(None)), code.variable(words([1] * LANES))
        with code.loop(0, count) as t:
            entries = code.load(VECTOR, code.row(code.offset(x, first, 4), x_stride, take, t))
            code.store(entries, columns, t)
            before, mine = builder.load(found), builder.load(bit)
            after = builder.select(_nonzero(code, entries), builder.or_(before, mine), before)
            builder.store(after, found)
            builder.store(builder.add(mine, mine), bit)
        code.store(builder.load(found), masks)
        left = code.call("llvm.smin.i64", INT64, builder.sub(depth, first), INT64(LANES))
        with code.loop(0, left) as j:
            target = code.offset(out, builder.add(first, j), out_stride)
            mask, column = code.load(INT64, masks, j), code.offset(columns, j, 4)
            with _sums(code, [target], halves) as sums, _set_bits(code, mask) as t:
                factor = code.offset(column, t, 4 * LANES)
                _add_multiples(code, sums, [factor], code.load(INT64, rows, t))


def _transpose_block(code: Code, *arguments: ir.Value) -> None:
    """out[:16, :16] = x[:16, :16]ᵀ, by interleaving the two halves four times."""
    out, out_stride, x, x_stride = arguments
    low = [lane for i in range(HALF) for lane in (i, i + LANES)]
    high = [lane + HALF for lane in low]
    rows = [code.load(VECTOR, code.offset(x, r, x_stride)) for r in range(LANES)]
    for _ in range(4):
        rows = [code.shuffle(rows[r], rows[r + HALF], s) for r in range(HALF) for s in (low, high)]
    for r, row in enumerate(rows):
        code.store(row, code.offset(out, r, out_stride))


product_tile, _first = shared_routine(_product_tile, 11, TILE_ROWS, 2 * TILE_VECTORS)
gradient_tile, _second = shared_routine(_gradient_tile, 11, TILE_ROWS, 2 * TILE_VECTORS)
product_strips, _third = shared_routine(_product_strips, 11, 2 * STRIP_VECTORS)
gradient_strips, _fourth = shared_routine(_gradient_strips, 11, 2 * STRIP_VECTORS)
transpose_block = routine(_transpose_block)


@compiled
def _addresses() -> tuple[int, ...]:
    return _first(), _second(), _third(), _fourth()


link([_product_tile, _gradient_tile, _product_strips, _gradient_strips], _addresses())
