"""A study on the user's own data gets the user's report."""

import gzip
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from experiment.report.made_up import PAPERS, Grid, changed, random_splits, read_table, sketched
from sklearn.metrics import f1_score, precision_score

from sentitree.experiment.report.build import write_report
from sentitree.experiment.results import OtherStudy
from sentitree.nets.training.stored import StoredModel

CONTROLS = "\x1b[31m\x07\x9b\r\u202e"
CLASSES = ("bad", f"fine{CONTROLS}", "<i>good")
ADDRESS, RARE = "jo.bloggs@example.org", ["quizzical", "zebras", "yodel"]
QUOTED = re.compile("|".join(["bloggs", *RARE]))


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Each row starts with an address and a rare sentence. Each name has control characters."""
    planted = [ADDRESS + CONTROLS, *RARE]
    splits = {
        name: [replace(t, words=[*planted, *t.words][: len(t.words)]) for t in trees]
        for name, trees in random_splits(classes=CLASSES).items()
    }
    grid = Grid(tmp_path_factory.mktemp("own"), splits, CLASSES)
    runs = grid.net(2, 45, {"seeds": 2}).runs
    grid.add("linear", "h1L", grid.point("h1L"))
    grid.add("recipe", f"mine{CONTROLS}", grid.point("drnn", skill=1))
    grid.variant(f"less{CONTROLS}", f"mine{CONTROLS}", f"less{CONTROLS}", {"width": 7}, epochs=3)
    claim = dict.fromkeys(["claim", "question", "source"], f"mine{CONTROLS}")
    study = grid.study(
        data=f"mine{CONTROLS}.csv",
        vectors=f"mine{CONTROLS}.vec",
        claims=[claim | {"tests": "2×45 beats h1L"}, *PAPERS],
        skipped=((f"gone{CONTROLS}", f"it is like{CONTROLS}"),),
        other_studies=(OtherStudy(f"more{CONTROLS}", "more", True, is_built=False),),
        analyses=grid.analyses(" ".join(planted)),
        **dict.fromkeys(["analysed", "exported", "card"], runs[0]),
    )
    return grid, runs, study


def written(study, folder):
    """As `build_report` does. The files of a figure hold its words."""
    shutil.copytree(study.folder, folder)
    (folder / "study.json").unlink()
    with sketched():
        write_report(study, folder)
    return folder


@pytest.fixture(scope="module")
def made(own):
    grid, runs, study = own
    return grid, runs, written(study, grid.folder / "results")


def texts_in(folder):
    def text(path):
        content = path.read_bytes()
        return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()

    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): text(path) for path in files}


def test_only_the_folder_that_git_ignores_quotes_a_row(made):
    texts = texts_in(made[2])
    quoting = {name for name, text in texts.items() if QUOTED.search(text)}
    tables = [f"drnn_{name}" for name in ("neighbors", "perturbation")]
    assert {name for name in quoting if not name.startswith("private/records/")} == {
        *("private/report.html", "private/card.html"),
        *(f"private/tables/{name}.{kind}" for name in tables for kind in ("csv", "md", "tex")),
    }
    assert texts["private/.gitignore"] == "*\n"
    assert [name for name in texts if "perturbation.png" in name] == [
        "private/figures/perturbation.png"
    ]
    assert "Some sentences" in texts["private/report.html"]
    assert all("private/report.html" in texts[page] for page in ("README.md", "report.html"))


@pytest.mark.parametrize("page", ["report.html", "private/report.html"])
def test_each_page_links_to_files_that_exist(made, page):
    path = made[2] / page
    links = re.findall(r'<a href="([^#"]+)"', path.read_text(encoding="utf-8"))
    assert len(links) > 20
    assert [link for link in links if not (path.parent / link).is_file()] == []


def test_the_shared_files_are_the_same_in_a_clone_and_with_an_old_card(own, made, tmp_path):
    *_, study = own
    missing = dict.fromkeys(["analyses", "examples", "card_with_rows"])
    clone = changed(study, card=study.results.card_with_rows, **missing)
    theirs, ours = (
        {name: text for name, text in texts_in(folder).items() if not name.startswith("private/")}
        for folder in (written(clone, tmp_path / "results"), made[2])
    )
    assert theirs == ours


def test_no_control_character_of_the_users_reaches_a_file(made):
    texts = texts_in(made[2])
    raw = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|sentitreechar\{00[019]")
    assert [name for name, text in texts.items() if raw.search(text)] == []
    assert read_table(made[2], "classes")[1]["class"] == "fine\ufffd[31m\ufffd\ufffd \ufffd"


def test_the_tables_have_the_cards_scores_and_both_baselines(made):
    grid, runs, results = made
    test = grid.splits["test"]
    roots = test.roots[test.label[test.roots] >= 0]
    gold = test.label[roots]
    answers = [StoredModel(run).predictions()["test"][roots].argmax(axis=1) for run in runs]
    net, _, _, _, tfidf, majority = read_table(results, "scores")
    expected = 100 * np.mean([f1_score(gold, own, average="macro") for own in answers])
    assert float(net["macro_f1"]) == pytest.approx(expected, abs=0.01)
    assert tfidf["model"].startswith("TF-IDF") and majority["model"] == "majority class"
    precision = [float(row["precision"]) for row in read_table(results, "classes")]
    assert precision == pytest.approx(
        100 * precision_score(gold, answers[0], average=None), abs=0.01
    )
    assert "Confusion" in (results / "card.html").read_text()


def test_only_the_credit_speaks_of_the_papers(made):
    for name in ("report.html", "README.md"):
        text = (made[2] / name).read_text().rpartition("Credit")[0]
        assert "beat a simple baseline?" in text and "<i>good" not in text
        assert not re.search(r"Irsoy|Wang|paper(&#39;|')s|Table \d|Against the baselines", text)
