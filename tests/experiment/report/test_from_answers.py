"""What is computed from the records' answers without training: class biases, and the vote."""

from collections import Counter

import numpy as np
import pytest
from experiment.project import edit_record
from experiment.report.made_up import Grid, NoisyOracle, changed, random_splits, table_of
from scipy.special import softmax

from sentitree.experiment.statistics.biases import likeliest_biases
from sentitree.nets.training.stored import StoredModel


def root_answers(grid, run, split):
    bank = grid.splits[split]
    return StoredModel(run).predictions()[split][bank.roots].argmax(axis=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_biases_undo_a_known_shift(seed):
    rng = np.random.default_rng(seed)
    logits, shift = rng.normal(size=(20_000, 4)), rng.normal(size=4)
    gold = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)  # a draw from their softmax
    found = likeliest_biases(logits + shift, gold)
    np.testing.assert_allclose(found - found.mean(), shift.mean() - shift, atol=0.06)
    shares = softmax(logits + shift + found, axis=1).mean(axis=0)
    np.testing.assert_allclose(shares, np.bincount(gold) / len(gold), atol=1e-5)


def test_class_biases_mend_a_net_that_only_leans_to_neutral(tmp_path, monkeypatch):
    def leaning(self, trees):
        scores = np.ones((trees.nodes, 5), np.float32)
        scores[np.arange(trees.nodes), trees.label] = 4
        scores[:, 2] *= 10
        return scores / scores.sum(axis=1, keepdims=True)

    grid = Grid(tmp_path, random_splits(200))
    grid.net(4, 174, {"seeds": 2})
    monkeypatch.setattr(NoisyOracle, "probabilities", leaning)
    flat = grid.net(1, 366, {"seeds": 2})
    study = grid.study(["class_biases of 4×174 and 1×366"])
    gold = np.array(study.labels)
    gain, gap = table_of(study, "class_biases").to_dict("records")
    assert float(gain["first_accuracy"]) == 100
    assert table_of(study, "verdicts").verdict.item() == "contradicted"
    assert float(gain["difference"]) == pytest.approx(100 * np.mean(gold != 2), abs=0.006)
    assert float(gain["first_neutral"]) == pytest.approx(100 * np.mean(gold == 2), abs=0.006)
    assert float(gap["difference"]) == pytest.approx(float(gap["first_accuracy"]) - 100, abs=0.011)

    def seeds_without_probabilities_of(run):
        record = study.folder / f"records/{run.name}.json.gz"
        edit_record(record, lambda content: content.pop("root_thousandths"))
        return set(table_of(changed(study), "class_biases").get("seeds", ()))

    assert list(map(seeds_without_probabilities_of, flat.runs)) == [{1}, set()]
    evidence = table_of(changed(study), "verdicts").evidence.item()
    assert evidence == "the records of 1×366 have no probabilities"


def test_the_vote_is_chosen_on_dev_and_ties_go_to_the_best_run(tmp_path):
    grid = Grid(tmp_path, random_splits(300))
    skills = {"deep": 0.3, "one_layer": 0.25, "mean": -1}
    points = [
        grid.add("variant", name, grid.point("drnn", 3, skill, width=5 + place))
        for place, (name, skill) in enumerate(skills.items())
    ]

    def accuracy(runs, split):
        bank = grid.splits[split]
        runs = sorted(runs, key=lambda run: -StoredModel(run).scores["dev"]["root"])
        said = zip(*(root_answers(grid, run, split) for run in runs), strict=True)
        winners = np.array([Counter(own).most_common(1)[0][0] for own in said])
        gold = bank.label[bank.roots]
        return 100 * np.mean((winners == gold)[gold >= 0])

    votes = [[run for point in points[:count] for run in point.runs] for count in (1, 2, 3)]
    best = max(votes, key=lambda runs: accuracy(runs, "dev"))
    row = (
        table_of(grid.study(vectors="context:made-up"), "contextual")
        .set_index("origin")
        .loc["vote"]
    )
    assert float(row.test_root) == pytest.approx(accuracy(best, "test"), abs=0.006)
    assert row.note[0].startswith(f"the {len(best)} runs of deep")
