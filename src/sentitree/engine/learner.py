"""AdaGrad and the moving average for one weight of the kernel."""

import numpy as np

from sentitree.data.treebank import Floats, Indices
from sentitree.engine import passes
from sentitree.engine.buffers import padded_copy
from sentitree.engine.ops import Weight


class Learner:
    """Changes `data`, the padded matrix of `weight`."""

    def __init__(
        self, weight: Weight, data: Floats, accumulator: Floats, average: Floats | None
    ) -> None:
        self._data, (rows, width) = data, weight.value.shape
        self._part = np.s_[:rows, :width]
        self._rule = float(weight.step), float(weight.l2), float(weight.anchor)
        self._accumulator = padded_copy(accumulator, 1)
        self._average = None if average is None else padded_copy(average)
        self._all = np.arange(rows, dtype=np.int32)
        self._seen = np.zeros(rows, np.bool_) if weight.is_table else None
        self.grad = padded_copy(np.zeros((rows, width), np.float32))
        self.rows_read: list[Indices] = []  # of a table, in this batch

    def state(self) -> dict[str, Floats]:
        state = {"accumulator": self._accumulator, "average": self._average}
        return {name: x[self._part].copy() for name, x in state.items() if x is not None}

    def update(self, scale: float, decay: float) -> None:
        rows = self._all
        if self._seen is not None:
            rows = passes.distinct(np.concatenate([rows[:0], *self.rows_read]), self._seen)
        self.rows_read.clear()
        passes.adagrad(self._data, self.grad, self._accumulator, rows, *self._rule, scale)
        if self._average is not None:
            passes.follow(self._average, self._data, decay)
