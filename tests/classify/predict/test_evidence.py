"""Phrases with weights, one row at a time and summed over a file."""

import csv
import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from support import REPOSITORY, random_tree

import sentitree
from sentitree.classify.predict.class_phrases import class_phrases
from sentitree.classify.predict.scored_tree import LogitParts, ScoredTree
from sentitree.inputs.text.tokenizer import tokenize

FITTED = REPOSITORY / "tests/stored_models/version-1/fit"
PIECES = ["the", "film", "is", "not", "n't", "very", "superb", "awful", "thin", "but", "I", "was"]
PIECES += [*".,!“”😀\t", "café", "<b>"]


def random_texts(seed, count=40):
    rng = np.random.default_rng(seed)
    return [" ".join(["so", *rng.choice(PIECES, rng.integers(40))]) for _ in range(count)]


def scored(text, seed=0, **leads):
    """Under a random tree. Each word of `leads` adds that much to the logit of "yes"."""
    words = [word for sentence in tokenize(text) for word in sentence]
    tree = random_tree(np.random.default_rng(seed), len(words))
    tree.words[:] = words
    nodes = np.zeros((len(tree.left), 2))
    nodes[np.array(tree.left) < 0, 1] = [leads.get(word, 0) for word in words]
    shares = np.tile(np.exp(nodes.sum(axis=0)), (len(nodes), 1))
    shares /= shares.sum(axis=1, keepdims=True)
    parts = LogitParts(nodes, np.zeros(2))
    return ScoredTree(tree, shares, ("no", "yes"), [len(nodes) - 1], text, parts)


@pytest.mark.parametrize("kind", ["fit", "treebank"])
def test_the_phrases_tile_the_text_and_add_up_to_the_log_odds(kind, store):
    model, texts = sentitree.load(FITTED if kind == "fit" else store.model), random_texts(1)
    for found, shares in zip(model.predict(texts), model.predict_proba(texts), strict=True):
        against, label = np.argsort(shares)[-2:]
        if kind == "treebank" and label != 2:
            against = 4 - label
        evidence, (second, first) = found.evidence(), np.log(shares[[against, label]])
        weights = [each["weight"] for each in evidence]
        assert sum(weights) + found.bias() == pytest.approx(first - second, abs=1e-3)
        assert found.against() == model.classes[against]
        assert weights == sorted(weights, reverse=True)
        assert {each["label"] for each in evidence} == {found.label}
        in_order = sorted(evidence, key=lambda each: each["start"])
        assert all(found.text[each["start"] : each["end"]] == each["text"] for each in evidence)
        assert all(a["end"] <= b["start"] for a, b in pairwise(in_order))
        assert "".join("".join(e["text"] for e in in_order).split()) == "".join(found.text.split())


@pytest.mark.parametrize("seed", range(20))
def test_a_word_keeps_its_negation_and_stop_words_never_stand_alone(seed):
    text = "Well, I was not at all impressed, and the crew didn't help. It is what it is!"
    row = scored(text, seed, impressed=2, help=1, it=0.5, crew=-1)
    shown = list(map(row.phrasing.written, row.phrases_for_label))
    assert "not at all impressed" in shown[0] and any("n't help" in each for each in shown)
    content = ("Well", "impressed", "crew", "help")
    assert all(any(word in each for word in content) for each in shown)


def test_a_phrase_against_the_label_is_evidence_but_did_not_decide():
    row = scored("superb soup but rude staff", superb=3, rude=-1)
    found = [(row.phrasing.core(span), weight) for span, weight in row.evidence]
    assert (found[0], found[-1]) == (("superb", 3), ("rude", -1))
    assert list(map(row.phrasing.written, row.phrases_for_label)) == ["superb"]


def test_a_row_in_brackets_has_no_places_and_an_empty_one_no_evidence():
    tree, empty = sentitree.load(FITTED).predict(["(_ (_ fine) (_ film))", ""])
    assert {(each["start"], each["end"]) for each in tree.evidence()} == {(None, None)}
    assert (empty.evidence(), empty.bias(), empty.against()) == ([], 0, None)


def test_spellings_of_a_phrase_count_as_one_and_a_row_counts_once():
    rows = [
        scored("The Delay!", Delay=2),
        scored("a delay " + "it is so " * 3 + "a delay", delay=1),
        scored("no delay", delay=-4),
        scored("it is", it=1),
    ]
    assert class_phrases(rows) == [("no", "no delay", 1, 4), ("yes", "delay", 2, 4)]


def test_the_command_adds_up_what_json_gives(run, tmp_path):
    texts = ["the film is superb.", "the film is awful.", "superb!", "very thin, not fine"] * 2
    (rows := tmp_path / "rows.txt").write_text("\n".join(texts))
    expected = Counter()
    for row in map(json.loads, run("predict", FITTED, rows, "--json", "--phrases").splitlines()):
        assert list(row["evidence"][0]) == ["text", "start", "end", "label", "weight"]
        expected[row["label"]] += sum(each["weight"] for each in row["evidence"])
    run("phrases", FITTED, rows, "-o", tmp_path / "phrases.csv")
    written = (tmp_path / "phrases.csv").read_text()
    header, *found = csv.reader(written.splitlines())
    assert header == ["label", "phrase", "rows", "weight"]
    sums = {label: sum(float(row[3]) for row in found if row[0] == label) for label in expected}
    assert sums == pytest.approx(dict(expected), abs=1e-4)
    assert all(int(row[2]) % 2 == 0 for row in found)
    assert run("phrases", FITTED, rows) == written
    with pytest.raises(ValueError, match="different files"):
        run("phrases", FITTED, tmp_path / "phrases.csv", "-o", tmp_path / "phrases.csv")
