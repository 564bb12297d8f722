"""A record holds what the tables need of a run, and stays small."""

import numpy as np
import pytest
from support import random_treebank, treebank_of

from sentitree.core.settings.models import DrnnSettings
from sentitree.inputs.trees.brackets import read_trees
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.treebank import Treebank
from sentitree.nets.training.loop import Epoch
from sentitree.nets.training.machine import describe_machine
from sentitree.nets.training.metrics import score, tallies
from sentitree.nets.training.run_records import Answers, DataRecord, RunRecord


@pytest.mark.parametrize("seed", range(6))
def test_answers_give_the_tallies_of_the_whole_predictions(seed, tmp_path):
    bank = random_treebank(seed, 30, SENTIMENT_CLASSES if seed % 2 else ("a", "b", "c"))
    probabilities = np.random.default_rng(seed).random((bank.nodes, len(bank.classes)))
    probabilities[bank.roots[:8]] = np.nan
    data = DataRecord.read(DataRecord.of("d", {"train": bank, "dev": bank}).write(tmp_path))
    found = Answers.of(bank, probabilities).tallies(data, "dev")
    for measure, expected in tallies(bank, probabilities).items():
        assert np.array_equal(found[measure], expected)


def test_a_sentence_is_reversed_where_its_words_add_up_to_the_other_sign():
    trees = [
        "(1 (2 not) (3 good))",
        "(3 (1 slow) (3 (2 but) (3 fine)))",  # its words add up to 0
        "(4 (0 (0 never) (1 dull)) (_ ever))",
        "(2 (2 not) (4 great))",  # neutral
        "(0 (0 awful) (3 fun))",
        "(_ (2 not) (3 good))",
    ]
    bank = treebank_of("\n".join(trees))
    assert DataRecord.of("d", {"train": bank, "dev": bank}).gold["dev"].reversed == [0, 2]


def test_the_treebank_has_1714_reversed_sentences_outside_dev(sst):
    banks = {
        name: Treebank.of(read_trees(sst / f"{file}.txt"), SENTIMENT_CLASSES)
        for name, file in (("train", "dev"), ("dev", "train"), ("test", "test"))
    }
    assert sum(len(gold.reversed) for gold in DataRecord.of("d", banks).gold.values()) == 1714


def test_200_epochs_and_answers_at_chance_on_the_treebank_take_under_10_kb(sst, tmp_path):
    rng, scores, answers = np.random.default_rng(0), {}, {}
    for split in ("dev", "test"):
        bank = Treebank.of(read_trees(sst / f"{split}.txt"), SENTIMENT_CLASSES)
        probabilities = rng.random((bank.nodes, 5))
        scores[split], answers[split] = score(bank, probabilities), Answers.of(bank, probabilities)
    rows = rng.random((200, 4))
    record = RunRecord(
        key="0" * 16,
        settings=DrnnSettings().model_dump(),
        history=[Epoch(n, *r[:2].round(4), *(100 * r[2:]).round(2)) for n, r in enumerate(rows, 1)],
        machine=describe_machine("cpu"),
        **{"parameters": 1, "status": "finished", "best_epoch": 1, "manifest_sha256": "0" * 64},
        **{"scores": scores, "answers": answers},
    )
    assert record.write(tmp_path).stat().st_size < 10_000
