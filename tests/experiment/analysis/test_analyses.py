import csv
import subprocess
import sys

import numpy as np
import pytest
from support import random_treebank, treebank_of

from sentitree.cli.neighbors import neighbors as neighbors_command
from sentitree.cli.perturb import perturb as perturb_command
from sentitree.core.errors import InputError
from sentitree.core.settings.analyses import Analyses
from sentitree.core.settings.models import DrnnSettings
from sentitree.core.store.folders import write_folder
from sentitree.core.store.records import record_path
from sentitree.experiment.analysis import neighbors
from sentitree.experiment.analysis.agreement import QueryAgreement, agreement_of_neighbors
from sentitree.experiment.analysis.analysis_records import AnalysesRecord
from sentitree.experiment.analysis.neighbors import bracketing_in, nearest_phrases
from sentitree.experiment.analysis.perturbation import perturb
from sentitree.experiment.analysis.states import write_analyses
from sentitree.experiment.analysis.words import analysis_words, perturbation_inputs
from sentitree.inputs.trees.brackets import format_tree, read_trees
from sentitree.inputs.trees.demo import write_demo_corpus
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.trees.tree import LEAF, SENTIMENT_CLASSES
from sentitree.inputs.vectors.subset import subset_vectors
from sentitree.nets.models.registry import create_model
from sentitree.nets.training.loop import train_model
from sentitree.nets.training.stored import KIND, VECTORS, write_model


class WordSums:
    """Layer 2 is the sum of a phrase's word values. Layer 1 weighs left children double."""

    classes = SENTIMENT_CLASSES

    def states(self, bank):
        first, second = np.zeros((2, bank.nodes, 2), np.float32)
        for node, (left, right) in enumerate(zip(bank.left, bank.right, strict=True)):
            if left == LEAF:
                word = bank.vocabulary[bank.word[node]].lower()
                first[node] = second[node] = len(word), ord(word[-1]) % 7
            else:
                first[node] = 2 * first[left] + first[right]
                second[node] = second[left] + second[right]
        first[bank.left == LEAF] = np.nan
        return [first, second]


def tree_of(text):
    return treebank_of(text).tree(0)


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_found_in_pieces_equal_a_sort_of_all_phrases(seed, monkeypatch):
    monkeypatch.setattr(neighbors, "_STATE_VALUES_AT_ONCE", 60)
    model, banks = WordSums(), [random_treebank(seed, 25), random_treebank(seed + 9, 10)]
    expected = []
    for text in ("(_ (_ w1) (_ w2))", "(_ w3)"):
        query = " ".join(tree_of(text).words)
        for layer, target in enumerate(model.states(treebank_of(text))):
            distances = [
                (float(np.abs(state - target[-1]).sum()), " ".join(bank.phrase(node)))
                for bank in banks
                for node, state in enumerate(model.states(bank)[layer])
            ]
            ranked = {}
            for distance, phrase in sorted((d for d in distances if d[0] >= 0), key=lambda d: d[0]):
                if phrase != query and len(ranked) < 7:
                    ranked.setdefault(phrase, distance)
            expected += [(query, layer + 1, n, *each) for n, each in enumerate(ranked.items(), 1)]
    queries = [tree_of("(_ (_ w1) (_ w2))"), tree_of("(_ w3)")]
    assert nearest_phrases(model, queries, banks, 7) == expected
    assert len(expected) == 3 * 7


def test_the_query_and_repeats_are_left_out_in_any_letter_case():
    bank = treebank_of("(_ (_ Not) (_ great)) (_ (_ so) (_ good)) (_ (_ So) (_ good))")
    found = nearest_phrases(WordSums(), [tree_of("(_ (_ not) (_ great))")], [bank], 5)
    assert [each.phrase for each in found if each.layer == 1] == ["so good"]


def test_what_neighbours_share_with_a_drawn_query(monkeypatch):
    """In WordSums' second layer, "So fad" and "xo mad" have the very state of "so bad"."""
    train = treebank_of(
        "(1 (2 So) (0 fad)) (1 (2 xo) (0 mad)) (4 (2 so) (4 wonderful)) (1 (2 so) (0 bad))"
    )
    dev = treebank_of("(2 (2 a) (2 b)) (2 (2 c) (2 d)) (2 (2 g) (2 h)) (1 (2 so) (0 bad))")
    assert agreement_of_neighbors(WordSums(), train, dev, 10, 2) == []  # too few for an interval
    monkeypatch.setattr("sentitree.experiment.analysis.agreement._FEWEST_QUERIES", 1)
    found = agreement_of_neighbors(WordSums(), train, dev, 10, 2)
    assert [each.query for each in found] == [0, 0]  # the neutral phrases are not drawn
    assert found[1] == QueryAgreement(0, 2, neighbors=2, share_a_word=1, share_the_label=2)
    assert agreement_of_neighbors(WordSums(), treebank_of("(1 (_ so) (_ sad))"), dev, 10, 2) == []


def test_a_query_takes_the_brackets_of_the_node_that_spans_it():
    bank = treebank_of("(_ (_ a) (_ (_ b) (_ (_ c) (_ x)))) (_ (_ x) (_ (_ (_ A) (_ b)) (_ c)))")
    assert format_tree(bracketing_in([bank], ["a", "b", "c"])) == "(_ (_ (_ a) (_ b)) (_ c))"
    assert bracketing_in([bank], ["b", "c"]) is None


