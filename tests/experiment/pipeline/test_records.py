"""Rebuilding, extending and reproducing a study from its records, and verifying them."""

import shutil
from contextlib import chdir

import pytest
from experiment.project import differing, edit_record, jobs_in, trained_in
from support import invoke

from sentitree import load
from sentitree.core.errors import InputError
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.experiment.pipeline.reproduction import closing_line
from sentitree.experiment.pipeline.verifying import verify_runs
from sentitree.inputs.trees.brackets import read_trees

RECIPE = {"settings": {"depth": 2, "width": 3, "epochs": 2}, "seeds": 2}
DEMO = {"vectors": "demo", "data": {"train": "demo", "demo_sentences": 60}}


@pytest.fixture
def clone(built, tmp_path):
    return built.cloned(tmp_path / "clone")


def committed_files(project):
    files = (f.relative_to(project.path) for f in project.path.glob("results/**/*") if f.is_file())
    return {f: (project / f).read_bytes() for f in files if f.parts[1] not in ("model", "private")}


def answer_otherwise(record):
    answers = record["answers"]["test"]["root"]
    answers[0] = (answers[0] + 1) % 5
    record["scores"]["test"]["root"] += 1.5


def test_records_rebuild_the_tables_and_a_new_rate_trains_only_its_runs(built, clone):
    shutil.rmtree(clone / "results/tables")
    assert clone.build(figures=True, records="reuse") == []
    assert {path.name for path in (clone / "store").iterdir()} == {"reports"}
    assert differing(committed_files(clone), committed_files(built)) == []
    with pytest.raises(ValueError, match=r"not a stored model: .*README\.md"):
        load(clone / "results/model")

    for project in (built, clone):
        project.set(drnn__dropout=[0, 0.1, 0.2])
    trained = clone.build(records="reuse")
    assert trained == built.build() != []
    assert all("dropout=0.1" in label for label in trained)
    assert all(name.startswith("timing") for name in differing(clone.tables(), built.tables()))
    with chdir(clone.path):
        assert is_published(clone.plan(records="reuse"))


def test_a_reproduction_that_matches_changes_no_committed_file(built, clone):
    assert len(clone.build(figures=True)) == 3
    assert differing(committed_files(clone), committed_files(built)) == []
    assert differing(clone.results(), built.results()) == []  # with the model's weights
    with chdir(clone.path):
        plan = clone.plan()
        assert is_published(plan)
    line = closing_line(plan.committed.comparisons.values())
    assert line == "3 of 3 runs match their committed records."


def test_a_run_that_differs_takes_its_records_place(built, clone):
    edit_record(clone.record(seed=2), answer_otherwise)
    clone.build(records="reuse")
    assert clone.table("runs") != built.table("runs")
    assert len(clone.build(report=False)) == 3
    line = closing_line(clone.plan().committed.comparisons.values())
    assert line.startswith("2 of 3 runs match") and line.count("seed=") == 1
    assert "seed=2 (dev root +0.00, dev all +0.00, test root -1.50, test all +0.00)" in line
    assert clone.build() == []
    assert clone.table("runs") == built.table("runs")
    assert clone.build(records="reuse") == [] and clone.table("runs") == built.table("runs")


@pytest.mark.slow
def test_snakemake_says_what_it_reproduces_and_ends_with_the_matches(clone):
    output = clone.run("snakemake", "all", "--config", "records=reuse")
    assert {job.split()[0] for job in jobs_in(output)} == {
        *("Collecting", "Making", "Publishing", "Finished")
    }
    assert len(trained_in(clone.run("snakemake", "model"))) == 1
    assert load(clone / "results/model").classes
    output = clone.run("snakemake", "--cores", "8", "all")
    assert (
        "2 runs to train: about" in output
        and "from their records instead, use `dvc repro`" in output
    )
    assert output.endswith("\n3 of 3 runs match their committed records.\n")


@pytest.mark.parametrize("differs", [False, True])
def test_the_model_costs_one_run_and_belongs_to_the_tables(built, clone, differs):
    best = built.best_run()
    if differs:
        edit_record(clone / f"results/records/{best.path.name}.json.gz", answer_otherwise)
    assert len(clone.build(records="reuse", export_model=True)) == 1
    assert clone.build(records="reuse") == []
    assert clone.table("runs") == built.table("runs")
    weights = (clone / "results/model/weights.safetensors").read_bytes()
    assert weights == best.folder.file("weights.safetensors").read_bytes()


