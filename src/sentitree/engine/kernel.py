"""The operations on the CPU. Each calls compiled code, and notes how to undo itself on a tape.

That is all the differentiation these networks need, at a few microseconds an operation, and a job
starts without importing torch.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentitree.data.forest import Forest
from sentitree.data.treebank import Floats, Indices
from sentitree.engine import passes, products, scan
from sentitree.engine.buffers import Arena, padded, padded_copy
from sentitree.engine.cell_scan import CellRun, compiled_cell
from sentitree.engine.cells import Equations, trace
from sentitree.engine.learner import Learner
from sentitree.engine.ops import Activation, Leaves, Mask, Weight

_FLUSH_DENORMALS = 0x9FC0  # x86's default floating-point mode, with FTZ and DAZ set
_NO_MASK = Mask(np.zeros((0, 0), np.bool_), np.zeros(0, np.int32))


@dataclass(eq=False, slots=True)
class Matrix:
    data: Floats  # padded
    rows: int
    width: int
    needs_grad: bool
    grad: Floats | None = None


class KernelOps:
    """Implements `ops.Ops`."""

    def __init__(self) -> None:
        self._arena = Arena()
        self._tape: list[Callable[[], None]] = []
        self._learners: dict[Matrix, Learner] = {}
        self._learning = False

    def constant(self, matrix: Floats) -> Matrix:
        return Matrix(padded_copy(matrix), len(matrix), matrix.shape[1], needs_grad=False)

    def parameter(self, weight: Weight, accumulator: Floats, average: Floats | None) -> Matrix:
        parameter = self.constant(weight.value)
        self._learners[parameter] = learner = Learner(weight, parameter.data, accumulator, average)
        parameter.needs_grad, parameter.grad = True, learner.grad
        return parameter

    def array(self, value: Matrix) -> Floats:
        return value.data[: value.rows, : value.width].copy()

    def gradient(self, parameter: Matrix) -> Floats:
        return self._grad(parameter)[: parameter.rows, : parameter.width].copy()

    def optimiser_state(self, parameter: Matrix) -> dict[str, Floats]:
        return self._learners[parameter].state()

    @contextmanager
    def batch(self, *, learning: bool) -> Iterator[None]:
        self._arena.reset()
        self._learning = learning
        mode = np.array([_FLUSH_DENORMALS], np.int32)
        products.swap_float_mode(mode)
        try:
            yield
        finally:
            products.swap_float_mode(mode)
            self._tape.clear()

    def rows(self, table: Matrix, indices: Indices) -> Matrix:
        out = self._new(len(indices), table.width, table)
        self._add_rows(out, self._all(out), table, indices)
        if self._learning and table in self._learners:
            self._learners[table].rows_read.append(indices)
        return out

    def add(self, *terms: Matrix) -> Matrix:
        out = self._new(terms[0].rows, terms[0].width, *terms)
        for term in terms:
            self._add_rows(out, self._all(out), term, self._all(term))
        return out

    def dropout(self, x: Matrix, keep: NDArray[np.bool_], scale: float) -> Matrix:
        _require(keep.shape == (x.rows, x.width))
        out = self._new(x.rows, x.width, x)
        passes.add_masked(out.data, x.data, keep, scale)
        if out.needs_grad:
            self._tape.append(
                lambda: passes.add_masked(self._grad(x), self._grad(out), keep, scale)
            )
        return out

    def linear(
        self,
        x: Matrix,
        weight: Matrix,
        bias: Matrix | None = None,
        activation: Activation = Activation.IDENTITY,
    ) -> Matrix:
        out = self._new(x.rows, weight.width, x, weight)
        self._add_product(out, self._all(out), x, self._all(x), weight)
        return self._activate(out, bias, activation)

    def at_leaves(self, forest: Forest, words: Matrix) -> Matrix:
        _require(words.rows == len(forest.words))
        out = self._new(forest.nodes, words.width, words)
        self._add_rows(out, self._arena.span(0, forest.leaves), words, forest.leaf_word)
        return out

    def from_leaf_children(
        self, forest: Forest, words: Matrix, left: Matrix, right: Matrix
    ) -> Matrix:
        out = self._new(forest.nodes, left.width, words, left, right)
        for child, weight in ((forest.left, left), (forest.right, right)):
            parents, distinct, which = scan.word_edges(child, forest.leaf_word, words.rows)
            projected = self._new(len(distinct), weight.width, words, weight)
            self._add_product(projected, self._all(projected), words, distinct, weight)
            self._add_rows(out, parents, projected, which)
        return out

    def untied(
        self,
        forest: Forest,
        words: Matrix,
        word_weight: Matrix,
        states: Matrix,
        state_weight: Matrix,
        bias: Matrix | None = None,
    ) -> Matrix:
        out = self.at_leaves(forest, self.linear(words, word_weight))
        inner = self._arena.span(forest.leaves, forest.nodes)
        self._add_product(out, inner, states, inner, state_weight)
        return self._activate(out, bias, Activation.IDENTITY)

    def tree_scan(
        self,
        forest: Forest,
        drive: Matrix,
        left: Matrix,
        right: Matrix,
        bias: Matrix,
        activation: Activation,
        leaves: Leaves,
        mask: Mask | None = None,
        l2: float = 0,
    ) -> Matrix:
        h, width, levels = drive, drive.width, forest.levels
        _require(left.rows == left.width == right.rows == right.width == bias.width == width)
        _require(h.rows == forest.nodes and (mask is None or activation == Activation.RELU))
        f, mode = int(activation), int(leaves)
        edges = tuple(scan.state_edges(side, levels, mode) for side in (forest.left, forest.right))
        sides = (edges[0], edges[1])
        weights = (left.data, right.data)
        scan.scan_up(h.data, width, levels, sides, weights, bias.data, f, mode, *(mask or _NO_MASK))

        def undo() -> None:
            delta, bias_grad = self._grad(h), self._grad(bias)
            transposed = (self._transposed(left), self._transposed(right))
            scan.scan_down(
                h.data, delta, width, levels, sides, transposed, bias_grad, f, mode, float(l2)
            )
            for weight, (parents, children, _) in zip((left, right), sides, strict=True):
                products.add_gradient(self._grad(weight), h.data, children, delta, parents, width)

        if self._learning:
            h.needs_grad = True
            self._tape.append(undo)
        return h

    def apply(self, equations: Equations, w: Mapping[str, Matrix], *inputs: Matrix) -> list[Matrix]:
        _require(len({x.rows for x in inputs}) == 1)
        return self._run_cell(equations, w, [], inputs, np.array([0, inputs[0].rows], np.int32), ())

    def cell_scan(
        self,
        forest: Forest,
        cell: Equations,
        w: Mapping[str, Matrix],
        leaves: Sequence[Matrix],
        *inputs: Matrix,
    ) -> list[Matrix]:
        _require(len(leaves) > 0 and all(x.rows == forest.nodes for x in inputs))
        states = [self.at_leaves(forest, x) for x in leaves]
        children = forest.left, forest.right
        return self._run_cell(cell, w, states, inputs, forest.levels[1:], children)

    def mean_size(self, x: Matrix, rows: Indices) -> float:
        return passes.mean_size(x.data, rows, x.width)

    def backward(self, forest: Forest, logits: Matrix, root_weight: float) -> float:
        grad = self._grad(logits)
        loss = passes.cross_entropy(
            logits.data, logits.width, forest.label, forest.roots, float(root_weight), grad
        )
        while self._tape:
            self._tape.pop()()
        return loss

    def update(self, scale: float, decay: float) -> None:
        for learner in self._learners.values():
            learner.update(float(scale), float(decay))

    def _run_cell(
        self,
        equations: Equations,
        w: Mapping[str, Matrix],
        states: list[Matrix],
        inputs: Sequence[Matrix],
        levels: Indices,
        children: Sequence[Indices],
    ) -> list[Matrix]:
        given, shapes = [*states, *states, *inputs], {k: (x.rows, x.width) for k, x in w.items()}
        program = trace(equations, shapes, [x.width for x in given], len(states))
        outputs = states or [self._new(inputs[0].rows, width) for width in program.widths]
        for out in outputs:
            out.needs_grad = self._learning
        slots = [*given, *outputs, *w.values()]
        fixed = tuple(slot for slot, x in enumerate(slots) if not x.needs_grad)
        cell = compiled_cell(program, len(states), fixed if self._learning else None)
        run = CellRun(cell, self._arena, levels, children, [x.data for x in slots], self._learning)

        def undo() -> None:
            transposed = {n: self._transposed(slots[slot]) for n, slot in cell.to_transpose.items()}
            run.undo([self._grad(x) if x.needs_grad else None for x in slots], transposed)

        if self._learning:
            self._tape.append(undo)
        return outputs

    def _new(self, rows: int, width: int, *inputs: Matrix) -> Matrix:
        needs_grad = self._learning and any(x.needs_grad for x in inputs)
        return Matrix(self._arena.zeros(rows, padded(width)), rows, width, needs_grad)

    def _all(self, x: Matrix) -> Indices:
        return self._arena.span(0, x.rows)

    def _grad(self, x: Matrix) -> Floats:
        if x.grad is None:
            x.grad = self._arena.zeros(*x.data.shape)
        return x.grad

    def _transposed(self, weight: Matrix) -> Floats:
        data = weight.data
        if len(data) % padded(1):  # a product of weights: its rows are not padded yet
            data = self._arena.zeros(padded(len(data)), data.shape[1])
            data[: weight.rows] = weight.data
        out = self._arena.empty(data.shape[1], data.shape[0])
        products.transpose(out, data)
        return out

    def _add_rows(self, out: Matrix, put: Indices, x: Matrix, take: Indices) -> None:
        _require(out.width == x.width and len(put) == len(take))
        passes.add_rows(out.data, put, x.data, take)
        if self._learning and x.needs_grad:
            self._tape.append(lambda: passes.add_rows(self._grad(x), take, self._grad(out), put))

    def _add_product(self, out: Matrix, put: Indices, x: Matrix, take: Indices, w: Matrix) -> None:
        _require(x.width == w.rows and out.width == w.width)
        products.add_product(out.data, put, x.data, take, w.data, x.width)

        def undo() -> None:
            delta = self._grad(out)
            if w.needs_grad:
                products.add_gradient(self._grad(w), x.data, take, delta, put, x.width)
            if x.needs_grad:
                products.add_product(self._grad(x), take, delta, put, self._transposed(w), w.width)

        if self._learning:
            self._tape.append(undo)

    def _activate(self, x: Matrix, bias: Matrix | None, activation: Activation) -> Matrix:
        if bias is None and activation == Activation.IDENTITY:
            return x
        shift, f = bias or self._new(1, x.width), int(activation)
        _require(shift.width == x.width)
        passes.activate(x.data, 0, x.rows, shift.data, f)
        if self._learning:
            self._tape.append(
                lambda: passes.activate_backward(
                    x.data, self._grad(x), 0, x.rows, self._grad(shift), f, 0.0
                )
            )
        return x


def _require(shapes_agree: bool) -> None:
    """The compiled code checks no bounds, so shapes are checked before it runs."""
    if not shapes_agree:
        raise ValueError("the arguments of this operation do not fit together")
