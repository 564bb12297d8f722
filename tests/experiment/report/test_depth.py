"""The regression on depth, what depth buys, and the verdicts."""

import numpy as np
import pytest
from experiment.project import edit_record
from experiment.report.made_up import PAPERS, Grid, random_splits, rows_of, table_of
from scipy.stats import linregress, ttest_1samp

from sentitree.experiment.analysis.analysis_records import AnalysesRecord
from sentitree.experiment.report.outcomes import combined
from sentitree.nets.training.run_records import DataRecord
from sentitree.nets.training.stored import StoredModel


def right_roots(grid, point):
    """(seeds, labelled sentences)"""
    bank = grid.splits["test"]
    roots = bank.roots[bank.label[bank.roots] >= 0]
    said = [StoredModel(run).predictions()["test"][roots].argmax(axis=1) for run in point.runs]
    return 100 * (said == bank.label[roots])


def test_on_a_full_grid_the_effect_of_depth_is_the_slope_over_all_dropout_rates(tmp_path):
    grid, means = Grid(tmp_path), {}
    for depth in (1, 2, 4):
        points = [grid.point("drnn", 2, depth / 5 + p, depth=depth, dropout=p) for p in (0, 0.1)]
        grid.add("drnn", f"{depth}×174", *points)
        means[depth] = np.mean([right_roots(grid, point) for point in points])
    found = table_of(grid.study(), "depth_effect").set_index("term").estimate.map(float)
    assert found.to_dict() == pytest.approx(
        {
            "twice the layers": linregress([0, 1, 2], list(means.values())).slope,
            "2 layers over 1": means[2] - means[1],
            "4 layers over 1": means[4] - means[1],
        },
        abs=0.006,
    )


@pytest.mark.parametrize(
    ("sizes", "held"),
    [([438, 501, 491], "nothing"), ([100, 200, 400], None), ([100, 900, 100], "size")],
)
def test_size_is_a_term_only_where_the_grid_can_tell_it_from_depth(tmp_path, sizes, held):
    grid, depths = Grid(tmp_path), [1, 3, 4]
    means = [right_roots(grid, grid.net(d, 9, {"skill": d / 6, "seeds": 2})).mean() for d in depths]
    study = grid.study()
    study.summary["parameters"] = sizes
    found = table_of(study, "depth_effect")
    if held is None:
        assert found.empty
        return
    terms = [np.log2(depths), np.ones(3), np.log2(sizes)][: 3 if held == "size" else 2]
    expected = np.linalg.lstsq(np.transpose(terms), means)[0][0]
    assert float(found.estimate[0]) == pytest.approx(expected, abs=0.006)


def test_on_reversed_sentences_each_polarity_counts_half(tmp_path):
    grid = Grid(tmp_path, random_splits(300))
    deep, flat = grid.net(4, 174, {"seeds": 2}), grid.net(1, 366, {"seeds": 3, "skill": 0.2})
    bank, by_polarity = grid.splits["test"], {True: [], False: []}
    for index, root in enumerate(bank.roots):
        tree = bank.tree(index)
        leaves = [label for label, left in zip(tree.labels, tree.left, strict=True) if left < 0]
        total = sum(int(label) - 2 for label in leaves if label)
        if tree.labels[-1] and total * (int(tree.labels[-1]) - 2) < 0:
            by_polarity[int(tree.labels[-1]) > 2].append(root)
    assert len(by_polarity[True]) != len(by_polarity[False])

    def score(point):
        said = np.array([StoredModel(run).predictions()["test"] for run in point.runs])
        positive = said[..., 3:].sum(axis=2) > said[..., :2].sum(axis=2)
        return 50 * sum((positive[:, own] == gold).mean() for gold, own in by_polarity.items())

    claim = {"claim": "Depth helps", "tests": "4×174 beats 1×366 on reversed", "breakdown": True}
    study = grid.study([claim])
    (row,) = rows_of(study, "claims")
    found = [float(row[name]) for name in ("first_accuracy", "second_accuracy", "difference")]
    assert found == pytest.approx([score(deep), score(flat), score(deep) - score(flat)], abs=0.006)
    gains = table_of(study, "depth_gains").set_index("counted").difference
    assert gains["binary: reversed sentences"] == row["difference"]

    fields = study.trees.model_dump(exclude={"gold": {"__all__": {"reversed"}}})
    DataRecord(**fields).write((study.folder / study.results.trees).parent)  # as release 0.2.0
    earlier = type(study)(study.folder, study.results)
    assert table_of(earlier, "verdicts").verdict.item() == "no verdict"


