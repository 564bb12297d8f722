"""The whole results folder, for the treebank, the demo and a user's awkward data."""

import json
import re
from contextlib import nullcontext
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from experiment.report.made_up import (
    EXTENDED,
    MARKUP,
    PAPERS,
    RENDERED,
    Grid,
    changed,
    random_splits,
    read_table,
    sketched,
    whole_grid,
)
from support import REPOSITORY

from sentitree.experiment.report.build import write_report
from sentitree.experiment.report.tables import TABLES

ACCURACY = re.compile(r"(train|dev|test)_(root|binary|all)(_sd)?")
MEASURED = re.compile(
    rf"{ACCURACY.pattern}|.*(accuracy|seconds|first_seed_dev).*|dev_.*_difference|best_epoch|loss"
    "|difference|low|high|verdict|times_h1L|change|distance"
)
EVERY_KIND_OF_TEST = [
    "2×45 beats rntn",
    "shallow is as good as ours on all",
    "h1L beats 80%",
    "depth_effect",
    "perturbation",
    "neighbor_agreement",
    "divergence of shallow",
    "class_biases of 2×45 and h1L",
    "training_time of h1L and rntn",
]


def files_of(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_docs_name_exactly_the_files_and_every_column(report):
    docs = (REPOSITORY / "docs/reference/results.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+\.(?:csv|png|json|html|md))`", docs))
    named -= {"card.html", "scores.csv", "classes.csv"}  # of the user's own data alone
    named -= {"contextual.csv", "sources.csv"}  # of other studies
    named -= {"training_size.csv", "training_size.png", "sweeps.png"}
    files = {name.rpartition("/")[2] for name in files_of(report)}
    formats = {name.replace(".csv", other) for name in named for other in (".tex", ".md")}
    assert files == named | formats | {name.replace(".png", ".pdf") for name in named}

    def defined(text):
        first_cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
        return set(re.findall(r"`(\w+)`", " ".join(first_cells)))

    sections = {part.partition("\n")[0].strip("`"): part for part in re.split(r"\n#+ ", docs)}
    shared = defined(sections["Columns that many tables share"])
    for path in (report / "tables").glob("*.csv"):
        columns = {c for c in read_table(report, path.stem)[0] if not ACCURACY.fullmatch(c)}
        columns = {c for c in columns if c == "published_source" or not c.startswith("published_")}
        columns = {c for c in columns if not c.startswith("setting.")}  # one for each that is swept
        own = defined(sections[path.name])
        if path.name == "claims_on_folds.csv":
            own |= defined(sections["claims.csv"])
        assert columns - shared - own == set(), path.name
        assert own <= columns, path.name
    assert defined(sections["metrics.json"]) == set(
        json.loads((report / "metrics.json").read_bytes())
    )


def test_no_measured_cell_is_empty_without_a_note(report):
    gaps = 0
    for path in (report / "tables").glob("*.csv"):
        for row in read_table(report, path.stem):
            empty = [c for c, cell in row.items() if not cell and MEASURED.fullmatch(c)]
            gaps += len(empty)
            assert not empty or row["note"], (path.name, row)
            assert row["vectors"] or row["seeds"] == "0"
    assert gaps


@pytest.mark.parametrize("name", ["quick", pytest.param("whole", marks=pytest.mark.slow)])
def test_all_but_the_times_repeat_in_another_folder_at_another_speed(name, request, tmp_path):
    first, again = request.getfixturevalue(name).folder, tmp_path / "results"
    with sketched(*RENDERED) if name == "quick" else nullcontext():
        write_report(whole_grid(tmp_path / "store", seconds=7), again)
    assert files_of(again) == files_of(first)
    differing = [f for f in files_of(first) if (again / f).read_bytes() != (first / f).read_bytes()]
    figures = [f"figures/accuracy_by_time.{kind}" for kind in ("pdf", "png") if name == "whole"]
    tables = [f"tables/timing.{kind}" for kind in ("csv", "md", "tex")]
    assert differing == [*figures, "report.html", *tables]


def test_the_page_stands_alone_and_shows_the_tables_figures_and_sentences(report):
    page = Page(report / "report.html")
    assert all(a[key].startswith("data:") for _, a in page.tags for key in a if "src" in key)
    links = {attributes["href"] for tag, attributes in page.tags if tag == "a"}
    anchors = {f"#{attributes['id']}" for tag, attributes in page.tags if tag == "h2"}
    assert links == anchors - {"#contents", "#terms"} | {
        name for name in files_of(report) if "/" in name
    }
    assert [tag for tag, _ in page.tags].count("img") == len(list(report.glob("figures/*.png")))
    tables = set(report.glob("tables/*.csv")) - {report / "tables/answers.csv"}
    assert [tag for tag, _ in page.tags].count("table") == len(tables)
    assert "it is not good" in page.text
    assert "slow but lovely" in page.text
    assert "Socher" in page.text


@pytest.mark.slow
def test_the_page_with_all_its_figures_is_small(whole):
    assert (whole.folder / "report.html").stat().st_size < 1_000_000


