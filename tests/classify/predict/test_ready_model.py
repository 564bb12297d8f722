"""The model that the package carries. Its encoder comes from the model hub."""

import csv
import json
import os
import re
import shutil

import pytest
from huggingface_hub import hf_hub_download
from support import REPOSITORY, STORED_MODEL, invoke
from support import sentitree as command

import sentitree
from sentitree.core.errors import InputError
from sentitree.core.settings.sources import ENCODER_FILES, KNOWN_ENCODERS
from sentitree.core.store.ready import READY_MODEL
from sentitree.nets.training.run_records import RunRecord

NAMES = ("very negative", "negative", "neutral", "positive", "very positive")
ENCODER = "FacebookAI/roberta-base"
PRAISE, BLAME = "A wonderful, moving masterpiece!", "The worst, most tedious film I have ever seen."
RESULTS = REPOSITORY / "results/sentiment"
FILES = [path for path in READY_MODEL.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def model():
    return sentitree.load("sentiment")


@pytest.fixture
def offline(tmp_path):
    """Options for a command on a machine that has neither a connection nor the encoder."""
    hub = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    return {"env": os.environ | hub, "cwd": tmp_path, "input": PRAISE}


def record_on_the_card():
    card = (READY_MODEL / "README.md").read_text()
    return REPOSITORY / re.search(r"its record \| `(.*?)`", card)[1]


def write_rows(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *rows])
    return path


def test_it_is_under_10_mb_and_holds_neither_code_nor_words():
    assert 0 < sum(file.stat().st_size for file in FILES) < 10_000_000
    assert {file.suffix for file in FILES} == {".json", ".safetensors", ".csv", ".md"}
    assert json.loads((READY_MODEL / "model.json").read_text())["vocabulary"] == []
    for file in READY_MODEL.rglob("subset.json"):
        subset = json.loads(file.read_text())
        assert subset["words"] == subset["coverage"]["missing_words"] == []


def test_its_card_names_the_best_run_on_dev_of_the_presets_own_layers():
    with (RESULTS / "tables/runs.csv").open(encoding="utf-8") as stream:
        runs = [row for row in csv.DictReader(stream) if row["name"] == "twelve"]
    best = max(runs, key=lambda row: float(row["dev_root"]))
    record = RunRecord.read(record_on_the_card())
    assert record.key == best["run"]
    assert json.loads((READY_MODEL / "model.json").read_text())["scores"] == record.scores


def test_it_gives_dev_sentences_the_answers_that_its_run_recorded(model, sst):
    recorded = RunRecord.read(record_on_the_card()).answers["dev"].root
    found = model.predict(sentitree.read_trees(sst / "dev.txt")[:60])
    assert [own.label for own in found] == [NAMES[answer] for answer in recorded[:60]]


def test_its_classes_have_names_and_positivity_leaves_neutral_out(model):
    praise, blame, empty = model.predict([PRAISE, BLAME, ""])
    assert model.classes == NAMES
    assert (praise.label, blame.label, empty.positivity) == ("very positive", "very negative", None)
    for found in (praise, blame, *model.predict(["It is a film. It has a plot."])):
        p = found.probabilities
        expected = (p["positive"] + p["very positive"]) / (1 - p["neutral"])
        assert found.positivity == pytest.approx(expected, abs=1e-4)
    assert model.predict([praise.tree])[0].probabilities == praise.probabilities


def test_json_and_tables_have_the_positivity_of_python(model, tmp_path):
    file = write_rows(tmp_path / "rows.csv", [(PRAISE, 4), ("", 2), (BLAME, 0)])
    printed = invoke("predict", "sentiment", file, "--json", "-o", table := tmp_path / "scored.csv")
    expected = [found.positivity for found in model.predict([PRAISE, "", BLAME])]
    assert [json.loads(line)["positivity"] for line in printed.stdout.splitlines()] == expected
    cells = [row["positivity"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())]
    assert [float(cell) if cell else None for cell in cells] == pytest.approx(expected, abs=1e-4)


def test_other_models_have_no_positivity():
    assert "positivity" not in invoke("predict", STORED_MODEL, "--json", stdin=PRAISE).stdout


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (("4", "0", "0"), []),
        (("Very positive", "very negative", "very negative"), []),
        (("1", "0", "0"), ["--task", "binary"]),
    ],
)
def test_it_scores_numbers_names_and_two_classes(labels, options, tmp_path):
    """The third row's label is wrong."""
    file = write_rows(tmp_path / "rows.csv", zip([PRAISE, BLAME, PRAISE], labels, strict=True))
    scores = json.loads(invoke("evaluate", "sentiment", file, "--json", *options).stdout)
    assert scores["accuracy"] == pytest.approx(200 / 3, abs=0.01)


def test_trees_labelled_0_to_4_get_the_treebanks_binary_accuracy(tmp_path):
    (file := tmp_path / "trees.txt").write_text(
        "(4 (4 Wonderful) (2 !))\n(3 (0 Awful) (2 !))\n(2 (2 A) (2 film))\n"
    )
    assert json.loads(invoke("evaluate", "sentiment", file, "--json").stdout)["binary"] == 50


def test_a_file_of_0_and_1_is_not_scored_as_two_shades_of_negative(tmp_path):
    file = write_rows(tmp_path / "rows.csv", [(PRAISE, 1), (BLAME, 0)])
    with pytest.raises(InputError, match=r"0 \(very negative\).*1 \(negative\).* --task binary"):
        invoke("evaluate", "sentiment", file)


def test_a_folder_of_that_name_wins(tmp_path, monkeypatch):
    shutil.copytree(STORED_MODEL, tmp_path / "sentiment")
    monkeypatch.chdir(tmp_path)
    assert sentitree.load("sentiment").classes == tuple("01234")
    assert invoke("predict", "sentiment", stdin=PRAISE).stdout[0] in "01234"


def test_offline_the_error_says_how_to_get_the_encoder_and_that_works(offline, tmp_path):
    error = command("predict", "sentiment", status=2, **offline).stderr
    revision = KNOWN_ENCODERS[ENCODER].revision
    assert f"{ENCODER}/resolve/{revision}/" in error and "--with-encoder" in error
    folder = tmp_path / re.search(r"put it in (\S+)", error)[1]
    folder.mkdir(parents=True)
    for file in ENCODER_FILES:
        assert file in error
        (folder / file).symlink_to(hf_hub_download(ENCODER, file, revision=revision))
    assert command("predict", "sentiment", **offline).stdout.startswith("very positive\t")


@pytest.mark.slow
def test_an_export_with_the_encoder_answers_alike_offline(model, offline, tmp_path):
    invoke("export", "sentiment", "--with-encoder", "-o", tmp_path / "whole")
    found = json.loads(command("predict", "whole", "--json", **offline).stdout)
    assert found["probabilities"] == pytest.approx(model.predict([PRAISE])[0].probabilities)
