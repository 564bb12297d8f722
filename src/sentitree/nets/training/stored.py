"""Model folders: weights, settings and history, with no pickles. See docs/reference/formats.md."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file, save_file

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.fitting import BLEND, BlendSettings
from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.registry import model_settings
from sentitree.core.store.csv_rows import write_csv
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import MANIFEST, STORE_VERSION, Folder
from sentitree.core.store.revisions import added_settings
from sentitree.inputs.text.scripts import common_scripts
from sentitree.inputs.trees.treebank import NO_LABEL, Floats, Treebank
from sentitree.nets.models.base import Arrays, Model, Vectors, VectorsInContext
from sentitree.nets.models.plugins import with_plugins
from sentitree.nets.models.registry import create_model
from sentitree.nets.models.vocabulary import lower_case_vocabulary
from sentitree.nets.training.loop import Epoch, Outcome
from sentitree.nets.training.machine import describe_machine
from sentitree.nets.training.metrics import Scores, score
from sentitree.nets.training.word_order import sort_vocabulary

if TYPE_CHECKING:
    from sentitree.inputs.vectors.opening import StoredVectors

KIND = "model"
VECTORS = "vectors"  # the sub-folders of a model that stands alone
PARSER = "parser"
DEV_LABELS = "dev_labels.json"


def write_model(
    folder: Path,
    model: Model[Any],
    outcome: Outcome,
    splits: Mapping[str, Treebank],
    vectors_name: str | None,
    vectors_key: str | None = None,
) -> None:
    """Fill `folder`, scoring each split once, at the chosen epoch. It names its vectors."""
    scores: dict[str, Scores] = {}
    vocabulary = sorted(model.vocabulary)
    if outcome.best_epoch is not None:
        predictions = {name: model.probabilities(trees) for name, trees in splits.items()}
        scores = {name: score(splits[name], predictions[name]) for name in splits}
        del predictions["train"]
        vocabulary, weights = _with_sorted_words(model, splits["train"])
        for name, arrays in (("weights", weights), ("predictions", predictions)):
            contiguous = {key: np.asarray(array, order="C") for key, array in arrays.items()}
            save_file(contiguous, folder / f"{name}.safetensors")
    if "dev" in splits:
        write_json(folder / DEV_LABELS, root_labels(splits["dev"]))
    record = {
        "format_version": STORE_VERSION,
        "settings": model.settings.model_dump(mode="json"),
        "classes": model.classes,
        "vectors": vectors_name,
        "vectors_key": vectors_key,
        "parameters": model.parameter_count(),
        "status": "diverged" if outcome.diverged else "finished",
        "best_epoch": outcome.best_epoch,
        "scores": scores,
        "whole_rows": splits["train"].labels_only_roots,
        "scripts": common_scripts(splits["train"].sentences()),
        "vocabulary": vocabulary,
    }
    if model.settings.plugin is not None:
        record |= {"plugin": model.settings.plugin.name, "plugin_code": model.settings.plugin_code}
    write_json(folder / "model.json", record)
    machine = describe_machine(model.device)
    if isinstance(model.vectors, VectorsInContext):
        machine["encoded_in"] = model.vectors.encoded_in
    write_json(folder / "machine.json", machine)
    with (folder / "history.csv").open("w", newline="") as stream:
        header = [column.name for column in fields(Epoch)]
        write_csv(stream, [header, *map(astuple, outcome.history)])


def root_labels(trees: Treebank) -> dict[str, list[int]]:
    """Each labelled root's `node` and `label`, on which `export` fits a temperature."""
    roots = trees.roots[trees.label[trees.roots] != NO_LABEL]
    return {"node": roots.tolist(), "label": trees.label[roots].tolist()}


def _with_sorted_words(model: Model[Any], train: Treebank) -> tuple[list[str], Arrays]:
    """The vocabulary and the weights to store. A plug-in's are sorted if it then answers alike."""
    if model.settings.plugin is None:
        return sort_vocabulary(model.vocabulary, model.state())
    if model.vocabulary == lower_case_vocabulary(train):
        copy = create_model(model.settings, model.classes, model.vectors, model.device)
        copy.vocabulary, weights = sort_vocabulary(model.vocabulary, model.state(), is_plugin=True)
        copy.restore(weights)
        found, expected = copy.probabilities(train), model.probabilities(train)
        if np.allclose(found, expected, atol=1e-5, equal_nan=True):
            return copy.vocabulary, weights
        note(
            f"warning: {model.settings.model} is stored with its words in the order of the "
            "training rows; for a sorted list, give each of its tables one row for each word"
        )
    return model.vocabulary, model.state()


