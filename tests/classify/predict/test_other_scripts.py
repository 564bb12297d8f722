"""A row in a script that the model was not trained on gets no label."""

import json
import random
import shutil
import unicodedata

import numpy as np
import pytest
from support import REPOSITORY, invoke

import sentitree
from sentitree.core.errors import InputError
from sentitree.core.store.files import file_sha256
from sentitree.inputs.text.scripts import common_scripts, is_mostly_outside
from sentitree.inputs.text.tokenizer import tokenize
from sentitree.nets.training.stored import StoredModel

STORED = REPOSITORY / "tests/stored_models"
CHINESE = "这个应用总是崩溃，太差了"
FOLDERS = [file.parent for file in sorted(STORED.glob("*/*/model.json"))]


def edit_record(model, **changes):
    """None takes a key out, as in a folder of an earlier release."""
    record = json.loads((model / "model.json").read_bytes()) | changes
    gone = {key for key, value in changes.items() if value is None}
    (model / "model.json").write_text(json.dumps({k: record[k] for k in record.keys() - gone}))
    manifest = json.loads((model / "manifest.json").read_bytes())
    manifest["sha256"]["model.json"] = file_sha256(model / "model.json")
    (model / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("text", "is_outside"),
    [
        (CHINESE, True),
        ("我的iPhone坏了", True),
        ("@support_team 太差了 https://example.org/a/long/address", True),
        ("(плохо) (да)", True),
        ("यह ऐप बेकार है ok", True),
        ("ᏣᎳᎩ", True),
        ("I love 寿司", False),
        ("so it goes ¯\\_(ツ)_/¯", False),
        ("Très déçu, ça plante", False),
        ("𝐛𝐚𝐝 ＡＰＰ", False),
        ("😀 10/10 ١٠", False),
    ],
)
def test_most_of_the_letters_decide(text, is_outside):
    words = [word for sentence in tokenize(text) for word in sentence]
    assert is_mostly_outside(words, ["Latin"]) == is_outside


def test_letters_are_counted_as_their_unicode_names_say():
    rng, characters = random.Random(1), "abcéßжюяαβγאבגمرح12!😀"
    for _ in range(300):
        words = ["".join(rng.choices(characters, k=3)) for _ in range(rng.randrange(5))]
        known = rng.sample(["Latin", "Cyrillic", "Greek", "Hebrew", "Arabic"], 2)
        names = [unicodedata.name(c).split()[0].title() for c in "".join(words) if c.isalpha()]
        outside = sum(name not in known for name in names)
        assert is_mostly_outside(words, known) == (outside > len(names) / 2)


def test_a_stray_row_teaches_no_script_and_japanese_is_one():
    texts = [["fine"]] * 195 + [["плохо"], ["とても"], ["アプリ"], ["最悪"], ["12"]]
    assert common_scripts(texts) == ["Han", "Latin"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_models_of_earlier_releases_know_that_they_are_english(folder):
    if "plugin" in json.loads((folder / "model.json").read_bytes()):
        pytest.skip("it needs its plug-in")
    found = sentitree.load(folder).predict([f"(_ (_ {CHINESE}) (_ !))", "(_ (_ fine) (_ !))"])
    assert [each.label is None for each in found] == [True, False]


def test_an_earlier_model_with_a_russian_vocabulary_still_reads_russian(tmp_path):
    model = shutil.copytree(STORED / "version-1/h1L", tmp_path / "model")
    edit_record(model, vocabulary=[f"слово{letter}" for letter in "абвгдежз"])
    found = sentitree.load(model).predict(["(_ (_ очень) (_ плохо))", "(_ (_ very) (_ thin))"])
    assert [each.label is None for each in found] == [False, True]


def test_a_model_reads_the_script_that_it_was_trained_on(tmp_path):
    (trees := tmp_path / "trees.txt").write_text("(1 (2 очень) (1 плохо))\n(3 (2 да) (3 хорошо))\n")
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("очень 1 0\nплохо 0 1\nхорошо 1 1\n")
    options = ["--dev", trees, "--vectors", vectors, "--width", 4, "--epochs", 1]
    invoke("train", "--train", trees, *options, "-o", model := tmp_path / "model")
    assert StoredModel(model).scripts == ["Cyrillic"]
    for _ in range(2):
        found = sentitree.load(model).predict(["(_ (_ не) (_ плохо))", "(_ (_ very) (_ thin))"])
        assert [each.label is None for each in found] == [False, True]
        edit_record(model, scripts=None)  # its vector file then tells


def test_the_rows_keep_their_places_and_one_note_counts_them(store):
    texts = ["the film is superb.", CHINESE, "the soup is awful.", "очень плохо"] * 70
    result = invoke("predict", store.model, "--json", "--phrases", stdin="\n".join(texts))
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [row["label"] for row in rows] == ["4", None, "0", None] * 70
    assert (rows[1]["probabilities"], rows[1]["phrases"], rows[1]["against"]) == ({}, [], None)
    (said,) = [line for line in result.stderr.splitlines() if line.startswith("note:")]
    assert "140 rows" in said and "Latin" in said and said.endswith("line 2")
    assert np.isnan(sentitree.load(store.model).predict_proba([CHINESE])).all()


def test_evaluate_leaves_them_out_and_says_so(store, tmp_path):
    (rows := tmp_path / "rows.csv").write_text(f"text,label\nthe film is superb.,4\n{CHINESE},4\n")
    result = invoke("evaluate", store.model, rows, "--json")
    assert json.loads(result.stdout)["rows"] == 1
    assert "no label for 1 row " in result.stderr and "without text" not in result.stderr
    rows.write_text(f"text,label\n{CHINESE},4\n")
    with pytest.raises(InputError, match="all of the text is in a script"):
        invoke("evaluate", store.model, rows)
