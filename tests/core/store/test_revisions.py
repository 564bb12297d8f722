"""The lock is up to date, its check fails on real changes, and only those make new keys."""

import csv
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from support import REPOSITORY, copy_package, slow

from sentitree.core.errors import InputError
from sentitree.core.store.records import key_in
from sentitree.core.store.revisions import units
from sentitree.experiment.planning.plan import Plan
from tools.revisions import renewal
from tools.revisions.renewal import changed_numbers, stale_parts


def test_the_lock_is_up_to_date():
    assert stale_parts() == [], "run `make lock`"


def test_every_unit_gives_its_reference_numbers():
    assert {unit: changed for unit in units() if (changed := changed_numbers(unit))} == {}


@pytest.mark.parametrize(
    "table", sorted(REPOSITORY.glob("results/**/tables/runs.csv")), ids=lambda p: p.parts[-3]
)
def test_the_committed_runs_have_todays_keys(table):
    if table.parts[-3] == "demo":
        pytest.skip("the demo's results are not committed")
    with chdir(REPOSITORY), table.open(newline="", encoding="utf-8") as stream:
        preset = None if table.parent.parent == REPOSITORY / "results" else table.parts[-3]
        plan = Plan(preset, {"records": "reuse"})
        committed = {row["run"] for row in csv.DictReader(stream)}
    folders = [plan.results, *([Path("results")] if plan.extends_main else [])]
    recorded = {key_in(path) for own in folders for path in (REPOSITORY / own).glob("records/*")}
    assert committed == {step.key for step in plan.runs.named}
    assert committed <= recorded


KEYS = """
import json
from sentitree.experiment.planning.plan import Plan
print(json.dumps({step.key: step.label for step in Plan("demo").steps.by_key.values()}))
"""


class Checkout:
    """A copy of the source, to edit."""

    def __init__(self, path):
        self.path, self.package = path, copy_package(path / "src/sentitree")
        for name in (
            "tools",
            "workflow/claims",
            "workflow/presets",
            "tests/stored_models/version-1/exported",
        ):
            shutil.copytree(REPOSITORY / name, path / name)
        shutil.copy(REPOSITORY / "params.yaml", path)

    def edit(self, name, old, new):
        text = (self.package / name).read_text()
        assert old in text
        (self.package / name).write_text(text.replace(old, new))

    def python(self, *arguments, status=0):
        own = {"PYTHONPATH": str(self.path / "src")}
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.path,
            env=os.environ | own,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    def keys(self):
        return json.loads(self.python("-c", KEYS))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture
def renewed(tmp_path, monkeypatch):
    """Renews a copy of the lock after an edit to the unit rnn, and gives that unit's revision."""
    for name in ("LOCK", "REFERENCES"):
        monkeypatch.setattr(renewal, name, Path(shutil.copy(getattr(renewal, name), tmp_path)))
    locked = json.loads(renewal.LOCK.read_bytes())["units"]
    monkeypatch.setattr(renewal, "code_of", lambda u: "edited" if u == "rnn" else locked[u]["code"])

    def renew(**word):
        list(renewal.renew(**word))
        return json.loads(renewal.LOCK.read_bytes())["units"]["rnn"]["revision"]

    return renew


def test_the_same_numbers_keep_a_revision_only_on_the_authors_word(renewed):
    before = renewal.LOCK.read_bytes()
    with pytest.raises(InputError, match='make lock SAME="rnn"'):
        renewed()
    assert renewal.LOCK.read_bytes() == before
    assert renewed(same=["rnn"]) == json.loads(before)["units"]["rnn"]["revision"]


def test_a_new_revision_keeps_what_the_edited_code_has_trained(renewed):
    assert renewed(same=units(), new=["rnn"]) == "edited"


def test_other_numbers_refute_the_authors_word(renewed, monkeypatch):
    monkeypatch.setattr(renewal, "probe", lambda unit: {})
    with pytest.raises(InputError, match='NEW="rnn"'):
        renewed(same=["rnn"])
    assert renewed() == "edited"


@pytest.mark.slow
def test_a_rule_that_the_small_inputs_miss_does_not_bring_the_old_trees_back(checkout):
    def revision():
        code = "from sentitree.core.store.revisions import revision; print(revision('text files'))"
        return checkout.python("-c", code)

    before = revision()
    with (checkout.package / "inputs/text/tokenizer.py").open("a") as stream:
        stream.write("_old = tokenize\ntokenize = lambda text: _old(text.replace('sooooo', 'soo'))")
    assert "text files has new code" in checkout.python("-m", "tools.revisions", status=1)
    assert (edited := revision()) != before
    checkout.python("-m", "tools.revisions", "--same", "all", "--new", "text-files")
    assert revision() == edited


@pytest.mark.slow
def test_a_refactoring_keeps_every_key_and_an_equation_changes_its_models(checkout):
    before = checkout.keys()
    (checkout.package / "nets/models/rnn.py").rename(checkout.package / "nets/models/tanh_net.py")
    checkout.edit("core/settings/models.py", "models.rnn:", "models.tanh_net:")
    checkout.edit("inputs/vectors/subset.py", "coverage is low", "few words have vectors")
    checkout.edit(
        "core/settings/models.py", "    model: str\n", "    model: str\n    fresh: int = 3\n"
    )
    assert not {key for key, label in checkout.keys().items() if "seed=" in label} & set(before)
    assert "new revision" not in checkout.python("-m", "tools.revisions", "--same", "all")
    assert checkout.keys() == before

    checkout.edit("nets/models/tanh_net.py", "Activation.TANH", "Activation.RELU")
    edited = checkout.keys()
    assert [label for key, label in edited.items() if key not in before] == [
        "rnn width=12 seed=1",
    ]
    assert "rnn starts a new revision" in checkout.python("-m", "tools.revisions")
    assert checkout.keys() == edited  # what was trained after the edit stays


@pytest.mark.parametrize(
    ("unit", "file", "old", "new"),
    [
        ("drnn", "nets/models/drnn.py", "np.float32(1 - rate)", "np.float32(1)"),
        slow(
            "h1L",
            "nets/models/linear.py",
            "0.01 * rng.standard_normal",
            "0.011 * rng.standard_normal",
        ),
        slow(
            "rnn", "nets/engine/row_code.py", "fsub(value, builder.fdiv", "fadd(value, builder.fdiv"
        ),
    ],
    ids=["the dropout scale at test time", "initial weights", "a sign in AdaGrad"],
)
def test_the_check_fails_on_a_planted_change(checkout, unit, file, old, new):
    checkout.edit(file, old, new)
    assert "changed" in checkout.python("-m", "tools.revisions", "--check", unit, status=1)
