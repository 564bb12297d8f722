"""The regression on depth, what depth buys, and the verdicts."""

from dataclasses import replace

import numpy as np
import pytest
from experiment.project import edit_record
from experiment.report.made_up import PAPERS, Grid, random_splits, table_of
from scipy.stats import linregress, ttest_1samp

from sentitree.experiment.report.verdicts import combined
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


def test_the_gain_on_sentences_with_but_or_a_negation(tmp_path):
    splits, starts = random_splits(60), (["it", "But"], ["Not", "it"], ["but", "it"])
    splits["test"] = [
        replace(tree, words=[*starts[n % 3], *tree.words[2:]], labels=[*tree.labels[:-1], "1"])
        for n, tree in enumerate(splits["test"])
    ]
    grid = Grid(tmp_path, splits)
    deep, flat = grid.net(4, 174, {"seeds": 2}), grid.net(1, 366, {"seeds": 3, "skill": 0.2})
    gains = right_roots(grid, deep).mean(axis=0) - right_roots(grid, flat).mean(axis=0)
    but, negation, rest = gains.reshape(-1, 3).mean(axis=0)
    study = grid.study([{"claim": "Depth helps", "tests": "4×174 beats 1×366", "breakdown": True}])
    found = table_of(study, "depth_gains").set_index("counted").difference.map(float)
    assert found.filter(regex="but|negation").tolist() == pytest.approx(
        [but, negation, (but + negation) / 2 - rest], abs=0.006
    )

    fields = study.trees.model_dump(exclude={"gold": {"__all__": {"with_but", "with_negation"}}})
    DataRecord(**fields).write((study.folder / study.results.trees).parent)  # as release 0.1.0
    counted = table_of(type(study)(study.folder, study.results), "depth_gains").counted
    assert counted.tolist() == found.drop(found.filter(regex="but|negation").index).index.tolist()


def test_holms_correction_counts_one_sources_claims_only(tmp_path):
    grid = Grid(tmp_path)
    grid.net(4, 174, {"seeds": 2, "skill": 0.6})
    grid.net(1, 340, {"seeds": 2, "skill": 0.4})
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
    assert found.verdict.filter(like="Figure 3").item() == "not tested"  # it lacks "worst"
    fewer = ttest_1samp(-20 * (np.arange(30) % 3), 0).confidence_interval()
    assert (
        found.verdict.filter(like="Table 2").item() == "holds in part"
    )  # labels do not agree more
    evidence = found.evidence.filter(like="Table 2").item()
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
