"""Each stage, run on reference inputs in an empty folder."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from safetensors.numpy import load_file

from sentitree.classify.train.binarize import build_splits
from sentitree.core.settings.analyses import Analyses
from sentitree.core.settings.data import DataSettings
from sentitree.core.settings.models import ModelSettings, RnnSettings
from sentitree.core.settings.parser import ParserSettings
from sentitree.core.settings.sources import HubTable, RemoteFile
from sentitree.core.store.files import file_sha256
from sentitree.core.store.folders import write_folder
from sentitree.core.store.keys import key_of
from sentitree.core.store.records import record_path
from sentitree.experiment.analysis.agreement import agreement_of_neighbors
from sentitree.experiment.analysis.analysis_records import AnalysesRecord, ParserRecord, Rows
from sentitree.experiment.analysis.parser_table import build_parser_table
from sentitree.experiment.analysis.states import write_analyses
from sentitree.inputs.download import download_file, download_treebank
from sentitree.inputs.trees.brackets import read_trees
from sentitree.inputs.trees.demo import generate_demo
from sentitree.inputs.trees.splits import binarize_corpus, load_splits, save_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.treebank import Floats, Treebank
from sentitree.inputs.trees.variations import build_fold, build_fraction, build_two_classes
from sentitree.inputs.vectors import WordVectors
from sentitree.inputs.vectors.hub import fetch_token_table
from sentitree.inputs.vectors.spacy_vectors import store_scaled
from sentitree.inputs.vectors.subset import build_vectors
from sentitree.nets.models.base import Arrays, Model
from sentitree.nets.parser.training import build_parser
from sentitree.nets.training.checkpoint import load_checkpoint
from sentitree.nets.training.run import train_run
from sentitree.nets.training.stored import StoredModel
from tools.revisions import encoder, inputs
from tools.revisions.numbers import Numbers, checksums, named, sketch

_ODD_TREES = """\ufeff( (4 (2 a) (3 crisp) (4 lovely) (2 tart)) )\r
(1 (0 (2 stale)))

(3 (_ 8\xa01\\/2)
   (3 (2 -LRB-) (3 tasty)))
