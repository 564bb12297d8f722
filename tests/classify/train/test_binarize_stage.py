import json
import subprocess
import sys
from collections import Counter

import pytest

from sentitree.classify.train.binarize import build_splits, load_dataset
from sentitree.core.errors import InputError
from sentitree.core.settings.base import validate
from sentitree.core.settings.data import DataSettings, FileSettings
from sentitree.inputs.rows.formats import holds_trees
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.parser.parsing import Parser

TREES = "(3 (2 a) (4 delight))\n(1 stale)\n"


def table(*labels, start=0):
    rows = (f"row {i} is fine.,{name}\n" for i, name in enumerate(labels, start))
    return "text,label\n" + "".join(rows)


def no_parser():
    raise AssertionError("the parser was asked for")


@pytest.fixture
def load(store, tmp_path):
    def read(parser=lambda: Parser.load(store.parser), **settings):
        for split in {"train", "dev", "test"} & set(settings):
            (tmp_path / split).write_text(settings[split], encoding="utf-8")
            settings[split] = str(tmp_path / split)
        return load_dataset(DataSettings(**settings), parser)

    return read


def roots(trees):
    return [tree.labels[-1] for tree in trees]


def test_text_rows_are_parsed_and_only_their_roots_labelled(load):
    splits, classes = load(train=table("good", "bad", "so so"), dev=table("Bad"))
    assert classes == ("bad", "good", "so so")
    assert list(splits) == ["train", "dev"]
    assert splits["dev"][0].words == ["row", "0", "is", "fine", "."]
    assert splits["dev"][0].labels == [None] * 8 + ["bad"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "-1", "2", "0.5"], ("-1", "0.5", "2", "10")),
        (["10 stars", "2 stars"], ("2 stars", "10 stars")),
        (["Good", "good", " good ", "ｇｏｏｄ", "bad"], ("bad", "good")),
        (["1.0", "1", "3.00", "NaN", "#DIV/0!", ""], ("1", "3")),
        (["NA", "EU", "None"], ("EU", "NA", "None")),
    ],
)
def test_a_tables_classes_are_its_labels_in_natural_order(load, labels, classes):
    assert load(train=table(*labels), dev=table(classes[0]))[1] == classes


def test_declared_classes_give_a_tables_classes_their_order(load):
    data = {"train": table("bad", "good", "ok"), "dev": table("ok")}
    assert load(**data, classes=["bad", "ok", "good"])[1] == ("bad", "ok", "good")


def test_one_file_gets_a_seeded_stratified_split_and_a_note(load, capsys):
    content = table(*"a" * 60, *"b" * 30, *"c" * 10)
    splits, _ = load(train=content)
    assert "stratified split with seed 1: 80 train, 10 dev, 10 test" in capsys.readouterr().err
    assert Counter(roots(splits["dev"])) == Counter(roots(splits["test"])) == Counter("aaaaaabbbc")
    assert sorted(tree.line for trees in splits.values() for tree in trees) == [*range(2, 102)]
    assert load(train=content)[0] == splits != load(train=content, split_seed=2)[0]


@pytest.mark.parametrize("labels", ["aaabbb", "aaab", "abcdeee", "aabbccddeeffgg"])
def test_a_small_file_fills_every_split_and_trains_on_every_class(load, labels):
    splits, _ = load(train=table(*labels))
    assert splits["dev"] and splits["test"]
    assert set(roots(splits["train"])) == set(labels)


def test_dev_is_carved_from_train_where_only_test_is_given(load):
    splits, _ = load(
        no_parser, train="".join(f"({n % 2 * 3} w{n})\n" for n in range(20)), test=TREES
    )
    assert [(name, len(trees)) for name, trees in splits.items()] == [
        ("train", 18),
        ("dev", 2),
        ("test", 2),
    ]


def test_tree_files_take_declared_classes(load):
    trees = "(pos (_ a) (pos delight))\n(neg stale)\n"
    splits, classes = load(no_parser, train=trees, dev=trees, classes=["neg", "pos"])
    assert classes == ("neg", "pos") and roots(splits["dev"]) == ["pos", "neg"]


def test_rows_without_a_label_or_text_are_left_out_with_a_warning(load, capsys):
    splits, classes = load(train=table("a", "", "b") + ",c\n", dev=table("a", start=9))
    assert roots(splits["train"]) == list(classes) == ["a", "b"]
    notes = capsys.readouterr().err
    assert "1 row without a label, first on line 3" in notes
    assert "1 row without text, first on line 5" in notes