def test_on_words_and_phrases_the_interval_comes_from_the_spread_between_folds(tmp_path):
    grid, nets = Grid(tmp_path), {"2×9": 0.7, "3×9": 0.6, "1×9": 0.4}
    bank, scores = grid.splits["test"], {name: [] for name in nets}
    phrases = (bank.left >= 0) & (bank.label >= 0)
    for name, skill in nets.items():
        for fold in range(5):
            point = grid.point("drnn", 1, skill, depth=int(name[0]), width=9, tag=f"fold {fold}")
            grid.again(name, "folds", point, fold=fold) if fold else grid.add("drnn", name, point)
            said = StoredModel(point.runs[0]).predictions()["test"].argmax(axis=1)
            scores[name].append(100 * (said == bank.label)[phrases].mean())
    two, three, one = map(np.array, scores.values())

    def evidence(gains):
        low, high = ttest_1samp(gains, 0).confidence_interval()
        return f"{gains.mean():+.2f} ({low:+.2f} to {high:+.2f})"

    study = grid.study(["2×9 beats 1×9 on phrases", "pooled_depth of 2×9, 3×9 and 1×9"])
    pair, pooled = table_of(study, "verdicts").evidence
    assert pair.endswith(evidence(two - one))
    assert pooled.endswith(f"on phrases: {evidence((two + three) / 2 - one)}")
    assert "needs the folds" in table_of(study, "claims").note.item()[0]


def test_holms_correction_counts_one_sources_claims_only(tmp_path):
    grid = Grid(tmp_path)
    grid.net(4, 174, {"seeds": 2, "skill": 0.7})
    grid.net(1, 340, {"seeds": 2, "skill": 0.35})
    mine = "4×174 beats 1×340"
    paper, *own = table_of(grid.study([*PAPERS, mine, mine]), "claims").p_holm.map(float)
    assert 0.001 < paper < 0.5
    assert own == pytest.approx([2 * paper] * 2, abs=2e-4)


def test_no_verdict_hangs_on_a_dropout_rate_whose_rival_turns_the_sign(tmp_path):
    grid = Grid(tmp_path)
    grid.net(2, 45, {"skill": 0}, {"dropout": 0, "skill": 1})
    grid.net(1, 67, {"skill": 0.5})

    grid.variant("runner-up", "2×45", change={"dropout": 0}, skill=1, tag="again")
    claims = [{"claim": "Depth helps", "tests": "2×45 beats 1×67", "question": "Does it?"}]

    grid.on_folds("2×45", "1×67")
    assert table_of(grid.study(claims), "claims_on_folds").verdict.item() == "contradicted"
    grid.on_folds("runner-up")
    study = grid.study(claims)
    assert table_of(study, "claims_on_folds").verdict.item() == "undecided"
    answer = table_of(study, "answers").answer.item()
    assert answer.endswith("but a dropout rate that lost on dev reverses that.")


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("holds, holds", "holds"),
        ("holds, undecided", "holds in part"),
        ("contradicted, undecided", "contradicted in part"),
        ("holds, contradicted, undecided", "mixed"),
        ("undecided", "undecided"),
        ("holds, not tested", "holds in part"),
        ("holds, no verdict", "holds in part"),
        ("undecided, not tested", "undecided"),
        ("no verdict, not tested", "no verdict"),
        ("not tested", "not tested"),
    ],
)
def test_a_claims_verdict_from_those_of_its_comparisons(verdicts, expected):
    assert combined(verdicts.split(", ")) == expected


@pytest.mark.parametrize(
    ("diverges", "seconds", "expected"),
    [
        ({1: 3}, 60, ["holds", "holds"]),
        ({}, 4, ["undecided", "holds in part"]),
        ({}, 2, ["undecided", "contradicted"]),
    ],
)
def test_claims_that_no_difference_in_accuracy_tests(tmp_path, diverges, seconds, expected):
    grid = Grid(tmp_path)
    grid.net(3, 40)
    grid.variant("no-activation-l2", "3×40", change={"activation_l2": 0}, diverges=diverges)
    grid.add("linear", "h1L", grid.point("h1L"))
    grid.baseline("rntn", seconds=seconds)
    found = table_of(grid.study(PAPERS), "verdicts").set_index("claim").verdict
    assert found.filter(regex="explode|faster").tolist() == expected
    assert found["The ReLU helps"] == "not tested"


