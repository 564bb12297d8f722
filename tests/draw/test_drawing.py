import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from support import random_tree

from sentitree.draw.html import tree_html
from sentitree.draw.palette import class_styles
from sentitree.draw.terminal import tree_lines

# Points at the middle of each tree's root, and reports what the page then shows.
PROBE = """<script>
const tips = [...document.querySelectorAll("figure")].map((figure) => {
  const root = [...figure.querySelectorAll("circle")].pop();
  root.scrollIntoView();
  const box = root.getBoundingClientRect();
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
    .dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
  return document.querySelector("[role=tooltip]").innerText.split(/\\n+/);
});
const live = document.querySelectorAll("b, img").length;
document.body.textContent = JSON.stringify({ tips, live });
</script>"""


def test_pointing_at_a_node_in_chromium_shows_its_phrase_and_probabilities(store, run, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    page = tmp_path / "page.html"
    text = "the plot is thin.\n(2 (2 <b>bold</b>) (2 <img>&amp;))\n"
    output = run("predict", store.model, "--json", "--html", page, stdin=text)
    content = page.read_text(encoding="utf-8")
    assert not re.search(r"src=|href=|url\(|@import", content)
    page.write_text(content.replace("</body>", f"{PROBE}</body>"), encoding="utf-8")

    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    options = [f"--{flag}" for flag in flags.split()] + [f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run(
        [chromium, *options, page.as_uri()], capture_output=True, encoding="utf-8", timeout=120
    ).stdout
    seen = json.loads(html.unescape(re.search(r'(\{"tips".*\})', dom)[1]))

    assert seen["live"] == 0
    assert [tip[0] for tip in seen["tips"]] == ["the plot is thin .", "<b>bold</b> <img>&amp;"]
    for tip, line in zip(seen["tips"], output.splitlines(), strict=True):
        expected = [100 * share for share in json.loads(line)["probabilities"].values()]
        assert tip[1] == "0 very negative"
        assert [float(cell[:-1]) for cell in tip[2::2]] == pytest.approx(expected, abs=0.06)


def test_class_names_stay_text():
    tree = random_tree(np.random.default_rng(1), 2)
    markup = tree_html(tree, np.full((3, 2), 0.5, np.float32), ['"><b>', "<i>"])
    assert "<b>" not in markup and "<i>" not in markup and "&lt;i&gt;" in markup


def test_a_deep_chain_is_drawn_in_linear_space():
    tree = random_tree(np.random.default_rng(1), 2000, chain=True)
    probabilities = np.full((len(tree.left), 2), 0.5, np.float32)
    assert len(tree_html(tree, probabilities, "ab")) < 300 * len(tree.left)
    widths = [len(line) for line in tree_lines(tree, probabilities, "ab")]
    assert len(widths) == len(tree.left) and max(widths) < 600


def test_only_classes_with_an_order_get_the_scale():
    red, _, grey, _, blue = (style.colour for style in class_styles("01234"))
    assert [style.colour for style in class_styles(["bad", "Good", "ok"])] == [red, blue, grey]
    assert [style.colour for style in class_styles(["-1", "0", "1"])] == [red, grey, blue]
    assert not {red, blue} & {style.colour for style in class_styles(["food", "sport"])}
