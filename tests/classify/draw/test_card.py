import json
from dataclasses import replace

import numpy as np
from browser import assert_usable, every_view

from sentitree.classify.draw.card import Card

HOSTILE = "<script>alert(1)</script>\x1b[2J"


def card():
    probabilities = np.array([[0.9, 0.1], [0.4, 0.6], [0.2, 0.8], [0.7, 0.3]])
    texts = ["right", "a little wrong", HOSTILE, "right too"]
    return Card.of(HOSTILE, texts, np.zeros(4, int), probabilities, ["<b>", "other"])


def test_the_surest_mistake_comes_first():
    assert card().mistakes == [
        (HOSTILE, "<b>", "other", 0.8),
        ("a little wrong", "<b>", "other", 0.6),
    ]


def test_a_card_without_rows_keeps_its_scores_and_quotes_nothing():
    shared = card().without_rows()
    assert "a little wrong" in card().page() and shared.scores == card().scores
    assert "a little wrong" not in shared.page() + shared.text() + repr(shared)


def test_the_page_marks_the_weakest_class_and_quotes_whole_mistakes_before_calibration():
    long, gold, answers = "word " * 300 + "end", np.array([0, 0, 1, 1, 2]), [0, 0, 0, 1, 2]
    page = Card.of("", ["", "", long, "", ""], gold, np.eye(3)[answers], "abc").page()
    assert page.count("(weakest)") == 1 and "b (weakest)" in page
    assert page.index("true \\ predicted") < page.index(long) < page.index("<h2>Calibration")


def test_text_stays_text_on_the_page_and_in_a_terminal():
    page, text = card().page(), card().text()
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;alert" in page
    assert "\x1b" not in page + text and "<script>alert" in text
    assert '<circle cx="90.0" cy="0.0"' in page and '<circle cx="80.0" cy="100.0"' in page


@every_view
def test_the_card_is_usable_and_shows_every_column(visit, tmp_path, size, theme):
    rng, classes = np.random.default_rng(0), ["negative", "neutral", "positive"]
    texts = [f"See https://example.org/{'long' * 20} for more."] * 1200
    gold, probabilities = rng.integers(3, size=1200), rng.dirichlet(np.ones(3), 1200)
    own = Card.of("A classifier", texts, gold, probabilities, classes)
    own = replace(own, baselines={"TF-IDF + logistic regression": own.scores})
    (tmp_path / "card.html").write_text(own.page(), encoding="utf-8")
    page = visit(tmp_path / "card.html", size, theme)
    assert_usable(page)
    hidden = "(sections) => sections.map((each) => each.scrollWidth - each.clientWidth)"
    assert not any(page.locator("section").evaluate_all(hidden))


def test_evaluate_prints_and_writes_the_card_of_any_model(store, run, tmp_path):
    rows = "text,label\nthe soup is thin.,1\nthe film is superb.,4\nthe room is awful.,4\n"
    (tmp_path / "rows.csv").write_text(rows)
    arguments = ["evaluate", store.model, tmp_path / "rows.csv"]
    scores = json.loads(run(*arguments, "--json", "--html", tmp_path / "card.html"))
    assert scores["confusion"][4] == [1, 0, 0, 0, 1] and round(scores["macro_f1"], 1) == 55.6
    assert "the room is awful." in (tmp_path / "card.html").read_text()
    assert run(*arguments).startswith("Scores on 3 rows")
