"""The whole benchmark: what is measured, in which order, and the lines that it prints."""

import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.registry import model_settings
from sentitree.experiment.benchmark.flops import epoch_flops
from sentitree.experiment.benchmark.timing import Timing, time_epochs, time_job, time_sgemm
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.vectors import WordVectors
from sentitree.nets.engine.target import FEATURES
from sentitree.nets.training.machine import processor_name

# The dropout rate is that of the authors' program. More dropout leaves more zeros to skip.
MODELS = {
    f"{depth}x{width}": model_settings("drnn", {"depth": depth, "width": width, "dropout": 0.1})
    for depth, width in ((1, 50), (2, 45), (1, 340), (4, 174))
} | {name: model_settings(name, {}) for name in ("h1L", "treelstm", "rntn", "mvrnn", "vecavg")}
SUBJECTS = [*MODELS, "two-jobs", "ten-times", "job"]
_JOBS = ("1x50", 1), ("1x50", 20), ("treelstm", 1)  # and their epochs
_OPENBLAS_KERNELS = {"avx512": "SkylakeX", "avx2": "Haswell"}  # the widest first
_AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt,+f16c,+movbe",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
_SPAWN = multiprocessing.get_context("spawn")
Result = TypeVar("Result")


def benchmark(
    preset: str | None, rounds: int, only: Sequence[str], isa: str | None, with_torch: bool
) -> Iterator[str]:
    """Lines of Markdown. Each figure is a median over rounds, in which the subjects take turns."""
    chosen, environment = _subjects(only), environment_for(isa, FEATURES)
    plan = Plan(preset)
    if (subset := plan.inputs.vectors.vectors(plan.inputs.trees, 300)) is None:
        raise InputError("the benchmark needs pretrained vectors, but `vectors` is none")
    trees, vectors = make(plan.inputs.trees), make(subset)
    os.environ.update(environment)

    samples: dict[tuple[str, bool], list[Timing]] = defaultdict(list)
    models = [name for name in MODELS if name in chosen]
    for number in range(1, rounds + 1):
        for name in models:
            note(f"round {number} of {rounds}: {name}")
            for in_torch in (False, True) if with_torch else (False,):
                timing = _in_new_process(time_epochs, MODELS[name], trees, vectors, in_torch)
                samples[name, in_torch].append(timing)

    train, dimension = load_splits(trees)["train"], WordVectors.load(vectors).dimension
    rate, blas = _in_new_process(time_sgemm)
    rate = median([rate, *(each.sgemm_rate for timings in samples.values() for each in timings)])
    yield f"{processor_name()}, one thread; {len(train):,} sentences, {dimension}-d vectors."
    yield f"sgemm: {rate / 1e9:.0f} GFLOP/s ({blas}).\n"
    if models:
        yield "| model | backend | GFLOP | s/epoch | of sgemm | sentences/s | MB |"
        yield "|---|---|" + "--:|" * 5
        for (name, in_torch), timings in samples.items():
            seconds, sentences, megabytes, _ = _median(timings)
            flops = epoch_flops(MODELS[name], train, dimension)
            yield (
                f"| {name} | {'torch' if in_torch else 'kernel'} | {flops / 1e9:.1f} "
                f"| {seconds:.3f} | {flops / seconds / rate:.0%} | {sentences:,.0f} "
                f"| {megabytes:.0f} |"
            )
        yield ""
    if "job" in chosen:
        yield from _whole_jobs(trees, vectors, rounds)
        yield ""
    if "two-jobs" in chosen:
        gain = median(_gain_of_two_jobs(trees, vectors) for _ in range(rounds))
        yield f"- Two jobs of 4×174 at once: {gain:.2f} times the throughput of one."
    if "ten-times" in chosen:
        yield _ten_times(trees, vectors, rounds)


def environment_for(isa: str | None, features: str) -> dict[str, str]:
    """Holds the kernel, sgemm and torch to the same instructions. None is the widest there are."""
    present = [name for name in _OPENBLAS_KERNELS if f"+{name}" in features]
    if isa is not None and isa not in present:
        raise InputError(f"this processor has no {isa}; leave out --isa")
    if not present:
        return {}
    narrowed = {} if isa in (None, present[0]) else _AVX2
    return {"OPENBLAS_CORETYPE": _OPENBLAS_KERNELS[isa or present[0]], **narrowed}


def _subjects(only: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in SUBJECTS}
    asked = [name.strip().replace("×", "x") for names in only for name in names.split(",")]
    for name in asked:
        if name.lower() not in known:
            raise InputError(f"--only {name}: the benchmark has {', '.join(SUBJECTS)}")
    return [known[name.lower()] for name in asked] or SUBJECTS


def _gain_of_two_jobs(trees: Path, vectors: Path) -> float:
    work = MODELS["4x174"], trees, vectors, False
    alone = _in_new_process(time_epochs, *work)
    with _SPAWN.Manager() as manager, ProcessPoolExecutor(2, _SPAWN) as pool:
        barrier = manager.Barrier(2)
        pair = [pool.submit(time_epochs, *work, barrier) for _ in range(2)]
        return sum(alone.epoch_seconds / job.result().epoch_seconds for job in pair)


def _ten_times(trees: Path, vectors: Path, rounds: int) -> str:
    banks = load_splits(trees)
    splits = {name: list(map(bank.tree, range(len(bank)))) for name, bank in banks.items()}
    with TemporaryDirectory() as work:
        more = Path(work, "trees")
        save_splits(more, splits | {"train": 10 * splits["train"]}, banks["train"].classes)
        timings = [
            _in_new_process(time_epochs, MODELS["2x45"], each, vectors)
            for each in rounds * [trees, more]
        ]
    one, ten = _median(timings[::2]), _median(timings[1::2])
    return (
        f"- Ten times the sentences, 2×45: {ten.epoch_seconds / one.epoch_seconds:.1f} times the "
        f"epoch, and {ten.peak_megabytes:.0f} MB against {one.peak_megabytes:.0f}."
    )


def _whole_jobs(trees: Path, vectors: Path, rounds: int) -> list[str]:
    lines = ["| a whole job | epochs | s | s training | s outside training |", "|---|" + "--:|" * 4]
    for name, epochs in _JOBS:
        settings = MODELS[name].model_copy(update={"epochs": epochs, "patience": None})
        if epochs == 1:
            time_job(settings, trees, vectors)  # which may have to compile
        times = [time_job(settings, trees, vectors) for _ in range(rounds)]
        whole, training = map(median, zip(*times, strict=True))
        lines += [f"| {name} | {epochs} | {whole:.2f} | {training:.2f} | {whole - training:.2f} |"]
    return lines


def _in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, _SPAWN) as pool:
        return pool.submit(function, *arguments).result()


def _median(timings: list[Timing]) -> Timing:
    return Timing(*map(median, zip(*timings, strict=True)))
