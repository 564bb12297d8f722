"""After a fault, the same command goes on, and ends as a run left alone."""

import os
import random
import resource
import signal
import time
from contextlib import suppress

import numpy as np
import pytest
from experiment.project import differing, jobs_in
from safetensors import SafetensorError
from safetensors.numpy import save_file

from sentitree.core.store.folders import write_folder
from sentitree.nets.training.checkpoint import load_checkpoint

KILLS = int(os.environ.get("SENTITREE_TEST_KILLS", 3))
FAULTS = {
    "SIGKILL": lambda pid: os.killpg(pid, signal.SIGKILL),
    "Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT),
    "SIGKILL of Snakemake alone": lambda pid: os.kill(pid, signal.SIGKILL),  # its jobs run on
}


def start_snakemake(project):
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    return project.start(
        "snakemake", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )


@pytest.mark.slow
def test_kills_at_random_moments_change_no_result(project, tmp_path):
    """SENTITREE_TEST_KILLS sets their number. From ten on, all six stages take part."""
    project.set(drnn__epochs=60, drnn__patience=None)
    if KILLS >= 10:
        project.set(data={"train": "demo", "demo_sentences": 60}, vectors="demo", analyses={})
        project.set(parser={"width": 8, "epochs": 10})
    alone = project.copy(tmp_path / "alone")
    alone.build(figures=True)
    rng, kills = random.Random(1), 0
    while kills < KILLS:
        killed = project.copy(tmp_path / f"from kill {kills}")
        finished = {}
        while kills < KILLS and not (killed / "store/reports/exported").exists():
            fault = list(FAULTS)[kills % len(FAULTS)]
            process, jobs, wanted = start_snakemake(killed), [], rng.choice([1, 2, 3])
            while len(jobs) < wanted and (line := process.stdout.readline()):
                jobs += jobs_in(line)
            time.sleep(rng.uniform(0, 4))
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    FAULTS[fault](process.pid)
                kills += 1
                print(f"{kills}. {fault}, after the start of {jobs[-1]}", flush=True)
            process.wait()
            process.stdout.close()
            assert finished.items() <= killed.stored_runs().items()
            finished = finished | killed.stored_runs()
        killed.run("snakemake")
        assert differing(killed.results(), alone.results()) == []


def test_a_killed_run_goes_on_from_its_checkpoint(built, tmp_path):
    built.set(drnn={"shapes": [[1, 5]], "dropout": 0.2, "epochs": 150, "patience": None})
    old = set(built.path.glob("scratch/*/checkpoint.safetensors"))
    process = start_snakemake(built)
    while not (new := set(built.path.glob("scratch/*/checkpoint.safetensors")) - old):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    FAULTS["SIGKILL"](process.pid)
    process.communicate()
    done, _ = load_checkpoint(new.pop())
    assert len(done) < 150

    built.build(report=False)
    alone = built.unbuilt_copy(tmp_path / "alone")
    alone.build(report=False)
    resumed, whole = built.best_run(), alone.best_run()
    assert resumed.history()[len(done) - 1].train_seconds == done[-1]["train_seconds"]
    assert [e.loss for e in resumed.history()] == [e.loss for e in whole.history()]
    for name in ("weights.safetensors", "predictions.safetensors", "model.json"):
        assert resumed.folder.file(name).read_bytes() == whole.folder.file(name).read_bytes()


@pytest.mark.slow
def test_a_disk_that_fills_is_reported_and_loses_nothing(built, tmp_path):
    """A limit on the size of files stands in for the disk. The report is past it."""
    full = built.unbuilt_copy(tmp_path / "full")
    full.build(report=False)
    runs = full.stored_runs()
    full.environment["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would keep half of a .pyc

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert "error: File too large" in full.run("snakemake", status=1, preexec_fn=limit)
    assert not (full / full.plan().report.path).exists()  # the records are small enough
    full.run("snakemake")
    assert full.stored_runs() == runs
    assert differing(full.results(), built.results()) == []


def test_a_failure_to_write_weights_is_an_ordinary_system_error(tmp_path):
    arrays = {"weights": np.zeros(3)}
    with pytest.raises(SafetensorError):
        save_file(arrays, tmp_path / "absent/weights")
    with pytest.raises(OSError, match="model"), write_folder(tmp_path / "model", "model") as new:
        save_file(arrays, new / "absent/weights")
    assert list(tmp_path.iterdir()) == []
