"""Stored runs of a stand-in model, whose answers are the labels with noise. No training needed."""

import csv
import math
import zlib

import numpy as np
from support import random_tree

from sentitree.data.splits import load_splits, save_splits
from sentitree.data.trees import SENTIMENT_CLASSES
from sentitree.models.base import Model
from sentitree.report.results import Entry, Point, Results
from sentitree.settings.registry import model_settings
from sentitree.store.folders import write_folder
from sentitree.training.loop import Epoch, Outcome
from sentitree.training.stored import KIND, write_model


class NoisyOracle(Model):
    start = fit = restore = None
    skill = 0.5

    def probabilities(self, trees):
        rng = np.random.default_rng(zlib.crc32(f"{self.settings}{trees.nodes}".encode()))
        scores = rng.random((trees.nodes, len(self.classes)), np.float32)
        scores[np.arange(trees.nodes), trees.label] += rng.random(trees.nodes) < self.skill
        return scores / scores.sum(axis=1, keepdims=True)

    def state(self):
        return {"weights": np.zeros(1234, np.float32)}


def random_splits(sentences=40, classes=SENTIMENT_CLASSES, names=("train", "dev", "test")):
    rng = np.random.default_rng(0)
    return {
        name: [random_tree(rng, int(rng.integers(2, 12)), classes) for _ in range(sentences)]
        for name in names
    }


class Grid:
    def __init__(self, folder, splits=None, classes=SENTIMENT_CLASSES):
        self.folder, self.classes, self.entries = folder, classes, []
        save_splits(folder / "trees", splits or random_splits(classes=classes), classes)
        self.splits = load_splits(folder / "trees")

    def point(self, model, seeds=1, skill=0.5, diverges=None, seconds=1.5, epochs=4, **values):
        """`diverges` maps a seed to the epoch in which it does."""
        settings = [model_settings(model, {**values, "seed": n + 1}) for n in range(seeds)]
        runs = []
        for each in settings:
            net = NoisyOracle(each, self.classes)
            net.skill = skill
            last = (diverges or {}).get(each.seed)
            outcome = Outcome()
            for number in range(1, (last or epochs) + 1):
                dev = 100 * skill + 6 * math.sin(3 * number / epochs)
                scores = (None,) * 3 if number == last else (1 / number, dev, dev + 20)
                outcome.add(Epoch(number, seconds, *scores), each)
            runs.append(self.folder / "runs" / f"{zlib.crc32(str(each).encode()):08x}")
            with write_folder(runs[-1], KIND) as folder:
                write_model(folder, net, outcome, self.splits, "made-up.vec")
        return Point(settings[0], tuple(runs))

    def add(self, family, name, *points, chosen=0):
        self.entries.append(Entry(family, name, points, None if chosen is None else points[chosen]))
        return points[chosen or 0]

    def net(self, depth, width, *variants, **options):
        """A shape with a point for each dict of `variants`. The first is the chosen one."""
        points = [self.point("drnn", depth=depth, width=width, **v) for v in variants or [{}]]
        return self.add("drnn", f"{depth}×{width}", *points, **options)

    def baseline(self, name, **values):
        return self.add("baseline", name, self.point(name, **values))

    def results(self, **fields):
        absent = dict.fromkeys(("preset", "analysed", "analyses", "exported", "parser_table"))
        given = {"data": "sst", "vectors": "made-up.vec", "ablations": ()}
        given |= {"trees": self.folder / "trees", "entries": tuple(self.entries)}
        return Results(**(absent | given | fields))

    def stored_tables(self, kind, **files):
        with write_folder(self.folder / kind, kind) as folder:
            for name, rows in files.items():
                with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as stream:
                    csv.writer(stream).writerows(rows)
        return self.folder / kind

    def analyses(self, phrase="as great"):
        return self.stored_tables(
            "set of analyses",
            drnn_perturbation=[
                ("word", "replacement", "layer", "node", "phrase", "change"),
                *(
                    ("best", word, layer, node, phrase, len(word) * layer / node)
                    for word in ("coolest", "good", "bad")
                    for layer in (1, 2, 3)
                    for node in range(1, 9)
                ),
            ],
            drnn_neighbors=[
                ("query", "layer", "rank", "phrase", "distance", "note"),
                *(("not great", n, rank, phrase, rank / 3, "") for n in (1, 2) for rank in (1, 2)),
            ],
        )


def read_table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))