def test_pages_and_metrics_give_the_tables_figures(report):
    (row,) = [row for row in read_table(report, "linear_variants") if row["model"] == "h1L"]
    finding = f"{row['test_all']} ± {row['test_all_sd']}% all-node accuracy on test (2 seeds"
    assert finding in Page(report / "report.html").text
    readme = (report / "README.md").read_text(encoding="utf-8")
    assert f"| h1L | {row['test_all']} ± {row['test_all_sd']} | 80.38 |" in readme
    metrics = json.loads((report / "metrics.json").read_bytes())
    assert metrics["linear"]["h1L"]["test_all"] == float(row["test_all"])
    assert metrics["drnn"]["3×40"]["test_root"] is None


def test_the_demo_has_every_file_says_it_is_synthetic_and_quotes_no_paper(
    study, report, tmp_path, figure_texts
):
    write_report(changed(study, data="demo", preset="demo"), tmp_path)
    beside_a_paper = {f"tables/protocol.{suffix}" for suffix in ("csv", "md", "tex")}
    assert set(files_of(tmp_path)) == set(files_of(report)) - beside_a_paper
    for text in figure_texts.values():
        assert "Synthetic, rule-labelled" in text
        assert "Preset: demo. Our vectors: " in text
    for name in files_of(tmp_path):
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert "published" not in re.sub(r"<style>.*?</style>", "", text, flags=re.DOTALL), name
        assert name.endswith((".csv", ".png", ".pdf")) or re.search("ynthetic.*rule-labelled", text)


def test_a_users_text_stays_text_with_root_labels_and_no_test_split(tmp_path, figure_texts):
    classes = (MARKUP, "fine")
    splits = {
        name: [
            replace(
                tree,
                words=[MARKUP, *tree.words[1:]],
                labels=[*[None] * (len(tree.left) - 1), classes[index % 2]],
            )
            for index, tree in enumerate(trees)
        ]
        for name, trees in random_splits(names=("train", "dev")).items()
    }
    grid = Grid(tmp_path, splits, classes)
    (run,) = grid.add("recipe", MARKUP, grid.point("drnn")).runs
    fields = {"data": MARKUP, "vectors": str(tmp_path / "mine.vec"), "exported": run}
    folder = tmp_path / "results"
    write_report(grid.study(analysed=run, analyses=grid.analyses(MARKUP), **fields), folder)

    page = Page(folder / "private/report.html")
    assert MARKUP in page.text
    assert "root accuracy on dev" in page.text
    assert not any("onerror" in attributes for _, attributes in page.tags)
    assert not re.search(r"(?<!\\)<img", (folder / "README.md").read_text(encoding="utf-8"))
    assert read_table(folder / "private", "drnn_neighbors")[0]["phrase"] == f"'{MARKUP}"
    assert read_table(folder, "runs")[0]["name"] == f"'{MARKUP} (our recipe)"
    assert read_table(folder, "runs")[0]["vectors"] == "mine.vec"


@pytest.mark.parametrize("data", ["sst", "mine.csv"])
def test_a_grid_in_which_everything_diverged_still_gets_its_report(tmp_path, figure_texts, data):
    grid = Grid(tmp_path)
    for family, name, model in [
        ("drnn", "2×45", "drnn"),
        ("linear", "h1L", "h1L"),
        ("baseline", "rntn", "rntn"),
    ]:
        grid.add(family, name, grid.point(model, diverges={1: 1}), chosen=None)
    grid.add("recipe", "ours", grid.point("drnn", depth=2, diverges={1: 1}), chosen=None)
    grid.variant("shallow", "ours", change={"depth": 1}, diverges={1: 1})
    asked = [{"claim": test, "tests": test, "question": "So?"} for test in EVERY_KIND_OF_TEST]
    write_report(grid.study([*PAPERS, *EXTENDED, *asked], data=data), tmp_path / "results")
    assert "5 of 5 runs diverged" in Page(tmp_path / "results/report.html").text
    verdicts = {
        row["claim"]: row["verdict"] for row in read_table(tmp_path / "results", "verdicts")
    }
    assert verdicts.pop("divergence of shallow") == "holds"
    assert set(verdicts.values()) == {"not tested", "no verdict"}
    assert "best shape" not in (tmp_path / "results/tables/drnn_comparison.csv").read_text()


@pytest.mark.parametrize(
    ("family", "name", "model", "tables"),
    [
        ("drnn", "4×174", "drnn", {"drnn_depth_width", "drnn_dropout", "drnn_comparison"}),
        ("linear", "h2Lh1", "h2Lh1", {"linear_variants", "linear_sweeps"}),
        ("baseline", "binb", "binb", {"drnn_comparison"}),
        ("variant", "mine", "drnn", {"variants"}),
    ],
)
def test_one_family_alone_gets_only_its_own_tables(
    tmp_path, figure_texts, family, name, model, tables
):
    grid = Grid(tmp_path)
    grid.add(family, name, grid.point(model))
    write_report(grid.study(), tmp_path / "results")
    made = {path.stem for path in (tmp_path / "results/tables").iterdir()}
    if family in ("drnn", "linear"):
        tables = tables | {"protocol"}
    assert made == tables | {"models", "runs", "timing", "learning_curves", "phrase_length"}
    assert len(figure_texts) == len(made & {name for name, each in TABLES.items() if each.figure})
