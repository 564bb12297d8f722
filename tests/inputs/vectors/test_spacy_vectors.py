"""Vectors from a spaCy pipeline. Those that need spaCy skip without it."""

import json
import sys

import numpy as np
import pytest

from sentitree.core.errors import InputError
from sentitree.inputs.trees.brackets import parse_trees
from sentitree.inputs.trees.splits import save_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.vectors import WordVectors
from sentitree.inputs.vectors.spacy_vectors import build_spacy_vectors, store_scaled

ROWS = {"good": 0, "fine": 0, "(": 1, "dull": 2}
MATRIX = np.array([[3, 4], [0, 1], [60, 80]], np.float32)


@pytest.fixture
def trees(tmp_path):
    lines = {"train": "(3 (3 Good) (2 (2 -LRB-) (2 unheard)))", "dev": "(1 (1 dull) (2 fine))"}
    splits = {name: list(parse_trees([line], name)) for name, line in lines.items()}
    save_splits(tmp_path / "trees", splits, SENTIMENT_CLASSES)
    return tmp_path / "trees"


def test_the_training_words_get_a_mean_length_of_3_and_the_others_the_same_scale(trees, tmp_path):
    store_scaled(ROWS, MATRIX * 7, "spacy:tiny", trees, None, tmp_path / "out")
    vectors = WordVectors.load(tmp_path / "out")
    assert sorted(vectors.words) == ["-LRB-", "Good", "dull", "fine", "unheard"]
    found = vectors.lookup(["Good", "fine", "-LRB-", "dull", "unheard"])
    expected = [[3, 4], [3, 4], [0, 1], [60, 80], [66 / 4, 89 / 4]]  # lengths 5 and 1, and the mean
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_without_spacy_the_error_says_how_to_install_it(trees, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r"pip install spacy.*en_core_web_lg-3\.8\.0"):
        build_spacy_vectors("en_core_web_lg", "3.8.0", "name", trees, None, tmp_path / "out")


def test_an_installed_pipeline_is_read_at_its_pinned_version_alone(trees, tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    pipeline, package = spacy.blank("en"), tmp_path / "site/en_tiny"
    for word, row in ROWS.items():
        pipeline.vocab.set_vector(word, MATRIX[row])
    pipeline.meta.update(name="tiny", version="1.2.3")
    package.mkdir(parents=True)
    pipeline.to_disk(package / "en_tiny-1.2.3")
    (package / "meta.json").write_text(json.dumps(pipeline.meta))
    (package / "__init__.py").write_text(
        "import spacy\n"
        "def load(**options): return spacy.util.load_model_from_init_py(__file__, **options)\n"
    )
    (info := tmp_path / "site/en_tiny-1.2.3.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: en_tiny\nVersion: 1.2.3\n")
    monkeypatch.syspath_prepend(tmp_path / "site")

    build_spacy_vectors("en_tiny", "1.2.3", "name", trees, None, tmp_path / "out")
    np.testing.assert_allclose(WordVectors.load(tmp_path / "out").lookup(["dull"]), [[60, 80]])
    with pytest.raises(InputError, match=r"1\.2\.3 is installed, but the settings ask for 1\.0\.0"):
        build_spacy_vectors("en_tiny", "1.0.0", "name", trees, None, tmp_path / "other")
    with pytest.raises(InputError, match="en_absent is not installed"):
        build_spacy_vectors("en_absent", "1.0.0", "name", trees, None, tmp_path / "other")
