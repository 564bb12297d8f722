"""Jobs as a cluster runs them: each in a Snakemake of its own, which builds its own graph."""

import re
import shutil
from contextlib import chdir
from unittest.mock import patch

import pytest
from experiment.project import trained_in
from support import REPOSITORY

from sentitree.experiment import stages
from sentitree.experiment.pipeline.session import Session
from sentitree.experiment.planning.steps import with_needs

RULES = {
    "download": "fetch",
    "parser": "train_parser",
    "binarize": "binarize_trees",
    "subset": "subset_vectors",
    "train": "train_run",
}


def run_as_a_job(project, rule, key, *config):
    """With the options that Snakemake's executors give a job."""
    return project.run(
        *("snakemake", "--target-jobs", f"{rule}:key={key}", "--allowed-rules", rule, "--force"),
        *("--mode", "remote", "--cores", "1", "--no-hooks", "--workflow-profile", "none"),
        *("--nolock", "--ignore-incomplete", "--scheduler", "greedy", "--config", *config),
    )


def test_the_demos_first_jobs_run_each_in_its_own_snakemake(project):
    shutil.copy(REPOSITORY / "params.yaml", project.path)
    run = project.plan(preset="demo", data={"demo_sentences": 60}).first_runs()[0]
    steps = with_needs([run])
    assert [step.stage.target for step in steps] == ["download", "binarize", "subset", "train"]
    for step in steps:
        rule = RULES[step.stage.target]
        run_as_a_job(project, rule, step.key, "preset=demo", "data={demo_sentences: 60}")
        assert (project / step.output).exists()


def test_a_path_alone_tells_which_rule_makes_it(project):
    with (project / "Snakefile").open("a") as rules:
        rules.write(
            "\nfor stage in stages.STAGES:\n"
            "    path = f'store/{stage.folder}/{stage.key_prefix:0<16}/manifest.json'\n"
            "    print('made:', stage.verb, *(r for r in workflow.rules if r.is_producer(path)))\n"
        )
    lines = re.findall(r"^made: (.*)", project.run("snakemake", "--list-rules"), re.M)
    found = {verb: rules for verb, *rules in map(str.split, lines)}
    reports = {
        "analyses": "analyse",
        "parser-table": "score_parser",
        "collect": "collect",
        "report": "summarize",
    }
    for stage in stages.STAGES:
        assert found[stage.verb] == [reports.get(stage.verb) or RULES[stage.target]]


@pytest.mark.slow
def test_a_job_that_the_plan_no_longer_has_says_why(project):
    output = project.run("snakemake", f"store/runs/{'0' * 16}/manifest.json", status=2)
    assert "changed while the pipeline ran" in output and trained_in(output) == []


def test_a_job_plans_with_what_its_target_added_to_the_config(project):
    with chdir(project.path), patch.dict("os.environ"):
        Session({}, is_main=True, is_dry_run=True).configure(records="reuse")
        assert Session({}, is_main=False, is_dry_run=False).plan.params.records == "reuse"
        assert Session({}, is_main=True, is_dry_run=True).plan.params.records == "train"
