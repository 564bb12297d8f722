"""report.html, mostly in a browser."""

import shutil
from dataclasses import replace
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
from experiment.report.made_up import changed, read_table, table_of
from experiment.report.table_checks import A4, LAPTOP, hidden_in_tables, too_wide

from sentitree.experiment.report.figures.images import Images
from sentitree.experiment.report.figures.style import NARROW, WIDE
from sentitree.experiment.report.findings import prose_of
from sentitree.experiment.report.output import pages
from sentitree.experiment.report.output.formatting import for_page
from sentitree.experiment.report.tables import TABLES
from sentitree.experiment.results import OtherStudy

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"


@pytest.fixture
def visit_report(visit, whole):
    figures = list(whole.folder.glob("figures/*.png"))
    return partial(visit, whole.folder / "report.html", may_load=figures)


def test_a_table_that_is_cut_short_says_so_above_its_rows(study):
    def page(most_rows):
        table = replace(TABLES["learning_curves"], most_rows=most_rows)
        return pages.report_page(study, prose_of(study, {}), [for_page(study, table, rows)], {})

    rows = table_of(study, "learning_curves")
    assert "Only the first" not in page(len(rows))
    above, _, rest = page(7).partition("<tbody>")
    assert "tables/learning_curves.csv has them all" in above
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


def test_a_long_table_keeps_its_header_in_the_window(visit_report):
    page = visit_report(LAPTOP)
    page.evaluate(UNFOLD)
    table = page.locator(".fits[aria-label='Table: Learning curves']")
    table.evaluate("each => scrollBy(0, each.getBoundingClientRect().top + 300)")
    assert abs(table.locator("thead th").first.bounding_box()["y"]) < 2


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_no_table_hides_a_row_or_a_digit(visit_report, size):
    page = visit_report(size)
    page.evaluate(UNFOLD)
    assert hidden_in_tables(page) == []
    assert (too_wide(page) == []) == (size == LAPTOP)


def test_in_print_every_table_is_open_and_fits_a4(visit_report):
    page = visit_report(A4)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("table:visible").count() == page.locator("table").count()
    assert too_wide(page) == []
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 0


def test_only_a_page_in_its_folder_links_other_files(visit, whole, study, tmp_path):
    other = OtherStudy("More", "extended", extends_main=True, is_built=True)
    linked = changed(study, other_studies=(other,))
    folder = shutil.copytree(whole.folder, tmp_path / "results")
    table = for_page(study, TABLES["parser"], table_of(study, "parser"))
    drawn = {"deep_net": Images("deep_net", "A net", b"", b"", b"")}
    text = pages.report_page(linked, prose_of(study, {}), [table], drawn)
    (folder / "report.html").write_text(text, encoding="utf-8")
    figures = list(folder.glob("figures/*.png"))
    to_files = "a:not([href^='#'])"

    page = visit(folder / "report.html", may_load=figures)
    page.get_by_role("link", name="More", exact=True).wait_for()
    assert page.locator(f"{to_files}:visible").count() == page.locator(to_files).count()

    shutil.rmtree(folder / "figures")
    page = visit(folder / "report.html", may_load=figures)
    assert page.locator(f"{to_files}:visible").count() == 0


def test_a_browser_reads_a_linked_markdown_file_as_utf_8(visit, whole):
    page = visit(whole.folder / "tables/claims.md")
    assert "2×45" in page.inner_text("body")
