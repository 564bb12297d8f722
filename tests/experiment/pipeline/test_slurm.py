"""Opt in by starting pytest through one_node_slurm.sh, as docs/guides/cluster.md says."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from experiment.project import differing, trained_in
from ruamel.yaml import YAML
from support import REPOSITORY

from sentitree.nets.training.checkpoint import load_checkpoint
from sentitree.nets.training.stored import StoredModel

# The demo's own runs end too soon to be cancelled midway for certain.
LONG_RUN = {
    "name": "long",
    "model": "drnn",
    "width": 23,
    "depth": 2,
    "epochs": 300,
    "patience": 300,
}
ON_SLURM = [
    "--workflow-profile=profiles/slurm",
    "--jobs=2",  # the node claims more CPUs than it may have
    "--slurm-init-seconds-before-status-checks=3",
    "--seconds-between-status-checks=3",
]


def is_our_own_slurm():
    conf = Path(os.environ.get("SLURM_CONF", ""))
    return conf.is_file() and "ClusterName=sentitree-test" in conf.read_text()


pytestmark = pytest.mark.skipif(
    not is_our_own_slurm(), reason="opt in with tests/experiment/pipeline/one_node_slurm.sh"
)


def wait_for_epoch(project, snakemake, epoch):
    while snakemake.poll() is None:
        for checkpoint in project.path.glob("scratch/demo/*/checkpoint.safetensors"):
            if len(history := load_checkpoint(checkpoint)[0]) >= epoch:
                return history
        time.sleep(0.5)
    pytest.fail(snakemake.stdout.read())


def test_the_demo_on_slurm_survives_a_cancelled_job(project, tmp_path):
    shutil.copy(REPOSITORY / "params.yaml", project.path)
    local = project.copy(tmp_path / "local")
    demo = YAML(typ="safe").load(project / "workflow/presets/demo.yaml")
    baselines = {"models": [*demo["baselines"]["models"], LONG_RUN]}
    config = {"preset": "demo", "baselines": baselines}
    runs = project.plan(**config).steps_in("runs")
    (long_run,) = (run for run in runs if run.label.startswith("long "))
    given = ["preset=demo", f"baselines={json.dumps(baselines)}"]
    snakemake = project.start("snakemake", "all", *ON_SLURM, "--config", *given)
    done = wait_for_epoch(project, snakemake, 50)
    jobs = project.run("squeue", "--noheader", "--format=%i %k").splitlines()
    (job,) = (line.split()[0] for line in jobs if long_run.key in line)
    project.run("scancel", job)
    output, _ = snakemake.communicate()
    print(output)
    assert snakemake.returncode == 0
    assert "CANCELLED" in output
    assert trained_in(output).count(long_run.label) == 2
    history = StoredModel(project / long_run.path).history()
    assert len(history) == 300
    assert history[len(done) - 1].train_seconds == done[-1]["train_seconds"]
    local.build(figures=True, **config)
    assert differing(project.results("results/demo"), local.results("results/demo")) == []


def test_the_encoders_job_gets_its_threads(project, tiny_encoder):
    shutil.copytree(tiny_encoder, project / "tiny")
    project.set(vectors="context:tiny", drnn__vector_dimensions=4)
    output = project.run("snakemake", "subset", *ON_SLURM)
    jobs = re.findall(r"SLURM jobid (\d+)", output)
    shown = [project.run("squeue", "--states=all", "-h", "--format=%C", "-j", job) for job in jobs]
    assert list(map(int, shown)) == [1, 8]  # the trees, and then the encoder
