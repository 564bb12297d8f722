"""The language of cells: a function of `Term`s is called once, and leaves a list of its steps.

Both backends run that list, so a cell is written once, and its gradient never.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Shape = tuple[int, int]
Equations = Callable[..., "Term | Sequence[Term]"]


class TracedStep(NamedTuple):
    operation: str
    shape: Shape
    operands: tuple[int, ...] = ()  # earlier steps
    detail: Any = None  # an input's number, a weight's name, a number's value, a first column


class Program(NamedTuple):
    steps: tuple[TracedStep, ...]
    outputs: tuple[int, ...]

    @property
    def widths(self) -> list[int]:
        """Of the outputs. A matrix leaves a cell as one row."""
        return [rows * width for rows, width in (self.steps[i].shape for i in self.outputs)]


@dataclass(frozen=True, eq=False, slots=True)
class Term:
    """A row or a small matrix that each node has, or a weight that all nodes share.

    `+ - * /` work entry by entry, on equal shapes or with a number. A term of one column is
    repeated along the rows of a wider one. `@` is the matrix product.
    """

    _steps: list[TracedStep]
    _index: int

    @property
    def shape(self) -> Shape:
        return self._steps[self._index].shape

    def sigmoid(self) -> "Term":
        return _record("sigmoid", self.shape, self)

    def tanh(self) -> "Term":
        return _record("tanh", self.shape, self)

    def relu(self) -> "Term":
        return _record("relu", self.shape, self)

    def sqrt(self) -> "Term":
        return _record("sqrt", self.shape, self)

    def exp(self) -> "Term":
        return _record("exp", self.shape, self)

    def sum(self) -> "Term":
        """Of each row, as one column."""
        return _record("sum", (self.shape[0], 1), self)

    def mean(self) -> "Term":
        """Of each row, as one column."""
        return self.sum() / self.shape[1]

    def softmax(self) -> "Term":
        """Along each row."""
        # The shift keeps exp finite. It changes no result, so "max" passes on no gradient.
        odds = (self - _record("max", (self.shape[0], 1), self)).exp()
        return odds / odds.sum()

    def split(self, parts: int) -> list["Term"]:
        """Equal groups of columns."""
        rows, width = self.shape
        if parts < 1 or width % parts:
            raise ValueError(f"{width} columns do not split into {parts} equal parts")
        size = width // parts
        return [_record("columns", (rows, size), self, detail=i * size) for i in range(parts)]

    def reshape(self, rows: int, width: int) -> "Term":
        """The same entries, row by row."""
        if rows < 1 or rows * width != self.shape[0] * self.shape[1]:
            raise ValueError(f"a term of shape {self.shape} cannot take the shape {rows, width}")
        return _record("reshape", (rows, width), self)

    def __matmul__(self, other: "Term") -> "Term":
        if self.shape[1] != other.shape[0]:
            raise ValueError(f"the shapes {self.shape} and {other.shape} do not fit a product")
        return _record("product", (self.shape[0], other.shape[1]), self, other)

    def __add__(self, other: "Term | float") -> "Term":
        return self._with("add", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self._with("subtract", other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self._with("multiply", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self._with("divide", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> "Term":
        return self._number(other) - self

    def __rtruediv__(self, other: float) -> "Term":
        return self._number(other) / self

    def __neg__(self) -> "Term":
        return self * -1

    def _number(self, value: float) -> "Term":
        return _term(self._steps, TracedStep("number", self.shape, detail=float(value)))

    def _with(self, operation: str, other: "Term | float") -> "Term":
        other = other if isinstance(other, Term) else self._number(other)
        shape = self.shape
        if other.shape == shape:
            return _record(operation, shape, self, other)
        narrow, wide = sorted([shape, other.shape])
        if narrow != (wide[0], 1):
            raise ValueError(
                f"the shapes {shape} and {other.shape} should be equal, or one of them a column "
                "with as many rows"
            )
        pair = (x if x.shape == wide else _record("repeat", wide, x) for x in (self, other))
        return _record(operation, wide, *pair)


def concat(*terms: Term) -> Term:
    """Terms side by side."""
    shapes = [term.shape for term in terms]
    if len({rows for rows, _ in shapes}) != 1:
        raise ValueError(f"terms side by side need equally many rows, and these are {shapes}")
    return _record("concat", (shapes[0][0], sum(width for _, width in shapes)), *terms)


def trace(
    equations: Equations, weights: Mapping[str, Shape], widths: Sequence[int], states: int = 0
) -> Program:
    """The steps of `equations(w, *inputs)`, for inputs of these widths.

    With `states`, it is a cell: the first inputs are that many states of the left child and of
    the right one, which it gets as two tuples, and it returns the parent's.
    """
    steps: list[TracedStep] = []
    w = {
        name: _term(steps, TracedStep("weight", shape, (), name)) for name, shape in weights.items()
    }
    x = tuple(
        _term(steps, TracedStep("input", (1, width), (), i)) for i, width in enumerate(widths)
    )
    children = (x[:states], x[states : 2 * states]) if states else ()
    result = equations(w, *children, *x[2 * states :])
    outputs = [result] if isinstance(result, Term) else result
    program = Program(tuple(steps), tuple(term._index for term in outputs))
    if states and program.widths != list(widths[:states]):
        raise ValueError(
            f"the cell returns states of the sizes {program.widths}, "
            f"and the leaves have {list(widths[:states])}"
        )
    return program


def _term(steps: list[TracedStep], step: TracedStep) -> Term:
    steps.append(step)
    return Term(steps, len(steps) - 1)


def _record(operation: str, shape: Shape, *operands: Term, detail: Any = None) -> Term:
    indices = tuple([term._index for term in operands])
    return _term(operands[0]._steps, TracedStep(operation, shape, indices, detail))
