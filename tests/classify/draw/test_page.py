"""The page of predictions, and the trees that the report shares with it, in a browser."""

import csv
import json
import random
import re
import unicodedata

import numpy as np
import pytest
from browser import PHONE, assert_usable, every_view, is_firefox, skip_without_touch
from support import REPOSITORY, random_tree

from sentitree.classify.draw.html import tree_assets, tree_html
from sentitree.classify.draw.page import PredictionsPage, Reasons
from sentitree.inputs.trees.brackets import parse_trees
from sentitree.nets.parser.bracketing import balanced_tree

SHORT = "😀 the plot wasn’t “fine” (thin)."
SENTENCES = ["the film is superb.", "the soup of the room is very awful!", "the plot is thin."]
HEBREW = "הסרט היה טוב!"  # which an English model gives no label
FITTED = REPOSITORY / "tests/stored_models/version-1/fit"
MARKUP = "<!--<script></script><img src=x onerror=alert(1)> <b>bold</b>"
TEXTS = {"r1": SHORT, "r2": " ".join(SENTENCES * 18), "r3": HEBREW, "r4": MARKUP, "r10": ""}


@pytest.fixture
def predicted(store, run, tmp_path):
    """The page of TEXTS, and what --json says of each."""
    with (tmp_path / "<i>.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("review_id", "text"), *TEXTS.items()])
    path = tmp_path / "page.html"
    output = run("predict", store.model, tmp_path / "<i>.csv", "--json", "--html", path)
    return path, [json.loads(line) for line in output.splitlines()]


def write_page(path, classes, texts):
    """Random trees and scores for these texts. Returns each root's probabilities."""
    rng, roots = np.random.default_rng(1), []
    with path.open("w", encoding="utf-8") as stream:
        page = PredictionsPage(stream, "Made up", classes)
        for number, text in enumerate(texts, 1):
            tree = random_tree(rng, len(text.split()))
            tree.words[:] = text.split()
            shares = rng.dirichlet(np.ones(len(classes)), len(tree.left)).astype(np.float32)
            against = int(np.argsort(shares[-1])[-2])
            weights = [(word.span(), rng.normal()) for word in re.finditer(r"\S+ ?\S*", text)]
            page.add(str(number), text, tree, shares, Reasons(weights, 0, against, []))
            roots.append(shares[-1])
        page.finish()
    return roots


def column(page, name):
    return page.locator(f"td.{name}").all_text_contents()


def open_row(page, name):
    page.get_by_role("button", name=f"Phrases of {name}", exact=True).click()
    figure = page.locator(f"tr:has([aria-label='Phrases of {name}']) + tr figure")
    figure.locator(".legend").wait_for()
    return figure


def tooltip(page):
    tip = page.get_by_role("tooltip")
    return re.split(r"\n+", tip.inner_text()) if tip.count() else None


def test_the_overview_counts_and_lists_what_json_gives_and_text_stays_text(visit, predicted):
    path, answers = predicted
    page = visit(path)
    assert page.title() == "Sentiment in <i>.csv"
    assert column(page, "id") == list(TEXTS)
    assert column(page, "text")[2:] == [HEBREW, MARKUP, ""]
    labels = [answer["label"] for answer in answers]
    assert [cell.split()[0] for cell in column(page, "label")] == [own or "no" for own in labels]
    assert [float(cell[:-1]) for cell in column(page, "confidence") if cell] == pytest.approx(
        [100 * max(answers[at]["probabilities"].values()) for at in (0, 1, 3)], abs=0.06
    )
    counts = page.locator("#counts .number:not(.quiet)").all_text_contents()
    assert counts == [str(labels.count(label)) for label in [*"01234", None]]
    assert page.locator("svg").count() == 0

    figure = open_row(page, "r4")  # its "<!" is scored as a sentence
    figure.get_by_role("button", name="Tree of the whole text").click()
    figure.locator(".node").last.hover()
    assert tooltip(page)[0] == MARKUP
    assert page.locator("body :is(b, i, img)").count() == 0

    for _ in range(2):
        page.get_by_role("button", name="Id", exact=True).click()
    assert column(page, "id") == ["r10", "r4", "r3", "r2", "r1"]


def test_a_row_opens_to_its_tree_whose_tooltip_follows_the_pointer(visit, predicted):
    path, answers = predicted
    page = visit(path)
    figure = open_row(page, "r1")
    assert figure.locator("p").text_content() == SHORT
    words = figure.locator(".word").all_text_contents()
    assert words == ["😀", "the", "plot", "was", "n’t", "“", "fine", "”", "(", "thin", ")", "."]
    (tree,) = parse_trees([answers[0]["tree"]], "json")
    assert figure.locator(".node").all_text_contents() == list(tree.labels)

    figure.locator(".node").last.hover()
    phrase, *cells = tooltip(page)
    assert (phrase, cells[0]) == (SHORT, "0 very negative")
    assert [float(cell[:-1]) for cell in cells[1::2]] == pytest.approx(
        [100 * share for share in answers[0]["probabilities"].values()], abs=0.06
    )
    corner = 0 if is_firefox(page) else -5  # straight out of the window, where the driver can
    page.mouse.move(corner, corner)
    assert tooltip(page) is None
    page.locator("td.text").first.click()
    assert page.locator("figure").count() == 0


def test_a_long_text_comes_by_sentences_with_trees_on_request(visit, predicted):
    page = visit(predicted[0])
    figure = open_row(page, "r2")
    assert figure.locator(".sentence p").all_text_contents() == SENTENCES * 18
    marks = figure.locator(".for, .against").evaluate_all(  # Firefox leaves attr() unresolved
        """all => all.map((each) => getComputedStyle(each, "::after").content
            .replace("attr(data-weight)", `"${each.dataset.weight}"`))"""
    )
    assert marks and all(re.fullmatch(r'"[+−]\d+\.\d\d"', mark) for mark in marks)
    assert figure.locator("svg").count() == 0
    figure.get_by_role("button", name="Tree", exact=True).nth(2).click()
    assert figure.locator(".word").all_text_contents() == ["the", "plot", "is", "thin", "."]
    figure.get_by_role("button", name="Tree of the whole text").click()
    assert figure.locator(".word").count() == 5 + 18 * 19


def as_number(shown):
    return float(shown.replace("−", "-"))


@pytest.mark.parametrize("kind", ["fit", "treebank"])
def test_the_pages_phrases_weights_and_probabilities_are_those_of_json(
    kind, visit, store, run, tmp_path
):
    rng = random.Random(1)
    words = ["the", "film", "plot", "soup", "is", "wasn’t", "very", "superb", "awful", "thin"]
    words += ["fine", "but", ",", "😀", "cafe\u0301", "<b>"]
    texts = [" ".join(["so", *rng.choices(words, k=rng.randrange(2, 25))]) for _ in range(6)]
    texts.append("(_ (_ (_ the) (_ (_ plot) (_ (_ is) (_ thin)))) (_ (_ but) (_ superb)))")
    options = ["--json", "--phrases", "--html", tmp_path / "page.html"]
    output = run(
        "predict", FITTED if kind == "fit" else store.model, *options, stdin="\n".join(texts)
    )
    page = visit(tmp_path / "page.html")
    read = "all => all.map((each) => [each.textContent, each.dataset.weight, each.className])"
    for at, answer in enumerate(map(json.loads, output.splitlines())):
        line = page.locator("tr.row").nth(at)
        shares = {
            each.split()[0]: each.split()[-1] for each in line.locator(".share").all_text_contents()
        }
        for name, share in answer["probabilities"].items():
            assert float(shares.get(name, "0%")[:-1]) == pytest.approx(100 * share, abs=0.51)
        in_the_list = line.locator(".for, .against").all_text_contents()

        shown = open_row(page, at + 1).locator(".phrase").evaluate_all(read)
        marked = [unicodedata.normalize("NFC", text) for text, _, own in shown if own != "phrase"]
        assert marked and in_the_list == marked
        for (text, weight, _), expected in zip(
            sorted(shown, key=lambda each: (each[0], as_number(each[1]))),
            sorted(answer["evidence"], key=lambda each: (each["text"], each["weight"])),
            strict=True,
        ):
            assert text == expected["text"]
            assert as_number(weight) == pytest.approx(expected["weight"], abs=0.006)
        detail = page.locator("tr.detail").last
        assert detail.locator("q").all_text_contents() == answer["phrases"]
        named = detail.locator(".key bdi").all_text_contents()
        assert [title.split()[0] for title in named] == [answer["label"], answer["against"]]


def test_the_heaviest_phrases_on_each_side_are_marked_and_the_rest_are_not(visit, tmp_path):
    weights = {"thin": -0.4, "plot": 0.01, "loved": 3, "film": 0.3, "fine": 1, "room": -0.02}
    text, tree = " ".join(weights), balanced_tree(list(weights))
    spans = [((at := text.index(word), at + len(word)), own) for word, own in weights.items()]
    with (tmp_path / "page.html").open("w", encoding="utf-8") as stream:
        written = PredictionsPage(stream, "Made up", ["bad", "good"])
        shares = np.tile(np.float32([0.1, 0.9]), (len(tree.left), 1))
        written.add("1", text, tree, shares, Reasons(spans, -0.5, 0, []))
        written.finish()
    page = visit(tmp_path / "page.html")
    assert page.locator("td.text .for").all_text_contents() == ["loved", "fine"]
    assert page.locator("td.text .against").all_text_contents() == ["thin"]
    open_row(page, 1).get_by_text("room").first.hover()
    assert tooltip(page) == ["room", "−0.02 for “good” against “bad”"]
    assert "starts at −0.50" in page.locator(".key").inner_text()
    assert "Decided by" not in page.locator("tr.detail").inner_text()


def test_search_takes_curly_quotes_and_alternatives(visit, tmp_path):
    texts = ["too late again", "late, too", "it didn’t load", "a “fix” or not", "so slow again"]
    write_page(tmp_path / "page.html", "ab", texts)
    page = visit(tmp_path / "page.html")
    for typed, expected in {
        "too late": "12",
        "“too late”": "1",
        "„too late“": "1",
        "‘too late’": "1",
        "didn't": "3",
        '"fix': "4",
        "slow OR “too late”": "15",
        "again late|slow": "15",
        "load | fix | slow": "345",
        "slow OR": "5",
        "fix or": "4",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        assert "".join(column(page, "id")) == expected, typed
    page.get_by_role("searchbox").fill("slow OR “late again”")
    assert "".join(page.locator("mark").all_text_contents()) == "late againslow"


def test_a_run_on_comes_in_the_pieces_that_were_scored(visit, store, run, tmp_path):
    text = " and ".join(["the film is very fine"] * 20)
    run("predict", store.model, "--html", tmp_path / "page.html", stdin=text)
    pieces = open_row(visit(tmp_path / "page.html"), 1).locator(".sentence p").all_text_contents()
    assert len(pieces) > 2 and " ".join(pieces) == text


def test_one_tree_over_several_sentences_is_split_at_their_stops(visit, store, run, tmp_path):
    tree = "(_ (_ (_ fine) (_ (_ !) (_ ''))) (_ (_ (_ very) (_ thin)) (_ .)))"
    run("predict", store.model, "--html", tmp_path / "page.html", stdin=tree)
    figure = open_row(visit(tmp_path / "page.html"), 1)
    assert figure.locator(".sentence p").all_text_contents() == ["fine!”", "very thin."]


def test_right_to_left_text_starts_at_the_right(visit, tmp_path):
    write_page(tmp_path / "page.html", "ab", [SHORT, HEBREW])
    page = visit(tmp_path / "page.html")
    for name, direction in ((1, "ltr"), (2, "rtl")):
        figure = open_row(page, name)
        places = [word.bounding_box()["x"] for word in figure.locator(".word").all()]
        assert places == sorted(places, reverse=direction == "rtl")
        assert figure.locator("p").evaluate("p => getComputedStyle(p).direction") == direction


@every_view
def test_the_page_is_usable_with_rows_open(visit, predicted, size, theme):
    page = visit(predicted[0], size, theme)
    page.get_by_role("searchbox").fill("r")
    open_row(page, "r4")
    open_row(page, "r2").get_by_role("button", name="whole text").click()
    open_row(page, "r1").get_by_role("application").press("ArrowDown")
    assert tooltip(page)
    assert_usable(page)
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", ground)[0]) < 128) == (theme == "dark")


def test_many_classes_with_long_names_fit_a_phone_and_keep_their_contrast(visit, tmp_path):
    classes = [f"{'50% & _up_' * 5}{number}" for number in range(30)]
    (root, *_) = write_page(tmp_path / "page.html", classes, ["a b c " + "d" * 100] * 40)
    page = visit(tmp_path / "page.html", PHONE)
    skip_without_touch(page)
    open_row(page, "1").locator(".node").last.tap()
    shares = [float(cell[:-1]) for cell in tooltip(page)[2::2]]
    assert shares == pytest.approx(100 * np.sort(root)[::-1][:7], abs=0.06)
    assert_usable(page)
    page.locator("h1").tap()
    assert tooltip(page) is None


def test_the_surest_negative_rows_with_a_whole_word_are_found(visit, tmp_path):
    rng = random.Random(1)
    words = ["Plot,", "plots", "subplot", *(f"word{number}" for number in range(60))]
    texts = [" ".join(rng.choices(words, k=19)) for _ in range(1_000)]
    roots = write_page(tmp_path / "page.html", "01234", texts)
    page = visit(tmp_path / "page.html")

    page.get_by_label("Whole words").check()
    page.get_by_role("searchbox").fill("plot")
    page.get_by_role("button", name="All negative").click()
    page.get_by_role("button", name="Confidence").click()

    found = [at for at, text in enumerate(texts) if "Plot," in text and roots[at].argmax() < 2]
    found.sort(key=lambda at: -roots[at][:2].sum())
    assert column(page, "id") == [str(at + 1) for at in found[:50]]
    assert page.get_by_role("status").inner_text().startswith(f"{len(found)} of 1,000 rows.")
    page.get_by_role("button", name="Next").click()
    assert column(page, "id") == [str(at + 1) for at in found[50:100]]
    last = max(found[50:100])  # from a later block
    assert open_row(page, last + 1).locator("p").text_content() == texts[last]
    assert (tmp_path / "page.html").stat().st_size < 1_100 * len(texts)


def test_search_finds_parts_of_words_and_says_what_whole_words_leave_out(visit, tmp_path):
    write_page(tmp_path / "page.html", "ab", ["a delay", "Delayed again", "two delays", "on time"])
    page = visit(tmp_path / "page.html")
    page.get_by_role("searchbox").fill("delay")
    assert column(page, "id") == ["1", "2", "3"]
    page.get_by_label("Whole words").check()
    assert column(page, "id") == ["1"]
    assert "the search finds 3 rows" in page.get_by_role("status").inner_text()


def test_sorting_by_label_puts_the_surest_of_each_class_first(visit, tmp_path):
    roots = write_page(tmp_path / "page.html", "abc", ["some words"] * 30)
    page = visit(tmp_path / "page.html")
    for sign in (1, -1):
        page.get_by_role("button", name="Label").click()
        keys = [(sign * root.argmax(), -root.max(), str(n)) for n, root in enumerate(roots, 1)]
        assert column(page, "id") == [key[2] for key in sorted(keys)]


def test_a_reload_keeps_the_view(visit, tmp_path):
    write_page(tmp_path / "page.html", "01234", ["R&D #1 plot", "R&D #1 plots", "other"] * 200)
    page = visit(tmp_path / "page.html")
    page.get_by_role("searchbox").fill("R&D #1 plot")
    page.get_by_label("Whole words").check()
    for name in ("All negative", "Confidence", "Next"):
        page.get_by_role("button", name=name).click()
    open_row(page, column(page, "id")[3])
    before = page.locator("main").inner_text()
    page.reload()
    page.locator(".legend").wait_for()
    assert page.locator("main").inner_text() == before and "Page 2 of" in before
    assert page.get_by_role("searchbox").input_value() == "R&D #1 plot"
    assert page.locator("th[aria-sort=descending]").inner_text().startswith("Confidence")


def test_an_address_with_a_damaged_view_shows_the_rows(visit, tmp_path):
    write_page(tmp_path / "page.html", "ab", ["one", "two"])
    page = visit(tmp_path / "page.html")
    page.evaluate("location.hash = 'show=99&sort=constructor&page=7&open=x-9&search=tw'")
    page.locator("mark").wait_for()
    assert column(page, "id") == ["2"]


def test_on_a_phone_a_tap_on_the_tooltip_closes_only_the_tooltip(visit, tmp_path):
    write_page(tmp_path / "page.html", "01234", ["a fine film"] * 9)
    page = visit(tmp_path / "page.html", PHONE)
    skip_without_touch(page)
    open_row(page, "2").locator(".phrase").first.tap()
    assert "Tap or point at a phrase" in page.locator("tr.detail").inner_text()
    box = page.get_by_role("tooltip").bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] - 30)
    assert tooltip(page) is None and page.locator("tr.open td.id").all_text_contents() == ["2"]