def test_columns_can_be_named(load):
    content = "title,body,a,b\nx y z,so very fine,1,p\nx y z,so very thin,2,q\n"
    with pytest.raises(InputError, match="--label-column"):
        load(train=content, dev=content, text_column="body")
    splits, classes = load(train=content, dev=content, text_column="body", label_column="B")
    assert classes == ("p", "q") and splits["dev"][1].words == ["so", "very", "thin"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"train": table("a", "b"), "dev": table("a", "c")}, "dev, line 3: the label 'c' is not"),
        ({"train": TREES, "dev": table("3", "7")}, "dev, line 3: the label '7' is not"),
        ({"train": TREES + "(7 (2 a) (2 b))"}, "train, line 3: the label '7' is not one of 0, 1"),
        ({"train": TREES, "dev": "(S (DT a) (NN b))"}, "dev, line 1: the file holds no labels"),
        ({"train": table("", "")}, "holds no labels"),
        ({"train": "text\nfine\n"}, "holds no labels"),
        ({"train": table("a", "A")}, "only the label 'a'"),
        ({"train": table(*range(1001))}, "1,001 different labels"),
        ({"train": TREES}, "the dev split holds no labels"),
        ({"train": "\n\n"}, "holds no trees"),
        ({"train": "(3 (2 a) b c)"}, "line 1: 'b' has no bracket"),
    ],
)
def test_bad_data_is_refused_before_any_parsing(load, data, message):
    with pytest.raises(InputError, match=message):
        load(no_parser, **data)


def test_a_file_to_evaluate_on_may_be_trees_or_a_table(store, run, tmp_path):
    (tmp_path / "a.csv").write_text(TREES)
    (tmp_path / "b.txt").write_text("(exported today)\n" + table("3", "1.0"))
    plain = FileSettings()
    assert holds_trees(tmp_path / "a.csv", plain) and not holds_trees(tmp_path / "b.txt", plain)
    for model, file in ((store.bare, "a.csv"), (store.model, "b.txt")):
        scores = json.loads(run("evaluate", model, tmp_path / file, "--json"))
        assert [own["rows"] for own in scores["per_class"].values()] == [0, 1, 0, 1, 0]


def test_the_stage_names_the_option_where_text_has_no_parser(tmp_path):
    (tmp_path / "a.csv").write_text(table(*"aaabbb"))
    with pytest.raises(InputError, match="--parser"):
        build_splits(tmp_path / "a.csv", None, None, DataSettings(), None, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_stage_loads_nothing_heavy_for_tree_files(corpus, tmp_path):
    script = (
        "import sys; from sentitree.classify.train.binarize import *;"
        "build_splits(sys.argv[1], None, None, DataSettings(), None, Path(sys.argv[2]));"
        "assert not {'torch', 'nltk', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, corpus / "dev.txt", tmp_path / "out"], check=True)
    sizes = [len(bank) for bank in load_splits(tmp_path / "out").values()]
    assert sum(sizes) == 40 and sizes[1:] == pytest.approx([4, 4], abs=1)


@pytest.mark.parametrize(
    "values",
    [
        {"classes": ["a"]},
        {"classes": ["a", "A"]},
        {"classes": ["a", "_"]},
        {"classes": ["a", "\x1b[2Jb"]},
        {"classes": ["a", "b\udcf0"]},
        {"split": {"dev": 0.5, "test": 0.5}},
        {"encoding": "klingon"},
    ],
)
def test_a_bad_data_setting_is_named(values):
    with pytest.raises(InputError, match=f"params.yaml: data.{next(iter(values))}"):
        validate(DataSettings, values, "params.yaml", "data")


def test_a_table_may_hold_only_its_declared_classes(load):
    with pytest.raises(InputError, match="line 4: the label 'NA' is not one of"):
        load(train=table("neg", "pos", "NA"), classes=["neg", "pos"])


def test_trees_labelled_0_and_1_have_two_classes_and_get_a_warning_among_five(load, capsys):
    two = "(1 (0 a) (1 b))"
    assert load(no_parser, train=two, dev=two)[1] == ("0", "1")
    assert "warning" not in capsys.readouterr().err
    load(no_parser, train=TREES, dev=two)
    assert "0 and 1 are both negative" in capsys.readouterr().err
