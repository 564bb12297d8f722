"""The reader's settings under `data:`, and repairing the exported model."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

import sentitree
from sentitree.core.settings.loading import load_params
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.inputs.rows.labelled import read_training_rows
from sentitree.inputs.trees.splits import load_splits


def test_params_say_what_a_file_is_and_a_damaged_model_is_made_again_as_advised(project):
    rows = (f"film {n} is dull\tbad\na fine film {n}\tgood\n" for n in range(10))
    (project / "data/rows.txt").write_text("".join(rows))
    data = {"train": "data/rows.txt", "format": "table", "no_header": True}
    project.set(
        data=data | {"text_column": 1, "label_column": 2},
        parser={"trees": "data/train.txt", "width": 4, "epochs": 1},
        drnn__dropout=[0],
        drnn__seeds=1,
    )
    project.build()
    (trees,) = (project / "store/trees").iterdir()
    splits = load_splits(trees)
    assert sum(map(len, splits.values())) == 20
    assert splits["train"].classes == ("bad", "good")

    model = project / "results/model"
    expected = sentitree.load(model).predict(["a fine film"])
    (model / "vectors/subset.safetensors").write_bytes(b"")
    with pytest.raises(ValueError, match=f"delete {model} and run"):
        sentitree.load(model)
    shutil.rmtree(model)
    with chdir(project.path):
        assert not is_published(project.plan())
    assert project.build() == []
    assert sentitree.load(model).predict(["a fine film"]) == expected


def test_classes_are_named_as_they_are_written(project):
    rows = [f"the film number {n} is fine,{['01', '02', '1.10'][n % 3]}\n" for n in range(30)]
    (project / "reviews.csv").write_text("text,label\n" + "".join(rows))
    (project / "params.yaml").write_text(
        "data: {train: reviews.csv, classes: [01, 02, 1.10]}\nbaselines: {models: binb}\n"
    )
    with chdir(project.path):
        data = load_params().data
        _, classes = read_training_rows(Path(data.train), data, data.classes)
    assert classes == ("01", "02", "1.10")
