import re
import shlex
import shutil
import threading
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from experiment.project import differing, trained_in
from support import REPOSITORY, invoke

from sentitree.core.errors import InputError
from sentitree.experiment.pipeline.jobs import lock_pipeline
from sentitree.experiment.pipeline.publishing import is_published, publish
from sentitree.experiment.planning.steps import with_needs
from sentitree.experiment.stages import TARGETS


def test_the_winner_on_dev_gets_the_second_seed(built, first_output):
    runs = built.table("runs")
    first_seeds = [run for run in runs if run["seed"] == "1"]
    winner = max(first_seeds, key=lambda run: float(run["dev_root"]))
    assert [float(run["dropout"]) for run in first_seeds] == [0, 0.2]
    assert [run["dropout"] for run in runs if run["seed"] == "2"] == [winner["dropout"]]
    assert {run["run"] for run in runs} == set(built.stored_runs())
    assert len(trained_in(first_output)) == 3
    assert (built / "results/report.html").is_file()
    assert (built / "results/model/vectors/manifest.json").is_file()


def test_the_pipeline_begins_by_saying_what_it_will_train(first_output):
    assert 0 < first_output.find("3 runs to train") < first_output.find("Training ")


def test_the_terminal_gets_no_lists_of_files(first_output):
    assert "manifest.json" not in first_output
    assert "The results are in results" in first_output


def test_a_second_run_does_nothing_whatever_the_file_times(built):
    for name in ("params.yaml", "data/train.txt", "Snakefile"):
        (built / name).touch()
    for manifest in built.path.glob("store/trees/*/manifest.json"):
        manifest.touch()
    output = built.run("snakemake")
    assert "Nothing to be done" in output and "to train" not in output


@pytest.mark.slow
def test_a_deleted_run_comes_back_with_the_same_tables(built):
    before = built.results()
    lost = next(run for run in built.table("runs") if run["seed"] == "1")
    for folder in (f"store/runs/{lost['run']}", "store/reports", "scratch", "results"):
        shutil.rmtree(built / folder)
    assert len(trained_in(built.run("snakemake"))) == 1
    assert differing(built.results(), before) == []


def test_edited_tables_are_put_right_the_users_files_stay_and_old_logs_go(built):
    before = built.results()
    (built / "results/tables/runs.csv").write_text("edited")
    (built / "results/tables/mine.csv").write_text("the user's")
    (built / "results/.README.md.swp").write_text("an editor's")
    (built / "results/README.md").unlink()
    (built / f"logs/{'0' * 16}.log").touch()
    with chdir(built.path):
        plan = built.plan()
        assert all(step.is_done for step in plan.wanted) and not is_published(plan)
        publish(plan)
    assert differing(built.results(), before) == ["tables/mine.csv"]
    assert (built / "results/.README.md.swp").exists()
    assert not (built / f"logs/{'0' * 16}.log").exists()


def test_file_names_and_overrides_with_shell_characters_reach_the_jobs(project):
    name = "data/a {b} $(c) 'd' \"e\" $HOME.txt"
    (project / "data/train.txt").rename(project / name)
    override = "data={train: '" + name.replace("'", "''") + "', test: null}"
    project.run("snakemake", "binarize", "--config", override, "parser=null")
    (trees,) = project.path.glob("store/trees/*")
    assert (trees / "train.txt").read_text() == (project / name).read_text()
    assert not (trees / "test.txt").exists()


def test_the_printed_command_runs_by_hand_and_only_under_its_own_key(built):
    run = built / "store/runs" / built.table("runs")[0]["run"]
    weights = (run / "weights.safetensors").read_bytes()
    for folder in (run, built / "scratch"):
        shutil.rmtree(folder)
    printed = built.run("snakemake", "train", "-n", "-p")
    (command,) = re.findall(r"sentitree stage train .*?(?= 2>&1)", printed)
    (built / "params.yaml").unlink()  # a job needs no plan

    changed = command.replace('"epochs":3', '"epochs":2')
    for words, message in [(changed, "have the key"), (f"{command} -o data", "data is in use")]:
        with chdir(built.path), pytest.raises(InputError, match=message):
            invoke(*shlex.split(words)[1:])
    built.run("bash", "-c", command)
    assert (run / "weights.safetensors").read_bytes() == weights


