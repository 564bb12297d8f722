from decimal import Decimal

import numpy as np
import pytest
from experiment.report.made_up import EXTENDED, PAPERS, Grid, random_splits, table_of

from sentitree.experiment.report import captions
from sentitree.experiment.report.build import make_tables
from sentitree.experiment.report.findings import prose_of
from sentitree.experiment.report.output.formatting import for_page
from sentitree.experiment.report.study import NOT_REPRODUCED
from sentitree.experiment.report.tables import TABLES
from sentitree.inputs.trees.brackets import parse_trees
from sentitree.nets.training.stored import StoredModel


@pytest.fixture
def grid(tmp_path):
    return Grid(tmp_path)


def rows(grid, table, key, **fields):
    return {row[key]: row for row in table_of(grid.study(**fields), table).to_dict("records")}


def root_accuracy(bank, probabilities):
    labelled = [root for root in bank.roots if bank.label[root] >= 0]
    return 100 * np.mean([probabilities[root].argmax() == bank.label[root] for root in labelled])


def root_accuracies(grid, point, split):
    predictions = [StoredModel(run).predictions()[split] for run in point.runs]
    return [root_accuracy(grid.splits[split], each) for each in predictions]


def close_to(value):
    return pytest.approx(Decimal(value), abs=Decimal("0.0051"))


def test_a_shape_shows_the_mean_and_deviation_of_its_chosen_rates_seeds(grid):
    chosen = grid.net(2, 45, {"dropout": 0, "skill": 0.9}, {"dropout": 0.3, "seeds": 3}, chosen=1)
    row = rows(grid, "drnn_depth_width", "shape")["2×45"]
    expected = root_accuracies(grid, chosen, "test")
    assert (row["dropout"], row["seeds"], row["published_root"]) == (0.3, 3, 48)
    assert row["test_root"] == close_to(np.mean(expected))
    assert row["test_root_sd"] == close_to(np.std(expected, ddof=1))


def test_the_papers_shapes_come_first_and_those_not_run_say_so(grid):
    for shape in [(2, 7), (1, 67), (3, 40)]:
        grid.net(*shape)
    table = rows(grid, "drnn_depth_width", "shape")
    assert " ".join(table) == "1×50 2×45 3×40 1×340 2×242 3×200 4×174 5×157 2×7 1×67"
    absent = table["4×174"]
    assert (absent["seeds"], absent["note"]) == (0, ["not in this grid"])
    assert str(absent["published_root"]) == "49.8"
    assert list(rows(grid, "drnn_depth_width", "shape", data="demo")) == ["3×40", "2×7", "1×67"]


def test_a_diverged_seed_counts_only_if_it_has_an_earlier_epoch(grid):
    point = grid.net(1, 50, {"seeds": 3, "diverges": {2: 3, 3: 1}})
    row = rows(grid, "drnn_depth_width", "shape")["1×50"]
    scores = [StoredModel(run).scores["test"]["root"] for run in point.runs[:2]]
    assert (row["seeds"], row["test_root"]) == (2, close_to(np.mean(scores)))
    assert row["note"] == [
        "1 of 3 seeds diverged in the first epoch, with no score",
        "1 of 3 seeds diverged, scored at the best earlier epoch",
    ]


def test_the_best_shape_is_picked_on_dev_though_test_disagrees(grid):
    points = {f"1×{width}": grid.net(1, width) for width in range(12, 20)}
    on_dev, on_test = (
        max(points, key=lambda shape: root_accuracies(grid, points[shape], split))
        for split in ("dev", "test")
    )
    assert on_dev != on_test
    study = grid.study(data="mine.csv")
    assert (
        prose_of(study, make_tables(study)).findings[0].text.startswith(f"{on_dev}, the best of 8")
    )


def test_the_ensemble_averages_probabilities_and_is_not_the_papers(grid):
    recipe = grid.add("recipe", "ours", grid.point("drnn", seeds=3, skill=0.3))
    table = rows(grid, "drnn_comparison", "model")
    mean = np.mean([StoredModel(run).predictions()["test"] for run in recipe.runs], axis=0)
    assert table["ours (our recipe), ensemble"]["test_root"] == close_to(
        root_accuracy(grid.splits["test"], mean)
    )
    assert [name for name, row in table.items() if row["origin"] != "the paper's"] == [
        "ours (our recipe)",
        "ours (our recipe), ensemble",
    ]


