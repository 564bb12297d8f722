"""With real DVC and Snakemake. Each start of either takes seconds, so these tests are slow."""

import json
import os
import random
import re
import shutil

import pytest
from experiment.project import Project, differing, jobs_in, trained_in
from support import REPOSITORY, copy_package, invoke, sentitree

from sentitree.core.errors import InputError
from sentitree.inputs.trees.brackets import read_trees

DEMO = {"vectors": "demo", "data": {"train": "demo", "demo_sentences": 60}, "parser": None}
NETS = {"shapes": [[1, 4]], "dropout": [0, 0.2], "seeds": 2, "choosing_seeds": 1, "epochs": 3}
MOVES = int(os.environ.get("SENTITREE_TEST_MOVES", 14))


def commit(project):
    project.run("git", "add", "-A")
    project.run("git", "commit", "--allow-empty", "-m", "Run the pipeline")


def stages_run(output):
    return re.findall(r"^Running stage '(\w+)'", output, re.M)


def changes(project):
    return project.run("git", "status", "--porcelain")


def clone_of(project, path):
    project.run("git", "clone", ".", path)
    return Project(path)


def snakemakes_started(output):
    return output.count("Building DAG of jobs")


def exported_key(project):
    """The run that results/model holds, by its weights, or None where it holds none."""
    if not (weights := project / "results/model/weights.safetensors").exists():
        return None
    stored = project.path.glob("store/runs/*/weights.safetensors")
    return next(file.parent.name for file in stored if file.read_bytes() == weights.read_bytes())


def best_in_tables(project):
    return max(project.table("runs"), key=lambda run: float(run["dev_root"]))["run"]


