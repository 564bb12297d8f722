"""A model of five classes on files that have two."""

import json

import pytest
from support import STORED_MODEL, invoke

from sentitree import load
from sentitree.core.errors import InputError
from sentitree.inputs.rows.tasks import model_sides

WORDS = ["superb", "thin", "awful", "not bad", "very good", "dull", "fine"]
TEXTS = [f"The {noun} is {word}." for noun in ("film", "soup", "room") for word in WORDS]
IS_POSITIVE = [n % 3 == 0 for n in range(len(TEXTS))]


@pytest.fixture
def evaluate(tmp_path):
    def printed(labels, *options):
        rows = (f"{text}\t{label}\n" for text, label in zip(TEXTS, labels, strict=False))
        (tmp_path / "dev.tsv").write_text("sentence\tlabel\n" + "".join(rows))
        return invoke("evaluate", STORED_MODEL, tmp_path / "dev.tsv", *options).stdout

    return printed


@pytest.mark.parametrize("names", ["0 1", "-1 1", "1 2", "0 4", "NEG pos", "false true"])
def test_two_classes_are_negative_and_positive_once_the_task_is_named(evaluate, names):
    labels = [names.split()[own] for own in IS_POSITIVE]
    with pytest.raises(InputError, match="give --task binary"):
        evaluate(labels)
    confusion = [[0, 0], [0, 0]]
    for gold, p in zip(IS_POSITIVE, load(STORED_MODEL).predict_proba(TEXTS), strict=True):
        confusion[gold][int(p[3] + p[4] > p[0] + p[1])] += 1
    assert json.loads(evaluate(labels, "--task", "binary", "--json"))["confusion"] == confusion


def test_the_binary_task_on_five_classes_is_the_treebanks_binary_accuracy(evaluate):
    labels = [n % 5 for n in range(20)]
    fine, binary = (json.loads(evaluate(labels, "--json", "--task", t)) for t in ("fine", "binary"))
    assert binary["rows"] == 16 and binary["accuracy"] == pytest.approx(fine["binary"])


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 2], [1]])
def test_labels_up_to_2_are_on_the_models_scale_only_if_that_is_said(evaluate, labels):
    with pytest.raises(InputError, match=r"has only the labels.*--task fine"):
        evaluate(labels)
    scores = json.loads(evaluate(labels, "--task", "fine", "--json"))
    assert len(scores["confusion"]) == 5 and scores["binary"] is None


@pytest.mark.parametrize("labels", [["tea", "soup"], [0, 1, 2], [1], [1, 2, 3, 4, 5]])
def test_sides_that_are_not_clear_are_not_guessed(evaluate, labels):
    with pytest.raises(InputError, match="not clear which of the labels"):
        evaluate(labels, "--task", "binary")
    with pytest.raises(InputError, match="leave the option out"):
        model_sides(list(map(str, labels)))


def test_only_trees_show_the_treebanks_accuracies(evaluate):
    assert evaluate([0, 2, 4]).startswith("Scores on 3 rows")
    trees = "(1 (-1 a) (1 joy))\n(0 (-1 a) (0 bore))\n"
    shown = invoke("evaluate", STORED_MODEL, "-", "--task", "binary", stdin=trees).stdout
    assert [line.split()[0] for line in shown.splitlines()[:3]] == ["root", "binary", "all"]
