"""Cells on the kernel: their stages are compiled once, and run for one height after another."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from sentitree.core.store.caches import cached_bytes
from sentitree.core.store.compiling import compiled, machine_code_folder
from sentitree.core.store.keys import key_of
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.nets.engine import target
from sentitree.nets.engine.buffers import Arena, padded
from sentitree.nets.engine.cell_code import StageCode
from sentitree.nets.engine.cell_plan import CellPlan, Pass, Product, RowOf
from sentitree.nets.engine.cells import Program
from sentitree.nets.engine.products import add_gradient, add_product, transposed
from sentitree.nets.engine.routines import floats_at, indices_at, routine
from sentitree.nets.engine.vector_code import INT64, LANES, Code

Numbers = NDArray[np.int64]

_SCRATCH_IN_CACHE = 100_000  # floats; a height with more is taken in parts
_OWN, _SCRATCH = int(RowOf.OWN), int(RowOf.SCRATCH)
# A stage is a row of numbers: its two functions, or else those of a product by a weight.
_FORWARD, _BACKWARD, _OUT, _X, _WEIGHT, _X_ROW, _ROWS, _DEPTH, _WIDTH = range(9)
# So is a scratch matrix: a node's floats, whether sums gather in it, and whether a weight's
# gradient reads its gradient, at the end. Other gradients serve one part and stay in the cache.
_SIZE, _SUMS, _LASTS = range(3)


class CompiledCell:
    """`fixed` names the slots that get no gradient; it is None where nothing is learned."""

    def __init__(self, program: Program, states: int, fixed: Collection[int] | None) -> None:
        self.plan = plan = CellPlan(program, states)
        sizes = [rows * padded(width) for rows, width in plan.scratch]
        self.scratch = np.zeros((len(sizes), _LASTS + 1), np.int64)
        self.scratch[:, _SIZE] = sizes
        self.part = max(24, _SCRATCH_IN_CACHE // max(sum(sizes), 1) // 6 * 6)
        self.stages = np.zeros((len(plan.stages), _WIDTH + 1), np.int64)
        self.to_transpose: dict[int, int] = {}  # the weight's slot, by stage
        self._fixed, self._functions = fixed or (), []
        for number, stage in enumerate(plan.stages):
            if isinstance(stage, Product) and stage.by_weight:
                out, x, weight = stage.out, stage.x, stage.matrix
                places = [out.slot, x.slot, weight.slot, x.row]
                sizes = [stage.shape[0], stage.depth, stage.shape[1]]
                self.stages[number, _OUT:] = places + sizes
                self.scratch[out.slot - plan.first_scratch, [_SUMS, _LASTS]] = True
                if fixed is not None and x.slot not in fixed:
                    self.to_transpose[number] = weight.slot
                continue
            if isinstance(stage, Pass) and stage.reduction:
                self.scratch[stage.results[0][0].slot - plan.first_scratch, _SUMS] = True
            ways = (_FORWARD,) if fixed is None else (_FORWARD, _BACKWARD)
            self._functions += [(number, way) for way in ways]
        key = key_of(repr(program), states, fixed, llvmlite.__version__)
        code = cached_bytes(
            machine_code_folder(__name__) / f"cell-{key}.o",
            lambda: target.machine_code(self.module()),
        )
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target.machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))  # and owns it
        self._engine.finalize_object()
        for number, way in self._functions:
            self.stages[number, way] = self._engine.get_function_address(f"stage_{number}_{way}")

    def module(self) -> ir.Module:
        module = ir.Module()
        for number, way in self._functions:
            stage = self.plan.stages[number]
            StageCode(module, f"stage_{number}_{way}", stage, way == _BACKWARD, self._fixed)
        return module


compiled_cell = lru_cache(maxsize=64)(CompiledCell)


class CellRun:
    """A cell over a batch. Heights begin at `levels`, and `matrices` follow the plan's slots."""

    def __init__(
        self,
        cell: CompiledCell,
        arena: Arena,
        levels: Indices,
        children: Sequence[Indices],
        matrices: Sequence[Floats],
        learning: bool,
    ) -> None:
        self._cell, self._arena, self._levels = cell, arena, levels
        self._children = children  # held, as only their addresses are passed on
        nodes = int(levels[-1] - levels[0])
        # The gradient needs every node's scratch. Otherwise one part's is used again and again.
        self._nodes = nodes if learning else min(nodes, cell.part)
        self._matrices = list(matrices)
        self._addresses = np.zeros(2 + 2 * (len(matrices) + len(cell.scratch)), np.int64)
        self._addresses[: len(children)] = [_address(side) for side in children]
        self._addresses[2::2] = [*map(_address, matrices), *self._scratch(self._nodes)]
        most_rows = int(cell.stages[:, _ROWS].max(initial=1))
        self._counting = arena.span(0, max(int(levels[-1]), most_rows * self._nodes))
        _up(cell.stages, self._addresses, levels, cell.scratch, cell.part, self._counting, learning)

    def undo(self, gradients: Sequence[Floats]) -> None:
        """A slot that needs no gradient has an empty one."""
        cell, given = self._cell, [_address(each) if each.size else 0 for each in gradients]
        self._addresses[3::2] = [*given, *self._scratch(min(self._nodes, cell.part))]
        weights = {stage: self._matrices[slot] for stage, slot in cell.to_transpose.items()}
        spare = self._arena.spare(sum(weight.size for weight in weights.values()))
        turned = np.zeros(len(cell.stages), np.int64)
        for stage, weight in weights.items():
            turned[stage], spare = _address(transposed(weight, spare)), spare[weight.size :]
        spans = self._levels, cell.scratch, cell.part, self._counting
        _down(cell.stages, self._addresses, *spans, turned)

    def _scratch(self, nodes: int) -> list[int]:
        """The addresses of new scratch for `nodes` nodes, or for all of them where it lasts."""
        sizes = [
            size * (self._nodes if lasts else nodes)
            for size, _, lasts in self._cell.scratch.tolist()
        ]
        self._matrices.append(block := self._arena.empty(1, sum(sizes)))
        return list(accumulate((4 * size for size in sizes), initial=_address(block)))[:-1]