class StoredModel:
    """A model folder or a run of the grid, opened for reading.

    `vectors` is the folder of its vectors, for a run that lies outside a store.
    """

    def __init__(
        self, path: Path, plugins: Sequence[Path] = (), vectors: Path | None = None
    ) -> None:
        self.path = path
        self._given_vectors = vectors
        self.folder = Folder(path, KIND)
        record = self.folder.json("model.json")
        self._models = with_plugins(plugins)
        self._plugin: str | None = record.get("plugin")
        self.values: dict[str, Any] = record["settings"]  # untyped, so they need no plug-in
        self.classes: tuple[str, ...] = tuple(record["classes"])
        self.vectors_name: str | None = record["vectors"]
        self.parameters: int = record["parameters"]
        self.status: str = record["status"]
        self.best_epoch: int | None = record["best_epoch"]
        self.scores: dict[str, Scores] = record["scores"]  # by split; empty without a best epoch
        # Whether it learned from rows with one label each. None in a folder of release 0.1.0.
        self.whole_rows: bool | None = record.get("whole_rows")
        self.scripts: list[str] | None = record.get("scripts")  # None before release 0.3.0
        self._vectors_key: str | None = record["vectors_key"]

    @cached_property
    def settings(self) -> ModelSettings:
        name = self.values["model"]
        if self._plugin is not None and name not in self._models:
            raise InputError(
                f"{self.path} holds the model {name}, whose code is in the plug-in {self._plugin}; "
                "name that file with --plugin, or with plugins=[...] in Python"
            )
        known = dict(self._models)
        if self._plugin is None:  # no grid can name it, so a plug-in may have taken its name
            known[BLEND] = BlendSettings
        # A setting that was added since has the value that the code then had, not today's default.
        values = added_settings(known.get(name, ModelSettings)) | self.values
        return model_settings(name, values, str(self.path), known=known)

    @property
    def vectors_path(self) -> Path | None:
        """As given, inside the folder, or in the store that holds the run."""
        if self.vectors_name is None:
            return None
        if self._given_vectors is not None:
            return self._given_vectors
        if self._vectors_key is None or f"{VECTORS}/{MANIFEST}" in self.folder:
            return self.folder.part(VECTORS)
        return self.path.resolve().parent.parent / VECTORS / self._vectors_key

    def history(self) -> list[Epoch]:
        with self.folder.file("history.csv").open(newline="") as stream:
            rows = list(csv.reader(stream))[1:]
        return [
            Epoch(int(epoch), float(seconds), *(float(cell) if cell else None for cell in rest))
            for epoch, seconds, *rest in rows
        ]

    def machine(self) -> dict[str, str]:
        return self.folder.json("machine.json")

    def predictions(self) -> dict[str, Floats]:
        """The probabilities of every dev and test node."""
        return load_file(self._trained_file("predictions.safetensors"))

    def vectors(self) -> "StoredVectors | None":
        from sentitree.inputs.vectors.opening import open_vectors

        return None if self.vectors_path is None else open_vectors(self.vectors_path)

    def load(self, vectors: Vectors | None = None) -> Model[Any]:
        """The model at its chosen epoch, on its own vectors unless others are given."""
        weights = load_file(self._trained_file("weights.safetensors"))
        model = create_model(self.settings, self.classes, vectors or self.vectors())
        record = self.folder.json("model.json")
        if record.get("plugin_code", "") != self.settings.plugin_code:
            note(
                f"warning: the code in {self.settings.plugin} has changed since it trained "
                f"{self.path}; if it computes anything else now, train the model again"
            )
        model.vocabulary = record["vocabulary"]
        model.restore(weights)
        return model

    def _trained_file(self, name: str) -> Path:
        if self.best_epoch is None:
            raise InputError(f"{self.path} diverged in its first epoch, so it has no weights")
        return self.folder.file(name)