def test_the_default_perturbation_follows_the_papers_eight_nodes():
    tree, position, _ = perturbation_inputs(Analyses())
    responses = perturb(WordSums(), tree, position, ["coolest"])  # moves the word by (3, 0)
    assert [each.phrase for each in responses[:3]] == [
        "best variations",
        "the best variations",
        "the best variations on this theme",
    ]
    assert [each.node for each in responses] == [*range(1, 9)] * 2
    assert [each.change for each in responses] == [6, 6, 12, 12, 12, 12, 24, 24, *[3] * 8]


def test_analysis_words_are_spelled_as_the_treebank_does():
    settings = Analyses(
        tree="(3 (2 A) (3 Hit))",
        word="hit",
        replacements="and/or",
        queries=["(very good)", "(_ (_ x) (_ y))"],
    )
    assert analysis_words(settings) == ["-LRB-very", "A", "Hit", "and\\/or", "good-RRB-", "x", "y"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tree": "(_ (_ best) (_ film)"}, r"analyses\.tree.*1 bracket still open"),
        ({"tree": "the best film"}, r"analyses\.tree.*outside any tree"),
        ({"tree": ""}, r"analyses\.tree holds 0 trees"),
        ({"tree": "(_ best)"}, "has one word"),
        ({"tree": f"(_ {'(_ best) ' * 501})"}, r"analyses\.tree has 501 words; the limit is 500"),
        ({"word": "finest"}, r"analyses\.word: 'finest' is not among"),
        ({"replacements": ["very good"]}, r"analyses\.replacements: 'very good' is not a single"),
        ({"queries": ["fine", " "]}, r"analyses\.queries\[1\] holds no words"),
        ({"queries": ["(_ not great)"]}, r"analyses\.queries\[0\].*no bracket of its own"),
    ],
)
def test_a_mistake_in_the_analyses_names_its_key(values, message):
    with pytest.raises(InputError, match=rf"params\.yaml: .*{message}"):
        analysis_words(Analyses(**values))


def test_checking_the_analyses_loads_no_numpy():
    code = "import sys, sentitree.experiment.analysis.words; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A small net on the demo corpus, without a parser, and what its analyses need."""
    folder = tmp_path_factory.mktemp("trained")
    write_demo_corpus(folder, 40)
    splits = {name: read_trees(folder / f"{name}.txt") for name in ("train", "dev")}
    save_splits(folder / "trees", splits, SENTIMENT_CLASSES)
    banks = load_splits(folder / "trees")

    def subset(words):
        source, counts = folder / "vectors.txt", dict.fromkeys(words, 1)
        return subset_vectors(source, counts, training_words=words, dimensions=300, name="demo")

    subset(analysis_words(Analyses())).save(folder / "extra")
    vectors = subset(banks["train"].vocabulary)
    model = create_model(DrnnSettings(depth=2, width=8, epochs=1), SENTIMENT_CLASSES, vectors)
    outcome = train_model(model, banks["train"], banks["dev"])
    with write_folder(folder / "model", KIND) as stored:
        write_model(stored, model, outcome, banks, "demo")
        vectors.save(stored / VECTORS)
    return folder


def printed(capsys):
    out, err = capsys.readouterr()
    return list(csv.DictReader(out.splitlines(), delimiter="\t")), err


def test_the_commands_agree_with_the_pipelines_analyses(trained, tmp_path, capsys):
    settings = Analyses(queries=["not great", "great not is"])
    model = trained / "model"
    write_analyses(model, trained / "trees", trained / "extra", settings, tmp_path / "out")
    record = AnalysesRecord.read(record_path(tmp_path / "out", "out"))
    changes, phrases = record.perturbation, record.neighbors
    assert [bool(row["note"]) for row in phrases] == [False] * 10 + [True] * 10

    neighbors_command(model, "not great", [trained / "train.txt", trained / "dev.txt"])
    assert [row["phrase"] for row in printed(capsys)[0]] == [row["phrase"] for row in phrases[:10]]
    perturb_command(model, settings.tree, word="Best")
    rows, _ = printed(capsys)
    assert [row["change"] for row in rows] == [f"{float(row['change']):.3f}" for row in changes]
    assert len(rows) == 5 * 2 * 8
    assert float(rows[0]["change"]) > 0


def test_the_commands_say_what_they_chose_or_left_out(trained, capsys):
    perturb_command(trained / "model", "not great", replacements=["=1+1"])
    rows, notes = printed(capsys)
    assert f"replacing {rows[0]['word']!r}" in notes
    assert rows[0]["replacement"] == "'=1+1"
    neighbors_command(trained / "model", "great", [trained / "train.txt"])
    rows, notes = printed(capsys)
    assert {row["layer"] for row in rows} == {"2"}
    assert "layer 1 is left out" in notes


def test_a_phrase_of_the_trees_needs_no_parser_and_another_asks_for_one(trained, capsys):
    arguments = {"model": trained / "model", "trees": [trained / "train.txt"], "count": 1}
    neighbors_command(phrase="is not great", **arguments)
    assert len(printed(capsys)[0]) == 2
    with pytest.raises(InputError, match="--parser"):
        neighbors_command(phrase="great not is", **arguments)


@pytest.mark.parametrize(
    ("sentence", "options", "message"),
    [
        (" ", {}, "the sentence holds no words"),
        ("great", {}, "the sentence has one word"),
        ("not great", {"word": "good"}, "--word: 'good' is not among the words not great"),
        ("not great", {"replacements": ["good,bad"]}, "--with: 'good,bad' is a list"),
    ],
)
def test_perturb_refuses_what_it_cannot_read(trained, sentence, options, message):
    with pytest.raises(InputError, match=message):
        perturb_command(trained / "model", sentence, **options)
