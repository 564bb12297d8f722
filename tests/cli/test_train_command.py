"""`sentitree train` and `evaluate`, and the folders between them."""

import json
import re
import shutil
from contextlib import chdir

import pytest
import torch
from support import invoke

from sentitree.core.errors import InputError
from sentitree.inputs.trees.demo import write_demo_corpus
from sentitree.nets.training.stored import StoredModel


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_demo_corpus(folder, 300)
    return folder


def train(corpus, output, *options):
    files = ["--train", "train.txt", "--dev", "dev.txt", "--vectors", "vectors.txt"]
    with chdir(corpus):
        return invoke("train", *files, "-o", output, *options)


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "my 'model' $1"
    options = "--test test.txt --depth 2 --width 16 --dropout 0 --epochs 15 --set step=5e-2"
    return folder, json.loads(train(corpus, folder, *options.split()).stdout)


def test_a_trained_model_learns_and_scores_the_same_after_a_move(corpus, trained, tmp_path):
    folder, scores = trained
    assert scores["test"]["all"] > 88
    assert list(folder.parent.iterdir()) == [folder]
    moved = shutil.copytree(folder, tmp_path / "moved")
    result = invoke("evaluate", moved, corpus / "test.txt", "--json")
    assert scores["test"].items() <= json.loads(result.stdout).items()
    history = (moved / "history.csv").read_text().splitlines()
    assert history[0] == "epoch,train_seconds,loss,dev_root,dev_all"
    assert len(history) == 16


@pytest.mark.parametrize(
    "name", ["weights.safetensors", "model.json", "manifest.json", "vectors/manifest.json"]
)
def test_a_truncated_file_is_named_and_not_used(trained, tmp_path, name):
    folder = shutil.copytree(trained[0], tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        StoredModel(folder).load()


def test_a_model_from_a_newer_release_says_so(trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="format version 99, from a newer sentitree"):
        StoredModel(folder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dropout 1.5", "dropout: should be less than 1"),
        ("--set dropuot=0.1", "did you mean dropout?"),
        ("--set l2", "KEY=VALUE"),
        ("--model h1L --depth 2", "depth is not a setting"),
        ("--model lstm", "lstm is not a model; the models are drnn"),
        ("--classes 0,1", "is not one of 0, 1"),
        ("--classes a,b", "no labels"),
        ("--vectors nowhere.txt", "nowhere.txt does not exist"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(corpus, tmp_path, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        train(corpus, tmp_path / "model", *options.split())
    assert not list(tmp_path.iterdir())


def test_a_folder_of_other_files_is_not_replaced(corpus, tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(InputError, match="in use for other files"):
        train(corpus, tmp_path)
    assert (tmp_path / "thesis.tex").read_text() == "years of work"


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a CUDA device")
def test_cuda_without_a_gpu_is_a_clear_error(corpus, tmp_path):
    with pytest.raises(InputError, match="finds no CUDA device"):
        train(corpus, tmp_path / "model", "--device", "cuda")


def test_the_function_trains_what_the_command_trains(corpus, run, tmp_path):
    from sentitree import train as train_in_python

    files = {name: corpus / f"{name}.txt" for name in ("train", "dev", "vectors")}
    options = [part for name, file in files.items() for part in (f"--{name}", file)]
    run("train", *options, "--width", 8, "--epochs", 2, "--set", "l2=0", "-o", tmp_path / "a")
    model = train_in_python(**files, output=tmp_path / "b", width=8, epochs=2, l2=0)
    assert model.predict_proba(["(2 (2 very) (4 superb))"]).shape == (1, 5)
    first, second = ((tmp_path / name / "weights.safetensors").read_bytes() for name in "ab")
    assert first == second
    with pytest.raises(ValueError, match="did you mean width"):
        train_in_python(files["train"], tmp_path / "c", widht=8)


def test_the_binary_task_trains_and_evaluates_on_the_sentences_that_are_not_neutral(
    corpus, tmp_path
):
    files = [f"--{name}={corpus / name}.txt" for name in ("train", "dev", "test", "vectors")]
    options = ["--task", "binary", "--depth", 1, "--width", 8, "--epochs", 3, "--set", "step=0.1"]
    scores = json.loads(invoke("train", *files, *options, "-o", tmp_path / "model").stdout)
    asked = "evaluate", tmp_path / "model", corpus / "test.txt", "--json", "--task", "binary"
    found = json.loads(invoke(*asked).stdout)
    lines = (corpus / "test.txt").read_text().splitlines()
    assert found["rows"] == sum(not line.startswith("(2") for line in lines) < len(lines)
    assert scores["test"].items() <= found.items()
    (tmp_path / "a.csv").write_text("text,label\n(2 (2 a) (2 bore)),0\n(2 (2 a) (2 joy)),1\n")
    with pytest.raises(InputError, match=r"line 2: the label '0' is not.*give --task binary"):
        invoke(*asked[:2], tmp_path / "a.csv")
    assert json.loads(invoke(*asked[:2], tmp_path / "a.csv", *asked[3:]).stdout)["rows"] == 2