def test_figure_3_and_table_2_are_read_from_their_tables(study):
    found = table_of(study, "verdicts").set_index("claim")
    assert set(found.verdict.filter(like="Figure 3")) == {"not tested"}  # it lacks "worst"
    fewer = ttest_1samp(-20 * (np.arange(30) % 3), 0).confidence_interval()
    # Labels do not agree more, and the net has no middle layer.
    assert found.verdict.filter(like="Table 2").tolist() == ["holds in part", "not tested"]
    evidence = found.evidence.filter(like="Table 2").iloc[0]
    assert f"sharing a word: -20.00 ({fewer.low:.2f} to {fewer.high:.2f})" in evidence


@pytest.mark.parametrize(
    ("replaced", "ordered_layers", "expected"),
    [
        ("best", [3], "holds"),
        ("best", [2, 3], "holds in part"),
        ("best", [1, 2], "contradicted"),
        ("worst", [3], "not tested"),
    ],
)
def test_figure_3_holds_if_only_the_top_layer_keeps_the_sentiment(
    tmp_path, replaced, ordered_layers, expected
):
    grid = Grid(tmp_path)
    (run,) = grid.net(3, 200).runs
    path = grid.analyses(replaced=replaced, words=("coolest", "good", "bad", "worst"))

    def with_changes(content):
        for row in content["perturbation"]:
            is_negative = row["replacement"] in ("bad", "worst")
            row["change"] = 2 if is_negative and row["layer"] in ordered_layers else 1

    edit_record(path, with_changes)
    study = grid.study(["perturbation"], analysed=run, analyses=path)
    assert table_of(study, "verdicts").verdict.item() == expected


def test_on_other_vectors_the_dropout_rate_is_held_fixed_too(tmp_path):
    grid, means = Grid(tmp_path), {}
    for depth, rate in [(1, 0), (2, 0), (4, 0.5)]:
        grid.net(depth, 9, {"dropout": rate})
        moved = grid.variant(
            f"moved-{depth}", f"{depth}×9", vectors="other.vec", skill=depth / 4, tag="other"
        )
        means[depth] = right_roots(grid, moved).mean()
    found = table_of(grid.study(), "depth_effect").set_index("term").estimate.map(float)
    expected = means[2] - means[1]  # no other net has the deepest one's rate
    assert found["twice the layers, on other.vec"] == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(
    ("at_root", "expected"), [((9, 2, 3, 8), "holds"), ((2, 3, 8, 9), "contradicted")]
)
def test_layer_2_keeps_strength_if_the_strong_words_meet_at_the_root(tmp_path, at_root, expected):
    grid = Grid(tmp_path)
    rows = [
        {"word": "best", "replacement": word, "layer": layer, "node": node, "phrase": ""}
        | {"change": change if (layer, node) == (2, 2) else place}
        for place, (word, change) in enumerate(
            zip(["coolest", "good", "bad", "worst"], at_root, strict=True)
        )
        for layer in (1, 2, 3)
        for node in (1, 2)
    ]
    record = AnalysesRecord(key="analyses", perturbation=rows, neighbors=[]).write(tmp_path)
    study = grid.study(["intensity"], analysed=grid.net(3, 9).runs[0], analyses=record)
    assert table_of(study, "verdicts").verdict.item() == expected


@pytest.mark.parametrize(("labels", "expected"), [((0, 1, 4), "holds"), ((0, 4, 1), "mixed")])
def test_layer_2_is_judged_against_the_first_on_words_and_the_top_on_labels(
    tmp_path, labels, expected
):
    grid = Grid(tmp_path)
    rows = [
        {"query": query, "layer": layer, "neighbors": 5, "share_a_word": 5 - layer}
        | {"share_the_label": shared + query * layer % 2}
        for query in range(30)
        for layer, shared in enumerate(labels, 1)
    ]
    record = AnalysesRecord(key="analyses", perturbation=[], neighbors=[], agreement=rows)
    parts = {"analysed": grid.net(3, 9).runs[0], "analyses": record.write(tmp_path)}
    assert (
        table_of(grid.study(["middle_neighbors"], **parts), "verdicts").verdict.item() == expected
    )