def test_an_ablation_is_compared_with_the_same_seed_on_dev_alone(grid):
    recipe = grid.add("recipe", "ours", grid.point("drnn", seeds=3, word_dropout=0.3))
    change = grid.variant("plain", "ours", "no word dropout", {"word_dropout": 0}, skill=0.2)
    tables = make_tables(grid.study())
    _, row, ensemble = tables["ablation"].to_dict("records")
    before = root_accuracies(grid, recipe, "dev")
    assert (row["change"], row["settings"]) == ("no word dropout", "word_dropout=0")
    assert row["dev_root_difference"] == close_to(
        root_accuracies(grid, change, "dev")[0] - before[0]
    )
    gain = float(ensemble["dev_root"]) - np.mean(before)
    assert float(ensemble["dev_root_difference"]) == pytest.approx(gain, abs=0.011)
    assert not any("test" in column for column in tables["ablation"].columns)


@pytest.mark.parametrize(
    ("recipe", "change", "named"),
    [
        ({"root_weight": 2, "word_dropout": 0.25}, {"root_weight": 2}, "word_dropout=0"),
        ({}, {"root_weight": 2}, "root_weight=2"),
    ],
)
def test_an_ablation_names_a_setting_that_one_record_leaves_out(grid, recipe, change, named):
    grid.add("recipe", "ours", grid.point("treelstm", **recipe))
    grid.add("variant", "changed", grid.point("treelstm", **change), like=0)
    assert table_of(grid.study(), "ablation").settings[1] == named


def test_sweeps_join_the_appendix_on_the_whole_setting(grid):
    points = [grid.point("h2nLh1", width=30, middle=15, step=step) for step in (0.05, 0.5)]
    grid.add("linear", "h2nLh1", *points)
    table = table_of(grid.study(), "linear_sweeps").to_dict("records")
    printed, ours = (row for row in table if row["seeds"])
    assert len(table) == 48 + 1
    assert (str(printed["published_dev_all"]), printed["chosen"]) == ("80.62", True)
    assert "also printed with dev 80.01 and test 80.15" in printed["note"]
    assert ours["published_dev_all"] is None


def test_a_sweep_names_an_accumulator_that_is_not_the_default(grid):
    grid.add("linear", "h1nL", grid.point("h1nL"), grid.point("h1nL", step=0.1, accumulator=0.01))
    notes = table_of(grid.study(), "linear_sweeps").query("model == 'h1nL'").note
    named = [[part for part in note if "accumulator" in part] for note in notes]
    assert named == [[], ["AdaGrad's accumulator starts at 0.01"]]


@pytest.mark.parametrize(("step", "is_noted"), [(0.05, False), (0.5, True)])
def test_a_variant_chosen_outside_the_appendix_says_so(grid, step, is_noted):
    grid.add("linear", "h2nLh1", grid.point("h2nLh1", width=30, middle=15, step=step))
    note = table_of(grid.study(), "linear_variants").set_index("model").note["h2nLh1"]
    expected = ["chosen at a step of 0.5, and not a setting of the appendix"] if is_noted else []
    assert [part for part in note if "appendix" in part] == expected


def test_claims_compare_the_right_runs(grid):
    strong = {"dropout": 0.3, "skill": 1, "seeds": 2}
    grid.net(3, 200, {"dropout": 0, "skill": 0}, {"dropout": 0.1, "skill": 0.5}, strong, chosen=2)
    grid.variant("no-dropout", "3×200", change={"dropout": 0}, skill=0, tag="again")
    grid.add("linear", "h1L", grid.point("h1L", width=30, skill=1))
    narrow = grid.variant("h1L-10", "h1L", change={"width": 10}, skill=0.1)
    grid.baseline("rntn", skill=1)
    grid.add("linear", "h1nL", grid.point("h1nL", diverges={1: 1}), chosen=None)
    table = table_of(grid.study([*PAPERS, *EXTENDED]), "claims").to_dict("records")
    assert [(row["second"], row["measure"], row.get("verdict")) for row in table] == [
        ("no-dropout", "root", "holds"),
        ("RNTN", "all", "holds"),
        ("80%", "all", "contradicted"),
        ("h1L", "reversed", None),
        ("RNTN", "phrases", None),
        ("h1nL", "all", None),
        ("h1nL", "root", None),
        ("RNTN", "root", "holds"),
    ]
    assert (table[0]["first_seeds"], table[0]["first_accuracy"]) == (2, 100)
    assert [row["source"] for row in table] == [
        "Irsoy and Cardie 2014",
        *["Xu and Wang"] * 2,
        *["ours, exploratory"] * 5,
    ]
    assert table[2]["difference"] == close_to(
        StoredModel(narrow.runs[0]).scores["test"]["all"] - 80
    )
    assert [str(table[i]["published_difference"]) for i in (0, 1, 2)] == ["3.44", "-0.32", "-0.02"]
    assert table_of(grid.study(PAPERS, data="mine.csv"), "claims").empty


