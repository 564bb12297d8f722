"""Each check of a page finds the fault that it is for."""

from browser import PHONE, assert_usable, serious_violations, sideways_scroll, small_text

PAGE = '<!doctype html><html lang="en"><title>A page</title><main>{}</main></html>'
FAULTS = """
<p style="font-size: 10px">small</p> <p style="font-size: 9px" hidden>hidden</p>
<svg width="100" viewBox="0 0 200 40"><text y="20" font-size="16">shrunk</text></svg>
<p style="position: absolute; left: 0; width: 500px; color: #ddd">wide and pale</p>
"""


def test_small_wide_and_pale_text_are_found_and_plain_text_passes(visit, tmp_path):
    (tmp_path / "plain.html").write_text(PAGE.format("<h1>Plain</h1>"))
    assert_usable(visit(tmp_path / "plain.html", PHONE))

    (tmp_path / "faulty.html").write_text(PAGE.format(FAULTS))
    page = visit(tmp_path / "faulty.html", PHONE)
    assert small_text(page) == ["10.0 px: small", "8.0 px: shrunk"]
    assert sideways_scroll(page) == 110
    assert [found.split()[0] for found in serious_violations(page)] == ["color-contrast"]
