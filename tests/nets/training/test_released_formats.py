"""What a release stored opens in every later one.

tests/stored_models/ holds tiny models as each format version wrote them, trained on four made-up
sentences, and what they predicted then. Never write those again: add a folder for a new version.
Only the ready model has version 3, and it is tested where the package holds it.
"""

import json

import numpy as np
import pytest
from support import REPOSITORY

import sentitree
from sentitree.core.store.folders import EXPORT_VERSION
from sentitree.nets.training.stored import StoredModel

STORED = REPOSITORY / "tests/stored_models"
CASES = [
    pytest.param(STORED / f"version-{version}" / name, expected, id=f"{version}-{name}")
    for version in range(1, EXPORT_VERSION + 1)
    for name, expected in json.loads(
        (STORED / f"version-{version}/expected.json").read_text()
    ).items()
]


@pytest.mark.parametrize(("folder", "expected"), CASES)
def test_a_stored_model_opens_whole_and_predicts_as_it_did(folder, expected):
    (found,) = sentitree.load(folder).predict([expected["text"]])
    assert found.probabilities == pytest.approx(expected["probabilities"], abs=1e-4)
    stored = StoredModel(folder)
    assert stored.history()[stored.best_epoch - 1].dev_root == stored.scores["dev"]["root"]
    assert stored.predictions()["dev"].shape == (28, 5)


def test_a_setting_added_since_has_the_value_that_the_model_was_trained_at():
    settings = StoredModel(STORED / "version-1/paragraph-vectors").settings
    assert (settings.kinds, settings.inference_passes, settings.shortest_phrase) == (
        "both",
        None,
        1,
    )
    assert StoredModel(STORED / "version-1/dcnn").settings.epoch_share == 1


# That of version 2 has two tiny encoders in int8, whose rounding depends on the processor.
@pytest.mark.parametrize(("version", "tolerance"), [(1, 1e-4), (2, 1e-2)])
def test_a_model_from_fit_predicts_as_it_did(version, tolerance):
    expected = json.loads((STORED / f"version-{version}/expected-fit.json").read_text())
    found = sentitree.load(STORED / f"version-{version}/fit").predict_proba(expected["texts"])
    assert found == pytest.approx(np.array(expected["probabilities"]), abs=tolerance)


def test_a_model_that_stands_alone_gets_the_version_of_an_export(run, tmp_path):
    run("export", STORED / "version-1/exported", "--no-calibrate", "-o", tmp_path / "new")
    manifest = json.loads((tmp_path / "new/manifest.json").read_text())
    assert manifest["format_version"] == EXPORT_VERSION