"""


def download(work: Path) -> Numbers:
    archive = work / "trees.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        for file in inputs.write_corpus(work / "corpus").values():
            packed.write(file, f"trees/{file.name}")
    for function, file in (
        (download_treebank, archive),
        (download_file, inputs.write_vector_file(work / "words.txt")),
    ):
        remote = RemoteFile(file=file.name, urls=["unused"], sha256=file_sha256(file))
        function(remote, [work], work / "scratch", work / file.stem)
    table = _token_table(work)
    rows = {"table": sketch(load_file(table / "table.safetensors")["rows"])}
    files = checksums(work / "trees", "*.txt") | checksums(work / "words", "vectors")
    return {**files, **checksums(table, "tokenizer.json"), **rows}


def demo(work: Path) -> Numbers:
    generate_demo(200, work / "demo")
    return checksums(work / "demo", "*.txt")


def corpus(work: Path) -> Numbers:
    with write_folder(work / "corpus", "download") as folder:
        inputs.write_corpus(folder)["test"].write_text(_ODD_TREES, encoding="utf-8")
    binarize_corpus(work / "corpus", work / "trees")
    return _splits(work / "trees")


def variations(work: Path) -> Numbers:
    trees = _stored_trees(work)
    build_fold(trees, 2, work / "fold")
    build_two_classes(trees, work / "two")
    build_fraction(trees, 0.4, 1, work / "fraction")
    folders = {"fold": "fold", "two classes": "two", "fraction": "fraction"}
    return {
        k: v for name, own in folders.items() for k, v in named(name, _splits(work / own)).items()
    }


def tree_files(work: Path) -> Numbers:
    files = inputs.write_corpus(work)
    files["test"].write_text(_ODD_TREES, encoding="utf-8")
    own = "".join(f"(Good (bad caf\xe9) (GOOD tea{n}))\n" for n in range(9))
    (work / "named.txt").write_bytes(own.encode("latin-1"))
    twice = [f"({n % 3} (2 {word}) (2 {n}))\n" for word in ("tea", "Tea") for n in range(20)]
    (work / "twice.txt").write_text("".join(twice))
    (work / "some.txt").write_text("".join(twice[:3]))
    traced = [f"({n % 5} (2 tea) (2 (-NONE- *T*)) (3 {n}))\n" for n in range(20)]
    (work / "traces.mrg").write_text("(())\n" + "".join(traced))
    cases = {
        "traces": ({"train": work / "traces.mrg"}, DataSettings()),
        "repeats": ({"train": work / "twice.txt", "test": work / "some.txt"}, DataSettings()),
        "three files": (files, DataSettings()),
        "one file": ({"train": files["train"]}, DataSettings(split_seed=3)),
        "own classes": (
            {"train": work / "named.txt"},
            DataSettings(classes=["bad", "good"], encoding="latin-1"),
        ),
    }
    return _binarized(work, cases, None)


def text_files(work: Path) -> Numbers:
    lines = (inputs.HERE / "texts.txt").read_text(encoding="utf-8").splitlines()
    cases = {}
    for name, separator, header, labels in (
        ("a.csv", ",", "text,label", ["Good", "bad", "good", "so so"]),
        ("b.csv", ";", "Reviews\n\nReview;Stars", ["1", "2.0", "10", "NA", "2"]),
        ("c.tsv", "\t", "said\tmood", ["pos", "neg"]),
        ("d.csv", ",", "text,label", ["1.1", "1.10", "#N/A"]),
        ("e.csv", ",", "text,label", ["['pos']", "['neg']", "[]"]),
    ):
        cells = ['"' + line.replace('"', '""') + '"' for line in lines]
        rows = [f"{cell}{separator}{labels[n % len(labels)]}" for n, cell in enumerate(cells)]
        (work / name).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
        columns = {"text_column": "said", "label_column": "mood"} if name == "c.tsv" else {}
        cases[name] = {"train": work / name}, DataSettings.model_validate(columns)
    return _binarized(work, cases, inputs.RELEASED_MODEL / "parser")


def parser(work: Path) -> Numbers:
    files, vectors = inputs.write_corpus(work), inputs.write_vector_file(work / "vectors.txt")
    numbers: Numbers = {}
    for case, dev, epochs in (("with dev", files["dev"], 1), ("held out", None, 2)):
        settings, output = ParserSettings(width=6, epochs=epochs), work / case
        build_parser(settings, files["train"], dev, vectors, "v", "utf-8", work / "scratch", output)
        record = json.loads((output / "parser.json").read_bytes())
        weights = load_file(output / "weights.safetensors")
        flat = np.concatenate([weights[name].ravel() for name in sorted(weights)])
        found: Numbers = {"weights": sketch(flat), "dev F1": record["dev_f1"]}
        numbers |= named(case, found | {"best epoch": str(record["best_epoch"])})
    return numbers


def parser_checkpoint(work: Path) -> Numbers:
    numbers = parser(work)
    checkpoint = load_checkpoint(next(work.glob("scratch/*/checkpoint.safetensors")))
    assert checkpoint is not None
    return numbers | {"arrays": " ".join(sorted(checkpoint[1]["latest"]))}


def subset(work: Path) -> Numbers:
    trees, numbers = _stored_trees(work), Numbers()
    for case, source, words, dimensions in (
        ("text", inputs.write_vector_file(work / "v.txt"), None, 0),
        ("binary", inputs.write_vector_file(work / "v.bin", binary=True), ["Film", "absent"], 0),
        ("table", _token_table(work), None, 4),
    ):
        build_vectors(source, trees, words, dimensions, "v", work / "vectors" / case)
        vectors = WordVectors.load(work / "vectors" / case)
        met = words or [word for bank in load_splits(trees).values() for word in bank.vocabulary]
        listed = sorted(vectors.words, key=met.index)  # their stored order changes no vector
        found: Numbers = {"words": " ".join(listed), "subset": sketch(vectors.lookup(listed))}
        found["new words"] = sketch(vectors.lookup(["Unused", "and\\/or", "-LRB-"]))
        numbers |= named(case, found)
    return numbers


def spacy_vectors(work: Path) -> Numbers:
    trees = _stored_trees(work)
    words = [*sorted(load_splits(trees)["train"].vocabulary)[::2], "unused"]
    matrix = np.random.default_rng(0).standard_normal((len(words) // 2, 4), np.float32)
    rows = {word: place % len(matrix) for place, word in enumerate(words)}
    store_scaled(rows, matrix, "v", trees, None, work / "vectors")
    vectors = WordVectors.load(work / "vectors")
    return {"subset": sketch(vectors.lookup([*sorted(vectors.words), "Unused", "absent"]))}


def encoder_states(work: Path) -> Numbers:
    return encoder.encoder_states(work, _stored_trees(work))


def int8_states(work: Path) -> Numbers:
    return encoder.int8_states(work, _stored_trees(work))


class _Guesser(Model[ModelSettings]):
    """Stands in for a model, so that a change to one starts no new revision of all training."""

    def start(self, train: Treebank, rng: np.random.Generator) -> None:
        self.odds, self.vocabulary = rng.random((7, len(self.classes))), ["a", "b"]

    def fit(self, train: Treebank, rng: np.random.Generator) -> float:
        self.odds = self.odds / 2 + rng.random(self.odds.shape)
        return np.nan if self.settings.seed == 3 and self.odds[0, 0] > 1 else self.odds.mean()

    def probabilities(self, trees: Treebank) -> Floats:
        odds = self.odds[np.arange(trees.nodes) % len(self.odds)]
        return (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)

    def state(self) -> Arrays:
        return {"odds": self.odds}

    def restore(self, state: Arrays) -> None:
        self.odds = state["odds"]


def train(work: Path) -> Numbers:
    trees, numbers = _stored_trees(work), Numbers()
    cases: dict[str, dict[str, Any]] = {
        "on root": {"seed": 1, "epochs": 9, "patience": None},
        "patience": {"seed": 2, "epochs": 50, "patience": 3, "select_on": "all"},
        "diverges": {"seed": 3, "epochs": 50, "patience": None},
    }
    for case, values in cases.items():
        with patch(f"{train_run.__module__}.create_model", _Guesser):
            train_run(
                RnnSettings(**values), trees, None, "cpu", work / "scratch", case, work / case
            )
        record = json.loads((work / case / "model.json").read_bytes())
        outcome = [record[name] for name in ("status", "best_epoch", "vocabulary", "parameters")]
        scores = [value for split in record["scores"].values() for value in split.values()]
        rows = (work / case / "history.csv").read_text().splitlines()[1:]
        history = [float(cell or 0) for row in rows for cell in row.split(",")[2:]]
        found: Numbers = {"outcome": str(outcome), "scores": scores, "history": sketch(history)}
        for split, array in load_file(work / case / "predictions.safetensors").items():
            found[split] = sketch(array)
        numbers |= named(case, found)
    return numbers


def analyses(work: Path) -> Numbers:
    model, settings = inputs.RELEASED_MODEL, Analyses(queries=["not good", "very dull a film"])
    write_analyses(model, _stored_trees(work), model / "vectors", settings, work / "out")
    record = AnalysesRecord.read(record_path(work / "out", "out"))
    # Two phrases at nearly one distance may change places, so their order is left out.
    neighbors = [{**row, "phrase": None} for row in record.neighbors]
    found = named("perturbation", _rows(record.perturbation)) | named("neighbors", _rows(neighbors))
    trees = read_trees(inputs.HERE / "trees.txt")
    bank = Treebank.of((tree for tree in trees if None not in tree.labels), SENTIMENT_CLASSES)
    agreement = agreement_of_neighbors(StoredModel(model).load(), bank, bank, 20, 1)
    return found | {"agreement": sketch(np.array(agreement, float))}


def parser_table(work: Path) -> Numbers:
    model = inputs.RELEASED_MODEL
    build_parser_table(model / "parser", _stored_trees(work), model, work / "out")
    return _rows(ParserRecord.read(record_path(work / "out", "out")).rows)


PROBES: dict[str, Callable[[Path], Numbers]] = {
    probe.__name__.replace("_", " "): probe
    for probe in (
        download,
        demo,
        corpus,
        variations,
        tree_files,
        text_files,
        parser,
        parser_checkpoint,
        subset,
        spacy_vectors,
        encoder.encoder_download,
        encoder_states,
        int8_states,
        train,
        analyses,
        parser_table,
    )
}


def _token_table(work: Path) -> Path:
    inputs.write_hub_files(hub := work / "hub")
    table = HubTable(
        revision="main",
        tensor="embeddings",
        sha256=file_sha256(hub / "model.safetensors"),
        tokenizer_sha256=file_sha256(hub / "tokenizer.json"),
    )
    fetch_token_table("some/model", table, work / "table", [hub])
    return work / "table"


def _stored_trees(work: Path) -> Path:
    splits = {name: read_trees(file) for name, file in inputs.write_corpus(work).items()}
    save_splits(work / "trees", splits, SENTIMENT_CLASSES)
    return work / "trees"


def _binarized(
    work: Path, cases: dict[str, tuple[dict[str, Path], DataSettings]], parser: Path | None
) -> Numbers:
    numbers: Numbers = {}
    for case, (files, settings) in cases.items():
        build_splits(
            files["train"],
            files.get("dev"),
            files.get("test"),
            settings,
            parser,
            work / "trees" / case,
        )
        numbers |= named(case, _splits(work / "trees" / case))
    return numbers


def _splits(trees: Path) -> Numbers:
    digests = {name: bank.digest()[:16] for name, bank in load_splits(trees).items()}
    return {**digests, **checksums(trees, "*.txt")}


def _rows(rows: Rows) -> Numbers:
    cells = [cell for row in rows for cell in row.values()]
    rest = [cell for cell in cells if not isinstance(cell, float)]
    return {"numbers": sketch([c for c in cells if isinstance(c, float)]), "words": key_of(rest)}
