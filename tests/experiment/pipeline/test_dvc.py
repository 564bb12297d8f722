"""With real DVC and Snakemake. Each start of either takes seconds, so all but one are slow."""

import json
import shutil

import pytest
from experiment.project import Project, differing, jobs_in, trained_in
from experiment.repositories import (
    best_in_tables,
    changes,
    clone_of,
    commit,
    exported_key,
    on_own_trees,
    repro_with_an_edit,
    snakemakes_started,
    stages_run,
)
from support import REPOSITORY, copy_package, invoke, sentitree

from sentitree.core.errors import InputError
from sentitree.inputs.trees.brackets import read_trees

# DVC's own use of a library.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:dvc.*")

DEMO = {"vectors": "demo", "data": {"train": "demo", "demo_sentences": 60}, "parser": None}
NETS = {"shapes": [[1, 4]], "dropout": [0, 0.2], "seeds": 2, "choosing_seeds": 1, "epochs": 3}


def test_the_life_cycle(tmp_path):
    """Inside a larger repository, and with a colleague whose git converts line ends."""
    outer = Project(tmp_path / "outer")
    outer.path.mkdir()
    outer.run("git", "init")
    author = on_own_trees(outer / "study").set(drnn=None, baselines={"models": ["binb"]})
    author.environment = outer.environment
    author.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    author.build()  # so that only the edit costs starts of Snakemake
    assert "WARNING: 'workflow/keys" not in author.run("dvc", "repro")
    edited = author.set(baselines={"models": [{"model": "binb", "smoothing": [0.5, 2]}]})
    assert edited.run("dvc", "repro").count(": Training ") == 1
    commit(outer)
    author.run("dvc", "push")

    outer.run("git", "clone", "--config", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone/study")
    clone.environment = outer.environment  # which keeps DVC's site cache out of the repository
    assert stages_run(clone.run("dvc", "repro")) == ["plan", "finish"] and changes(clone) == ""
    assert "Bigram NB" in (clone / "results/private/report.html").read_text()
    assert not (clone / "results/model").exists()
    clone.run("dvc", "pull")
    assert differing(clone.results(), author.results()) == []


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


@pytest.fixture(scope="module")
def _own(tmp_path_factory):
    project = on_own_trees(tmp_path_factory.mktemp("own") / "project")
    project.build(figures=True)
    project.run("dvc", "repro")
    commit(project)
    return project


@pytest.fixture
def own(_own, tmp_path):
    """A committed project on the user's tree files."""
    return _own.copy(tmp_path / "own")


@pytest.mark.slow
@pytest.mark.parametrize("restored_at", ["", "Running stage 'finish'"])
def test_a_file_that_is_cut_during_a_repro_leaves_no_results_behind(own, restored_at):
    data = own.set(drnn__shapes=[[2, 3]]) / "data/train.txt"
    whole = data.read_text()
    half = "".join(whole.splitlines(keepends=True)[:30])
    status, output = repro_with_an_edit(
        own,
        ": Training ",
        lambda: data.write_text(half),
        restored_at,
        lambda: data.write_text(whole),
    )
    assert status != 0 and "changed while" in output and "Traceback" not in output
    own.run("dvc", "repro")
    assert [row["run"] for row in own.table("runs")] == [run.key for run in own.plan().first_runs()]


@pytest.mark.slow
def test_after_params_are_resolved_a_repro_mends_a_merge(own, tmp_path):
    """Both branches train 1×5."""
    theirs = clone_of(own, tmp_path / "theirs")
    for project, shape in ((own, [2, 3]), (theirs, [3, 2])):
        project.set(drnn__shapes=[[1, 4], [1, 5], shape]).run("dvc", "repro")
        commit(project)
    own.run("git", "pull", "--no-rebase", theirs.path, status=1)
    own.run("git", "checkout", "--ours", "params.yaml")
    own.set(drnn__shapes=[[1, 4], [1, 5], [2, 3], [3, 2]])
    assert trained_in(own.run("dvc", "repro")) == []
    commit(own)
    assert len(own.table("runs")) == 4
    own.run("git", "grep", "-e", "^<<<<<<<", status=1)
    assert stages_run(own.run("dvc", "repro")) == ["plan", "finish"] and changes(own) == ""

    own.run("git", "checkout", "HEAD~2")
    own.run("dvc", "checkout")
    own.run("dvc", "repro")
    assert "2×3" not in (own / "results/private/report.html").read_text()


@pytest.mark.slow
def test_an_upgraded_stage_of_the_users_follows_the_store(own):
    with (own / ".dvcignore").open("a") as stream:
        stream.write("/store/\n")  # as 0.2.0 wrote it
    own.run("dvc", "stage", "add", "-n", "count", "-d", "store/runs", "ls store/runs > runs.txt")
    invoke("upgrade", own.path)
    own.run("dvc", "repro")
    assert stages_run(own.set(drnn__seeds=2).run("dvc", "repro"))[-1] == "count"
    assert len((own / "runs.txt").read_text().split()) == 2


def test_init_in_a_folder_that_the_outer_repository_ignores_makes_its_own(tmp_path):
    Project(tmp_path).run("git", "init")
    (tmp_path / ".gitignore").write_text("/ignored/\n")
    invoke("init", tmp_path / "ignored/study")
    assert (tmp_path / "ignored/study/.git").is_dir()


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