@pytest.fixture(scope="module")
def _first_repro(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dvc") / "it's a dir")
    invoke("init", project.path)
    project.set(**DEMO, drnn=NETS | {"step": 0.1}, linear=None, baselines=None, recipe=None)
    output = project.run("dvc", "repro")
    assert len(trained_in(output)) == 3 and "WARNING" not in output
    commit(project)
    return project


@pytest.fixture
def repository(_first_repro, tmp_path):
    """A project from `init`, committed after its first `dvc repro`."""
    return _first_repro.copy(tmp_path / "it's a dir")


@pytest.fixture
def published(repository, tmp_path):
    """A fresh clone of a study that is committed without weights, as this repository's is."""
    author = clone_of(repository, tmp_path / "author")
    author.run("git", "rm", "-r", "results/model.dvc", "results/weights")
    copy_package(author / "src/sentitree")
    shutil.copytree(REPOSITORY / "workflow/rules", author / "workflow/rules")
    shutil.copy(REPOSITORY / "Snakefile", author.path)
    assert trained_in(author.run("dvc", "repro")) == []
    commit(author)
    return clone_of(author, tmp_path / "clone")


@pytest.mark.slow
def test_in_a_clone_a_change_trains_only_its_runs_and_undoing_it_trains_nothing(published):
    published.run("dvc", "repro", "--dry")
    published.run("dvc", "checkout")
    published.run("dvc", "pull")
    assert stages_run(published.run("dvc", "repro")) == ["plan", "finish"]
    assert changes(published) == ""
    assert "snakemake model" in (published / "results/model/README.md").read_text()
    assert list(json.loads(published.run("dvc", "status", "--json"))) == ["plan", "finish"]
    before, old = published.tables(), published.table("runs")

    output = published.set(drnn__shapes=[[1, 4], [2, 3]]).run("dvc", "repro")
    assert stages_run(output) == ["plan", "train", "aggregate", "finish"]
    assert [label.split()[1] for label in trained_in(output) if "depth=1" not in label] == [
        "depth=2"
    ] * 3
    assert all(row in published.table("runs") for row in old)
    assert "drnn.shapes" in published.run("dvc", "params", "diff")
    assert "2×3" in published.run("dvc", "metrics", "diff")

    output = published.set(drnn__shapes=[[1, 4]]).run("dvc", "repro")
    assert trained_in(output) == [] and snakemakes_started(output) == 1
    assert differing(published.tables(), before) == []


@pytest.mark.slow
def test_the_model_follows_the_commit_back_to_one_that_had_no_weights(published):
    published.set(drnn__shapes=[[2, 3]]).run("dvc", "repro")
    assert (later := exported_key(published)) == best_in_tables(published)
    commit(published)
    published.run("git", "checkout", "HEAD~1")
    published.run("dvc", "checkout")
    assert exported_key(published) is None
    assert stages_run(published.run("dvc", "repro")) == ["plan", "finish"]
    published.run("git", "checkout", "-")
    published.run("dvc", "repro")
    assert exported_key(published) == later and changes(published) == ""


@pytest.mark.slow
def test_an_edit_to_a_model_retrains_it_and_a_queued_experiment_keeps_its_source(published):
    source = published / "src/sentitree/nets/models/drnn.py"
    original = source.read_text()
    source.write_text(f"# A comment.\n{original}")
    assert "train" not in stages_run(published.run("dvc", "repro"))

    source.write_text(f"{original}\nprint('the queued source')\n")
    published.run("dvc", "exp", "run", "--queue", "--name", "queued")
    source.write_text("raise SystemExit('the live source')")
    output = published.run("dvc", "exp", "run", "--run-all")
    assert "the queued source" in output and "the live source" not in output
    assert len(published.stored_runs()) == 3  # they outlive the experiment's copy

    published.run("dvc", "exp", "apply", "queued")
    assert exported_key(published) == best_in_tables(published)
    assert trained_in(published.run("dvc", "repro")) == []


@pytest.mark.slow
def test_dvc_notices_a_changed_and_a_renamed_data_file(repository, project):
    data = shutil.copy(project / "data/train.txt", repository / "train.txt")
    repository.set(data={"train": "train.txt"}).run("dvc", "repro")
    data.write_text("".join(data.read_text().splitlines(keepends=True)[10:]))
    before = repository.stored_runs()
    assert len(trained_in(repository.run("dvc", "repro"))) == 3
    assert not {row["run"] for row in repository.table("runs")} & set(before)

    data.rename(repository / "reviews.txt")
    assert trained_in(repository.set(data__train="reviews.txt").run("dvc", "repro")) == []
    assert json.loads((repository / "results/metrics.json").read_text())["data"] == "reviews.txt"


@pytest.fixture
def clone(repository, tmp_path):
    """A colleague's, of a project whose weights are on a remote."""
    repository.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    commit(repository)
    repository.run("dvc", "push")
    return clone_of(repository, tmp_path / "clone")


@pytest.mark.slow
def test_a_pull_after_a_repro_brings_the_weights(repository, clone):
    assert snakemakes_started(clone.run("dvc", "repro")) == 0 and changes(clone) == ""
    clone.run("dvc", "pull")
    assert differing(clone.results(), repository.results()) == []


@pytest.mark.slow
def test_a_pull_brings_the_weights_beside_a_run_of_ones_own(repository, clone):
    (own,) = trained_in(clone.set(drnn__seeds=3).run("dvc", "repro"))
    assert own.endswith("seed=3")
    clone.run("dvc", "pull")
    assert trained_in(clone.run("dvc", "repro")) == []
    assert len(clone.stored_runs().keys() - repository.stored_runs()) == 1
    assert len(clone.stored_runs()) == 4 and exported_key(clone) == best_in_tables(clone)


@pytest.mark.slow
def test_a_second_clone_pulls_the_weights_and_the_model_and_trains_nothing(repository, clone):
    clone.run("dvc", "pull")
    assert differing(clone.results(), repository.results()) == []
    assert jobs_in(clone.run("dvc", "repro")) == [] and changes(clone) == ""
    assert clone.stored_runs().keys() == repository.stored_runs().keys()
    assert trained_in(clone.run("snakemake")) == []
    assert differing(clone.results(), repository.results()) == []


@pytest.mark.slow
def test_an_experiment_shows_in_metrics_and_plots(repository):
    runs = repository.stored_runs()
    output = repository.run("dvc", "exp", "run", "-S", "drnn.seeds=3")
    assert [label.split()[-1] for label in trained_in(output)] == ["seed=3"]
    assert set(runs) < set(repository.stored_runs())

    changed = json.loads(repository.run("dvc", "metrics", "diff", "--json"))
    assert changed["results/metrics.json"]["drnn.1×4.seeds"] == {"old": 2, "new": 3, "diff": 1}
    repository.run("dvc", "plots", "show")
    page = (repository / "dvc_plots/index.html").read_text()
    assert "dev_root" in page and "dropout.png" in page


@pytest.mark.slow
def test_no_order_of_commands_loses_a_run_or_parts_the_model_from_its_tables(repository):
    """SENTITREE_TEST_MOVES sets the length of the series, and SENTITREE_TEST_SEED picks it."""
    rng = random.Random(int(os.environ.get("SENTITREE_TEST_SEED", 1)))
    commits = [repository.run("git", "rev-parse", "HEAD").strip()]

    def change():
        return repository.set(drnn__shapes=[[1, rng.randrange(2, 7)]], drnn__seeds=1)

    def reproduce_and_commit():
        output = change().run("dvc", "repro")
        commit(repository)
        commits.append(repository.run("git", "rev-parse", "HEAD").strip())
        return output

    def check_out():
        repository.run("git", "checkout", "--force", rng.choice(commits))
        return repository.run("dvc", "checkout", "--force")

    moves = {
        "snakemake": lambda: change().run("snakemake"),
        "dvc repro, git commit": reproduce_and_commit,
        "dvc exp run": lambda: change().run("dvc", "exp", "run"),
        "dvc exp run --temp": lambda: change().run("dvc", "exp", "run", "--temp"),
        "git checkout": lambda: repository.run("git", "checkout", "--force", rng.choice(commits)),
        "git checkout, dvc checkout": check_out,
        "dvc repro": lambda: repository.run("dvc", "repro"),
    }
    series = [name for _ in range(MOVES) for name in rng.sample(list(moves), len(moves))]
    for name in series[:MOVES]:
        before, output = repository.stored_runs(), moves[name]()
        print(f"{name}: trained {len(trained_in(output))}", flush=True)
        assert before.items() <= repository.stored_runs().items(), name
        assert len(repository.stored_runs()) == len(before) + len(trained_in(output)), name
        if name not in ("git checkout", "dvc exp run --temp"):
            assert exported_key(repository) == best_in_tables(repository), name


@pytest.mark.slow
def test_a_three_class_table_goes_from_init_to_predict(project, tmp_path):
    sentitree("init", tmp_path / "my reviews")
    own = Project(tmp_path / "my reviews")
    names = dict(zip("01234", ["bad", "bad", "so-so", "good", "good"], strict=True))
    trees = read_trees(project / "data/train.txt")
    rows = [f"{' '.join(tree.words)};{names[tree.labels[-1]]}\n" for tree in trees]
    (own / "reviews.csv").write_text("Review;Sentiment\n" + "".join(rows))
    own.set(data__train="reviews.csv", vectors="demo", linear=None, baselines=None, recipe=None)
    own.set(parser={"trees": "demo", "width": 8, "epochs": 1}, data__demo_sentences=60)
    own.set(drnn={"shapes": [[2, 4]], "dropout": 0, "epochs": 2})
    own.run("dvc", "repro")

    assert not any(column.startswith("published") for column in own.table("drnn_depth_width")[0])
    assert not (own / "results/tables/claims.csv").exists()
    assert len(own.table("parser")) == 3
    assert "reviews.csv" in (own / "results/report.html").read_text()
    answer = sentitree("predict", own / "results/model", "--json", input="The film is not good.\n")
    assert set(json.loads(answer.stdout)["probabilities"]) == {"bad", "so-so", "good"}
    assert stages_run(own.run("dvc", "repro")) == ["plan", "finish"]


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"already has params\.yaml"):
        invoke("init", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["params.yaml"]


@pytest.mark.slow
def test_the_pipeline_keeps_the_results_that_a_folder_had_before_init(tmp_path):
    own = Project(tmp_path / "own")
    names = ("notes.txt", "tables/mine.csv", "figures/mine.png", "old/run.log")
    files = [own / f"results/{name}" for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("the user's")
    sentitree("init", own.path)
    own.set(vectors="demo", data={"train": "demo", "demo_sentences": 60}, parser=None)
    own.set(drnn=None, linear=None, recipe=None, baselines={"models": ["binb"]})
    own.run("dvc", "repro")
    assert len(own.table("runs")) == 1
    assert [file.read_text() for file in files] == ["the user's"] * len(files)