def test_a_wide_tree_opens_at_its_first_word_and_says_that_it_scrolls(visit, tmp_path):
    write_page(tmp_path / "page.html", "ab", ["a fairly long row " * 6 + "ends", "short"])
    page = visit(tmp_path / "page.html", PHONE)
    wide, narrow = open_row(page, "1"), open_row(page, "2")
    assert wide.locator(".word").first.bounding_box()["x"] > 0
    assert wide.get_by_text("Scroll sideways").is_visible()
    assert not narrow.get_by_text("Scroll sideways").is_visible()


@pytest.mark.parametrize(
    ("text", "direction", "from_the_left"),
    [
        ("شكرا my bag never came", "ltr", "شكرا my bag never came"),
        ("شكرا جزيلا لكم my bag", "rtl", "my bag لكم جزيلا شكرا"),
    ],
)
def test_english_reads_forwards_in_a_row_that_starts_in_arabic(
    visit, tmp_path, text, direction, from_the_left
):
    write_page(tmp_path / "page.html", "ab", [text] * 6)  # under as many random trees
    page = visit(tmp_path / "page.html")
    for name in range(1, 7):
        words = open_row(page, name).locator(".word").all()
        words.sort(key=lambda word: word.bounding_box()["x"])
        assert " ".join(word.text_content() for word in words) == from_the_left
    ways = "all => all.map((each) => getComputedStyle(each).direction)"
    assert set(page.locator("td.text, figure p").evaluate_all(ways)) == {direction}


