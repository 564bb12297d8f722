import csv
import itertools
import json
import re
import shutil
import subprocess
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from browser import DESKTOP, PHONE, assert_usable
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import REPOSITORY
from typer.testing import CliRunner

import sentitree
from sentitree.classify.fitting import candidates, pretrained, tree_nets
from sentitree.classify.fitting.baseline import Baseline, baseline_verdict, mean_vector_baseline
from sentitree.classify.fitting.card_phrases import recurring_phrases
from sentitree.classify.predict.class_phrases import ClassPhrase
from sentitree.cli import app
from sentitree.core.errors import InputError
from sentitree.core.settings.loading import load_params
from sentitree.core.settings.sources import TREEBANK, EncoderSettings
from sentitree.core.store.files import file_sha256
from sentitree.core.store.ready import READY_MODEL
from sentitree.inputs import splitting
from sentitree.inputs.rows.rows import Row
from sentitree.inputs.splitting import make_folds
from sentitree.nets.training.stored import StoredModel
from tools.revisions.encoder import write_tiny_encoder


def fit(*arguments):
    result = CliRunner().invoke(app, ["fit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def fitted(store, reviews, write_table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    table = write_table(folder / "reviews.csv", reviews)
    options = [table, "--fast", "--parser", store.model]
    return folder / "model", options, fit(*options, "-o", folder / "model").stdout


def test_the_card_is_what_evaluate_finds_on_the_held_out_rows(
    fitted, reviews, write_table, run, tmp_path
):
    model, _, printed = fitted
    with (model / "splits.csv").open() as stream:
        lines = [int(row["line"]) for row in csv.DictReader(stream) if row["split"] == "test"]
    held_out = write_table(tmp_path / "test.csv", [reviews[line - 2] for line in lines])
    card = json.loads((model / "card.json").read_text())
    scores = json.loads(run("evaluate", model, held_out, "--json"))
    assert card["rows"] == len(lines) and card["macro_f1"] > 95
    assert scores["confusion"] == card["confusion"]
    assert scores["calibration_error"] == pytest.approx(card["calibration_error"], abs=1e-3)
    commonest = max(own["rows"] for own in card["per_class"].values())
    assert card["baselines"]["majority class"]["accuracy"] == 100 * commonest / len(lines)
    assert printed.startswith(card["verdict"]) and "treebank's model" in printed
    assert sorted(path.name for path in model.parent.iterdir()) == [
        "model",
        "model.report",
        "reviews.csv",
    ]


def test_the_model_names_the_phrase_that_decided_and_answers_alike_in_any_batch(fitted):
    model = sentitree.load(fitted[0])
    texts = ["the room is the soup. the film is superb.", "the soup is awful.", "unheard-of", "!"]
    good, bad, *_ = model.predict(texts)
    assert (good.label, bad.label) == ("good", "bad")
    assert "superb" in good.phrases()[0] and good.sentences(1) == ["the film is superb."]
    alone = np.concatenate([model.predict_proba([text]) for text in texts])
    assert model.predict_proba(texts) == pytest.approx(alone, abs=1e-5)
    assert model.states(texts)[1][0].shape == (9, 5 * 64)


def test_an_interrupted_fit_goes_on_and_ends_the_same_at_any_speed(fitted, tmp_path, monkeypatch):
    model, options, printed = fitted
    trained, fit_epoch = [], tree_nets.VotingNet.fit

    def stop_in_the_third_net(net, *arguments):
        trained.append(net.settings.seed)
        if len(set(trained)) == 3 and trained.count(trained[-1]) == 2:
            raise RuntimeError("killed")
        return fit_epoch(net, *arguments)

    monkeypatch.setattr(tree_nets.VotingNet, "fit", stop_in_the_third_net)
    with pytest.raises(RuntimeError, match="killed"):
        fit(*options, "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()
    before = len(trained)
    hours = SimpleNamespace(monotonic=itertools.count(step=3600).__next__)  # a very slow machine
    monkeypatch.setattr(tree_nets, "time", hours)
    monkeypatch.setattr(candidates, "regressions", None)  # finished, so it is not called again
    assert fit(*options, "-o", tmp_path / "model").stdout == printed
    assert min(trained[before:]) == trained[before - 1]
    assert file_sha256(tmp_path / "model/weights.safetensors") == file_sha256(
        model / "weights.safetensors"
    )


def test_without_transformers_it_names_the_install_command(fitted, store, tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[context\]".*--fast'):
        fit(fitted[1][0], "--parser", store.model, "-o", tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_time_limit_is_on_the_card(fitted, tmp_path):
    card = json.loads(fit(*fitted[1], "--minutes", 0, "--json", "-o", tmp_path / "m").stdout)
    said = "0 of 5 tree nets were trained, under a time limit of 0 minutes."
    assert said in card["notes"] and said in (tmp_path / "m/card.html").read_text()
    assert "time limit" not in fitted[2] and card["accuracy"] >= 90
    assert sentitree.load(tmp_path / "m").predict(["the plot is thin."])[0].label == "bad"


def test_rows_that_share_no_letters_and_a_label_with_half_an_emoji(store, tmp_path):
    rows = [{"text": chr(0x4E00 + n), "label": ["good \ud83d", "bad"][n % 2]} for n in range(20)]
    (table := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    fit(table, "--fast", "--any-language", "--parser", store.model, "-o", tmp_path / "model")
    model = sentitree.load(tmp_path / "model")
    assert model.classes == ("bad", "good \ufffd")
    chinese, english = model.predict_proba(["新的", "new words"])
    assert chinese.sum() == pytest.approx(1) and np.isnan(english).all()


def test_git_ignores_the_report_wherever_it_lies(fitted, tmp_path):
    shutil.copytree(fitted[0].with_name("model.report"), tmp_path / "any name")
    (tmp_path / "seen.txt").touch()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == (
        b"?? seen.txt\n"
    )


def test_a_report_folder_with_other_files_is_not_replaced(fitted, tmp_path):
    (tmp_path / "model.report").mkdir()
    (tmp_path / "model.report/mine.txt").write_text("mine")
    with pytest.raises(InputError, match=r"model\.report is in use"):
        fit(*fitted[1], "-o", tmp_path / "model")


def test_an_encoders_states_are_the_leaves(
    fitted, store, tiny_encoder, reviews, write_table, run, tmp_path
):
    table, test = (
        write_table(tmp_path / n, r) for n, r in (("a.csv", reviews[:70]), ("b.csv", reviews[60:]))
    )
    options = ["--vectors", f"context:{tiny_encoder}", "--parser", store.parser, "--test", test]
    options += ["--precision", "bfloat16"]
    card = json.loads(fit(table, *options, "--json", "-o", tmp_path / "model").stdout)
    assert "Training rows left out because the test file has their text: 10." in card["notes"]
    assert StoredModel(tmp_path / "model").vectors_name.startswith("context:")
    assert StoredModel(tmp_path / "model").machine()["encoded_in"] == "bfloat16 on cpu"
    assert card["accuracy"] > 90
    assert (
        json.loads(run("evaluate", tmp_path / "model", test, "--json"))["confusion"]
        == card["confusion"]
    )


@pytest.mark.parametrize("kept", [[0, 1], [1]])
def test_two_encoders_in_int8_are_stored_as_dev_chose_them(
    kept, store, tiny_encoder, reviews, write_table, run, tmp_path, monkeypatch
):
    encoders = shutil.copytree(tiny_encoder, tmp_path / "one"), tmp_path / "two"
    write_tiny_encoder(encoders[1], seed=1)
    defaults = {f"context:{path}": EncoderSettings(precision="int8") for path in encoders}
    monkeypatch.setattr(pretrained, "DEFAULT_ENCODERS", defaults)
    monkeypatch.setattr("sentitree.classify.fitting.run.worth_keeping", lambda *_: kept)
    table, test = (
        write_table(tmp_path / n, r) for n, r in (("a.csv", reviews[:70]), ("b.csv", reviews[70:]))
    )
    options = ["--parser", store.parser, "--test", test, "--json"]
    card = json.loads(fit(table, *options, "-o", model := tmp_path / "model").stdout)
    assert {"one + logistic regression", "two + logistic regression"} < set(card["baselines"])
    assert any("one is left out" in note for note in card["notes"]) == (0 not in kept)
    assert StoredModel(model).machine()["encoded_in"] == "int8 on cpu"
    assert not {"model.safetensors", "states.npy"} & {path.name for path in model.rglob("*")}

    run("export", model, "--with-encoder", "-o", offline := tmp_path / "offline")
    assert len(list(offline.rglob("model.safetensors"))) == len(kept)
    for path in encoders:
        shutil.rmtree(path)
    scores = json.loads(run("evaluate", offline, test, "--json"))
    assert scores["confusion"] == card["confusion"] and card["accuracy"] > 90
    assert scores["calibration_error"] == pytest.approx(card["calibration_error"], abs=1e-3)


def test_the_treebank_is_learned_once_from_an_archive_at_hand(corpus, tmp_path, monkeypatch):
    (tmp_path / "resources").mkdir()
    with zipfile.ZipFile(archive := tmp_path / "resources" / TREEBANK.file, "w") as packed:
        for split in ("train", "dev", "test"):
            packed.write(corpus / f"{split}.txt", f"trees/{split}.txt")
    toy = TREEBANK.model_copy(update={"sha256": file_sha256(archive), "urls": []})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(pretrained, "TREEBANK", toy)
    monkeypatch.setattr(pretrained, "locate_vectors", lambda name: (corpus / "vectors.txt", "toy"))
    folder = pretrained.cached_treebank_model(tmp_path / "work")
    assert sentitree.load(folder).predict(["(_ (_ is) (_ superb))"])[0].label in "34"
    archive.unlink()
    assert (
        pretrained.cached_treebank_model(tmp_path / "work") == folder and tmp_path in folder.parents
    )


def test_the_default_parser_is_the_ready_models_and_needs_no_treebank(
    corpus, reviews, write_table, tmp_path, monkeypatch
):
    monkeypatch.delattr(pretrained, "cached_treebank_model")
    table, model = write_table(tmp_path / "reviews.csv", reviews), tmp_path / "model"
    fit(table, "--vectors", corpus / "vectors.txt", "--minutes", 0, "-o", model)
    weights = "parser/weights.safetensors"
    assert file_sha256(model / weights) == file_sha256(READY_MODEL / weights)
    assert (model / "parser/vectors/table.safetensors").is_file()  # so it stands alone
    assert sentitree.load(model).predict(["the soup is superb."])[0].label == "good"


def test_the_treebank_is_the_pipelines(monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    assert load_params().downloads.files["sst"] == TREEBANK


def test_a_baseline_that_wins_is_named_first():
    gold = np.arange(200) % 2
    worse, baselines = np.where(np.arange(200) < 160, gold, 1 - gold), {"TF-IDF": np.eye(2)[gold]}
    assert baseline_verdict(gold, worse, baselines).startswith(
        "The baseline wins: TF-IDF is 20.0 points"
    )
    assert baseline_verdict(gold, gold, {"TF-IDF": np.eye(2)[worse]}).startswith(
        "This model is 20.0 points"
    )


def test_the_verdict_is_against_the_strongest_baseline_and_needs_an_interval_without_zero():
    gold = np.arange(200) % 2
    wrong_on = {n: np.where(np.arange(200) < n, 1 - gold, gold) for n in (20, 21, 80)}
    baselines = {"weak": np.eye(2)[wrong_on[80]], "strong": np.eye(2)[wrong_on[21][::-1] ^ 1]}
    said = baseline_verdict(gold, wrong_on[20], baselines)
    assert "no clear difference" in said and "strong: +0.5 points" in said


def test_the_baseline_on_vectors_is_scikit_learns():
    rng = np.random.default_rng(1)
    labels = np.arange(300) % 3
    means = (rng.normal(size=(300, 6)) + np.eye(3, 6)[labels]) * rng.uniform(1, 3, 6)
    folds = make_folds(np.arange(240), labels[:240], 1)
    found, chosen = mean_vector_baseline(means[:240], labels[:240], 3, folds, means[240:])
    regression = LogisticRegression(C=float(re.search(r"C = ([\d.]+)", chosen)[1]))
    expected = make_pipeline(StandardScaler(), regression).fit(means[:240], labels[:240])
    assert np.exp(found.test) == pytest.approx(expected.predict_proba(means[240:]), abs=0.01)
    pairs = [(fold.train, fold.dev) for fold in folds]
    held_out = cross_val_predict(
        expected, means[:240], labels[:240], cv=pairs, method="predict_proba"
    )
    in_order = np.concatenate([fold.dev for fold in folds])
    assert np.exp(found.dev) == pytest.approx(held_out[in_order], abs=0.02)


def test_a_timid_baseline_is_calibrated_and_two_that_are_added_multiply():
    rng = np.random.default_rng(1)
    true = rng.dirichlet(np.ones(3), 5_000)
    labels = (rng.random((5_000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    timid = log_softmax(np.log(true) / 2, axis=1)
    half = Baseline(timid[:4_000], timid[4_000:])
    assert half.calibrated(labels[:4_000]) == pytest.approx(true[4_000:], abs=0.03)
    assert np.exp(half.plus(half).test) == pytest.approx(true[4_000:])


def test_the_cards_baselines_are_calibrated_and_one_is_a_sum(fitted):
    baselines = json.loads((fitted[0] / "card.json").read_text())["baselines"]
    assert list(baselines)[2:] == ["word vectors and TF-IDF, added", "majority class"]
    assert baselines["TF-IDF + logistic regression"]["calibration_error"] < 10


def test_top_phrases_recur_and_are_counted_in_the_texts():
    texts = {"A long DELAY.": "bad", "delay, delay": "bad", "no delay": "good", "delays": "bad"}
    texts |= {"didn’t  work😡": "bad", "It didn't work 😡": "bad", "rude": "bad"}
    rows = [Row("", text, label=label) for text, label in texts.items()]
    found = [("rude", 1, 9), ("delay", 2, 5), ("didn't work", 2, 4), ("😡", 2, 3), ("it", 2, -1)]
    phrases = [*(ClassPhrase("bad", *own) for own in found), ClassPhrase("good", "no", 1, 1)]
    assert recurring_phrases(phrases, rows) == [
        ["bad", "delay (2 of 3) · didn't work (2 of 2) · 😡 (2 of 2)"]
    ]


def test_the_cards_counts_are_those_of_the_training_rows(fitted, reviews):
    splits = pd.read_csv(fitted[0] / "splits.csv")
    rows = [reviews[line - 2] for line in splits.line[splits.split == "train"]]
    lines = fitted[2].partition("Top phrases")[2].split("\n\n")[0].splitlines()[3:]
    assert len(lines) == 3
    for label, listed in (line.split(maxsplit=1) for line in lines):
        for entry in listed.split(" · "):
            phrase, own, every = re.fullmatch(r"(.+) \((\d+) of (\d+)\)", entry).groups()
            labels = [name for text, name in rows if phrase in text]
            assert (int(own), int(every)) == (labels.count(label), len(labels)) and int(own) > 1


def test_only_the_report_shows_each_classes_phrases(fitted):
    model, _, printed = fitted
    phrases = printed.partition("Top phrases")[2].split("\n\n")[0]
    assert re.search(r"bad +.{0,20}(awful|thin)", phrases)
    assert re.search(r"good +.{0,20}(fine|superb)", phrases)
    assert "superb" in (model.with_name("model.report") / "card.html").read_text()
    assert "superb" not in (model / "card.html").read_text() + (model / "card.json").read_text()


@pytest.mark.parametrize("large_table", [5_000, 50])
def test_flipped_labels_lead_the_doubtful_rows(large_table, store, reviews, tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "_LARGE_TABLE", large_table)  # whose folds leave rows out
    flipped = {"bad": "good", "good": "bad", "plain": "good"}
    rows = [
        (f"r{n}", text, label if n % 20 else flipped[label])
        for n, (text, label) in enumerate(reviews)
    ]
    with (tmp_path / "rows.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("id", "text", "label"), *rows])
    fit(tmp_path / "rows.csv", "--fast", "--parser", store.model, "-o", tmp_path / "m")
    doubts, splits = (pd.read_csv(tmp_path / f) for f in ("m.report/doubtful.csv", "m/splits.csv"))
    assert sorted(doubts.line) == sorted(splits.line[splits.split == "train"])
    assert [rows[line - 2] for line in doubts.line] == list(
        doubts[["id", "text", "label"]].itertuples(index=False)
    )
    is_flipped = (doubts.line - 2) % 20 == 0
    assert is_flipped.sum() >= 3 and is_flipped[: is_flipped.sum()].all()
    assert all(
        reviews[row.line - 2][1] == row.prediction for row in doubts[is_flipped].itertuples()
    )
    assert doubts.p_label.is_monotonic_increasing


@pytest.mark.parametrize(("size", "theme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_the_card_is_usable_in_a_browser(fitted, visit, size, theme):
    assert_usable(visit(fitted[0].with_name("model.report") / "card.html", size, theme))
