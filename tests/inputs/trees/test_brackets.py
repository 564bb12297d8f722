"""Reading and binarizing bracketed trees."""

import gzip
import json

import numpy as np
import pytest
from nltk import Tree as NltkTree
from support import STORED_MODEL, invoke, random_tree, sentitree

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_LINE_CHARACTERS, MAX_TREE_NODES
from sentitree.inputs.trees.brackets import format_tree, parse_trees, read_trees
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES, escape, unescape
from sentitree.inputs.trees.treebank import NO_LABEL, Treebank

CLEAN = "(1 (2 naïve) (0 (2 2\xa03\\/4) (1 stars)))\n(4 superb)\n(3 (3 fun) (2 -RRB-))\n"
SAVED_AS = {
    "clean": CLEAN.encode(),
    "windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n\r\n").rstrip().encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "indented": CLEAN.replace(" (", "\n\t(").encode(),
    "one line": CLEAN.replace("\n", " ").encode(),
    "no spaces between brackets": CLEAN.replace(" (", "(").encode(),
    "wrapped": "".join(f"( {line} )\n" for line in CLEAN.split("\n")[:-1]).encode(),
    "compressed": gzip.compress(CLEAN.encode(), mtime=0),
}


def binarized(tmp_path, content, **options):
    path = tmp_path / "trees.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return "".join(format_tree(tree) + "\n" for tree in read_trees(path, **options))


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, form):
    assert binarized(tmp_path, SAVED_AS[form]) == CLEAN


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    with pytest.raises(InputError, match=r"line 1: this is not UTF-8.*--encoding"):
        binarized(tmp_path, CLEAN.encode(encoding))
    assert binarized(tmp_path, CLEAN.encode(encoding), encoding=encoding) == CLEAN


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("(0 (1 a) (2 b) (3 c) (4 d))", "(0 (1 a) (_ (2 b) (_ (3 c) (4 d))))"),
        ("(3 (2 (1 (0 a) (0 b))))", "(3 (0 a) (0 b))"),
        ("(4 (3 (2 a)))", "(4 a)"),
        ("(_ (3 (2 a)))", "(3 a)"),
        ("(TOP (S (NP (PRP It)) (VP (VBZ drags)) (. .)))", "(_ (_ It) (_ (_ drags) (_ .)))"),
    ],
)
def test_binarizing_branches_right_and_keeps_the_top_label(tmp_path, given, expected):
    assert binarized(tmp_path, given) == expected + "\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(1 a)\n(2 (2 (2 b) (2 c)\n(3 d)\n", "line 2: the tree ends with 2 brackets still open"),
        ("(1 a)\n(1 (1 b) (1 c)))\n", "line 2: a closing bracket has no opening one"),
        ("(1 a)\n\n(7 (1 b) (1 c))\n", "line 3: the label '7' is not one of 0, 1, 2, 3, 4"),
        ("(x a)\n(1 b)\n", "line 1: the label 'x' is not one of"),
        ("My trees\n(1 a)\n", "line 1: 'My' stands outside any tree"),
        ("(1 New York)\n", "line 1: 'York' has no bracket of its own"),
        ("(1 so (2 bad))\n", "line 1: 'so' has no bracket of its own"),
        ("(1 (2) (2 a))\n", r"line 1: the node \(2\) has no word"),
        ("(1 () (2 a))\n", r"line 1: the node \(\) has no word"),
        ("(1 (2 a) ())\n", r"line 1: the node \(\) has no word"),
        ("(())\n", "line 1: the file holds no trees"),
        ("\n \n", "line 1: the file holds no trees"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cannot be read"),
        (gzip.compress(b"a", mtime=0)[:10] + b"\xff" * 50, "cannot be read"),
        pytest.param(
            "(1\n" * (MAX_TREE_NODES + 1),
            "more than 200,000 nodes",
            id="huge tree",
            marks=pytest.mark.slow,
        ),
        pytest.param("x" * (MAX_LINE_CHARACTERS + 1), "line is longer than", id="huge line"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"trees.txt.*{message}"):
        binarized(tmp_path, content)


def test_two_bracket_mistakes_that_cancel_get_a_warning(tmp_path, capsys):
    binarized(tmp_path, SAVED_AS["indented"])
    assert capsys.readouterr().err == ""
    binarized(tmp_path, "(1 a)\n(1 (2 b) (2 c)\n(3 d)\n(4 e))\n")
    assert "reading lines 2 to 4 as one tree" in capsys.readouterr().err


def test_declared_classes_match_in_any_letter_case(tmp_path):
    text = "(POS (neg a) (Pos b))"
    assert binarized(tmp_path, text, classes=["neg", "pos"]) == "(pos (neg a) (pos b))\n"


def test_5000_children_and_a_chain_5000_deep_need_no_recursion(tmp_path):
    chain = binarized(tmp_path, "(1" + " (2 w)" * 5000 + ")")
    assert chain == "(1 (2 w) " + "(_ (2 w) " * 4998 + "(2 w)" + ")" * 4999 + "\n"
    assert binarized(tmp_path, chain) == chain


@pytest.mark.parametrize("seed", range(20))
def test_random_trees_survive_text_and_arrays_and_agree_with_nltk(seed):
    rng = np.random.default_rng(seed)
    texts = [format_tree(random_tree(rng, int(rng.integers(1, 15)))) for _ in range(4)]
    bank = Treebank.of(parse_trees(texts, "text"), SENTIMENT_CLASSES)
    bank = Treebank.from_arrays(bank.arrays())
    assert [format_tree(bank.tree(index)) for index in range(4)] == texts
    expected = []
    for tree in map(NltkTree.fromstring, texts):
        nodes = (tree[place] for place in tree.treepositions("postorder"))
        expected += [(n.label(), n.leaves()) for n in nodes if not isinstance(n, str)]
    labels = ["_" if label == NO_LABEL else str(label) for label in bank.label]
    assert list(zip(labels, map(bank.phrase, range(bank.nodes)), strict=True)) == expected


def test_words_are_spelled_as_in_the_treebank():
    assert escape("(1/2*)") == "-LRB-1\\/2\\*-RRB-"
    assert unescape("-LRB-1\\/2\\*-RRB-") == "(1/2*)"
    assert escape("1\\/2") == "1\\/2"


def test_the_command_writes_its_file_only_when_the_input_is_sound(tmp_path):
    source, output = tmp_path / "in $x.txt", tmp_path / "out.txt"
    source.write_bytes(SAVED_AS["windows"] + b"\n(1 (2 a)")
    assert "line 6" in sentitree("binarize", source, "-o", output, status=2).stderr
    assert list(tmp_path.iterdir()) == [source]
    source.write_bytes(SAVED_AS["windows"])
    invoke("binarize", source, "-o", output)
    with pytest.raises(InputError, match="is the input"):
        invoke("binarize", source, "-o", source)
    assert output.read_bytes() == CLEAN.encode()
    assert invoke("binarize", "-", stdin=CLEAN).stdout == CLEAN


@pytest.mark.slow
def test_the_treebank_has_its_published_counts(sst):
    banks = [
        Treebank.of(read_trees(sst / f"{split}.txt"), SENTIMENT_CLASSES)
        for split in ("train", "dev", "test")
    ]
    assert [len(bank) for bank in banks] == [8544, 1101, 2210]
    assert [bank.nodes for bank in banks] == [318_582, 41_447, 82_600]
    assert [len(bank.tokens) for bank in banks] == [163_563, 21_274, 42_405]
    assert [(bank.label[bank.roots] != 2).sum() for bank in banks] == [6920, 872, 1821]
    assert len({word for bank in banks for word in bank.vocabulary}) == 21_701
    assert len({tuple(b.phrase(node)) for b in banks for node in range(b.nodes)}) == 215_154


def with_traces(rng, tree):
    """nltk's tree, with empty elements among its children, some under phrases of their own."""
    if isinstance(tree[0], str):
        return tree
    children = [with_traces(rng, child) for child in tree]
    for _ in range(rng.integers(3)):
        trace = rng.choice(["(-NONE- *T*-1)", "(SBAR (-NONE- 0) (S (-NONE- *)))"])
        children.insert(rng.integers(len(children) + 1), NltkTree.fromstring(trace))
    return NltkTree(tree.label(), children)


@pytest.mark.parametrize("seed", range(10))
def test_traces_leave_the_tree_as_it_is_without_them(tmp_path, seed):
    rng = np.random.default_rng(seed)
    clean = format_tree(random_tree(rng, 8))
    assert binarized(tmp_path, str(with_traces(rng, NltkTree.fromstring(clean)))) == clean + "\n"


@pytest.mark.parametrize("failed", ["(())", "( ( ) )", "()", "(ROOT ())", "( (S (-NONE- *)) )"])
def test_a_failed_parse_keeps_its_place_in_output_and_is_not_learned(tmp_path, capsys, failed):
    text = f"(1 (2 a) (1 bore))\n{failed}\n(3 (2 a) (3 joy))\n"
    assert invoke("binarize", "-", stdin=text).stdout == text.replace(failed, "(())")
    rows = invoke("predict", STORED_MODEL, "--json", stdin=text).stdout.splitlines()
    assert [json.loads(row)["label"] is None for row in rows] == [False, True, False]
    assert binarized(tmp_path, text) == text.replace(failed + "\n", "")
    assert "1 row without words, first on line 2" in capsys.readouterr().err
    scored = invoke("evaluate", STORED_MODEL, tmp_path / "trees.txt", "--json")
    assert json.loads(scored.stdout)["rows"] == 2


def test_a_failed_parse_in_a_column_of_trees_has_no_prediction():
    table = "id,text\n1,(S (DT a) (NN bore))\n2,(())\n"
    rows = invoke("predict", STORED_MODEL, "--json", stdin=table).stdout.splitlines()
    assert [json.loads(row)["label"] is None for row in rows] == [False, True]


@pytest.mark.parametrize("comments", ["", "# sent_id = 1\n# text = Dogs run\n"])
@pytest.mark.parametrize(
    "command", [["binarize"], ["predict", STORED_MODEL], ["evaluate", STORED_MODEL]]
)
def test_conllu_is_refused_by_its_name(command, comments):
    words = "1 Dogs dog NOUN NNS _ 2 nsubj _ _\n2 run run VERB VBP _ 0 root _ _\n\n"
    with pytest.raises(InputError, match="line 1: this is CoNLL-U"):
        invoke(*command, "-", stdin=comments + words.replace(" ", "\t"))
