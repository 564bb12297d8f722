"""What a run was trained on."""

import os
import platform
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

# Raise it with a change that adds numbers in another order, so that `sentitree verify` stops
# expecting older runs to repeat to the bit.
_ORDER_OF_SUMS = 1
_CHOICES_OF_INSTRUCTIONS = (
    "NUMBA_CPU_NAME",
    "NUMBA_CPU_FEATURES",
    "NUMBA_ENABLE_AVX",
    "OPENBLAS_CORETYPE",
    "ATEN_CPU_CAPABILITY",
)
# Those that only some runs compute with: the name to install, and the name to import.
_LIBRARIES = (("gensim", "gensim"), ("scikit-learn", "sklearn"), ("transformers", "transformers"))


def describe_machine(device: str) -> dict[str, str]:
    from importlib.metadata import version

    from llvmlite.binding import get_host_cpu_name

    parts = [get_host_cpu_name(), f"sums {_ORDER_OF_SUMS}"]
    parts += [
        f"{name} {version(name)}"
        for name in ("numpy", "numba", "scipy", "torch")
        if find_spec(name)
    ]
    parts += [
        f"{name}={os.environ[name]}" for name in _CHOICES_OF_INSTRUCTIONS if name in os.environ
    ]
    machine = {"processor": processor_name(), "device": device, "arithmetic": ", ".join(parts)}
    if device == "cuda":
        import torch

        machine["gpu"] = torch.cuda.get_device_name()
    return machine | {name: version(name) for name, module in _LIBRARIES if find_spec(module)}


def same_kind_of_machine(recorded: Mapping[str, str], now: Mapping[str, str]) -> bool:
    """Whether all that was recorded holds now. Then a run on the CPU repeats exactly.

    A field that an older record lacks is no reason to expect less of it.
    """
    return recorded.items() <= now.items()


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
