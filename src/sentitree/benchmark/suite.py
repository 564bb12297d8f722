"""The whole benchmark: what is measured, in which order, and the lines that it prints."""

import multiprocessing
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, replace
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from sentitree.benchmark.arithmetic import epoch_flops
from sentitree.benchmark.probes import Timing, Workload, run_job, sgemm_rate, time_training
from sentitree.data.splits import load_splits
from sentitree.experiment.plan import Plan
from sentitree.experiment.running import make
from sentitree.progress import note
from sentitree.settings.models import DrnnSettings, LinearSettings
from sentitree.training.machine import processor_name
from sentitree.vectors import WordVectors

_DROPOUT = 0.1  # that of the authors' program; more dropout leaves more zeros to skip
MODELS: dict[str, DrnnSettings | LinearSettings] = {
    f"DRNN {depth}×{width}": DrnnSettings(depth=depth, width=width, dropout=_DROPOUT)
    for depth, width in ((1, 50), (2, 45), (1, 340), (4, 174))
} | {"h1L d=30": LinearSettings(model="h1L", width=30)}
_ONE_SMALL_JOB = {
    "drnn": {"shapes": [[1, 50]], "depth": None, "width": None, "epochs": 1},
    "recipe": None,
}
_SPAWN = multiprocessing.get_context("spawn")
Result = TypeVar("Result")


def benchmark(preset: str | None, rounds: int) -> Iterator[str]:
    """Lines of Markdown. Each figure is a median over rounds, in which the subjects take turns."""
    config = {"preset": preset, **_ONE_SMALL_JOB}
    plan = Plan.from_config(config)
    trees, vectors = make(plan.inputs.trees), make(plan.inputs.vectors(300))
    works = {name: Workload(settings, trees, vectors) for name, settings in MODELS.items()}

    rates: list[float] = []
    samples: dict[tuple[str, bool], list[Timing]] = defaultdict(list)
    for number in range(1, rounds + 1):
        for name, work in works.items():
            note(f"round {number} of {rounds}: {name}")
            rate, blas = _apart(sgemm_rate)
            rates.append(rate)
            for twin in (False, True):
                samples[name, twin].append(_apart(time_training, replace(work, twin=twin)))

    train, rate = load_splits(trees)["train"], median(rates)
    dimension = WordVectors.load(vectors).dimension
    yield f"{processor_name()}, one thread; {len(train):,} sentences, {dimension}-d vectors."
    yield f"sgemm: {rate / 1e9:.0f} GFLOP/s ({blas}).\n"
    yield (
        "| model | GFLOP | s/epoch | of sgemm | twin s/epoch | times the twin "
        "| sentences/s | twin sentences/s | MB | twin MB |\n|---|" + "--:|" * 9
    )
    for name, settings in MODELS.items():
        ours, twin_ = (_middle(samples[name, twin]) for twin in (False, True))
        flops = epoch_flops(settings, train, dimension)
        yield (
            f"| {name} | {flops / 1e9:.1f} | {ours.epoch_seconds:.3f} "
            f"| {flops / ours.epoch_seconds / rate:.0%} | {twin_.epoch_seconds:.2f} "
            f"| {twin_.epoch_seconds / ours.epoch_seconds:.1f} | {ours.sentences_a_second:,.0f} "
            f"| {twin_.sentences_a_second:,.0f} | {ours.peak_megabytes:.0f} "
            f"| {twin_.peak_megabytes:.0f} |"
        )
    yield ""
    yield _two_jobs(works["DRNN 4×174"], rounds)
    yield _ten_times(works["DRNN 2×45"], rounds)
    yield _whole_job(config, rounds)


def _two_jobs(work: Workload, rounds: int) -> str:
    """Beside two of sgemm, which shows how much the two cores share."""
    gains, sgemm_gains = [], []
    for _ in range(rounds):
        alone = _apart(time_training, work).epoch_seconds
        gains.append(sum(alone / each.epoch_seconds for each in _together(time_training, work)))
        sgemm_gains.append(sum(rate for rate, _ in _together(sgemm_rate)) / _apart(sgemm_rate)[0])
    return (
        f"- Two jobs of 4×174 at once: {median(gains):.2f} times the throughput of one "
        f"(two of sgemm: {median(sgemm_gains):.2f})."
    )


def _ten_times(work: Workload, rounds: int) -> str:
    turns = [
        [_apart(time_training, replace(work, copies=copies)) for copies in (1, 10)]
        for _ in range(rounds)
    ]
    one, ten = (_middle(list(timings)) for timings in zip(*turns, strict=True))
    return (
        f"- Ten times the sentences, 2×45: {ten.epoch_seconds / one.epoch_seconds:.1f} times the "
        f"epoch, and {ten.peak_megabytes:.0f} MB against {one.peak_megabytes:.0f}."
    )


def _whole_job(config: dict[str, Any], rounds: int) -> str:
    seconds = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as output:
            started = time.perf_counter()
            _apart(run_job, config, Path(output))
            seconds.append(time.perf_counter() - started)
    return (
        f"- A whole job of 1×50 for one epoch, from process start to exit: {median(seconds):.1f} s."
    )


def _apart(function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, _SPAWN) as pool:
        return pool.submit(function, *arguments).result()


def _together(function: Callable[..., Result], *arguments: Any) -> list[Result]:
    with _SPAWN.Manager() as manager, ProcessPoolExecutor(2, _SPAWN) as pool:
        barrier = manager.Barrier(2)
        pair = [pool.submit(function, *arguments, barrier) for _ in range(2)]
        return [each.result() for each in pair]


def _middle(timings: list[Timing]) -> Timing:
    return Timing(*map(median, zip(*map(astuple, timings), strict=True)))
