"""The plan and its steps, run in this process."""

import gzip
import hashlib
import json
import re
import shutil
from contextlib import chdir

import numpy as np
import pytest
import yaml
from experiment.project import TINY, differing
from support import REPOSITORY

from sentitree.cli.prune import prune
from sentitree.core.errors import InputError
from sentitree.core.store import compiling
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.inputs.vectors import WordVectors
from sentitree.nets.training.stored import StoredModel


@pytest.fixture(autouse=True)
def compile_cache(tmp_path, monkeypatch):
    """What `prune` takes for the user's cache of compiled code, so that it spares the real one."""
    find_dead = compiling.dead_caches

    def dead_caches():
        with monkeypatch.context() as patch:
            patch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "compiled"))
            return find_dead()

    monkeypatch.setattr(compiling, "dead_caches", dead_caches)
    return tmp_path / "compiled"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vector": "x"}, "vector is not a setting; did you mean vectors?"),
        ({"drnn__dropout": [0, 1.5]}, "drnn.dropout[1]: should be less than 1, not 1.5"),
        ({"drnn__dropout": []}, "drnn.dropout is an empty list"),
        ({"drnn__seeds": 10**9}, "past the limit of 20,000"),
        ({"linear": {"sweeps": [{"model": "h1L", "width": []}]}}, "sweeps[0].width is an empty"),
        ({"linear": {"sweeps": [{"model": "h1L", "widht": 3}]}}, "mean linear.sweeps[0].width?"),
        ({"baselines": {"models": ["rntm"]}}, "baselines.models[0]: rntm is not a model"),
        ({"baselines": {"models": ["h1L"]}}, "h1L does not belong in baselines.models"),
        ({"data__dev": "nowhere.txt"}, "data.dev: there is no file nowhere.txt"),
        ({"data__train": "demo"}, "data.dev is set, but data.train is demo"),
        ({"vectors": "hf:some/model"}, "vectors: some/model is not under downloads.tables"),
        ({"analyses": {"word": "absent"}}, "analyses.word: 'absent' is not among"),
        ({"vectors": "~nobody1/v.txt"}, "vectors: there is no file ~nobody1/v.txt"),
        ({"linear": {"sweeps": [{"model": "h1L", "seed": [1, 2]}]}}, "seeds do not compete"),
        ({"preset": "demo"}, "preset is not a setting"),
        ({"claims": ["1x4 beats mine"]}, "claims[0]: mine is not in the study, which has 1×4"),
        ({"claims": ["1x4 is better"]}, "claims[0]: should read `A beats B`"),
        ({"claims": ["1x4 beats 1×4"]}, "claims[0] compares 1x4 with itself"),
        ({"plugins": ["absent.py"]}, "plugins: there is no file absent.py"),
        ({"drnn": None}, "there is nothing to train"),
    ],
)
def test_a_mistake_in_params_is_named(project, settings, message):
    with pytest.raises(InputError, match=f"^params.yaml: .*{re.escape(message)}"):
        project.set(**settings).plan()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"device: cpu\nlinear: [1, 2\nrecipe: null\n", "line 3: this is not valid .* from line 2"),
        (b"device: cpu\ndevice: cuda\n", "line 2: this is not valid YAML: found duplicate key"),
        (b"vectors: 2020-13-45\n", "is not valid YAML"),
        (b"vectors: caf\xe9\n", "is not valid YAML in UTF-8"),
        (b"", "should hold settings"),
    ],
)
def test_bad_yaml_is_named(project, text, message):
    (project / "params.yaml").write_bytes(text)
    with pytest.raises(InputError, match=f"^params.yaml.*{message}"):
        project.plan()


def test_an_unknown_preset_is_refused_with_the_known_ones(project):
    with pytest.raises(
        InputError, match=r"qick is not a preset; .* has contextual, demo, extended"
    ):
        project.plan(preset="qick")


def test_the_spelling_of_params_changes_no_key(project):
    before = set(project.plan().steps.by_key)
    respelled = TINY.replace("[0, 0.2]", "[2e-1, 0.0, 0]").replace("epochs: 3", "epochs: '3'")
    text = f"\ufeff# a comment\n{respelled}device: cpu\n"
    (project / "params.yaml").write_text(text, encoding="utf-8", newline="\r\n")
    assert set(project.plan().steps.by_key) == before
    assert set(project.plan(drnn={"step": "0.1"}, linear="null").steps.by_key) == before


