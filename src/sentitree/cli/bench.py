"""`sentitree bench`."""

import os
from typing import Annotated

import typer

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def bench(
    rounds: Annotated[int, typer.Option(min=1, help="How often each subject is timed.")] = 3,
    preset: Annotated[str | None, typer.Option(help="Use this preset's data and vectors.")] = None,
) -> None:
    """Time the kernel against the machine's sgemm rate and the plain torch twin, on one thread.

    Run it in the pipeline's folder, on an idle machine.
    """
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    from sentitree.benchmark.suite import benchmark

    for line in benchmark(preset, rounds):
        print(line, flush=True)
