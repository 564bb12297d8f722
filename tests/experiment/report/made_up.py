"""Stored runs of a stand-in model, whose answers are the labels with noise. No training needed."""

import csv
import math
import tempfile
import zlib
from collections import namedtuple
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from pydantic import TypeAdapter
from support import REPOSITORY, random_tree

from sentitree.core.settings.claims import Claim, parse_test
from sentitree.core.settings.loading import load_claims
from sentitree.core.settings.registry import model_settings
from sentitree.core.store.folders import write_folder
from sentitree.core.store.revisions import keyed_values
from sentitree.experiment.analysis.analysis_records import AnalysesRecord, ParserRecord
from sentitree.experiment.collecting import collect_records
from sentitree.experiment.report import build
from sentitree.experiment.report.cells import numeric
from sentitree.experiment.report.figures.images import Images
from sentitree.experiment.report.figures.style import WIDE
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables import TABLES
from sentitree.experiment.results import (
    STUDY,
    ListedClaim,
    ListedModel,
    ListedRun,
    ListedTest,
    Results,
)
from sentitree.inputs.trees.brackets import parse_trees
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.nets.models.base import Model
from sentitree.nets.training.loop import Epoch, Outcome
from sentitree.nets.training.machine import describe_machine
from sentitree.nets.training.stored import KIND, write_model

MARKUP = "=<img src=x onerror=alert(1)>|$\\bad{$"
AWKWARD_CLASS = "50% & _up_"
Point = namedtuple("Point", "settings runs")
without_syncing = mock.patch("os.fsync", lambda _: None)  # a third of the time to make a store
PAPERS, EXTENDED = (
    list(load_claims(str(REPOSITORY / f"workflow/claims/{name}.yaml"), "claims").values())
    for name in ("papers", "extended")
)


