"""After any series of edits, to the code or to the study, the results equal a clean build's."""

import itertools
import os
import random
import re
import shutil
import sys

import pytest
from experiment.project import differing, trained_in
from experiment.studies import write_yaml
from support import REPOSITORY, copy_package, slow

EDITS = int(os.environ.get("SENTITREE_TEST_EDITS", 7))  # the first seven hold each kind
SEED = int(os.environ.get("SENTITREE_TEST_SEED", 1))

# What each kind of edit can change, and the values that it takes. The first is the starting one.
KINDS = {
    "a model's code": {"nets/models/drnn.py": [1, 2, 3], "nets/models/linear.py": [1, 2, 3]},
    "a comment": {"comments": range(100)},
    "a plot's code": {"dpi": [30, 31, 32]},
    "a setting": {"drnn__epochs": [3, 2, 4], "drnn__l2": [0, 0.1], "linear__step": [0.1, 0.3]},
    "a grid point": {"drnn__dropout": [(0,), (0, 0.2), (0.2,), (0.2, 0.4)], "drnn__seeds": [1, 2]},
    "a data file": {name: [0, 1, 2] for name in ("train.txt", "test.txt", "vectors.txt")},
}
CHOICES = {name: values for kind in KINDS.values() for name, values in kind.items()}
MODELS = {"nets/models/drnn.py": "DeepRecursiveNet", "nets/models/linear.py": "LinearTreeNet"}
PASSES = """
_fit = {model}.fit
{model}.fit = lambda *arguments: [_fit(*arguments) for _ in range({passes})][-1]
"""
CLEAN_BUILD = "from experiment.project import build_in_one_process; build_in_one_process({})"


def edits(rng):
    """Each kind in turn, and an undoing among them, in a new order every round after the first."""
    state, done = {name: values[0] for name, values in CHOICES.items()}, []
    yield "the start", state
    kinds = [*KINDS]
    kinds.insert(3, "an undoing")
    while True:
        for kind in kinds:
            if kind in KINDS:
                name = rng.choice(list(KINDS[kind]))
                value = rng.choice([value for value in CHOICES[name] if value != state[name]])
                done.append((name, state[name]))
            else:
                name, value = done.pop(rng.randrange(-min(3, len(done)), 0))
            state = state | {name: value}
            yield f"{kind}: {name} = {value}", state
        rng.shuffle(kinds)


def write_state(project, package, originals, state):
    project.set(**{name: value for name, value in state.items() if "__" in name})
    texts = dict(originals)
    for name in KINDS["a data file"]:
        lines = texts[project / "data" / name].splitlines(keepends=True)
        texts[project / "data" / name] = "".join(lines[1 + 10 * state[name] :])  # and no header
    for name, model in MODELS.items():
        texts[package / name] += PASSES.format(model=model, passes=state[name])
    sheet = package / "experiment/report/figures/style.py"
    texts[sheet], found = re.subn(r'(?<="figure.dpi": )\d+', str(state["dpi"]), texts[sheet])
    assert found
    texts[project / "params.yaml"] = re.sub("#.*\n", "", (project / "params.yaml").read_text())
    for path, text in texts.items():
        path.write_text(text if path.suffix == ".txt" else f"# {state['comments']}\n{text}")


def what_runs_read(state, model):
    own = {"drnn": ("drnn__", "nets/models/drnn"), "h1L": ("linear__", "nets/models/linear")}[model]
    read = [name for name in state if name.startswith(own) or name.endswith(".txt")]
    return tuple(state[name] for name in read if name not in KINDS["a grid point"])


@pytest.mark.slow
def test_results_equal_a_clean_build_after_every_edit(built, tmp_path):
    package = copy_package(tmp_path / "src/sentitree")
    project = built.unbuilt_copy(tmp_path / "edited")
    project.set(linear={"sweeps": [{"model": "h1L", "width": 3}], "epochs": 2})
    project.environment["PYTHONPATH"] = f"{package.parent}{os.pathsep}{REPOSITORY / 'tests'}"
    files = [
        package / name
        for name in (*MODELS, "experiment/report/figures/style.py", "nets/training/run.py")
    ]
    originals = {path: path.read_text() for path in [*files, *(project / "data").iterdir()]}

    clean, ever_trained = {}, set()
    for number, (edit, state) in zip(range(EDITS + 1), edits(random.Random(SEED)), strict=False):
        write_state(project, package, originals, state)
        before = project.stored_runs()
        trained = trained_in(project.run("snakemake"))
        print(f"{number}. {edit}: trained {len(trained)}", flush=True)
        assert before.items() <= project.stored_runs().items(), edit
        # Judged without the keys: a run is what it reads.
        runs = {(label, what_runs_read(state, label.split()[0])) for label in trained}
        assert not runs & ever_trained, edit
        ever_trained |= runs

        meaning = tuple((state | {"comments": None}).values())
        if meaning not in clean:
            fresh = project.unbuilt_copy(tmp_path / "clean")
            fresh.environment = project.environment
            fresh.run(sys.executable, "-c", CLEAN_BUILD)
            results = fresh.results()
            assert results not in clean.values(), f"{edit} changed nothing, so it tests nothing"
            clean[meaning] = results
            shutil.rmtree(fresh.path)
        assert differing(project.results(), clean[meaning]) == [], edit