def _address(array: NDArray[Any]) -> int:
    return array.ctypes.data


def _run_stage(code: Code, function: ir.Value, *arguments: ir.Value) -> None:
    kind = ir.FunctionType(ir.VoidType(), [INT64] * len(arguments))
    code.builder.call(code.builder.inttoptr(function, kind.as_pointer()), arguments)


_run = routine(_run_stage)


@compiled
def _matrix(address: int, width: int) -> Floats:
    """Its rows are reached by their numbers, so their count is never read."""
    return numba.carray(floats_at(address), (1, -(-width // LANES) * LANES))


@compiled
def _rows(
    stage: Numbers, addresses: Numbers, counting: Indices, start: int, end: int, base: int
) -> tuple[Indices, Indices]:
    """The rows of a product's result and of its x, for the nodes start:end."""
    put = counting[(start - base) * stage[_ROWS] : (end - base) * stage[_ROWS]]
    if stage[_X_ROW] == _SCRATCH:
        return put, put
    if stage[_X_ROW] == _OWN:
        return put, counting[start:end]
    return put, numba.carray(indices_at(addresses[stage[_X_ROW] - 1]), end)[start:]


@compiled
def _clear(address: int, size: int, start: int, end: int) -> None:
    """Rows of scratch, just before their use, so that they are in the cache for it."""
    numba.carray(floats_at(address + 4 * start * size), (end - start) * size)[:] = 0


@compiled
def _up(
    stages: Numbers,
    addresses: Numbers,
    levels: Indices,
    scratch: Numbers,
    part: int,
    counting: Indices,
    learning: bool,
) -> None:
    values = addresses[2::2]
    first = len(values) - len(scratch)
    for level in range(len(levels) - 1):
        for start in range(levels[level], levels[level + 1], part):
            end, base = min(start + part, levels[level + 1]), levels[0] if learning else start
            for slot, matrix in enumerate(scratch, first):
                if matrix[_SUMS]:
                    _clear(values[slot], matrix[_SIZE], start - base, end - base)
            for stage in stages:
                if stage[_FORWARD]:
                    _run(stage[_FORWARD], addresses, start, end, base)
                    continue
                put, take = _rows(stage, addresses, counting, start, end, base)
                out = _matrix(values[stage[_OUT]], stage[_WIDTH])
                x = _matrix(values[stage[_X]], stage[_DEPTH])
                weight = _matrix(values[stage[_WEIGHT]], stage[_WIDTH])
                add_product(out, put, x, take, weight, stage[_DEPTH], stage[_WIDTH])


@compiled
def _down(
    stages: Numbers,
    addresses: Numbers,
    levels: Indices,
    scratch: Numbers,
    part: int,
    counting: Indices,
    turned: Numbers,
) -> None:
    values, gradients, base = addresses[2::2], addresses[3::2], levels[0]
    first, origins = len(values) - len(scratch), gradients.copy()
    for level in range(len(levels) - 2, -1, -1):
        for start in range(levels[level], levels[level + 1], part):
            end = min(start + part, levels[level + 1])
            for slot, matrix in enumerate(scratch, first):
                if not matrix[_LASTS]:  # so that this part's rows are its first
                    gradients[slot] = origins[slot] - 4 * matrix[_SIZE] * (start - base)
                _clear(gradients[slot], matrix[_SIZE], start - base, end - base)
            for number in range(len(stages) - 1, -1, -1):
                stage = stages[number]
                if stage[_BACKWARD]:
                    _run(stage[_BACKWARD], addresses, start, end, base)
                elif turned[number]:
                    put, take = _rows(stage, addresses, counting, start, end, base)
                    delta = _matrix(gradients[stage[_OUT]], stage[_WIDTH])
                    x_grad = _matrix(gradients[stage[_X]], stage[_DEPTH])
                    weight = _matrix(turned[number], stage[_DEPTH])
                    add_product(x_grad, take, delta, put, weight, stage[_WIDTH], stage[_DEPTH])
    for stage in stages:  # a weight's gradient is one product over all heights
        if not stage[_FORWARD] and gradients[stage[_WEIGHT]]:
            put, take = _rows(stage, addresses, counting, base, levels[-1], base)
            delta = _matrix(gradients[stage[_OUT]], stage[_WIDTH])
            x = _matrix(values[stage[_X]], stage[_DEPTH])
            weight_grad = _matrix(gradients[stage[_WEIGHT]], stage[_WIDTH])
            add_gradient(weight_grad, x, take, delta, put, stage[_DEPTH], stage[_WIDTH])
