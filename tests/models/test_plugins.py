"""A user's own models, starting from the examples in docs/plugins.md."""

import json
import re

import pytest
from support import REPOSITORY, sentitree

from sentitree import load
from sentitree.errors import InputError
from sentitree.models.plugins import with_plugins
from sentitree.store.revisions import model_revision
from sentitree.training.trial import try_plugin

EXAMPLES = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/plugins.md").read_text(), re.S)
(VOTES,) = (example for example in EXAMPLES if "word-votes" in example)


def settings_in(file):
    return [settings() for settings in with_plugins([file]).values() if settings.plugin]


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_each_example_is_short_and_passes_its_trial(tmp_path, number):
    assert len(EXAMPLES[number].splitlines()) < 40
    assert not re.search(r"(from|import) sentitree\.", EXAMPLES[number])  # public names alone
    (tmp_path / "mine.py").write_text(EXAMPLES[number])
    (settings,) = settings_in(tmp_path / "mine.py")
    try_plugin(settings)


def test_a_plugin_trains_and_its_folder_is_refused_without_it(tmp_path):
    (tmp_path / "my votes.py").write_text(VOTES)
    (tmp_path / "train.txt").write_text("(4 (4 fine) (2 film))\n(0 (0 dull) (2 film))\n")
    (tmp_path / "dev.txt").write_text("(0 (0 Dull) (0 dull))\n(4 (4 fine) (4 fine))\n(1 fine)\n")
    options = ["--plugin", "my votes.py", "--train", "train.txt", "--dev", "dev.txt", "-o", "model"]
    sentitree("train", "--model", "word-votes", *options, cwd=tmp_path)
    printed = sentitree("evaluate", "model", "dev.txt", "--json", *options[:2], cwd=tmp_path).stdout
    scores = [json.loads(printed)[measure] for measure in ("root", "binary", "all")]
    assert scores == pytest.approx([200 / 3, 200 / 3, 600 / 7])

    predictor = load(tmp_path / "model", plugins=[tmp_path / "my votes.py"])
    assert predictor.predict(["(_ (_ dull) (_ dull))"])[0].label == "0"
    assert not list((tmp_path / "model").rglob("*.py"))
    with pytest.raises(InputError, match=r"in the plug-in my votes\.py; name that file with"):
        load(tmp_path / "model")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy", "import nmupy", ", line 1: does not import: ModuleNotFoundError"),
        ("import sentitree", "import sentitree as", ", line 3: does not import: SyntaxError"),
        ("import sentitree", "exit()", ", line 3: does not import: SystemExit"),
        ("def restore", "def restroe", ": WordVotes lacks restore"),
        ("Model[VoteSettings]", "Model", ": WordVotes names no settings of its own"),
        ("(sentitree.Model[VoteSettings])", "", " defines no subclass of sentitree.Model"),
        ('model: str = "word-votes"', "", ": VoteSettings should name its model"),
        ('"word-votes"', '"RNTN"', ": the name RNTN is taken by a built-in model"),
        ("return (sums", "return 2 * (sums", ": word-votes: each row of probabilities should add"),
        ("return -np.log", "-np.log", ": word-votes: fit returns None, not the loss"),
        (".copy()}", ".tolist()}", ": word-votes: state should return a dict of numpy arrays"),
        ('state["votes"]', 'state["votes"][::-1]', ": word-votes: restored from its state"),
        ('state["votes"]', 'state["vote"]', ", line 35: word-votes fails on a few trial"),
    ],
)
def test_a_mistake_is_named_with_its_cause(tmp_path, old, new, message):
    assert old in VOTES
    (file := tmp_path / "mine.py").write_text(VOTES.replace(old, new))
    with pytest.raises(InputError) as error:
        try_plugin(*settings_in(file))
    assert str(error.value).startswith(f"{file}{message}")


def test_a_result_of_the_wrong_shape_is_named(tmp_path):
    roots_only = "\n\nclass Roots(WordVotes):\n    settings: VoteSettings\n"
    roots_only += "    def fit(self, train, rng): return 1.0\n"
    roots_only += "    def probabilities(self, trees): return np.ones((len(trees), 5)) / 5\n"
    (file := tmp_path / "mine.py").write_text(VOTES.replace("[VoteSettings]", "") + roots_only)
    with pytest.raises(InputError, match=r"shape \(15, 5\); .* of \(nodes, classes\), here"):
        try_plugin(*settings_in(file))


def test_the_key_follows_the_code_and_the_modules_beside_it(tmp_path):
    def key(text=VOTES, helper="SHARE = 1", name="mine.py"):
        (tmp_path / "my_helper.py").write_text(helper)
        (tmp_path / name).write_text(f"import my_helper\n{text}")
        return model_revision(*settings_in(tmp_path / name))

    assert key() == key(f"# A comment.\n{VOTES}") == key(name="renamed.py")
    assert len({key(), key(VOTES.replace("), 1)", "), 2)")), key(helper="SHARE = 2")}) == 3