def test_accuracy_by_length_counts_the_labelled_phrases_of_each_band(tmp_path):
    text = "(1 (2 (2 a) (_ b)) (3 (3 (0 c) (1 d)) (4 e)))"
    trees = list(parse_trees([text], "text"))
    grid = Grid(tmp_path, {"train": trees, "dev": trees})
    (run,) = grid.net(1, 5).runs
    right = StoredModel(run).predictions()["dev"].argmax(axis=1) == grid.splits["dev"].label
    nodes = {"1": [0, 3, 4, 6], "2": [2, 5], "3 to 4": [7], "5 to 8": [8]}
    table = rows(grid, "phrase_length", "words")
    assert {band: (row["phrases"], row["accuracy"]) for band, row in table.items()} == {
        band: (len(each), 100 * right[each].mean()) for band, each in nodes.items()
    }


def test_phrases_are_the_labelled_nodes_of_two_words_or_more(grid):
    (run,), bank = grid.net(1, 5).runs, grid.splits["test"]
    right = StoredModel(run).predictions()["test"].argmax(axis=1) == bank.label
    expected = 100 * right[(bank.left >= 0) & (bank.label >= 0)].mean()
    assert rows(grid, "models", "name")["1×5"]["test_phrases"] == close_to(expected)


def test_every_run_is_listed_with_what_tells_it_apart(grid):
    grid.net(1, 5, {"seeds": 2}, {"dropout": 0})
    grid.again("1×5", "folds", grid.point("drnn", width=6), fold=1)
    study = grid.study()
    shown = for_page(study, TABLES["runs"], table_of(study, "runs"))
    assert [row.cells[1:4] for row in shown.rows] == [
        ["grid", "dropout=0.3", "1"],
        ["grid", "dropout=0.3", "2"],
        ["grid", "dropout=0", "1"],
        ["fold 1", "dropout=0.3", "1"],
    ]
    assert table_of(study, "folds")[["fold_0_seeds", "seeds"]].to_numpy().tolist() == [[2, 1]]


def test_the_parsers_table_names_the_run_as_the_other_tables_do(grid):
    (run,) = grid.add("recipe", "best", grid.point("treelstm")).runs
    table = table_of(grid.study(exported=run, parser_table=grid.parser_table()), "parser")
    assert set(table.model) == {"best (our recipe)"}


def test_times_run_to_the_best_epoch_and_compare_with_h1l(grid):
    grid.add("linear", "h1L", grid.point("h1L", seconds=2, epochs=4))  # the best is epoch 2
    grid.baseline("rntn", seconds=10, epochs=6)  # the best is epoch 3
    row = rows(grid, "timing", "name")["RNTN"]
    assert (row["seconds"], row["seconds_to_best_epoch"], row["times_h1L"]) == (60, 30, 7.5)


def test_without_a_test_split_or_five_classes_the_note_says_why(tmp_path):
    classes = ("no", "yes")
    grid = Grid(tmp_path, random_splits(classes=classes, names=("train", "dev")), classes)
    grid.net(1, 5)
    (row,) = rows(grid, "runs", "run", data="mine.csv").values()
    assert row["dev_root"] is not None
    assert row["dev_binary"] is row["test_root"] is None
    assert "the data has no test split" in row["note"]
    assert any(note.startswith("binary accuracy needs") for note in row["note"])


