"""The processor that numba compiles for, which its environment variables can change."""

from typing import Any

from llvmlite import binding
from numba.core import codegen, config

_config: Any = config
CPU = binding.get_host_cpu_name() if _config.CPU_NAME is None else _config.CPU_NAME
FEATURES = codegen.get_host_cpu_features() if _config.CPU_FEATURES is None else _config.CPU_FEATURES
HAS_AVX512 = "+avx512f" in FEATURES.split(",")


def machine() -> binding.TargetMachine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(CPU, FEATURES, opt=2, jit=True)
