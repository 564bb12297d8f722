"""From a device to its `Ops`. Torch is imported only where it is needed."""

from sentitree.engine.kernel import KernelOps
from sentitree.engine.ops import Ops


def create_ops(device: str) -> Ops:
    if device == "cpu":
        return KernelOps()
    from sentitree.engine.twin import TorchOps

    return TorchOps(device)
