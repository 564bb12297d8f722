"""From a cell's steps to the few stages that the kernel runs for each height.

Only what a product reads or writes is kept in memory, and columns such as a row's sum. All that is
computed entry by entry between those is fused into one pass, and splitting or reshaping only moves
an address.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from sentitree.nets.engine.buffers import padded
from sentitree.nets.engine.cells import Program, Shape


class RowOf(IntEnum):
    """Which row of a matrix belongs to a node."""

    OWN = 0
    LEFT = 1
    RIGHT = 2
    SHARED = 3  # all of it: a weight
    SCRATCH = 4  # its own, in a matrix that begins at some later node than the first


@dataclass(frozen=True)
class View:
    """Where a term lies. Strides and offsets count floats."""

    slot: int  # the matrix: inputs come first, then outputs, weights and scratch
    row: RowOf
    node_stride: int
    row_stride: int
    offset: int = 0
    repeated: bool = False  # one column, which stands at every place of its row

    def shifted(self, columns: int) -> "View":
        return replace(self, offset=self.offset + columns)


@dataclass(frozen=True, eq=False)
class Formula:
    operation: str
    operands: tuple["Expression", ...]


Expression = Formula | View | float


@dataclass(frozen=True)
class Pass:
    """Entry by entry, each view gets its expression. A repeated view gets the row's `reduction`."""

    shape: Shape
    results: list[tuple[View, Expression]]
    reduction: str | None = None  # "sum" or "max"


@dataclass(frozen=True)
class Product:
    """out = x · matrix, where the matrix is a weight, or else each node's own."""

    out: View
    x: View
    matrix: View
    shape: Shape
    depth: int
    by_weight: bool


class CellPlan:
    """`states` is as in `cells.trace`."""

    def __init__(self, program: Program, states: int) -> None:
        self._steps, self._states = program.steps, states
        self._stored, self._expression = cache(self._store), cache(self._express)
        self._inputs = sum(step.operation == "input" for step in program.steps)
        self.weights = [step.detail for step in program.steps if step.operation == "weight"]
        self.first_scratch = self._inputs + len(program.outputs) + len(self.weights)
        self.scratch: list[Shape] = []  # what each node needs of each scratch matrix
        self.stages: list[Pass | Product] = []

        passes: dict[Shape, Pass] = {}
        for slot, index in enumerate(program.outputs, self._inputs):
            rows, width = shape = self._steps[index].shape
            result = View(slot, RowOf.OWN, padded(rows * width), width), self._expression(index, 0)
            passes.setdefault(shape, Pass(shape, [])).results.append(result)
        self.stages += passes.values()

    def _express(self, index: int, column: int) -> Expression:
        """A step's entries from this column on."""
        operation, _, operands, detail = self._steps[index]
        if operation == "number":
            return detail
        if operation == "columns":
            return self._expression(operands[0], column + detail)
        if operation == "repeat":
            return replace(self._stored(operands[0]), repeated=True)
        if operation in ("input", "weight", "reshape", "concat", "product", "sum", "max"):
            return self._stored(index).shifted(column)
        return Formula(operation, tuple(self._expression(i, column) for i in operands))

    def _store(self, index: int) -> View:
        operation, shape, operands, detail = self._steps[index]
        stride = padded(shape[1])
        if operation == "input":
            side = detail // self._states if self._states else 2
            return View(detail, (RowOf.LEFT, RowOf.RIGHT, RowOf.OWN)[min(side, 2)], stride, stride)
        if operation == "weight":
            slot = self.first_scratch - len(self.weights) + self.weights.index(detail)
            return View(slot, RowOf.SHARED, 0, stride)
        if operation == "columns":
            return self._stored(operands[0]).shifted(detail)
        if operation == "reshape":
            return replace(self._flat(operands[0]), row_stride=shape[1])
        if operation == "product":
            return self._multiply(shape, *operands)
        if operation in ("sum", "max"):
            view = self._new(shape)
            result = replace(view, repeated=True), self._expression(operands[0], 0)
            self.stages.append(Pass(self._steps[operands[0]].shape, [result], operation))
            return view
        return self._copy(shape, operands if operation == "concat" else (index,))

    def _multiply(self, shape: Shape, left: int, right: int) -> View:
        first, second = self._steps[left], self._steps[right]
        by_weight = second.operation == "weight"
        # The products of `products` read whole matrices, and no part of one.
        whole = not by_weight or first.operation not in ("columns", "reshape", "weight")
        x = self._stored(left) if whole else self._copy(first.shape, (left,))
        matrix, out = self._stored(right), self._new(shape)
        self.stages.append(Product(out, x, matrix, shape, first.shape[1], by_weight))
        return out

    def _flat(self, index: int) -> View:
        """With no gaps between its rows."""
        rows, width = shape = self._steps[index].shape
        if rows == 1:
            return self._stored(index)
        view = replace(self._new((1, rows * width)), row_stride=width)
        self.stages.append(Pass(shape, [(view, self._expression(index, 0))]))
        return view

    def _copy(self, shape: Shape, pieces: tuple[int, ...]) -> View:
        view, column = self._new(shape), 0
        for piece in pieces:
            result = view.shifted(column), self._expression(piece, 0)
            self.stages.append(Pass(self._steps[piece].shape, [result]))
            column += self._steps[piece].shape[1]
        return view

    def _new(self, shape: Shape) -> View:
        slot, stride = self.first_scratch + len(self.scratch), padded(shape[1])
        self.scratch.append(shape)
        return View(slot, RowOf.SCRATCH, shape[0] * stride, stride)
