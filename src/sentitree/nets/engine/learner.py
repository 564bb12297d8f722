"""AdaGrad and the moving average on the kernel."""

import numpy as np
from numpy.typing import NDArray

from sentitree.core.store.compiling import compiled
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.nets.engine import row_code
from sentitree.nets.engine.buffers import padded_copy
from sentitree.nets.engine.ops import Weight


class WeightLearner:
    """What is kept beside `data`, the padded matrix of `weight`."""

    def __init__(
        self, weight: Weight, data: Floats, accumulator: Floats, average: Floats | None
    ) -> None:
        self._data, (rows, width) = data, weight.value.shape
        self._part = np.s_[:rows, :width]
        self._accumulator = padded_copy(accumulator, 1)
        self._average = None if average is None else padded_copy(average)
        self.grad = padded_copy(np.zeros((rows, width), np.float32))
        self.rule = weight.step, weight.l2, weight.anchor
        self.seen = np.zeros(rows, np.bool_) if weight.is_table else None
        self.rows_read: list[Indices] = []  # of a table, in this batch

    @property
    def layout(self) -> tuple[int, ...]:
        matrices = self._data, self.grad, self._accumulator, self._average
        addresses = (0 if x is None else x.ctypes.data for x in matrices)
        return *addresses, self._data.strides[0], self._part[0].stop

    def state(self) -> dict[str, Floats]:
        state = {"accumulator": self._accumulator, "average": self._average}
        return {name: x[self._part].copy() for name, x in state.items() if x is not None}

    def averaged(self) -> Floats:
        return (self._data if self._average is None else self._average)[self._part].copy()


class Optimiser:
    """One compiled call steps all whole weights, as a narrow net's take less time than a call."""

    def __init__(self, learners: list[WeightLearner]) -> None:
        self._learners = learners
        whole = [each for each in learners if each.seen is None]
        self._tables = [(each, *_packed([each])) for each in learners if each.seen is not None]
        self._layouts, self._rules = _packed(whole)
        self._counting = np.arange(self._layouts[:, -1].max(initial=0), dtype=np.int32)

    def __reduce__(self) -> tuple[type, tuple[list[WeightLearner]]]:
        """A copy must not keep the addresses of the original's weights."""
        return Optimiser, (self._learners,)

    def update(self, scale: float, decay: float) -> None:
        _step(self._layouts, self._rules, self._counting, scale, decay)
        for table, layout, rule in self._tables:
            if table.rows_read and table.seen is not None:
                rows = _distinct(np.concatenate(table.rows_read), table.seen)
                _step(layout, rule, rows, scale, decay)
                table.rows_read.clear()


def _packed(learners: list[WeightLearner]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    layouts = np.array([each.layout for each in learners], np.int64).reshape(-1, 6)
    return layouts, np.array([each.rule for each in learners], np.float64).reshape(-1, 3)


@compiled
def _step(
    layouts: NDArray[np.int64],
    rules: NDArray[np.float64],
    rows: Indices,
    scale: float,
    decay: float,
) -> None:
    """On each weight's first `rows`. Clears their gradient."""
    for i in range(len(layouts)):
        w, grad, accumulator, average, stride, count = layouts[i]
        step, l2, anchor = rules[i]
        count = min(count, len(rows))
        if anchor:
            row_code.add_to_diagonal(grad, stride, rows, count, -l2 * anchor)
        versions = 2 if average else 1
        row_code.adagrad(
            versions, w, grad, accumulator, average, stride, rows, count, step, l2, scale, 1 - decay
        )


@compiled
def _distinct(rows: Indices, seen: NDArray[np.bool_]) -> Indices:
    """Each of `rows` once. `seen` is all false, before and after."""
    found, count = np.empty(len(rows), np.int32), 0
    for row in rows:
        found[count] = row
        count += not seen[row]
        seen[row] = True
    for row in rows:
        seen[row] = False
    return found[:count]
