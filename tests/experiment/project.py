"""A temporary copy of the pipeline with a tiny params.yaml, and the ways to run it."""

import csv
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, nullcontext
from pathlib import Path
from unittest.mock import patch

from ruamel.yaml import YAML
from support import REPOSITORY

from sentitree.experiment.pipeline.publishing import publish
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make
from sentitree.inputs.trees.demo import write_demo_corpus
from sentitree.nets.training.stored import StoredModel

TINY = """\
vectors: data/vectors.txt
data: {train: data/train.txt, dev: data/dev.txt, test: data/test.txt}
parser: null
analyses: null
drnn: {shapes: [[1, 4]], dropout: [0, 0.2], seeds: 2, choosing_seeds: 1, epochs: 3, step: 0.1}
"""
_FILES = ("Snakefile", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore")
_FOLDERS = ("profiles", "workflow/claims", "workflow/presets", "workflow/rules")
_TIMED = {"timing", "accuracy_by_time"}


class Project:
    def __init__(self, path):
        self.path = path
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_NO_ANALYTICS": "1",
            "DVC_SITE_CACHE_DIR": str(path.parent / "dvc-site-cache"),
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
        }

    @classmethod
    def create(cls, path):
        for name in _FOLDERS:
            shutil.copytree(REPOSITORY / name, path / name)
        (path / ".dvc").mkdir()
        for name in _FILES:
            shutil.copyfile(REPOSITORY / name, path / name)
        (path / "params.yaml").write_text(TINY)
        write_demo_corpus(path / "data", 60)
        return cls(path)

    def copy(self, path, leaving_out=()):
        ignored = shutil.ignore_patterns(*leaving_out)
        return Project(shutil.copytree(self.path, path, symlinks=True, ignore=ignored))

    def unbuilt_copy(self, path):
        return self.copy(path, ("store", "scratch", "results", "logs", ".snakemake"))

    def __truediv__(self, name):
        return self.path / name

    def set(self, **settings):
        """Change params.yaml: `drnn__epochs=5` sets drnn.epochs."""
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        for name, value in settings.items():
            *sections, key = name.split("__")
            (params[sections[0]] if sections else params)[key] = value
        yaml.dump(params, self / "params.yaml")
        return self

    def start(self, *command, **options):
        """The command in a process group of its own, as a terminal would start it."""
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.path,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            process_group=0,
            **options,
        )

    def run(self, *command, status=0, **options):
        """All that the command printed, which must hold no traceback."""
        process = self.start(*command, **options)
        output, _ = process.communicate()
        assert process.returncode == status, output
        assert "Traceback" not in output, output
        return output

    def plan(self, **config):
        with chdir(self.path):
            return Plan.from_config(config)

    def best_run(self, **config):
        with chdir(self.path):
            return StoredModel(self / Plan.from_config(config).exported.path)

    def build(self, report=True, figures=False, **config):
        """Without Snakemake and, as they take most of the time, without figures."""
        drawing = patch("sentitree.experiment.report.build.draw_figures", lambda *_: {})
        with chdir(self.path), nullcontext() if figures else drawing:
            return build_in_one_process(config, report)

    def stored_runs(self, store="store"):
        """When each run was written, by key."""
        manifests = (self / store).glob("runs/[0-9a-f]*/manifest.json")
        return {file.parent.name: file.stat().st_mtime_ns for file in manifests}

    def results(self, folder="results"):
        """The published files that hold no times."""
        root = self / folder
        files = [*root.glob("tables/*"), *root.glob("figures/*"), root / "metrics.json"]
        files += [root / "README.md", *root.glob("model/**/*.safetensors")]
        return {str(f.relative_to(root)): f.read_bytes() for f in files if f.stem not in _TIMED}

    def tables(self):
        return {file.name: file.read_bytes() for file in self.path.glob("results/tables/*")}

    def table(self, name, folder="results"):
        with (self / f"{folder}/tables/{name}.csv").open(newline="", encoding="utf-8") as stream:
            return list(csv.DictReader(stream))

    def cloned(self, path):
        """As git would hand it over."""
        ignored = ("store", "scratch", "logs", ".snakemake", "model", "weights", "private")
        return self.copy(path, ignored)

    def record(self, seed):
        key = next(run["run"] for run in self.table("runs") if run["seed"] == str(seed))
        return self / f"results/records/{key}.json.gz"


def edit_record(record, change):
    content = json.loads(gzip.decompress(record.read_bytes()))
    change(content)
    record.write_bytes(gzip.compress(json.dumps(content).encode()))


def build_in_one_process(config, report=True):
    """Run the plan's missing steps without Snakemake. Returns the runs that were trained."""
    trained = []
    while True:
        plan = Plan.from_config(config)
        for step in plan.awaited or plan.wanted * report:
            trained += [step.label] * (step.stage.verb == "train" and not step.is_done)
            make(step)
        if not plan.awaited:
            break
    if report:
        publish(plan)
    return trained


def jobs_in(output):
    return re.findall(r"^Job \d+: (.*)", output, re.MULTILINE)


def trained_in(output):
    return sorted(job.removeprefix("Training ") for job in jobs_in(output) if "seed=" in job)


def differing(ours, theirs):
    return sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