def test_a_mistake_in_params_stops_before_any_job(project):
    output = project.set(drnn__dropuot=[0]).run("snakemake", status=2)
    assert "error: params.yaml: drnn.dropuot is not a setting; did you mean drnn.dropout?" in output
    assert not (project / "store").exists()


def test_a_second_pipeline_is_refused_but_may_look(built):
    with chdir(built.path), lock_pipeline():
        assert "a pipeline is already running" in built.run("snakemake", status=2)
        with pytest.raises(InputError, match="already running"):
            invoke("prune", "--remove")
        assert "Nothing to be done" in built.run("snakemake", "-n")


@pytest.mark.slow  # `make lint` runs it too
def test_the_rules_pass_the_linter(project):
    assert "good condition" in project.run("snakemake", "--lint")


@pytest.fixture
def missing_file_url():
    class NotFound(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), NotFound) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/trees.zip"
        server.shutdown()


@pytest.mark.slow
def test_a_failed_download_names_file_url_and_folder(project, missing_file_url):
    remote = {"file": "treebank.zip", "urls": [missing_file_url], "sha256": "a" * 64}
    project.set(data={"train": "sst"}, downloads={"folders": ["by hand"], "files": {"sst": remote}})
    project.environment["no_proxy"] = "127.0.0.1"
    output = project.run("snakemake", status=1)
    message = output[output.index("error:") : output.index("Error in rule")]
    assert all(part in message for part in ("treebank.zip", missing_file_url, "by hand"))
    assert not list(project.path.glob("store/**/manifest.json"))


@pytest.mark.parametrize(("preset", "vectors"), [(None, "roberta"), ("paper", "word2vec")])
def test_both_papers_are_planned_in_full(project, preset, vectors):
    shutil.copy(REPOSITORY / "params.yaml", project.path)
    steps = with_needs(project.plan(preset=preset).wanted)
    jobs = [f"{step.stage.target} {step.label}" for step in steps]
    assert any(job.startswith("download") and vectors in job for job in jobs)
    for depth, width in [(1, 50), (2, 45), (3, 40), (1, 340), (2, 242), (3, 200), (4, 174)]:
        for rate in (0, 0.1, 0.3, 0.5):
            assert f"train drnn depth={depth} width={width} dropout={rate} seed=1" in jobs
    models = {job.split()[1] for job in jobs}
    assert {"h1Lh1", "h1nLh1", "h2nLh1", "h2Lh1", "h1L", "h1nL", "rntn", "binb"} <= models
    assert not (project / "store").exists()


@pytest.mark.parametrize("preset", [None, "demo", "quick"])
def test_a_new_plan_knows_by_key_every_step_that_a_rule_can_ask_for(project, preset):
    shutil.copy(REPOSITORY / "params.yaml", project.path)
    plan = project.plan(preset=preset)
    known = set(plan.steps.by_key)
    asked = [*plan.wanted, *(step for folder in TARGETS.values() for step in plan.steps_in(folder))]
    assert {step.key for step in with_needs(asked)} <= known


@pytest.mark.slow
@pytest.mark.parametrize(("device", "asking"), [("cpu", set()), ("cuda", {"train_run"})])
def test_jobs_on_cuda_ask_for_a_gpu(project, device, asking):
    with (project / "Snakefile").open("a") as rules:  # a rule with a message lists no resources
        rules.write("\nfor each in workflow.rules:\n    each.message = None\n")
    output = project.run("snakemake", "train", "-n", "--config", f"device={device}")
    jobs = re.findall(r"^rule (\w+):.*?resources: ([^\n]*)", output, re.M | re.S)
    assert "train_run" in dict(jobs)
    assert {rule for rule, resources in jobs if "gpu=1" in resources} == asking
