"""The pages' titles and links, and a user's words on them."""

import re
from html import unescape

import pytest
from experiment.report.made_up import MARKUP, Grid, changed, read_table
from markdown_it import MarkdownIt

from sentitree.experiment.report import build
from sentitree.experiment.report.findings import prose_of
from sentitree.experiment.report.output.pages import readme, report_page
from sentitree.experiment.results import OtherStudy

MAIN = OtherStudy("The main study", None, extends_main=False, is_built=True)
EXTENDED = OtherStudy("More", "extended", extends_main=True, is_built=True)
UNBUILT = OtherStudy("Later", "my preset", extends_main=False, is_built=False)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    grid = Grid(tmp_path_factory.mktemp("store"))
    grid.net(2, 9, {"skill": 0})
    return grid


@pytest.fixture(scope="module")
def plain(grid):
    return grid.study()


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(build, "draw_figures", lambda *_: {})


def pages(study):
    """README.md as HTML, and report.html, without their tables."""
    parts = study, prose_of(study, {}), [], {}
    return as_html(readme(*parts)), report_page(*parts)


def as_html(markdown):
    return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ({}, "Deep and linear recursive networks: a reproduction of two papers"),
        ({"preset": "mine"}, "Deep and linear recursive networks: the preset mine"),
        ({"preset": "mine", "title": "Wide nets"}, "Wide nets"),
        ({"title": "Wide nets", "data": "mine.csv"}, "Wide nets, on mine.csv"),
        ({"preset": "mine", "data": "mine.csv"}, "Results on mine.csv, preset mine"),
    ],
)
def test_each_study_has_its_own_title(plain, fields, title):
    for page in pages(changed(plain, **fields)):
        assert f"<h1>{title}</h1>" in page


@pytest.mark.parametrize(
    ("preset", "others", "folders"),
    [(None, (EXTENDED,), ["extended/"]), ("large", (MAIN, EXTENDED), ["../", "../extended/"])],
)
def test_a_page_links_the_studies_that_are_built_and_says_how_to_build_the_rest(
    plain, preset, others, folders
):
    study = changed(plain, preset=preset, other_studies=(*others, UNBUILT))
    for page, name in zip(pages(study), ("README.md", "report.html"), strict=True):
        links = re.findall(r'See also\s<a href="(.*?)">(.*?)</a>', page)
        assert links == [(f + name, o.title) for f, o in zip(folders, others, strict=True)]
        assert "--config 'preset=my preset' records=reuse</code> builds" in unescape(page)
        assert ("It goes on from this study" in page) == (preset is None)


def test_on_own_data_an_answer_links_no_table_that_is_private(grid, tmp_path):
    (run,) = grid.chosen["2×9"].runs
    claim = {"claim": "Layers differ", "tests": "neighbor_agreement", "question": "Do they?"}
    study = grid.study([claim], data="mine.csv", analysed=run, analyses=grid.analyses())
    build.write_report(study, tmp_path)
    (link,) = re.findall(r"\[The table\]\((.*?)\)", (tmp_path / "README.md").read_text("utf-8"))
    assert (tmp_path / link).is_file()


def test_a_users_titles_claims_and_questions_stay_text_in_every_format(tmp_path):
    def written(role):
        return f"{MARKUP} *{role}* [a](b) ~~c~~\x1b\n- \u202e"

    def shown(role):
        return f"{MARKUP} *{role}* [a](b) ~~c~~\ufffd - \ufffd"

    grid = Grid(tmp_path)
    grid.net(2, 9, {"skill": 0})
    grid.variant("mine", "2×9", written("variant"), {"width": 7}, skill=1)
    claim = {role: written(role) for role in ("claim", "question", "source")}
    study = grid.study(
        [claim | {"tests": "mine beats 2×9"}],
        title=written("title"),
        other_studies=(OtherStudy(written("other"), "other", False, is_built=True),),
    )
    build.write_report(study, folder := tmp_path / "results")
    texts = {path.name: path.read_text("utf-8") for path in folder.rglob("*.*")}

    assert [name for name, text in texts.items() if re.search("[\x1b\u202e]", text)] == []
    everything = ["title", "other", "variant", *claim]
    for page, roles in [
        (texts["report.html"], everything),
        (as_html(texts["README.md"]), everything),
        (as_html(texts["answers.md"]), ["variant", "question", "source"]),
        (as_html(texts["verdicts.md"]), ["claim", "source"]),
    ]:
        assert "<img src=x" not in page
        assert [role for role in roles if shown(role) not in unescape(page)] == []
    for name in ("answers", "verdicts", "claims", "variants"):
        latex = texts[f"{name}.tex"].replace(r"\hspace{0pt}", "")
        assert r"\textbar{}\$\textbackslash{}bad\{\$" in latex
        assert r"\bad" not in latex
    for table, column, role in [
        ("answers", "question", "question"),
        ("verdicts", "claim", "claim"),
        ("claims", "source", "source"),
        ("variants", "title", "variant"),
    ]:
        assert read_table(folder, table)[0][column] == f"'{shown(role)}"
