"""`sentitree status`, and the estimate that a pipeline begins with."""

import re
import shutil
from contextlib import chdir
from statistics import median

import pytest
from experiment.project import edit_record
from support import REPOSITORY

from sentitree.experiment.pipeline.jobs import lock_pipeline
from sentitree.experiment.pipeline.status import Status, duration
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import job_lock, make
from sentitree.nets.training.stored import StoredModel


def counts(output, stage):
    """Done, running and left."""
    return tuple(map(int, re.search(rf"^{stage} +(\d+) +(\d+) +(\d+)", output, re.M).groups()))


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_before_a_start_it_counts_the_jobs_that_then_run_and_writes_nothing(project, built, run):
    before = files_in(project.path)
    with chdir(project.path):
        first = run("status", "--cores", 3)
    assert files_in(project.path) == before
    with chdir(built.path):
        last = run("status")
    assert counts(first, "train") == (0, 0, len(built.stored_runs()))  # with the winner's seed
    for stage in ("binarize", "subset", "train"):
        assert counts(first, stage) == counts(last, stage)[::-1]
    assert "3 runs to train, which will take an unknown time" in first
    assert last.endswith("No run is left to train.\n")


def test_a_job_runs_while_its_lock_is_held_and_the_pipelines_lock_is_left_alone(project, run):
    with chdir(project.path):
        done, running = Plan().steps_in("runs")
        make(done)
        with lock_pipeline(), job_lock(running.key):
            during = run("status")
        after = run("status")  # as after a kill, which leaves the lock's file
    assert counts(during, "train") == (1, 1, 1)
    assert f"Running: train {running.label}\n" in during
    assert "2 runs to train: about" in during  # by the run of their shape that is finished
    assert counts(after, "train") == (1, 0, 2) and "Running" not in after


def test_records_give_the_seconds_and_finished_runs_scale_them(built, tmp_path):
    def took(seconds):
        return lambda record: record.update(
            history=[record["history"][0] | {"train_seconds": seconds}]
        )

    clone = built.cloned(tmp_path / "clone")
    for record, seconds in [(clone.record(seed=1), 3000), (clone.record(seed=2), 600)]:
        edit_record(record, took(seconds))
    with chdir(clone.path):
        first, second = (Plan(guess=True).steps.by_key[clone.record(n).name[:16]] for n in (1, 2))
        assert "about 55 min on 8 cores. By model: 3 of 1×4. This is a" in Status({}, 8).summary()
        assert "about 66 min on 1 core." in Status({}, 1).summary()
        here = median(epoch.train_seconds for epoch in StoredModel(make(first)).history())
        expected = {run.key: seconds for run, seconds in Status({}, 1).expected_seconds().items()}
        assert expected[second.key] == pytest.approx(3 + 1.1 * here / 5)


def test_the_estimate_follows_the_epochs_and_scales_a_new_shape(built, tmp_path):
    def in_100_seconds_an_epoch(record):
        for epoch in record.get("history", ()):
            epoch["train_seconds"] = 100

    clone = built.cloned(tmp_path / "clone")
    for record in clone.path.glob("results/records/*"):
        edit_record(record, in_100_seconds_an_epoch)

    def training_seconds(**drnn):
        status = Status({"records": "reuse", "drnn": drnn}, 1)
        (seconds,) = set(status.expected_seconds().values())
        return (seconds - 3) / 1.1

    with chdir(clone.path):
        assert [training_seconds(epochs=n) for n in (1, 5)] == pytest.approx([100, 500])
        assert training_seconds(epochs=500, patience=None) == pytest.approx(50_000)
        assert training_seconds(epochs=500, patience=10) == pytest.approx(1300)
        assert training_seconds(shapes=[[3, 8]]) == pytest.approx(3 * 100 * 3 * 2**1.3)
        other = Status({"records": "reuse", "baselines": {"models": ["rnn"]}}, 1).summary()
        assert other.startswith("1 run to train, which will take an unknown time")


def test_it_counts_a_run_that_is_trained_for_its_weights_and_names_the_downloads(tmp_path):
    for name in ("results/records", "workflow/claims", "workflow/presets"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    shutil.copy(REPOSITORY / "params.yaml", tmp_path)
    with chdir(tmp_path):
        assert Status({"records": "reuse"}, 1).summary() == "No run is left to train."
        summary = Status({"records": "reuse", "analyses": {"queries": ["a joy"]}}, 1).summary()
    assert summary.startswith("1 run to train: about ")
    assert "By model: 1 of 3×200. Beyond that time, it fetches sst, fetches hf:" in summary


def test_the_dry_run_ends_with_the_estimate_that_status_gives(built, run):
    built.set(drnn__epochs=4)
    with chdir(built.path):
        summary = run("status", "--cores", 1).splitlines()[-1]
    assert ": about " in summary
    assert built.run("snakemake", "all", "-n", "--cores", 1).splitlines()[-1] == summary


def test_records_count_as_done_only_where_they_are_reused(built, run):
    shutil.rmtree(built / "store")
    with chdir(built.path):
        assert counts(run("status"), "train") == (0, 0, 3)
        assert counts(run("status", "--reuse"), "train") == (3, 0, 0)
        built.record(seed=2).write_text("damaged")
        assert counts(run("status", "--reuse"), "train") == (2, 0, 1)


def test_a_study_on_record_has_no_run_left_where_one_seed_would_choose_otherwise(project, run):
    sweep = {"model": "h1L", "width": [2, 3, 4, 5, 6], "epochs": 2, "step": 0.3}
    project.set(drnn=None, linear={"sweeps": [sweep], "seeds": 4, "choosing_seeds": 3})
    trained = project.build()
    rows = [row for row in project.table("linear_sweeps") if row["first_seed_dev_all"]]
    assert max(rows, key=lambda row: float(row["first_seed_dev_all"]))["chosen"] == "no"
    shutil.rmtree(project / "store")
    with chdir(project.path):
        assert counts(run("status", "--reuse"), "train") == (len(trained), 0, 0)


def test_durations_are_rounded_as_befits_an_estimate():
    spelled = map(duration, (0.2, 75, 200, 3000, 9000, 400_000))
    assert list(spelled) == ["1 s", "75 s", "3.3 min", "50 min", "2.5 hours", "4.6 days"]