class NoisyOracle(Model):
    start = fit = restore = None
    skill, tag, misses = 0.5, "", 0

    def probabilities(self, trees):
        identity = f"{keyed_values(self.settings)}{trees.nodes}{self.tag}"  # outlives a new setting
        rng = np.random.default_rng(zlib.crc32(identity.encode()))
        scores = rng.random((trees.nodes, len(self.classes)), np.float32)
        scores[np.arange(trees.nodes), trees.label] += rng.random(trees.nodes) < self.skill
        missed = trees.roots[trees.label[trees.roots] >= 0][: self.misses]
        scores[missed, trees.label[missed]] = 0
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
        self.folder, self.classes = folder, classes
        self.models, self.runs, self.chosen = [], [], {}
        save_splits(folder / "trees", splits or random_splits(classes=classes), classes)
        self.splits = load_splits(folder / "trees")

    @without_syncing
    @mock.patch("sentitree.nets.training.stored.describe_machine", cache(describe_machine))
    def point(
        self,
        model,
        seeds=1,
        skill=0.5,
        diverges=None,
        seconds=1.5,
        epochs=4,
        tag="",
        misses=0,
        **values,
    ):
        """`diverges` maps a seed to the epoch in which it does. Another `tag` gives other runs.

        The first `misses` sentences get a wrong answer.
        """
        settings = [model_settings(model, {**values, "seed": n + 1}) for n in range(seeds)]
        runs = []
        for each in settings:
            net = NoisyOracle(each, self.classes)
            net.skill, net.tag, net.misses = skill, tag, misses
            last = (diverges or {}).get(each.seed)
            outcome = Outcome()
            for number in range(1, (last or epochs) + 1):
                dev = 100 * skill + 6 * math.sin(3 * number / epochs)
                scores = (None,) * 3 if number == last else (1 / number, dev, dev + 20)
                outcome.add(Epoch(number, seconds, *scores), each)
            runs.append(self.folder / "runs" / f"{zlib.crc32((str(each) + tag).encode()):08x}")
            with write_folder(runs[-1], KIND) as folder:
                write_model(folder, net, outcome, self.splits, "made-up.vec")
        return Point(settings[0], tuple(runs))

    def add(self, family, name, *points, chosen=0, vectors=None, **fields):
        """`fields` are those of a `ListedModel`. Without `vectors`, it has the study's."""
        titles = {"baseline": points[0].settings.title, "recipe": f"{name} (our recipe)"}
        self.models.append(ListedModel(family, name, titles.get(family, name), **fields))
        for place, point in enumerate(points):
            is_shown = place == (chosen or 0)
            self._list(name, point, vectors, chosen=place == chosen, shown=is_shown)
        self.chosen[name] = points[chosen or 0]
        return self.chosen[name]

    def variant(self, name, like, title="", change=None, vectors=None, **options):
        """`options` are those of `point`."""
        values = self.chosen[like].settings.model_dump(exclude_unset=True, exclude={"seed"})
        values = {"model": self.chosen[like].settings.model} | values | (change or {})
        point = self.point(**values, **options)
        chosen = None if options.get("diverges") == {1: 1} else 0
        fields = {"like": self.entry(like), "description": title}
        return self.add("variant", name, point, chosen=chosen, vectors=vectors, **fields)

    def again(self, name, part, point=None, vectors=None, **fields):
        """A model in another part of the study. Without `point`, its chosen runs stand in."""
        if part in ("folds", "two_class"):
            own = (run for run in self.runs if run.entry == self.entry(name) and run.chosen)
            fields["setting"] = next(own).setting
        self._list(name, point or self.chosen[name], vectors, part=part, **fields)

    def on_folds(self, *names):
        for fold in (1, 2, 3, 4):
            for name in names:
                self.again(name, "folds", fold=fold)

    def entry(self, name):
        return [model.name for model in self.models].index(name)

    def _list(self, name, point, vectors, **fields):
        fields = {"setting": len(self.runs)} | fields
        trees, entry = self.folder / "trees", self.entry(name)
        self.runs += [ListedRun(run, trees, entry, vectors, **fields) for run in point.runs]

    def listed(self, claims):
        """Each claim is written as in params.yaml."""

        def test(sentence):
            asked = parse_test(sentence)
            if absent := [name for name in asked.names if name not in self.chosen]:
                return ListedTest(asked, missing=f"{absent[0]} is not in this study")
            return ListedTest(asked, tuple(map(self.entry, asked.names)))

        stated = map(Claim.model_validate, claims)
        return tuple(ListedClaim(claim, tuple(map(test, claim.tests))) for claim in stated)

    def net(self, depth, width, *variants, **options):
        """A shape with a point for each dict of `variants`. The first is the chosen one."""
        points = [self.point("drnn", depth=depth, width=width, **v) for v in variants or [{}]]
        return self.add("drnn", f"{depth}×{width}", *points, **options)

    def baseline(self, name, **values):
        return self.add("baseline", name, self.point(name, **values))

    @without_syncing
    def study(self, claims=(), vectors="made-up.vec", **fields):
        """The records of all that was added, opened."""
        recipes = [self.chosen[m.name].runs for m in self.models if m.family == "recipe"]
        given = {
            "data": "sst",
            "vectors": vectors,
            "preset": None,
            "trees": self.folder / "trees",
            "models": tuple(self.models),
            "runs": tuple(replace(run, vectors=run.vectors or vectors) for run in self.runs),
            "claims": self.listed(claims),
            "ensemble": recipes[0] if recipes and recipes[0][1:] else None,
            "examples": fields.get("exported"),
        }
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        collect_records(Results(**given | fields), {}, "key", folder)
        return Study(folder, TypeAdapter(Results).validate_json((folder / STUDY).read_bytes()))

    def parser_table(self):
        figures = {"dev_bracket_f1": 80, "test_bracket_f1": 79, "dev_root": 49, "test_root": 48}
        rows = [{"trees": name, **figures, "note": []} for name in ("treebank", "our parser")]
        return ParserRecord(key="parser", rows=rows).write(self.folder)

    def analyses(self, phrase="as great", replaced="best", words=("coolest", "good", "bad")):
        perturbation = [
            {"word": replaced, "replacement": word, "layer": layer, "node": node}
            | {"phrase": " ".join([replaced, *[phrase] * node]), "change": len(word) * layer / node}
            for word in words
            for layer in (1, 2, 3)
            for node in range(1, 9)
        ]
        neighbors = [
            {"query": "not great", "layer": layer, "rank": rank, "phrase": phrase}
            | {"distance": rank / 3, "note": []}
            for layer in (1, 2)
            for rank in (1, 2)
        ]
        agreement = [
            {"query": query, "layer": layer, "neighbors": 5}
            | {
                "share_a_word": 5 - (layer - 1) * (query % 3),
                "share_the_label": (query + layer) % 4,
            }
            for query in range(30)
            for layer in (1, 2)
        ]
        parts = {"perturbation": perturbation, "neighbors": neighbors, "agreement": agreement}
        return AnalysesRecord(key="analyses", **parts).write(self.folder)