def test_what_needs_weights_has_a_record_or_gets_its_run_trained(project, tmp_path):
    parser = {"width": 4, "epochs": 1}
    project.set(variants={"slower": {"like": "best", "change": {"step": 0.001}, "seeds": 1}})
    project.set(**DEMO, recipe=RECIPE, analyses={}, parser=parser).build()
    clone = project.cloned(tmp_path / "clone")
    assert clone.build(records="reuse") == []
    assert {"parser.csv", "drnn_neighbors.csv", "ablation.csv"} <= set(clone.tables())
    assert differing(clone.tables(), project.tables()) == []
    assert "Some sentences" in (clone / "results/report.html").read_text()
    assert not (clone / "store/parser").exists()

    (label,) = clone.set(analyses={"queries": ["very good"]}).build(records="reuse")
    assert label.startswith("drnn depth=1") and label.endswith("seed=1")
    assert {row["query"] for row in clone.table("drnn_neighbors")} == {"very good"}
    trained = clone.set(recipe=RECIPE | {"seeds": 3}).build(records="reuse")
    assert sorted(label.split()[-1] for label in trained) == ["seed=1", "seed=2", "seed=3"]
    assert clone.table("ablation")[-1]["dev_root"]  # of the ensemble
    assert set(clone.tables()) == set(project.tables())


def test_on_own_data_a_clone_lacks_the_quotations_and_trains_nothing_for_them(built, tmp_path):
    built.set(analyses={}).build()
    perturbed = built.table("drnn_perturbation", "results/private")[-1]["phrase"]
    assert perturbed in [" ".join(tree.words) for tree in read_trees(built / "data/dev.txt")]
    clone = built.cloned(tmp_path / "clone")
    assert clone.build(records="reuse") == []
    assert differing(committed_files(clone), committed_files(built)) == []
    assert len(clone.set(analyses={"queries": ["very good"]}).build(records="reuse")) == 1
    assert clone.table("drnn_neighbors", "results/private")[0]["query"] == "very good"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "is damaged"),
        (lambda file: edit_record(file, lambda record: record.pop("answers")), "is damaged"),
        (lambda f: edit_record(f, lambda record: record.update(key="0" * 16)), "is not the record"),
        (lambda f: edit_record(f, lambda r: r.update(format_version=2)), "has format version 2"),
    ],
    ids=["cut", "incomplete", "renamed", "newer"],
)
def test_a_record_that_cannot_be_used_is_named_and_its_run_trained(clone, damage, message):
    damage(record := clone.record(seed=2))
    with chdir(clone.path):
        plan = clone.plan(records="reuse")
        assert [run.key for run in plan.awaited] == [record.name[:16]]
        assert plan.warnings[0].startswith(f"results/records/{record.name} {message}")


def test_a_study_in_parts_goes_on_from_the_records_so_far(project, tmp_path):
    project.build(report=False, drnn={"dropout": 0, "seeds": 1})
    with chdir(project.path):
        assert "records of 1 finished" in invoke("stage", "record").stderr
    rest = project.cloned(tmp_path / "elsewhere").build(report=False, records="reuse")
    assert {label.partition("dropout=")[2] for label in rest[:2]} > {"0.2 seed=1"}
    assert "drnn depth=1 width=4 dropout=0 seed=1" not in rest[:2]


def test_verify_is_exact_on_this_machine_and_has_a_band_for_another(clone):
    def verdicts():
        with chdir(clone.path):
            return {each.run.key: each for each in verify_runs(None, 9)}

    def shift(record, points):
        record["scores"]["dev"]["all"] += points

    assert [each.text.split(":")[0] for each in verdicts().values()] == ["identical"] * 3
    assert not (clone / "store/runs").exists()
    record, key = clone.record(seed=2), clone.record(seed=2).name[:16]
    edit_record(record, lambda content: shift(content, 0.01))
    output = clone.run("sentitree", "verify", "--runs", 3, status=1)
    assert "differs, on the same kind of machine" in output and "2 of 3 runs agree" in output
    edit_record(record, lambda content: content["machine"].update(processor="another"))
    assert verdicts()[key].agrees
    edit_record(record, lambda content: shift(content, 5))
    assert not verdicts()[key].agrees


def test_verify_tries_every_model_before_a_second_run_of_any(project):
    project.set(baselines={"models": ["binb"], "seeds": 3})
    project.build()
    with chdir(project.path):
        models = [each.run.arguments["settings"].model for each in verify_runs(None, 4)]
    assert set(models[:2]) == set(models[2:]) == {"binb", "drnn"}


def test_exporting_a_run_that_has_only_a_record_says_how_to_get_its_weights(clone):
    key = clone.table("runs")[0]["run"]
    for run in (f"store/runs/{key}", f"results/records/{key}.json.gz"):
        with chdir(clone.path), pytest.raises(InputError, match=f"`snakemake store/runs/{key}/"):
            invoke("export", run, "-o", "model")


@pytest.mark.slow
def test_the_command_that_export_names_trains_that_run_alone(clone):
    export = ("sentitree", "export", f"store/runs/{clone.table('runs')[-1]['run']}", "-o", "model")
    command = clone.run(*export, status=2).split("`")[1]
    assert len(trained_in(clone.run(*command.split()))) == 1
    clone.run(*export)
