"""report.html, mostly in a browser."""

import shutil
from functools import partial

import pytest
from browser import (
    DESKTOP,
    PHONE,
    SMALLEST_TEXT,
    assert_usable,
    every_view,
    sideways_scroll,
    small_text,
)
from experiment.report.made_up import read_table, table_of

from sentitree.experiment.report.figures.style import NARROW, WIDE
from sentitree.experiment.report.findings import prose_of
from sentitree.experiment.report.output import pages
from sentitree.experiment.report.output.formatting import for_page
from sentitree.experiment.report.tables import TABLES

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"


@pytest.fixture
def visit_report(visit, whole):
    figures = list(whole.folder.glob("figures/*.png"))
    return partial(visit, whole.folder / "report.html", may_load=figures)


def test_a_table_that_is_cut_short_says_so_above_its_rows(study, monkeypatch):
    rows = table_of(study, "learning_curves")
    parts = study, prose_of(study, {}), [for_page(study, TABLES["learning_curves"], rows)], {}
    assert "Only the first" not in pages.report_page(*parts)
    monkeypatch.setattr(pages, "MOST_ROWS", 7)
    above, _, rest = pages.report_page(*parts).partition("<tbody>")
    assert f"Only the first 7 of {len(rows)} rows" in above
    assert rest.partition("</tbody>")[0].count("<tr>") == 7


@every_view
def test_the_page_is_usable_with_every_table_open(visit_report, size, theme):
    page = visit_report(size, theme)
    page.evaluate(UNFOLD)
    assert sideways_scroll(page) <= 0
    # Axe takes seconds for a thousand cells. The folded tables are built like the others.
    page.evaluate("document.querySelectorAll('details tr:nth-child(n+4)').forEach(e => e.remove())")
    page.add_style_tag(content=".wide { background: none }")  # axe skips text over a gradient
    assert_usable(page)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (theme == "light")


def test_long_names_do_not_widen_the_page(visit, awkward_report):
    figures = list(awkward_report.rglob("figures/*.png"))
    page = visit(awkward_report / "private/report.html", PHONE, may_load=figures)
    assert page.locator("picture source").count() == page.locator("picture").count() > 0
    page.evaluate(UNFOLD)
    assert sideways_scroll(page) <= 0
    assert small_text(page) == []


@pytest.mark.parametrize("width", [PHONE["width"], 848, 849, DESKTOP["width"]])
@pytest.mark.parametrize("is_alone", [False, True])
def test_figures_are_shown_large_enough_to_read(visit, whole, tmp_path, width, is_alone):
    shutil.copy(whole.folder / "report.html", tmp_path)
    folder = tmp_path if is_alone else whole.folder
    figures = [folder / "figures" / each.name for each in whole.folder.glob("figures/*.png")]
    page = visit(folder / "report.html", {"width": width, "height": 800}, may_load=figures)
    page.wait_for_function(
        "wide => [...document.images].every(i => i.complete && i.naturalWidth > 900 == wide)",
        arg=width > 848 and not is_alone,
    )
    images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.width])")
    assert len(images) >= 10
    for pixels, shown in images:
        assert pixels > 0
        inches = WIDE if pixels > 900 else NARROW
        assert 7.5 / 72 * shown / inches >= SMALLEST_TEXT  # the footer, which is the smallest


def test_a_phone_shows_the_answers_first_and_every_interval_whole(visit_report, whole):
    page = visit_report(PHONE)
    rows = read_table(whole.folder, "claims")
    assert page.locator(".answer").first.bounding_box()["y"] < PHONE["height"] / 2
    shown = page.locator(".answer:has(a)").all()  # after whether each paper reproduced
    for answer, row in zip(shown, read_table(whole.folder, "answers"), strict=True):
        assert row["answer"] in answer.inner_text()
        assert answer.bounding_box()["y"] < PHONE["height"]

    page.get_by_role("navigation").get_by_role("link", name="Each comparison", exact=True).click()
    assert abs(page.locator("#claims").bounding_box()["y"]) < 2
    boxes = [cell.bounding_box() for cell in page.locator("td.interval, td.interval + td").all()]
    assert len(boxes) >= 2 * len(rows)
    assert round(max(box["x"] + box["width"] for box in boxes), 3) <= PHONE["width"] - 16


def test_a_long_table_keeps_its_header(visit_report):
    page = visit_report({"width": 390, "height": 400})
    page.evaluate(UNFOLD)
    table = page.get_by_role("region", name="Table: Learning curves")
    assert table.evaluate("each => (each.scrollTop = 300, each.scrollTop)") == 300
    assert abs(table.locator("thead th").first.bounding_box()["y"] - table.bounding_box()["y"]) < 2


def test_a_browser_reads_a_linked_markdown_file_as_utf_8(visit, whole):
    page = visit(whole.folder / "tables/claims.md")
    assert "2×45" in page.inner_text("body")
