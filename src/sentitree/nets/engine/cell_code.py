"""Vector code for the stages of a cell's plan, and for their gradients.

A gradient computes its pass again in registers, which is cheaper than keeping every gate in memory.
Each function takes (addresses, start, end, base): it serves the nodes start:end, and scratch
begins at the node `base`. `addresses` holds the left and the right children, then the values and
the gradient of each slot.
"""

from collections.abc import Callable, Collection, Iterator

from llvmlite import ir

from sentitree.nets.engine.cell_plan import Expression, Formula, Pass, Product, RowOf, View
from sentitree.nets.engine.vector_code import FLOAT, INT64, LANES, Code, like


class StageCode(Code):
    """One function. The slots in `fixed` get no gradient."""

    def __init__(
        self,
        module: ir.Module,
        name: str,
        stage: Pass | Product,
        backward: bool,
        fixed: Collection[int],
    ) -> None:
        super().__init__(module, name, 4)
        self._fixed = fixed
        self._reads_values = not backward or isinstance(
            stage, Product
        )  # a copy's gradient does not
        self._addresses, start, end, self._base = self.function.args
        self._last = self.builder.sub(end, INT64(1))
        with self.loop(start, end) as self._node, self.loop(0, stage.shape[0]) as self._row:
            for vector in self._vectors(stage.shape[1]):
                self._column, self._kind = vector
                if isinstance(stage, Pass):
                    (self._pass_back if backward else self._pass)(stage)
                else:
                    (self._product_back if backward else self._product)(stage)
        self.builder.ret_void()

    def _vectors(self, width: int) -> Iterator[tuple[ir.Value, ir.Type]]:
        """A loop over the whole vectors of a row, then a shorter vector for the rest.

        So no lane holds padding, which would count in a sum.
        """
        whole = width - width % LANES
        if whole:
            with self.loop(0, whole, LANES) as column:
                yield column, ir.VectorType(FLOAT, LANES)
        if whole < width:
            yield INT64(whole), ir.VectorType(FLOAT, width - whole)

    def _start(self, view: View, gradient: bool, node: ir.Value) -> ir.Value:
        """The address of a node's part of a view."""
        with self.builder.goto_entry_block():
            matrix = self.load(INT64, self._addresses, 2 + 2 * view.slot + gradient)
            matrix = self.offset(matrix, view.offset, 4)
            children = self.load(INT64, self._addresses, int(view.row == RowOf.RIGHT))
        if view.row in (RowOf.LEFT, RowOf.RIGHT):
            return self.row(matrix, 4 * view.node_stride, children, node)
        node = self.builder.sub(node, self._base) if view.row == RowOf.SCRATCH else node
        return self.offset(matrix, node, 4 * view.node_stride)

    def _places(self, view: View, gradient: bool = False) -> Callable[..., ir.Value]:
        """What gives the address of a row and a column, for this node.

        Where each node has a matrix, a batch outgrows the second cache. So that place is also
        fetched for the next node.
        """
        start, later = self._start(view, gradient, self._node), None
        if view.node_stride > view.row_stride and (gradient or self._reads_values):
            following = self.builder.add(self._node, INT64(1))
            following = self.call("llvm.smin.i64", INT64, following, self._last)
            later = self._start(view, gradient, following)

        def at(row: ir.Value, column: ir.Value) -> ir.Value:
            inside = self.offset(self.offset(INT64(0), row, 4 * view.row_stride), column, 4)
            if later is not None:
                self.prefetch(self.builder.add(later, inside))
            return self.builder.add(start, inside)

        return at

    def _here(self, view: View, gradient: bool = False) -> ir.Value:
        return self._places(view, gradient)(self._row, INT64(0) if view.repeated else self._column)

    def _read(self, view: View, gradient: bool = False) -> ir.Value:
        if view.repeated:
            return self.broadcast(self.load(FLOAT, self._here(view, gradient)), self._kind.count)
        return self.load(self._kind, self._here(view, gradient))

    def _add(self, value: ir.Value, view: View, gradient: bool = False) -> None:
        self.add_to(self.total(value) if view.repeated else value, self._here(view, gradient))

    def _keep_largest(self, value: ir.Value, view: View) -> None:
        b, place = self.builder, self._here(view)
        name = f"llvm.vector.reduce.fmax.v{self._kind.count}f32"
        new, old = self.call(name, FLOAT, value), self.load(FLOAT, place)
        is_first = b.icmp_signed("==", self._column, INT64(0))
        self.store(b.select(b.or_(is_first, b.fcmp_ordered(">", new, old)), new, old), place)

    def sqrt(self, x: ir.Value) -> ir.Value:
        return self.call(f"llvm.sqrt.v{x.type.count}f32", x.type, x)

    def exp(self, x: ir.Value) -> ir.Value:
        """As a square, since `Code.exp` stops at ±80, short of the range of a float."""
        root = super().exp(self.builder.fmul(x, like(x, 0.5)))
        return self.builder.fmul(root, root)

    def _value(self, term: Expression, known: dict[Expression, ir.Value]) -> ir.Value:
        """`known` fills in an order in which operands come first."""
        if term not in known:
            if isinstance(term, Formula):
                operands = [self._value(operand, known) for operand in term.operands]
                known[term] = self._function(term.operation)(*operands)
            elif isinstance(term, View):
                known[term] = self._read(term)
            else:
                known[term] = like(self._kind(None), term)
        return known[term]

    def _function(self, operation: str) -> Callable[..., ir.Value]:
        b = self.builder
        arithmetic = {"add": b.fadd, "subtract": b.fsub, "multiply": b.fmul, "divide": b.fdiv}
        return arithmetic.get(operation) or getattr(self, operation)

    def _chain_rule(
        self, operation: str, g: ir.Value, y: ir.Value, x: list[ir.Value]
    ) -> list[ir.Value]:
        """The gradient in each operand x, from the gradient g in the result y."""
        b = self.builder
        match operation:
            case "add":
                return [g, g]
            case "subtract":
                return [g, b.fneg(g)]
            case "multiply":
                return [b.fmul(g, x[1]), b.fmul(g, x[0])]
            case "divide":
                return [share := b.fdiv(g, x[1]), b.fneg(b.fmul(share, y))]
            case "sigmoid":
                return [b.fmul(g, b.fmul(y, b.fsub(like(y, 1), y)))]
            case "tanh":
                return [b.fmul(g, b.fsub(like(y, 1), b.fmul(y, y)))]
            case "sqrt":
                return [b.fdiv(g, b.fadd(y, y))]
            case "exp":
                return [b.fmul(g, y)]
            case _:  # relu
                return [b.select(b.fcmp_ordered(">", y, like(y, 0)), g, like(y, 0))]

    def _pass(self, stage: Pass) -> None:
        known: dict[Expression, ir.Value] = {}
        for view, value in [(view, self._value(term, known)) for view, term in stage.results]:
            if stage.reduction == "sum":  # scratch starts at zero
                self._add(value, view)
            elif stage.reduction == "max":
                self._keep_largest(value, view)
            else:
                self.store(value, self._here(view))

    def _pass_back(self, stage: Pass) -> None:
        if stage.reduction == "max":  # see Term.softmax
            return
        known: dict[Expression, ir.Value] = {}
        gradients: dict[Expression, ir.Value] = {}

        def gains(term: Expression, share: ir.Value) -> None:
            before = gradients.get(term)
            gradients[term] = share if before is None else self.builder.fadd(before, share)

        for view, term in stage.results:
            self._value(term, known)
            gains(term, self._read(view, gradient=True))
        for term, y in reversed(known.items()):
            if isinstance(term, Formula):
                x = [known[operand] for operand in term.operands]
                shares = self._chain_rule(term.operation, gradients[term], y, x)
                for operand, share in zip(term.operands, shares, strict=True):
                    gains(operand, share)
            elif isinstance(term, View) and term.slot not in self._fixed:
                self._add(gradients[term], term, gradient=True)

    def _product(self, stage: Product) -> None:
        x, matrix = self._places(stage.x), self._places(stage.matrix)
        total = self.variable(self._kind(None))
        with self.loop(0, stage.depth) as k:
            factor = self.load(FLOAT, x(self._row, k))
            row = self.load(self._kind, matrix(k, self._column))
            terms = self.broadcast(factor, self._kind.count), row, self.builder.load(total)
            self.builder.store(self.multiply_add(*terms), total)
        self.store(self.builder.load(total), self._here(stage.out))

    def _product_back(self, stage: Product) -> None:
        g = self.load(self._kind, self._here(stage.out, gradient=True))
        x, x_grad = (self._places(stage.x, gradient) for gradient in (False, True))
        matrix, matrix_grad = (self._places(stage.matrix, gradient) for gradient in (False, True))
        with self.loop(0, stage.depth) as k:
            entry, piece = (self._row, k), (k, self._column)
            if stage.x.slot not in self._fixed:
                row = self.load(self._kind, matrix(*piece))
                self.add_to(self.total(self.builder.fmul(g, row)), x_grad(*entry))
            if stage.matrix.slot not in self._fixed:
                factor = self.broadcast(self.load(FLOAT, x(*entry)), self._kind.count)
                self.add_to(self.builder.fmul(g, factor), matrix_grad(*piece))
