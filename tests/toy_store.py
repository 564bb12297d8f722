"""A tiny grammar, and a store that holds a parser and a run trained on it."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from support import invoke

from sentitree.classify.predict.export import export_model
from sentitree.classify.train.binarize import build_splits
from sentitree.core.settings.data import DataSettings
from sentitree.core.settings.models import DrnnSettings
from sentitree.core.settings.parser import ParserSettings
from sentitree.core.store.folders import write_folder
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors import WordVectors
from sentitree.nets.models.registry import create_model
from sentitree.nets.parser.training import build_parser
from sentitree.nets.training.loop import train_model
from sentitree.nets.training.stored import write_model

NOUNS = ["film", "plot", "soup", "room"]
ADJECTIVES = {"awful": 0, "thin": 1, "fine": 3, "superb": 4}
WORDS = [*NOUNS, *ADJECTIVES, "the", "is", "very", "but", "of", "."]


def clause(rng):
    subject = f"(2 (2 the) (2 {rng.choice(NOUNS)}))"
    if rng.random() < 0.4:
        subject = f"(2 {subject} (2 (2 of) (2 (2 the) (2 {rng.choice(NOUNS)}))))"
    word, label = rng.choice(list(ADJECTIVES.items()))
    quality = f"({label} {word})"
    if rng.random() < 0.4:
        quality = f"({label} (2 very) {quality})"
    return f"({label} {subject} ({label} (2 is) {quality}))"


def sentence(rng):
    tree = clause(rng)
    if rng.random() < 0.4:
        tree = f"({tree[1]} (2 {clause(rng)} (2 but)) {tree})"
    return f"({tree[1]} {tree} (2 .))"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpus"), random.Random(1)
    for name, count in (("train", 400), ("dev", 40), ("test", 40)):
        (folder / f"{name}.txt").write_text("".join(sentence(rng) + "\n" for _ in range(count)))
    rows = np.random.default_rng(1).normal(size=(len(WORDS), 12))
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, rows, strict=True)]
    (folder / "vectors.txt").write_text("\n".join(lines) + "\n")
    return folder


@pytest.fixture(scope="session")
def make_parser(corpus):
    def make(output, scratch, dev=corpus / "dev.txt", train=corpus / "train.txt", **settings):
        chosen = ParserSettings(**{"width": 16, **settings})
        build_parser(chosen, train, dev, corpus / "vectors.txt", "toy", "utf-8", scratch, output)
        return output

    return make


@pytest.fixture(scope="session")
def store(corpus, make_parser, tmp_path_factory):
    root = tmp_path_factory.mktemp("store")
    parser = make_parser(root / "parser/p1", root / "scratch", epochs=6)
    (root / "parser/current").write_text("p1\n")
    files = {name: corpus / f"{name}.txt" for name in ("train", "dev", "test")}
    build_splits(*files.values(), DataSettings(), None, root / "trees/t1")
    splits = load_splits(root / "trees/t1")
    vectors = WordVectors.load(parser / "vectors")
    vectors.save(root / "vectors/v1")
    settings = DrnnSettings(depth=1, width=16, dropout=0, epochs=12, step=0.05)
    model = create_model(settings, splits["train"].classes, vectors)
    outcome = train_model(model, splits["train"], splits["dev"])
    with write_folder(root / "runs/r1", "model") as folder:
        write_model(folder, model, outcome, splits, "toy", "v1")
    export_model(root / "runs/r1", root / "model", parser)
    export_model(root / "runs/r1", root / "bare", None)
    paths = {"run": "runs/r1", "trees": "trees/t1", "model": "model", "bare": "bare"}
    return SimpleNamespace(parser=parser, **{name: root / path for name, path in paths.items()})


@pytest.fixture
def run():
    """Run a command in this process, and return what it printed."""

    return lambda *arguments, stdin=None: invoke(*arguments, stdin=stdin).stdout
