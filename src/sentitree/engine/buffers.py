"""Memory for the kernel: rows padded to whole vectors, aligned, and reused from batch to batch."""

import numpy as np

from sentitree.data.treebank import Floats, Indices
from sentitree.engine.vector_code import LANES


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


def _aligned(size: int) -> Floats:
    memory = np.zeros(size + LANES, np.float32)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + size]


def padded_copy(matrix: Floats, padding: float = 0) -> Floats:
    rows, width = matrix.shape
    copy = _aligned(padded(rows) * padded(width)).reshape(padded(rows), padded(width))
    copy[rows:] = copy[:, width:] = padding
    copy[:rows, :width] = matrix
    return copy


class Arena:
    """Hands out one batch's matrices from a single block, which grows to the largest batch."""

    def __init__(self) -> None:
        self._block = _aligned(0)
        self._used = 0
        self._counting = np.arange(0, dtype=np.int32)

    def reset(self) -> None:
        self._used = 0

    def empty(self, rows: int, stride: int) -> Floats:
        start, self._used = self._used, self._used + rows * stride
        if self._used > len(self._block):
            self._block = _aligned(2 * self._used)
        return self._block[start : self._used].reshape(rows, stride)

    def zeros(self, rows: int, stride: int) -> Floats:
        matrix = self.empty(rows, stride)
        matrix.fill(0)
        return matrix

    def span(self, start: int, end: int) -> Indices:
        """The numbers start:end."""
        if end > len(self._counting):
            self._counting = np.arange(2 * end, dtype=np.int32)
        return self._counting[start:end]