def test_a_claim_against_a_failed_or_a_weak_baseline_says_so(tmp_path):
    grid = Grid(tmp_path, random_splits(400))
    grid.net(4, 174, {"skill": 1})
    grid.baseline("paragraph-vectors", skill=0)
    grid.baseline("dcnn", skill=0.2)
    grid.baseline("rntn", skill=0.7)
    claims = table_of(study := grid.study(PAPERS), "claims").query("measure == 'root'")
    sound, weak, failed = claims.to_dict("records")
    assert failed["low"] > 0 and (failed["verdict"], failed["small"]) == ("no verdict", False)
    assert any("not 5 points above the commonest class" in note for note in failed["note"])
    assert weak["low"] > 0 and (weak["verdict"], weak["p_holm"]) == ("no verdict", None)
    assert f"DCNN is {NOT_REPRODUCED}" in weak["note"]
    above = sound["second_accuracy"] - Decimal("45.7")
    assert f"our RNTN is {above} points above its published figure" in sound["note"]
    assert sound["verdict"] == "holds"
    notes = table_of(study, "drnn_comparison").set_index("model").note
    assert [NOT_REPRODUCED in notes[name] for name in ("DCNN", "RNTN")] == [True, False]
    row = table_of(study, "verdicts").set_index("claim").loc[sound["claim"]]
    assert row.verdict == "holds in part"
    assert "no verdict against DCNN, which is not reproduced" in row.evidence
    assert "no verdict against Paragraph Vectors, which has failed" in row.evidence


def test_a_baselines_published_binary_figure_is_set_against_its_two_class_model(grid):
    grid.baseline("rntn", skill=1)

    def gaps():
        study = grid.study()
        found = {each.lead: each for each in prose_of(study, make_tables(study)).findings}
        return " ".join(found["Beside the published figures"].details)

    assert "RNTN binary (+" in gaps()
    grid.again("rntn", "two_class", grid.point("rntn", skill=0, width=7))
    own = rows(grid, "two_class", "name")["RNTN"]["two_class_test"]
    assert f"RNTN two-class ({own - Decimal('85.4'):+})" in gaps()
    assert "RNTN binary" not in gaps()


def test_the_papers_protocol_takes_the_one_run_that_is_best_on_dev(grid):
    points = [grid.point("drnn", depth=4, width=174, seeds=3, dropout=rate) for rate in (0, 0.1)]
    grid.add("drnn", "4×174", *points)
    dev, test = (np.ravel([root_accuracies(grid, p, s) for p in points]) for s in ("dev", "test"))
    row, best = rows(grid, "protocol", "name")["4×174"], np.argmax(dev)
    assert (row["runs"], row["best_run_test"]) == (6, close_to(test[best]))
    assert row["selection"] == row["best_run_test"] - row["mean_test"]
    assert row["distance"] == close_to(49.8 - np.mean(test[:3]))


def test_a_variant_is_listed_with_what_really_changed_and_never_as_a_baseline(grid):
    grid.net(1, 50)
    wide = grid.variant("wide", "1×50", "a stale title", {"width": 60, "patience": None}, seeds=2)
    grid.variant("same", "wide", tag="again")
    grid.add("variant", "alone", grid.point("treelstm"))
    study = grid.study(skipped=(("lost", "it is like h1L, which is not in this study"),))
    table = table_of(study, "variants")
    assert table[["name", "title", "like", "changed", "seeds"]].to_numpy().tolist() == [
        ["wide", "a stale title", "1×50", "patience=null width=60", 2],
        ["same", None, "wide", "nothing", 1],
        ["alone", None, None, "model=treelstm", 1],
        ["lost", None, None, None, 0],
    ]
    assert table.test_root[0] == close_to(np.mean(root_accuracies(grid, wide, "test")))
    assert table.note[3] == ["skipped: it is like h1L, which is not in this study"]
    assert table_of(study, "drnn_comparison").query("seeds > 0").model.tolist() == ["DRNN (1, 50)"]


def test_the_table_of_sources_has_only_the_runs_on_other_vectors(grid):
    grid.net(1, 50)
    again = grid.point("drnn", depth=1, width=50, tag="second")
    grid.again("1×50", "other_vectors", again, "second.vec")
    moved = grid.variant("moved", "1×50", change={"width": 9}, vectors="third.vec")
    grid.add("variant", "no-vectors", grid.point("rnn"), like=0)
    table = rows(grid, "sources", "vectors")
    assert list(table) == ["made-up.vec", "second.vec", "third.vec"]
    for source, point in [("made-up.vec", grid.chosen["1×50"]), ("third.vec", moved)]:
        assert table[source]["test_root"] == close_to(*root_accuracies(grid, point, "test"))
    assert "differ in width (9 and 50)" in table["third.vec"]["note"][0]


def test_a_caption_counts_no_seeds_where_nothing_was_scored(grid):
    grid.net(1, 50)
    study = grid.study(skipped=(("lost", "it is like h1L, which is not in this study"),))
    assert captions.seeds(table_of(study, "variants")) == ""