class EditedStudy:
    """A small study, and the edits that a user makes to it. Each keeps the files valid."""

    def __init__(self, project, rng):
        self.project, self.rng, self.names = project, rng, (f"net{n}" for n in itertools.count())
        self.rows = (project / "data/train.txt").read_text().splitlines(keepends=True)
        self.drnn = {"shapes": [[1, 4]], "dropout": [0, 0.2], "epochs": 2, "step": 0.1}
        self.drnn |= {"seeds": 1, "choosing_seeds": 1}
        self.entries = {"flat": {"model": "h1L", "width": 2, "epochs": 1}}
        self.variants = {
            "wide": {"like": "1×4", "change": {"width": 5}},
            "slow": {"like": "wide", "change": {"step": 0.01}},
        }
        self.folds, self.row_count = ["wide"], 50

    def write(self):
        entries = [entry | {"name": name} for name, entry in self.entries.items()]
        # Renaming or removing a model leaves these claims as they are.
        claims = [
            {"claim": test, "tests": test, "source": "ours", "question": f"{test}?"}
            for test in ("wide beats 1×4", "slow beats flat on all", "net0 beats 2×3")
        ]
        self.project.set(
            drnn=self.drnn,
            baselines={"models": entries} if entries else None,
            variants=self.variants,
            folds={"models": self.folds} if self.folds else None,
            claims=write_yaml(self.project, "claims.yaml", claims),
        )
        (self.project / "data/train.txt").write_text("".join(self.rows[: self.row_count]))

    def rename(self):
        if not (own := [*self.entries, *self.variants]):
            return self.add()
        old, new = self.rng.choice(own), next(self.names)
        section = self.entries if old in self.entries else self.variants
        section[new] = section.pop(old)
        self.folds = [new if name == old else name for name in self.folds]
        self._point_followers(old, new)

    def redefine(self):
        if not (own := [*self.entries, *self.variants]):
            return self.add()
        name = self.rng.choice(own)
        settings = self.entries.get(name) or self.variants[name]["change"]
        settings["width"] = self._other([2, 3, 6, [2, 6]], settings.get("width"))

    def remove(self):
        if not (own := [*self.entries, *self.variants]):
            return self.add()
        name = self.rng.choice(own)
        (self.entries if name in self.entries else self.variants).pop(name)
        self.folds = [each for each in self.folds if each != name]
        self._point_followers(name, "1×4")

    def add(self):
        like = self.rng.choice(["1×4", "2×3", *self.entries, *self.variants])
        self.variants[next(self.names)] = {"like": like, "change": {"l2": self.rng.random() / 10}}

    def change_shapes(self):
        """Where a shape goes, its variants are skipped."""
        self.drnn["shapes"] = self._other(
            [[[1, 4]], [[2, 3]], [[1, 4], [2, 3]]], self.drnn["shapes"]
        )

    def change_epochs(self):
        self.drnn["epochs"] = self._other([1, 2, 3], self.drnn["epochs"])

    def change_seeds(self):
        self.drnn["seeds"] = self.drnn["choosing_seeds"] = self._other([1, 2], self.drnn["seeds"])

    def change_folds(self):
        models = [[name] for name in ("1×4", *self.entries, *self.variants)]
        self.folds = self._other([[], *models], self.folds)

    def change_data(self):
        self.row_count = self._other([50, 51, 60], self.row_count)

    def edits(self):
        """Each kind once, and then again in another order."""
        kinds = [self.rename, self.redefine, self.remove, self.add, self.change_shapes]
        kinds += [self.change_epochs, self.change_seeds, self.change_folds, self.change_data]
        while True:
            yield from self.rng.sample(kinds, len(kinds))

    def _other(self, values, present):
        return self.rng.choice([value for value in values if value != present])

    def _point_followers(self, old, new):
        for variant in self.variants.values():
            if variant["like"] == old:
                variant["like"] = new


@pytest.mark.parametrize(("seed", "count"), [(SEED, 2), slow(SEED + 1, max(EDITS, 18))])
def test_a_study_ends_in_a_fresh_folders_tables_after_every_edit(project, tmp_path, seed, count):
    study = EditedStudy(project, random.Random(seed))
    study.write()
    project.build(records="reuse")
    for number, edit in enumerate(itertools.islice(study.edits(), count)):
        edit()
        study.write()
        if number % 2:  # as in a clone, where only the records are left
            for folder in ("store", "scratch"):
                shutil.rmtree(project / folder, ignore_errors=True)
        trained = project.build(records="reuse")
        print(f"{number}. {edit.__name__}: trained {len(trained)}", flush=True)

        fresh = project.unbuilt_copy(tmp_path / f"fresh-{number}")
        fresh.build()
        changed = differing(project.results(), fresh.results())
        # A run that is taken from its record has no weights to export.
        assert [name for name in changed if not name.startswith("model/")] == [], edit.__name__
