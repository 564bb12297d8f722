"""The committed tables are whole, and the docs repeat them exactly."""

import csv
import re

import pytest
from support import REPOSITORY

RESULTS = REPOSITORY / "results"
EXTENDED = RESULTS / "extended/tables"
STUDIES = (".", "extended", "quick", "contextual", "large", "sentiment")
MEASURED = re.compile(r"(train|dev|test)_(root|binary|all|bracket_f1)|difference|verdict")


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def printed_table(page, first_heading):
    text = (REPOSITORY / page).read_text()
    block = re.search(rf"^\| {first_heading} \|.*?\n\n", text, re.M | re.S)
    header, _, *lines = (
        [c.strip() for c in line.split("|")[1:-1]] for line in block[0].strip().splitlines()
    )
    return [dict(zip(header, cells, strict=True)) for cells in lines]


def headline_rows(results):
    tables = results / "tables"
    if (tables / "contextual.csv").exists():
        return {row["model"]: row for row in rows_of(tables / "contextual.csv")}
    shapes = {f"DRNN {row['shape']}": row for row in rows_of(tables / "drnn_depth_width.csv")}
    models = [*rows_of(tables / "drnn_comparison.csv"), *rows_of(tables / "linear_variants.csv")]
    found = {}
    for row in models:
        found[row["model"]] = found.get(row["model"], {}) | row
    if results == RESULTS:
        for row in rows_of(EXTENDED / "two_class.csv"):
            if row["name"] in found:  # the deep nets' published figures are of five classes
                found[row["name"]]["test_binary"] = row["two_class_test"]
    return found | shapes


@pytest.mark.parametrize(
    ("page", "heading", "folder", "prefix"),
    [
        ("README.md", "model", ".", ""),
        ("README.md", "quick preset", "quick", ""),
        ("docs/guides/contextual.md", "model", "contextual", "base "),
        ("docs/guides/contextual.md", "model", "large", "large "),
    ],
)
def test_the_docs_give_the_tables_figures(page, heading, folder, prefix):
    tables, printed = headline_rows(RESULTS / folder), printed_table(page, heading)
    assert len(printed) > 1
    for line in printed:
        row = tables[line.pop(heading)]
        cells = {k.removeprefix(prefix): v for k, v in line.items() if k.startswith(prefix)}
        assert cells
        for title, cell in cells.items():
            column = (
                title.replace(" ", "_")
                if title.startswith(("published", "seeds"))
                else f"test_{title}"
            )
            mean, _, spread = cell.partition(" ± ")
            assert mean == row.get(column, ""), (row, title)
            assert spread in ("", row.get(f"{column}_sd")), (row, title)


def test_the_readme_gives_the_studys_answers():
    assert printed_table("README.md", "question") == [
        {"question": row["question"], "answer": row["answer"]}
        for row in rows_of(EXTENDED / "answers.csv")
    ]


def test_the_readmes_sentences_give_the_tables_figures():
    text = " ".join((REPOSITORY / "README.md").read_text().split())
    claims = rows_of(EXTENDED / "claims_on_folds.csv")
    (layer,) = (row for row in claims if (row["first"], row["second"]) == ("word-layer", "1×366"))
    biases = rows_of(EXTENDED / "class_biases.csv")[0]
    gains = (float(row["difference"]) for row in (layer, biases))
    assert "by {:.1f} points, and class biases tuned on dev by {:.1f}.".format(*gains) in text

    def best_on_dev(folder):
        nets = [row for row in headline_rows(RESULTS / folder).values() if row["seeds"]]
        return max(nets, key=lambda row: float(row["dev_root"]))["test_root"]

    vote = headline_rows(RESULTS / "large")["Vote of the best nets"]["test_root"]
    base, large = best_on_dev("contextual"), best_on_dev("large")
    assert f"{base} on the base encoder and {large} on the large, or {vote} by a vote" in text


def test_no_page_is_too_large_for_git():
    assert max(page.stat().st_size for page in RESULTS.rglob("report.html")) < 1_000_000


def test_the_results_open_with_whether_each_paper_reproduced_in_under_2500_words():
    text = (RESULTS / "README.md").read_text(encoding="utf-8")
    questions = re.findall(r"^\*\*(.*\?)\*\*", text.partition("![")[0], re.M)
    assert 2 <= len(questions) <= 6
    assert re.fullmatch("Does .*Irsoy and Cardie.* reproduce.", questions[0])
    assert re.fullmatch("Does .*Xu and Wang.* reproduce.", questions[1])
    assert len(text.split()) < 2500


def test_each_study_has_its_own_title_and_links_only_to_files_that_exist():
    titles = set()
    for folder in STUDIES:
        text = (RESULTS / folder / "README.md").read_text(encoding="utf-8")
        titles.add(text.partition("\n")[0])
        links = re.findall(r"\]\(([^)]+)\)", text)
        assert links
        assert [link for link in links if not (RESULTS / folder / link).is_file()] == []
    assert len(titles) == len(STUDIES)


def test_no_record_of_the_main_study_is_committed_twice():
    main, extended = (
        {path.name for path in (RESULTS / folder / "records").iterdir()}
        for folder in (".", "extended")
    )
    assert main and extended
    assert main & extended == set()


@pytest.mark.parametrize(
    "table",
    [table for folder in STUDIES for table in sorted(RESULTS.glob(f"{folder}/tables/*.csv"))],
    ids=lambda p: str(p.relative_to(RESULTS)),
)
def test_no_measured_cell_is_empty_without_a_reason(table):
    rows = rows_of(table)
    assert rows
    for row in rows:
        empty = [column for column, cell in row.items() if MEASURED.fullmatch(column) and not cell]
        assert not empty or row["note"], row