def test_the_published_settings_are_whole_and_plan_the_same_runs(built):
    built.set(baselines={"models": ["binb"]}, linear={"sweeps": ["h1L", "h2Lh1"], "epochs": 1})
    variants = {"wide": {"like": "1x4", "change": {"width": [5, 6]}}, "gone": None}
    built.set(variants=variants, two_class={"models": "wide"}, claims="wide beats binb")
    built.build(drnn={"l2": 1e-6})
    key = built.plan(drnn={"l2": 1e-6}).key
    text = (built / "results/settings.yaml").read_text(encoding="utf-8")
    values = yaml.safe_load(text)  # as Snakemake reads it
    assert (values["drnn"]["l2"], values["drnn"]["batch_size"]) == (1e-6, 20)
    assert values["baselines"]["models"][0]["smoothing"] == 0.5
    (built / "params.yaml").write_text(text, encoding="utf-8")
    planned = {step.key for step in built.plan().steps_in("runs")}
    assert planned == {run["run"] for run in built.table("runs")}
    assert built.plan().key == key


def test_only_what_the_pipeline_wrote_is_removed_or_replaced(built, project):
    built.set(drnn=None, baselines={"models": ["binb"]}).build()
    assert not (built / "results/tables/drnn_dropout.csv").exists()

    theirs = [project / "results" / name for name in ("tables/claims.csv", "README.md")]
    theirs[0].parent.mkdir(parents=True)
    for file in theirs:
        file.write_text("the user's")
    with pytest.raises(InputError, match=r"README.md is not the pipeline's"):
        project.build()
    theirs[1] = theirs[1].rename(project / "results/notes.md")
    assert project.build() == []
    assert [file.read_text() for file in theirs] == ["the user's"] * 2


def test_renamed_files_train_nothing_and_leave_no_old_name(built):
    (built / "data/train.txt").rename(built / "data/reviews.txt")
    (built / "data/vectors.txt").rename(built / "data/glove.txt")
    assert built.set(data__train="data/reviews.txt", vectors="data/glove.txt").build() == []
    metrics = json.loads((built / "results/metrics.json").read_text())
    assert (metrics["data"], metrics["vectors"]) == ("reviews.txt", "glove.txt")
    for file in (path for path in (built / "results").rglob("*") if path.is_file()):
        assert not re.search(rb"train\.txt|vectors\.txt", file.read_bytes()), file


def test_raising_epochs_goes_on_and_ends_as_one_long_run(built, tmp_path):
    def first_run(project):
        return StoredModel(project / project.plan().steps_in("runs")[0].path)

    short = first_run(built).history()
    built.set(drnn__epochs=6).build(report=False)
    fresh = built.unbuilt_copy(tmp_path / "fresh")
    fresh.build(report=False)
    resumed, whole = first_run(built), first_run(fresh)
    assert resumed.history()[:3] == short  # with their seconds, so they did not run again
    assert [e.loss for e in resumed.history()] == [e.loss for e in whole.history()]
    assert len(whole.history()) == 6
    weights = [run.folder.file("weights.safetensors").read_bytes() for run in (resumed, whole)]
    assert weights[0] == weights[1]


def test_a_diverged_run_does_not_stop_the_grid(built):
    sweeps = [{"model": "h1L", "width": 3, "step": [1e30, 0.1]}, {"model": "h2Lh1", "step": 1e30}]
    built.set(linear={"sweeps": sweeps, "epochs": 2}).build()
    rows = [row for row in built.table("runs") if row["family"] == "linear"]
    assert [row["status"] for row in rows] == ["diverged", "finished", "diverged"]
    assert [row["test_root"] != "" for row in rows] == [False, True, False]
    assert rows[1]["chosen"] != rows[0]["chosen"] == rows[2]["chosen"]


def test_a_preset_and_the_default_leave_each_other_alone(built):
    (built / "workflow/presets/one.yaml").write_text("drnn: {dropout: 0.4, seeds: 1}\n")
    default, runs = built.results(), built.stored_runs()
    assert built.build(preset="one") == ["drnn depth=1 width=4 dropout=0.4 seed=1"]
    assert differing(built.results(), default) == []
    preset, preset_runs = built.results("results/one"), built.stored_runs("store/one")
    built.build()
    with chdir(built.path):
        prune(None, remove=True)
        prune("one", remove=True)
        assert is_published(built.plan()) and is_published(built.plan(preset="one"))
    assert (built.stored_runs(), built.stored_runs("store/one")) == (runs, preset_runs)
    assert differing(built.results("results/one"), preset) == []