def test_a_figure_of_the_report_is_one_tab_stop_with_arrow_keys_inside(visit, tmp_path):
    (tree,) = parse_trees(["(2 (2 (2 It) (2 (2 was) (2 n't))) (2 fun))"], "text")
    figure = tree_html(tree, np.full((7, 2), 0.5, np.float32), ["bad", "good"])
    (tmp_path / "page.html").write_text(
        f'<meta charset="utf-8">{tree_assets()}{figure}<button>after</button>', encoding="utf-8"
    )
    page = visit(tmp_path / "page.html")
    assert page.locator(".coloured").all_text_contents() == ["It wasn't fun"]
    seen = []
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
        seen.append(tooltip(page)[0])
    assert seen == ["It wasn't fun", "It wasn't", "It", "wasn't", "fun", "It wasn't fun"]
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "after"
    assert tooltip(page) is None


def test_a_rare_class_is_not_shown_as_none(visit, tmp_path):
    (tree,) = parse_trees(["(_ fine)"], "test")
    with (tmp_path / "page.html").open("w", encoding="utf-8") as stream:
        written = PredictionsPage(stream, "Made up", ["common", "rare", "absent"])
        for number in range(300):
            shares = np.eye(3, dtype=np.float32)[[int(number == 0)]]
            written.add(str(number), "fine", tree, shares, Reasons([((0, 4), 1)], 0, 2, []))
        written.finish()
    shares = visit(tmp_path / "page.html").locator("#counts .number.quiet").all_text_contents()
    assert shares == ["100%", "<1%", "0%"]
