import json
import shutil

import numpy as np
import pytest
import torch
from support import treebank_of

from sentitree.classify.train.binarize import build_splits
from sentitree.core.errors import InputError
from sentitree.core.settings.data import DataSettings
from sentitree.core.store.records import record_path
from sentitree.experiment.analysis.analysis_records import ParserRecord
from sentitree.experiment.analysis.parser_table import build_parser_table
from sentitree.inputs.trees.brackets import format_tree, read_trees
from sentitree.inputs.trees.tree import Tree
from sentitree.nets.parser.bracketing import balanced_tree, bracket_f1, node_spans
from sentitree.nets.parser.charts import best_splits, span_probabilities
from sentitree.nets.parser.parsing import MAX_SENTENCE_WORDS, Parser
from sentitree.nets.parser.span_learner import SpanLearner, SpanNetwork
from sentitree.nets.parser.span_scorer import span_scores
from sentitree.nets.training.stored import StoredModel


def all_trees(start, end):
    if end - start == 1:
        return [frozenset()]
    return [
        left | right | {(start, end)}
        for split in range(start + 1, end)
        for left in all_trees(start, split)
        for right in all_trees(split, end)
    ]


@pytest.mark.parametrize("words", range(1, 8))
def test_the_charts_agree_with_a_list_of_all_trees(words):
    scores = np.random.default_rng(words).normal(0, 2, (words + 1, words + 1)).astype(np.float32)
    trees = all_trees(0, words)
    totals = np.array([sum(float(scores[span]) for span in tree) for tree in trees])
    best = Tree.from_splits(["w"] * words, best_splits(scores).tolist())
    assert {(i, j) for i, j in node_spans(best) if j - i > 1} == trees[totals.argmax()]

    expected = np.zeros(scores.shape)
    for tree, share in zip(trees, np.exp(totals) / np.exp(totals).sum(), strict=True):
        for span in tree:
            expected[span] += share
    np.testing.assert_allclose(span_probabilities(scores), expected, atol=1e-6)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_scores_that_are_not_finite_still_give_a_tree(value):
    assert best_splits(np.full((5, 5), value, np.float32)).tolist() == [1, 2, 3]


def test_the_numpy_scorer_equals_the_torch_network():
    torch.manual_seed(1)
    rng, network = np.random.default_rng(1), SpanNetwork(5, 6).eval()
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    features = rng.normal(0, 3, (9, 5)).astype(np.float32)
    lengths = np.array([3, 1, 7, 3, 2], np.int32)
    sentences = [rng.integers(9, size=length) for length in lengths]
    charts = span_scores(weights, features, np.concatenate(sentences), lengths)
    for words, chart in zip(sentences, charts, strict=True):
        expected = network(torch.from_numpy(features[words, None]))[0].detach()
        np.testing.assert_allclose(chart, expected, atol=1e-6)


def test_bracket_f1_counts_neither_words_nor_whole_sentences():
    gold = treebank_of("(_ (_ (_ a) (_ b)) (_ (_ c) (_ d)))").tree(0)  # ab, cd
    chain = treebank_of("(_ (_ a) (_ (_ b) (_ (_ c) (_ d))))").tree(0)  # bcd, cd
    assert bracket_f1([gold], [chain]) == 50
    assert balanced_tree(list("abcd")) == gold
    assert bracket_f1([balanced_tree("ab")], [balanced_tree("ab")]) is None


def test_the_parser_learns_a_grammar(store, corpus):
    gold = read_trees(corpus / "test.txt")
    assert bracket_f1(gold, Parser.load(store.model).parse([tree.words for tree in gold])) > 95


def test_sentences_keep_their_own_trees_under_one_root(store):
    parser = Parser.load(store.parser)
    sentences = [["the", "plot", "is", "thin", "."], ["wow"], ["the", "soup", "is", "fine", "."]]
    first, second, third = map(format_tree, parser.parse(sentences))
    assert format_tree(parser.parse_passages([sentences])[0]) == f"(_ {first} (_ {second} {third}))"


