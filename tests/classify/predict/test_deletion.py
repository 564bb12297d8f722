"""The phrases that decided are those whose deletion costs the label most."""

import json
import pickle
import shutil

import numpy as np
import pytest
from support import REPOSITORY, random_tree

import sentitree
from sentitree.classify.predict import deletion
from sentitree.classify.predict.deletion import deciding_phrases, tree_without
from sentitree.classify.predict.scored_tree import LogitParts, ScoredTree
from sentitree.classify.predict.scoring import RowScorer
from sentitree.inputs.trees.tree import Tree
from sentitree.nets.parser.bracketing import join_trees, node_spans

FITTED = REPOSITORY / "tests/stored_models/version-1/fit"
WORDS = ["film", "plot", "soup", "room", "superb", "awful", "thin", "fine", "very", "the", "is"]
WORDS += ["but", "not", ",", ".", "café", "😀"]


def random_texts(seed, count=15):
    """No word occurs twice in a text, so a phrase tells its place."""
    rng = np.random.default_rng(seed)
    return [" ".join(rng.permutation(WORDS)[: rng.integers(6, 18)]) for _ in range(count)]


def left_without(model, found, phrases):
    texts = [found.text.replace(phrase, " ") for phrase in phrases]
    return model.predict_proba(texts)[:, model.classes.index(found.label)].tolist()


@pytest.mark.parametrize("kind", ["fit", "treebank"])
def test_phrases_come_in_the_order_of_what_deleting_them_by_hand_costs(kind, store, run):
    folder = FITTED if kind == "fit" else store.model
    model, texts = sentitree.load(folder), random_texts(1)
    printed = run("predict", folder, "--json", "--phrases", stdin="\n".join(texts)).splitlines()
    ranked = 0
    for found, line in zip(model.predict(texts), printed, strict=True):
        assert json.loads(line)["phrases"] == found.phrases() == found.phrases(9)[:3]
        if len(phrases := found.phrases()) > 1:
            assert min(np.diff(left_without(model, found, phrases))) > -1e-6
            ranked += 1
    assert ranked >= 5


def test_a_sum_ranks_its_five_heaviest_phrases_and_the_rest_follow_by_weight(monkeypatch):
    monkeypatch.setattr(deletion, "_LEAST_COST_OF_A_WORD", 9)
    texts = [" ".join(random_texts(seed, 3)) for seed in range(10)]
    reordered = longer = 0
    for found in sentitree.load(FITTED).predict(texts):
        heaviest = [each["text"] for each in found.evidence() if each["weight"] > 0]
        phrases = found.phrases(99)
        assert sorted(phrases[:5]) == sorted(heaviest[:5]) and phrases[5:] == heaviest[5:]
        reordered += phrases != heaviest
        longer += len(phrases) > 5
    assert reordered and longer


def made_up_answer(text, points):
    """Of a model in which each word adds its points to the probability of "yes"."""
    words = text.split()
    tree, leaves = join_trees([Tree.from_splits([word], ()) for word in words])
    share = 0.3 + sum(points.get(word, 0) for word in words) / 100
    shares = np.tile([1 - share, share], (len(tree.left), 1))
    nodes = np.zeros_like(shares)
    nodes[leaves, 1] = [{"long": 9, "crash": 1}.get(word, -0.5) for word in words]
    return ScoredTree(tree, shares, ("no", "yes"), [], text, LogitParts(nodes, np.zeros(2)))


@pytest.mark.parametrize(
    ("text", "daily", "expected"),
    [
        ("long story today crash daily", 4, ["crash", "long"]),
        ("long story today crash daily", 6, ["crash daily", "long"]),
        ("crash daily", 20, ["crash"]),  # deleting the whole row would tell nothing
    ],
)
def test_the_first_phrase_grows_by_a_word_that_costs_five_points(text, daily, expected):
    points = {"long": 2, "crash": 40, "daily": daily}

    def score(rows):
        return [made_up_answer(row.text, points) for row in rows]

    assert deciding_phrases([None, made_up_answer(text, points)], score) == [[], expected]


def test_only_a_user_who_asks_for_phrases_pays_for_them(run, tmp_path, monkeypatch):
    scored, score = [], RowScorer.score_in_any_script

    def counting(scorer, rows):
        scored.extend(rows)
        return score(scorer, rows)

    monkeypatch.setattr(RowScorer, "score_in_any_script", counting)
    text = " ".join(random_texts(2, 9))
    run("predict", FITTED, "--json", "--html", tmp_path / "page.html", stdin=text)
    (found,) = sentitree.load(FITTED).predict([text])
    assert found.evidence() and found.sentences() and pickle.dumps(found) and not scored
    assert found.phrases(1) == found.phrases(7)[:1] and 5 < len(scored) <= 7


def test_a_pickled_prediction_needs_its_model_only_for_phrases_not_yet_found(tmp_path):
    folder = shutil.copytree(FITTED, tmp_path / "model")
    (found,) = sentitree.load(folder).predict([" ".join(random_texts(2, 9))])
    before = pickle.dumps(found)
    assert pickle.loads(before).phrases() == found.phrases()
    after = pickle.dumps(found)
    shutil.rmtree(folder)
    assert pickle.loads(before).evidence() == found.evidence()
    assert pickle.loads(after).phrases() == found.phrases()


def test_a_model_without_a_parser_ranks_the_phrases_of_a_tree(store, monkeypatch):
    monkeypatch.setattr(deletion, "_LEAST_COST_OF_A_WORD", 9)
    model = sentitree.load(store.bare)
    first, second, rest = (
        "(_ awful)",
        "(_ (_ very) (_ awful))",
        "(_ (_ (_ is) (_ the)) (_ (_ ,) (_ the)))",
    )
    middle = f"(_ {rest} {rest})"
    (found,) = model.predict([f"(_ (_ {first} {middle}) {second})"])
    without = {"awful": f"(_ {middle} {second})", "very awful": f"(_ {first} {middle})"}
    left = model.predict_proba(without.values())[:, model.classes.index(found.label)]
    assert found.phrases() == [list(without)[at] for at in np.argsort(left)]


@pytest.mark.parametrize("seed", range(30))
def test_a_tree_without_some_words_keeps_the_brackets_of_the_others(seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, length := int(rng.integers(2, 12)))
    tree.words[:] = map(str, range(length))
    start = int(rng.integers(length))
    end = min(start + int(rng.integers(1, length)), length)
    gone, found = set(tree.words[start:end]), tree_without(tree, (start, end))

    def brackets(own):
        return [frozenset(own.words[a:b]) for a, b in node_spans(own)]

    assert set(brackets(found)) == {each - gone for each in brackets(tree)} - {frozenset()}
    assert len(found.left) == 2 * len(found.words) - 1
    assert brackets(found)[-1] == set(tree.words) - gone