def test_the_paper_preset_trains_on_a_file_of_google_news_format(project):
    rng, words = np.random.default_rng(0), ["</s>", "New_York", "not", "good", "bad", "film"]
    vectors = {word: rng.normal(size=300).astype("<f4") for word in words}
    records = b"".join(word.encode() + b" " + row.tobytes() for word, row in vectors.items())
    packed = gzip.compress(b"%d 300\n" % len(words) + records)
    (project / "resources").mkdir()
    (project / "resources/news.gz").write_bytes(packed)
    remote = {"file": "news.gz", "urls": "unused", "sha256": hashlib.sha256(packed).hexdigest()}
    project.set(downloads={"files": {"word2vec-google-news-300": remote}})
    assert len(project.build(report=False, preset="paper")) == 3
    run = project.best_run(preset="paper")
    assert (run.vectors_name, run.settings.patience) == ("word2vec-google-news-300", None)
    assert np.array_equal(WordVectors.load(run.vectors_path).lookup(["not"])[0], vectors["not"])


def test_the_demo_preset_plans_beside_the_settings_of_a_users_table(project):
    shutil.copy(REPOSITORY / "params.yaml", project.path)
    project.set(data__train="reviews.csv", data__text_column="body")
    assert project.plan(preset="demo").inputs.data_name == "demo"


@pytest.mark.parametrize(
    ("pattern", "to_rebuild"),
    [
        ("trees/*/train.safetensors", "runs"),
        ("vectors/*/subset.safetensors", "runs"),
        ("runs/*/model.json", "reports"),
        ("runs/*/history.csv", "reports"),
        ("runs/*/weights.safetensors", "../results"),
        ("reports/*/tables/runs.csv", "../results"),
        ("reports/*/manifest.json", "../results"),
    ],
)
def test_a_damaged_store_file_is_named_and_never_used(built, pattern, to_rebuild):
    damaged = [file.relative_to(built.path) for file in (built / "store").glob(pattern)]
    for file in damaged:
        (built / file).write_bytes((built / file).read_bytes()[:-9])
    shutil.rmtree(built / "store" / to_rebuild)
    with pytest.raises(InputError, match="is damaged") as error:
        built.build()
    assert any(str(file) in str(error.value) for file in damaged)


def test_prune_lists_then_removes_only_what_the_grid_does_not_name(built, capsys):
    def checkpoints():
        return {str(f.parent.relative_to(built.path)) for f in built.path.glob("scratch/*/check*")}

    before, old_checkpoints = set(built.stored_runs()), checkpoints()
    built.set(drnn__dropout=[0.5]).build()
    kept, live = set(built.stored_runs()) - before, checkpoints() - old_checkpoints
    leftover = built / f"store/downloads/.{'0' * 16}.123.partial"
    leftover.mkdir(parents=True)
    with chdir(built.path):
        prune(None, remove=False)
        listed = capsys.readouterr().out.split()
        assert {line[-16:] for line in listed if re.fullmatch(r"store/runs/\w+", line)} == before
        assert {line for line in listed if line.startswith("scratch/")} == old_checkpoints
        assert {f"results/records/{key}.json.gz" for key in before} <= set(listed)
        assert set(built.stored_runs()) == before | kept
        prune(None, remove=True)
    assert set(built.stored_runs()) == kept and len(kept) == 2
    assert checkpoints() == live and len(live) == 2
    assert not leftover.exists()
    with chdir(built.path):
        assert is_published(built.plan())


def test_prune_lists_compiled_code_that_is_out_of_date(project, compile_cache, capsys):
    (dead := compile_cache / "compiled" / ("1" * 16) / ("0" * 16)).mkdir(parents=True)
    with chdir(project.path):
        prune(None, remove=True)
    assert capsys.readouterr().out.split() == [str(dead)]
    assert not dead.exists()


def test_prune_keeps_the_seeds_that_an_open_choice_may_need(built):
    before = built.stored_runs()
    with chdir(built.set(drnn__dropout=[0, 0.2, 0.5]).path):
        prune(None, remove=True)
    assert built.stored_runs() == before


def test_a_shared_middle_reaches_only_the_variants_that_have_one(project):
    plan = project.set(drnn=None, linear={"middle": 7, "sweeps": ["h2Lh1", "h1L"]}).plan()
    assert [search.candidates[0].middle for search in plan.declaration.searches] == [7, None]


def test_a_variant_of_dimensions_is_skipped_for_a_vector_file(project):
    variants = {
        "narrow": {"like": "best", "change": {"vector_dimensions": 5}},
        "plain": {"like": "best", "change": {"dropout": 0}},
    }
    plan = project.set(drnn=None, recipe={"settings": {}}, variants=variants).plan()
    assert len(plan.steps_in("runs")) == 2
    assert "a vector file is used whole" in plan.declaration.skipped["narrow"]