def test_a_sentence_past_the_limit_is_parsed_in_equal_pieces(store):
    words = ["the", "plot", "is"] * (MAX_SENTENCE_WORDS - 1)
    [tree] = Parser.load(store.parser).parse([words])
    piece = MAX_SENTENCE_WORDS - 1
    assert tree.words == words
    assert {(0, piece), (piece, 2 * piece), (2 * piece, 3 * piece)} <= set(node_spans(tree))


def test_more_epochs_go_on_from_the_checkpoint_to_the_same_bytes(
    make_parser, tmp_path, monkeypatch
):
    whole = make_parser(tmp_path / "whole", tmp_path / "a", epochs=3)
    make_parser(tmp_path / "resumed", tmp_path / "b", epochs=1)
    fit, epochs = SpanLearner.fit, []
    monkeypatch.setattr(SpanLearner, "fit", lambda *a: epochs.append(1) or fit(*a))
    resumed = make_parser(tmp_path / "resumed", tmp_path / "b", epochs=3)
    assert len(epochs) == 2
    assert (resumed / "manifest.json").read_bytes() == (whole / "manifest.json").read_bytes()

    fewer = make_parser(tmp_path / "fewer", tmp_path / "b", epochs=1)
    fresh = make_parser(tmp_path / "fresh", tmp_path / "c", epochs=1)
    assert (fewer / "manifest.json").read_bytes() == (fresh / "manifest.json").read_bytes()


def test_the_stored_weights_are_those_of_the_best_epoch_on_dev(make_parser, corpus, tmp_path):
    # On these trees, which the grammar contradicts, learning does not help for long.
    dev = [balanced_tree(tree.words) for tree in read_trees(corpus / "dev.txt")]
    (tmp_path / "dev.txt").write_text("\n".join(map(format_tree, dev)))
    folder = make_parser(tmp_path / "parser", tmp_path, dev=tmp_path / "dev.txt", epochs=5)
    history = json.loads((folder / "parser.json").read_text())["dev_f1"]
    parsed = Parser.load(folder).parse([tree.words for tree in dev])
    assert bracket_f1(dev, parsed) == max(history) > history[-1]


def test_without_dev_trees_some_are_held_out_and_too_few_are_refused(make_parser, tmp_path, capsys):
    make_parser(tmp_path / "parser", tmp_path, dev=None, epochs=1)
    assert "holding out 40 trees" in capsys.readouterr().err
    (tmp_path / "short.txt").write_text("(S (A a) (B b))\n" * 9)
    with pytest.raises(InputError, match="too few trees"):
        make_parser(tmp_path / "none", tmp_path, train=tmp_path / "short.txt")
    assert not (tmp_path / "none").exists()


def test_a_damaged_parser_is_named(store, tmp_path):
    shutil.copytree(store.parser, tmp_path / "parser")
    (tmp_path / "parser/weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"weights\.safetensors is damaged"):
        Parser.load(tmp_path / "parser")


def parser_table(store, trees, output):
    build_parser_table(store.parser, trees, store.run, output)
    return {row["trees"]: row for row in ParserRecord.read(record_path(output, output.name)).rows}


def test_the_parser_table_compares_three_kinds_of_trees(store, tmp_path):
    rows = parser_table(store, store.trees, tmp_path / "table")
    for split in ("dev", "test"):
        assert rows["treebank"][f"{split}_root"] == StoredModel(store.run).scores[split]["root"]
        gold, ours, balanced = (float(row[f"{split}_bracket_f1"]) for row in rows.values())
        assert 100 == gold >= ours > balanced
    assert [row["note"] for row in rows.values()] == [[], [], []]


def test_the_parser_table_says_why_text_rows_leave_cells_empty(store, tmp_path):
    (tmp_path / "a.csv").write_text(
        "text,label\n" + "".join(f"the plot is thin.,{label}\n" for label in range(5))
    )
    files = {"train": tmp_path / "a.csv", "dev": tmp_path / "a.csv"}
    build_splits(*files.values(), None, DataSettings(), store.parser, tmp_path / "trees")
    rows = parser_table(store, tmp_path / "trees", tmp_path / "table")
    assert [row["dev_root"] for row in rows.values()] == [None, 20, 20]
    for row in rows.values():
        assert row["dev_bracket_f1"] is row["test_root"] is None
        assert "text rows" in row["note"][0] and "no test split" in row["note"][1]
