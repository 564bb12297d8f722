"""A model folder or a pickle holds no row, no address and no long number."""

import gzip
import json
import pickle
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from planted import (
    ADDRESSES,
    NUMBERS,
    RARE_SENTENCE,
    leaks_in,
    leaks_under,
    planted_rows,
    write_planted_table,
)
from safetensors.numpy import load_file
from support import REPOSITORY, MadeUpVectors, invoke, random_treebank, treebank_of

import sentitree
from sentitree.classify.predict import old_text
from sentitree.classify.train.binarize import build_splits
from sentitree.core.errors import InputError
from sentitree.core.settings.data import DataSettings
from sentitree.core.settings.registry import MODELS
from sentitree.core.store.keys import key_of
from sentitree.inputs.text.private import private_places
from sentitree.inputs.text.tokenizer import tokenize
from sentitree.inputs.trees.brackets import read_trees
from sentitree.inputs.vectors import WordVectors
from sentitree.inputs.vectors.subset import build_vectors, subset_vectors
from sentitree.nets.models.registry import create_model
from sentitree.nets.training.stored import StoredModel
from sentitree.nets.training.word_order import sort_vocabulary

STORED = REPOSITORY / "tests/stored_models/version-1"
# Release 0.1.0 trained these on the planted rows, as trees with labelled words and a cut at one @.
OWN_TREES = STORED.with_name("version-1-own-trees")
PLUGIN = """
import numpy as np
import sentitree

class Settings(sentitree.ModelSettings):
    model: str = "last-word"
    by_column: bool = False

class LastWord(sentitree.Model[Settings]):
    def start(self, train, rng):
        self.vocabulary = sentitree.lower_case_vocabulary(train)
        self.table = rng.dirichlet(np.ones(len(self.classes)), len(self.vocabulary))

    def fit(self, train, rng):
        return 1.0

    def probabilities(self, trees):
        rows = sentitree.WordRows(self.vocabulary).of(trees)[trees.tokens]
        return self.table[rows[trees.places]].astype(np.float32)

    def state(self):
        return {"table": (self.table.T if self.settings.by_column else self.table).copy()}

    def restore(self, state):
        self.table = state["table"].T if self.settings.by_column else state["table"]
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_planted_table(tmp_path_factory.mktemp("planted") / "rows.csv")


def vocabulary_of(model):
    return json.loads((model / "model.json").read_bytes())["vocabulary"]


def test_the_search_finds_what_is_planted(table):
    found = leaks_in(gzip.compress(table.read_bytes()))
    assert {"kwiatek", "xanthippe", "900461", "555-0173", "my zither teacher"} <= set(found)
    assert leaks_in(json.dumps(RARE_SENTENCE.split(), indent=1).encode())
    assert not leaks_in(json.dumps(sorted(RARE_SENTENCE.split())).encode())


def test_fit_quotes_rows_only_beside_the_model(table, store, tmp_path):
    invoke("fit", table, "--fast", "--parser", store.model, "-o", tmp_path / "model")
    assert leaks_under(tmp_path / "model") == {}
    assert "zither" not in (tmp_path / "model/model.json").read_text()
    assert "Scores on" in (tmp_path / "model/card.html").read_text()
    assert " but " not in (tmp_path / "model/card.html").read_text()
    assert " but " in (tmp_path / "model.report/card.html").read_text()


@pytest.mark.parametrize(
    ("command", "module"),
    [
        ("fit {table} --fast", "fitting.run"),
        ("train --train {table} --dev {table} --model binb", "train.standalone"),
    ],
)
def test_git_adds_nothing_of_an_interrupted_command(
    command, module, table, store, tmp_path, monkeypatch
):
    def interrupt(*arguments, **options):
        raise InterruptedError

    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    given = [
        *command.format(table=table).split(),
        "--parser",
        store.model,
        "-o",
        tmp_path / "model",
    ]
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(f"sentitree.classify.{module}.export_model", interrupt)
        invoke(*given)
    assert list(tmp_path.glob("model.checkpoints/*/**/*.safetensors"))
    assert not subprocess.check_output(["git", "add", "--dry-run", "."], cwd=tmp_path)
    invoke(*given)
    assert not (tmp_path / "model.checkpoints").exists()


def test_a_pickled_classifier_holds_nothing_private(store):
    classifier = sentitree.Classifier(fast=True, parser=store.model, minutes=0)
    assert leaks_in(pickle.dumps(classifier.fit(*zip(*planted_rows(), strict=True)))) == []


@pytest.mark.parametrize(
    "options",
    [
        "--width 8 --vectors {vectors}",
        "--width 8 --vectors {vectors} --set vector_step=0.1",
        "--width 8 --vectors context:{encoder} --set vector_dimensions=8",
        "--model h1L",
        "--model binb",
        "--model paragraph-vectors --width 4 --set passes=1",
        "--model last-word --plugin {plugin}",
    ],
)
def test_train_writes_nothing_private(
    options, table, store, corpus, request, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    encoder = request.getfixturevalue("tiny_encoder") if "encoder" in options else None
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    places = {"vectors": corpus / "vectors.txt", "encoder": encoder, "plugin": plugin}
    given = [option.format(**places) for option in options.split()]
    data = ["--train", table, "--dev", table, "--parser", store.parser, "--epochs", 1]
    invoke("train", *data, *given, "-o", model := tmp_path / "model")
    assert leaks_under(model) == {}
    assert vocabulary_of(model) == sorted(vocabulary_of(model))
    assert not any(json.loads(f.read_bytes())["words"] for f in model.rglob("subset.json"))

    texts = [text for text, _ in planted_rows()]
    found = sentitree.load(model, plugins=[plugin]).predict_proba(texts)
    stored = load_file(model / "predictions.safetensors")["dev"]
    roots = json.loads((model / "dev_labels.json").read_bytes())["node"]
    assert found == pytest.approx(stored[roots], abs=2e-3)


def test_a_plug_in_whose_weights_cannot_be_sorted_keeps_its_answers(corpus, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    dev, options = corpus / "dev.txt", {"model": "last-word", "by_column": True, "epochs": 1}
    sentitree.train(dev, tmp_path / "model", dev=dev, plugins=[plugin], **options)
    stored = StoredModel(tmp_path / "model", [plugin])
    expected = stored.predictions()["dev"]
    assert stored.load().probabilities(treebank_of(dev.read_text())) == pytest.approx(expected)


def test_bigram_nb_keeps_no_bigram_of_a_single_row(table, store, tmp_path):
    data = ["--train", table, "--dev", table, "--parser", store.parser]
    invoke("train", *data, "--model", "binb", "-o", tmp_path / "model")
    words = vocabulary_of(tmp_path / "model")
    codes = load_file(tmp_path / "model/weights.safetensors")["features"]
    bigrams = {
        (words[a - 1], words[b]) for a, b in zip(*divmod(codes, len(words)), strict=True) if a
    }
    assert ("is", "awful") in bigrams and not bigrams & set(pairwise(RARE_SENTENCE.split()))


def test_the_stores_vectors_hold_nothing_private(table, store, corpus, tmp_path):
    build_splits(table, None, None, DataSettings(), store.parser, tmp_path / "trees")
    build_vectors(corpus / "vectors.txt", tmp_path / "trees", None, 0, "toy", tmp_path / "vectors")
    assert leaks_under(tmp_path / "trees") and leaks_under(tmp_path / "vectors") == {}


@pytest.mark.parametrize("secret", [*ADDRESSES, *NUMBERS, "555/010 - 9999", "www.ann.example"])
def test_only_the_private_words_of_a_text_are_private(secret):
    (words,) = tokenize(f"In 2019 I paid $12,500, so ask {secret} about 3 of them")
    public = [word for at, word in enumerate(words) if at not in private_places(words)]
    kept = [word for word in public if word not in ("@", "-LRB-", "-RRB-", "-")]
    assert " ".join(kept) == "In 2019 I paid $ 12,500 , so ask about 3 of them"


@pytest.mark.slow
def test_the_treebank_has_no_private_word(sst):
    trees = (tree for file in sst.glob("*.txt") for tree in read_trees(file))
    assert not any(private_places(tree.words) for tree in trees)
    words = {word.lower() for tree in read_trees(sst / "train.txt") for word in tree.words}
    assert key_of(sorted({"", *words})) == old_text.TREEBANK_VOCABULARY


def test_an_unknown_word_does_not_get_what_was_learned_of_private_ones():
    train = treebank_of("(1 (2 call) (2 8005550199))\n(1 (2 ask) (2 @ann))")
    vocabulary = sentitree.lower_case_vocabulary(train)
    assert vocabulary == ["", "call", "a number", "ask", "an address"]
    new = treebank_of("(1 (2 (2 Call) (2 4155550173)) (2 (2 @bob) (2 tomorrow)))")
    assert sentitree.WordRows(vocabulary).of(new).tolist() == [1, 2, 4, 0]


@pytest.mark.parametrize("name", json.loads((STORED / "expected.json").read_bytes()))
def test_exporting_a_folder_of_the_first_release_changes_no_answer(name, tmp_path):
    invoke("export", STORED / name, "--no-calibrate", "-o", model := tmp_path / "model")
    assert vocabulary_of(model) == sorted(vocabulary_of(model))
    assert not any(json.loads(f.read_bytes())["words"] for f in model.rglob("subset.json"))
    texts = [json.loads((STORED / "expected.json").read_bytes())[name]["text"]]
    old, new = (sentitree.load(folder).predict_proba(texts) for folder in (STORED / name, model))
    assert new == pytest.approx(old, abs=1e-6)


def test_exporting_a_fit_of_the_first_release_takes_out_rows_and_addresses(tmp_path):
    invoke("export", STORED / "fit", "-o", tmp_path / "model")
    old, new = (set().union(*leaks_under(f).values()) for f in (STORED / "fit", tmp_path / "model"))
    # What it learned of repeated rows cannot be told from the rest, so those pairs of words stay.
    assert {"kwiatek", "quillfeather", "xanthippe", "8005550199", "my zither teacher"} <= old - new
    card = (tmp_path / "model/card.html").read_text()
    assert "Each class" in card and " but " not in card
    texts = ["The soup of the room is superb. The plot is thin, but fine."]
    old, new = (
        sentitree.load(f).predict_proba(texts) for f in (STORED / "fit", tmp_path / "model")
    )
    assert new == pytest.approx(old, abs=1e-6)


def test_no_run_of_letters_in_an_exported_fit_is_from_a_private_word_alone(tmp_path):
    invoke("export", STORED / "fit", "-o", tmp_path / "model")
    public = " ".join(text for text, _ in planted_rows())
    for secret in [*ADDRESSES, *NUMBERS]:
        public = public.replace(secret, "")
    public = f" {public.replace('.', ' .')} -lrb- -rrb- + "
    old, new = (
        {gram[1:] for gram in vocabulary_of(model) if gram[0] == "l"}
        for model in (STORED / "fit", tmp_path / "model")
    )
    assert {"kwiat", "55501", "super"} <= old and "super" in new
    assert {run for run in new if run not in public} == set()


@pytest.mark.parametrize("name", ["h1L", "binb"])
def test_exporting_an_old_model_of_own_trees_takes_out_addresses_and_numbers(name, tmp_path):
    assert {"kwiatek", "ossian", "7700"} <= set().union(*leaks_under(OWN_TREES / name).values())
    invoke("export", OWN_TREES / name, "--no-calibrate", "-o", model := tmp_path / "model")
    assert leaks_under(model) == {}
    assert not any(letter.isdigit() for word in vocabulary_of(model) for letter in word)
    invoke("export", model, "--no-calibrate", "-o", again := tmp_path / "again")
    trees = treebank_of("(1 (2 (2 the) (2 soup)) (2 (2 is) (2 (2 awful) (2 tomorrow))))")
    old, new = (StoredModel(f).load().probabilities(trees) for f in (OWN_TREES / name, again))
    assert new == pytest.approx(old, abs=1e-6)


def test_an_old_plug_ins_model_opens_but_is_not_exported(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    assert "7700" in StoredModel(OWN_TREES / "last-word", [plugin]).load().vocabulary
    with pytest.raises(InputError, match=r"last-word is a plug-in's model .* Train it again"):
        invoke("export", OWN_TREES / "last-word", "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("name", ["binb", "last-word"])
def test_an_old_model_of_the_treebank_keeps_every_word(name, tmp_path, monkeypatch):
    words = sorted(vocabulary_of(OWN_TREES / name))
    monkeypatch.setattr(old_text, "TREEBANK_VOCABULARY", key_of(words))
    invoke("export", OWN_TREES / name, "-o", tmp_path / "model")
    assert sorted(vocabulary_of(tmp_path / "model")) == words


def test_an_old_model_loses_the_vectors_of_its_datas_private_words(tmp_path, monkeypatch):
    monkeypatch.setattr(old_text, "COMMON_WORDS", 1)
    (file := tmp_path / "vectors.txt").write_text("@all 1 2\n@ann 3 4\nsoup 5 6\n")
    vectors = subset_vectors(file, ["soup"], training_words=[], dimensions=0, name="toy")
    old_text.without_private_entries(vectors).without_words().save(tmp_path / "new")
    found = WordVectors.load(tmp_path / "new").lookup(["@all", "soup"])
    assert found.tolist() == [[1, 2], [5, 6]]
    assert "@ann" not in (tmp_path / "new/word_list.json").read_text()


@pytest.mark.parametrize("name", MODELS)
def test_every_table_of_words_moves_with_the_sorted_vocabulary(name):
    trees, kind = random_treebank(1), MODELS[name]
    small = {"width": 4, "vector_step": 0.1, "passes": 1}
    settings = kind(model=name, **{k: v for k, v in small.items() if k in kind.model_fields})
    vectors = MadeUpVectors() if isinstance(settings, sentitree.PretrainedSettings) else None
    model = create_model(settings, trees.classes, vectors)
    model.start(trees, np.random.default_rng(1))
    model.fit(trees, np.random.default_rng(1))
    copy = create_model(settings, trees.classes, vectors)
    copy.vocabulary, weights = sort_vocabulary(model.vocabulary, model.state())
    copy.restore(weights)
    assert copy.probabilities(trees) == pytest.approx(model.probabilities(trees), abs=1e-6)