SENTENCES = [
    "(1 (2 it) (1 (2 is) (1 (2 not) (3 good))))",
    "(3 (1 slow) (3 (2 but) (4 lovely)))",
]


def whole_grid(folder, seconds=1.5):
    splits = random_splits()
    splits["test"] += parse_trees(SENTENCES, "text")
    grid = Grid(folder, splits)
    seeds = {"seeds": 2, "seconds": seconds}
    grid.net(1, 50, seeds, {"dropout": 0, "diverges": {1: 1}})
    (analysed, _) = grid.net(2, 45, seeds, {"dropout": 0, "diverges": {1: 3}}).runs
    grid.net(3, 40, {"diverges": {1: 1}}, chosen=None)
    grid.net(1, 67)
    grid.net(2, 9)
    grid.net(2, 11)
    grid.add("linear", "h1L", grid.point("h1L", **seeds), grid.point("h1L", width=10))
    grid.baseline("rntn")
    grid.baseline("treelstm")
    grid.add("recipe", "best", grid.point("drnn", word_dropout=0.3, **seeds))
    grid.variant("no-word-dropout", "best", "no word dropout", {"word_dropout": 0})
    grid.on_folds("1×50", "2×45")
    for name in ("1×50", "2×45"):
        grid.again(name, "two_class")
    ours = {"claim": "Depth helps", "source": "ours", "breakdown": True}
    ours["tests"] = ["2×45 beats 1×50", "class_biases of 2×45 and 1×50"]
    linear = {"claim": "h1L will do", "tests": "h1L is as good as rntn", "question": "Will it do?"}
    return grid.study(
        claims=[*PAPERS, ours, linear],
        analysed=analysed,
        analyses=grid.analyses(),
        exported=analysed,
        parser_table=grid.parser_table(),
    )


def awkward_grid(folder):
    """A user's study, with long names full of what LaTeX, Markdown and HTML take for markup."""
    classes = (AWKWARD_CLASS, "crème #1 ^~")
    grid = Grid(folder, random_splits(classes=classes), classes)
    for depth in range(1, 9):
        net = grid.net(depth, 1000 + depth, {"seeds": 1 + depth % 2}, {"dropout": 0})
    grid.add("linear", "h1L", *(grid.point("h1L", width=width) for width in (5, 10)))
    name = f"[{AWKWARD_CLASS}] with_a_very_long_name_that_has_no_space_in_it {MARKUP}"
    grid.add("recipe", name, grid.point("drnn", seeds=2, word_dropout=0.3))
    grid.variant("plain", name, name, {"word_dropout": 0}, epochs=3)
    return grid.study(
        data="50% of my_reviews.csv",
        vectors="https://example.org/vectors/a_long%20name.vec#1",
        claims=[f"{name} beats 1×1001"],
        analysed=net.runs[0],
        analyses=grid.analyses(f"{name} and so on"),
        exported=net.runs[0],
    )


RENDERED = ("claims",)  # in the report that most tests share


def changed(study, **fields):
    """The same records, under another name for the data or the like."""
    return Study(study.folder, replace(study.results, **fields))


@contextmanager
def sketched(*rendered):
    """Rendering is slow, so figures but those named are only plotted. Yields their words."""
    texts, render = {}, build.images_of

    def images_of(plot, study, table):
        if plot.__name__ in rendered:
            return render(plot, study, table)
        if (figure := plot(study, numeric(table), WIDE)) is None:
            return None
        if not figure.axes[0].axison:  # a diagram, which shows no results
            return Images(plot.__name__, figure.get_suptitle(), *[b"a diagram"] * 3)
        assert all(axes.get_xlabel() for axes in figure.axes)
        assert figure.axes[0].get_ylabel() or figure.axes[0].yaxis_inverted()  # named rows
        assert plot.__name__ not in texts, "drawn twice"
        words = " ".join(
            text.get_text() for part in (figure, *figure.subfigs) for text in part.texts
        )
        texts[plot.__name__] = words = " ".join(words.split())
        return Images(plot.__name__, figure.get_suptitle(), *[words.encode()] * 3)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "images_of", images_of)
        yield texts


def table_of(study, name):
    return TABLES[name].make(study)


def rows_of(study, name):
    return table_of(study, name).to_dict("records")


def read_table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))
