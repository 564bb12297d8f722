"""A random series of git's and DVC's commands, on the user's own files.

SENTITREE_TEST_MOVES sets its length, and SENTITREE_TEST_SEED picks it.
"""

import itertools
import os
import random
import re
import shutil

import pytest
from experiment.project import differing, trained_in
from experiment.repositories import (
    best_in_tables,
    clone_of,
    commit,
    exported_key,
    on_own_trees,
    repro_with_an_edit,
)

MOVES = int(os.environ.get("SENTITREE_TEST_MOVES", 10))  # the first ten hold each kind
SEED = int(os.environ.get("SENTITREE_TEST_SEED", 1))

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:dvc.*")


def pages(project):
    """The tables and pages, with the private ones, and without what shows a time."""
    files = project.path.glob("results/**/*")
    shown = (file for file in files if file.suffix in (".csv", ".md", ".html") and file.is_file())
    return {
        str(file.relative_to(project.path)): without_times(file.read_text())
        for file in shown
        if file.stem != "timing" and file.name != "history.csv"
    }


def without_times(text):
    return re.sub(r'<h2 id="timing">.*?(?=<h2|\Z)', "", text, flags=re.DOTALL)


class Series:
    """Each move returns whether it has ended in a `dvc repro` that succeeded."""

    def __init__(self, folder):
        self.folder, self.rng, self.numbers = folder, random.Random(SEED), itertools.count()
        self.project, self.trained = on_own_trees(folder / "project"), []
        self.commits, self.fresh = [], {}
        self.run("dvc", "remote", "add", "--default", "shared", folder / "remote")
        self.repro_and_commit()

    def run(self, *command, **options):
        self.trained += trained_in(output := self.project.run(*command, **options))
        return output

    def change(self, project=None):
        return (project or self.project).set(drnn__shapes=[[1, self.rng.randrange(2, 7)]])

    def snakemake(self):
        self.change()
        self.run("snakemake", "all", "--config", "records=reuse")

    def repro(self):
        self.run("dvc", "repro")
        return True

    def repro_and_commit(self):
        self.change()
        self.repro()
        commit(self.project)
        self.run("dvc", "push")
        self.commits.append(self.run("git", "rev-parse", "HEAD").strip())
        return True

    def experiment(self):
        self.change()
        self.run("dvc", "exp", "run")
        return True

    def experiment_in_a_copy(self):
        self.change()
        self.run("dvc", "exp", "run", "--temp")

    def git_checkout(self):
        self.run("git", "checkout", "--force", self.rng.choice(self.commits))
        self.run("git", "clean", "--force", "-d")

    def both_checkouts(self):
        self.git_checkout()
        self.run("dvc", "checkout", "--force")
        assert exported_key(self.project) == best_in_tables(self.project)
        return self.repro()

    def edit_during_a_repro(self):
        data = self.project.set(drnn__shapes=[[2, 2 + next(self.numbers)]]) / "data/train.txt"
        whole = data.read_text()
        status, output = repro_with_an_edit(
            self.project,
            self.rng.choice(["Running stage 'train'", ": Training ", "Running stage 'aggregate'"]),
            lambda: data.write_text("".join(whole.splitlines(keepends=True)[:30])),
            self.rng.choice(["", "Building DAG", "Running stage"]),
            lambda: data.write_text(whole),
        )
        self.trained = None  # a job may have started, and stopped at the edit
        assert "Traceback" not in output, output
        if status:
            self.project.run("dvc", "repro")
        return True

    def pull(self):
        colleague = self._colleagues_commit()
        self.run("git", "pull", "--ff-only", colleague.path, "HEAD")
        self.run("dvc", "pull", "--force")
        self.repro()
        assert self.trained == []
        self.trained = None  # the store gains their run
        return True

    def merge(self):
        colleague = self._colleagues_commit()
        self.project.set(drnn__shapes=[[4, 2 + next(self.numbers)]]).run("dvc", "repro")
        commit(self.project)
        self.run("git", "pull", "--no-rebase", colleague.path, "HEAD", status=1)
        self.run("git", "checkout", "--ours", "params.yaml")
        shapes = [each.plan().params.drnn.shapes[0] for each in (self.project, colleague)]
        self.project.set(drnn__shapes=list(map(list, shapes)))
        self.repro()
        commit(self.project)
        self.run("dvc", "push")
        self.run("dvc", "pull")
        self.repro()  # with their weights, from which the private pages quote
        assert self.trained == []
        self.trained = None
        return True

    def _colleagues_commit(self):
        self.git_checkout()
        colleague = clone_of(self.project, self.folder / f"colleague-{next(self.numbers)}")
        colleague.set(drnn__shapes=[[3, 2 + next(self.numbers)]]).run("dvc", "repro")
        commit(colleague)
        colleague.run("dvc", "push")
        return colleague

    def moves(self):
        kinds = [self.snakemake, self.repro, self.repro_and_commit, self.experiment]
        kinds += [self.experiment_in_a_copy, self.git_checkout, self.both_checkouts]
        kinds += [self.edit_during_a_repro, self.pull, self.merge]
        while True:
            yield from self.rng.sample(kinds, len(kinds))

    def pages_of_a_fresh_folder(self):
        if (settings := (self.project / "params.yaml").read_text()) not in self.fresh:
            fresh = self.project.unbuilt_copy(self.folder / "fresh")
            fresh.build(figures=True)
            self.fresh[settings] = pages(fresh)
            shutil.rmtree(fresh.path)
        return self.fresh[settings]


@pytest.mark.slow
def test_no_order_of_commands_loses_a_run_or_leaves_a_stale_result(tmp_path):
    series = Series(tmp_path)
    project = series.project
    for move in itertools.islice(series.moves(), MOVES):
        before, series.trained = project.stored_runs(), []
        print(name := move.__name__, flush=True)
        has_reproduced = move()
        assert before.items() <= project.stored_runs().items(), name
        if series.trained is not None:
            assert len(project.stored_runs()) == len(before) + len(series.trained), name
        if has_reproduced:
            assert exported_key(project) == best_in_tables(project), name
            assert differing(pages(project), series.pages_of_a_fresh_folder()) == [], name
