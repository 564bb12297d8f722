"""The operations on the CPU. Each calls compiled code, and notes how to undo itself on a tape.

That is all the differentiation these networks need, at a few microseconds an operation, and a job
starts without importing torch.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from sentitree.inputs.trees.forest import Forest
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.nets.engine import passes, products, scan
from sentitree.nets.engine.buffers import Arena, Matrix, padded, padded_copy, readable
from sentitree.nets.engine.cell_scan import CellRun, compiled_cell
from sentitree.nets.engine.cells import Equations, trace
from sentitree.nets.engine.learner import Optimiser, WeightLearner
from sentitree.nets.engine.ops import Activation, Leaves, Mask, Weight

_FLUSH_DENORMALS = 0x9FC0  # x86's default floating-point mode, with FTZ and DAZ set
_NO_GRADIENT = np.zeros((0, 0), np.float32)
_NO_MASK = Mask(np.zeros((0, 0), np.bool_), np.zeros(0, np.int32))


class KernelOps:
    """Implements `ops.Ops`."""

    def __init__(self) -> None:
        self._arena = Arena()
        self._tape: list[Callable[[], None]] = []
        self._learners: dict[Matrix, WeightLearner] = {}
        self._optimiser: Optimiser | None = None
        self._learning = False

    def constant(self, matrix: Floats) -> Matrix:
        return Matrix(padded_copy(matrix), len(matrix), matrix.shape[1], needs_grad=False)

    def parameter(self, weight: Weight, accumulator: Floats, average: Floats | None) -> Matrix:
        parameter = self.constant(weight.value)
        self._learners[parameter] = learner = WeightLearner(
            weight, parameter.data, accumulator, average
        )
        parameter.needs_grad, parameter.grad, self._optimiser = True, learner.grad, None
        return parameter

    def array(self, value: Matrix) -> Floats:
        return value.data[: value.rows, : value.width].copy()

    def averaged(self, parameter: Matrix) -> Floats:
        return self._learners[parameter].averaged()

    def gradient(self, parameter: Matrix) -> Floats:
        return self._grad(parameter)[: parameter.rows, : parameter.width].copy()

    def optimiser_state(self, parameter: Matrix) -> dict[str, Floats]:
        return self._learners[parameter].state()

    @contextmanager
    def batch(self, *, learning: bool) -> Iterator[None]:
        self._arena.reset()
        self._learning = learning
        mode = np.array([_FLUSH_DENORMALS], np.int32)
        passes.swap_float_mode(mode)
        try:
            yield
        finally:
            passes.swap_float_mode(mode)
            self._tape.clear()

    def rows(self, table: Matrix, indices: Indices) -> Matrix:
        indices = np.ascontiguousarray(indices, np.int32)
        out = self._gather(len(indices), table, indices)
        if self._learning and table in self._learners and self._learners[table].seen is not None:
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
        keep, scale = readable(keep), float(scale)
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
        return self._gather(forest.nodes, words, forest.leaf_word)

    def from_leaf_children(
        self, forest: Forest, words: Matrix, left: Matrix, right: Matrix
    ) -> Matrix:
        _require(words.rows == len(forest.words) and left.width == right.width, words, left, right)
        _require(words.width == left.rows == right.rows, words, left, right)
        out = self._new(forest.nodes, left.width, words, left, right)
        spare = self._arena.spare((len(words.data) + len(left.data)) * out.data.shape[1])
        shared = left.rows, left.width, self._all(words), spare

        def add(child: Indices, w: Matrix) -> None:
            operands = child, forest.leaf_word, words.data, w.data, *shared
            scan.add_words(out.data, *operands)
            if self._learning:
                gradients = self._wanted(words), self._wanted(w)
                self._tape.append(lambda: scan.undo_words(self._grad(out), *operands, *gradients))

        add(forest.left, left)
        add(forest.right, right)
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
        h, width = drive, drive.width
        sizes = {left.rows, left.width, right.rows, right.width, bias.width, width}
        _require(len(sizes) == 1, drive, left, right, bias)
        _require(h.rows == forest.nodes)
        f, mode = int(activation), int(leaves)
        shared = width, forest.levels, (forest.left, forest.right), (left.data, right.data)
        masking = _NO_MASK if mask is None else (readable(mask.keep), mask.row)
        scan.scan_up(h.data, *shared, bias.data, f, mode, *masking)

        def undo() -> None:
            gradients = self._grad(left), self._grad(right), self._grad(bias)
            spare = self._arena.spare(2 * left.data.size)
            scan.scan_down(
                h.data, self._grad(h), *shared, gradients, f, mode, float(l2), *masking, spare
            )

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
        self._optimiser = self._optimiser or Optimiser(list(self._learners.values()))
        self._optimiser.update(float(scale), float(decay))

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
            run.undo([self._wanted(x) for x in slots])

        if self._learning:
            self._tape.append(undo)
        return outputs

    def _new(self, rows: int, width: int, *inputs: Matrix) -> Matrix:
        needs_grad = self._learning and True in [x.needs_grad for x in inputs]
        return Matrix(self._arena.zeros(padded(rows), padded(width)), rows, width, needs_grad)

    def _all(self, x: Matrix) -> Indices:
        return self._arena.span(0, x.rows)

    def _grad(self, x: Matrix) -> Floats:
        if x.grad is None:
            x.grad = self._arena.zeros(*x.data.shape)
        return x.grad

    def _wanted(self, x: Matrix) -> Floats:
        return self._grad(x) if x.needs_grad else _NO_GRADIENT

    def _gather(self, rows: int, x: Matrix, take: Indices) -> Matrix:
        """x[take], and zeros in any further rows."""
        data = self._arena.empty(padded(rows), x.data.shape[1])
        out = Matrix(data, rows, x.width, self._learning and x.needs_grad)
        _require(passes.copy_rows(data, x.data, x.rows, take))
        if out.needs_grad:
            put = self._arena.span(0, len(take))
            self._tape.append(lambda: passes.add_rows(self._grad(x), take, self._grad(out), put))
        return out

    def _add_rows(self, out: Matrix, put: Indices, x: Matrix, take: Indices) -> None:
        _require(out.width == x.width and len(put) == len(take), out, x)
        passes.add_rows(out.data, put, x.data, take)
        if self._learning and x.needs_grad:
            self._tape.append(lambda: passes.add_rows(self._grad(x), take, self._grad(out), put))

    def _add_product(self, out: Matrix, put: Indices, x: Matrix, take: Indices, w: Matrix) -> None:
        _require(x.width == w.rows and out.width == w.width, x, w)
        operands = put, x.data, take, w.data, x.width, w.width
        products.add_product(out.data, *operands)

        def undo() -> None:
            gradients, spare = (self._wanted(x), self._wanted(w)), self._arena.spare(w.data.size)
            products.undo_product(self._grad(out), *operands, *gradients, spare)

        if self._learning:
            self._tape.append(undo)

    def _activate(self, x: Matrix, bias: Matrix | None, activation: Activation) -> Matrix:
        if bias is None and activation == Activation.IDENTITY:
            return x
        shift, f = bias or self._new(1, x.width), int(activation)
        _require(shift.width == x.width, x, shift)
        passes.activate(x.data, 0, x.rows, shift.data, f, *_NO_MASK)
        if self._learning:
            self._tape.append(
                lambda: passes.activate_backward(
                    x.data, self._grad(x), 0, x.rows, self._grad(shift), f, 0.0, *_NO_MASK
                )
            )
        return x


def _require(shapes_agree: bool, *shown: Matrix) -> None:
    """The compiled code checks no bounds, so shapes are checked before it runs."""
    if not shapes_agree:
        shapes = "".join(f" ({x.rows}, {x.width})" for x in shown)
        raise ValueError(f"the arguments of this operation do not fit together{shapes}")
