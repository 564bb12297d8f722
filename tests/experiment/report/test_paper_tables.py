"""Tables for a paper: their layout, and that LaTeX takes them as they are."""

import random
import re
import shutil
import string
import subprocess
import unicodedata

import pytest
from experiment.report.made_up import AWKWARD_CLASS, read_table

from sentitree.experiment.report.output.formatting import TextRow, TextTable
from sentitree.experiment.report.output.latex import latex_file
from sentitree.experiment.report.output.latex_text import escaped
from sentitree.experiment.report.tables import TABLES

# Without graphicx, a table that had to be scaled down to fit is an error.
ARTICLES = {
    "plain": r"\documentclass[twocolumn]{article}\usepackage{booktabs}",
    "large type": r"\documentclass[twocolumn,12pt]{article}\usepackage{booktabs}",
    "ACL's page": r"\documentclass[twocolumn,11pt,a4paper]{article}\usepackage{booktabs,times}"
    r"\usepackage[T1]{fontenc}\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}",
    "one column": r"\documentclass{article}\usepackage{booktabs,graphicx}",
}


@pytest.fixture
def typeset(tmp_path):
    """Compile tables in an article, and return its text. Nothing may stick out."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("there is no pdflatex or pdftotext on PATH: run make test-latex")

    def run(files, preamble=ARTICLES["plain"]):
        for file in files:
            shutil.copy(file, tmp_path / f"table-{file.name}")
        inputs = "".join(rf"\input{{table-{file.name}}}" for file in files)
        (tmp_path / "paper.tex").write_text(
            rf"{preamble}\begin{{document}}Text.{inputs}\end{{document}}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert re.findall(r"(?:Overfull|Float too large|Missing character).*", log) == []
        command = ["pdftotext", "-raw", "paper.pdf", "-"]
        text = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        return unicodedata.normalize("NFKC", text.decode())

    return run


def markdown_rows(report, name):
    lines = (report / f"tables/{name}.md").read_text(encoding="utf-8").splitlines()
    rows = [re.sub(" <sup>.*?</sup>", "", line[2:-2]) for line in lines if line.startswith("|")]
    return [row.split(" | ") for row in rows]


def test_depth_and_width_are_laid_out_as_table_1a(report):
    header, _, heading, first, *_ = markdown_rows(report, "drnn_depth_width")
    row = read_table(report, "drnn_depth_width")[0]
    root, binary = (f"{row[c]} ± {row[f'{c}_sd']}" for c in ("test_root", "test_binary"))
    assert header[2:] == ["Fine-grained ours", "Fine-grained paper", "Binary ours", "Binary paper"]
    assert (heading[0], first) == ("**Small nets**", ["1", "50", root, "46.1", binary, "85.3"])
    latex = (report / "tables/drnn_depth_width.tex").read_text()
    assert r"\multicolumn{2}{c}{Fine-grained} & \multicolumn{2}{c}{Binary}" in latex
    assert f"1 & 50 & {root} & 46.1 & {binary} & 85.3".replace(" ± ", r"$\pm$") in latex
    assert "Our vectors: made-up.vec. Means of 1 to 2 seeds" in latex


def test_the_linear_nets_stand_in_columns_as_in_their_paper(report):
    header, _, *rows = markdown_rows(report, "linear_variants")
    table = read_table(report, "linear_variants")
    cells = {row[0]: row[1:] for row in rows}
    assert header[1:] == [row["model"] for row in table]
    assert cells["All"] == [row["test_all"] or "–" for row in table]
    assert cells["Root, paper"] == [row["published_root"] or "–" for row in table]


def test_neighbours_and_changes_have_a_column_for_each_layer(report):
    header, _, *rows = markdown_rows(report, "drnn_neighbors")
    assert header == ["rank", "Layer 1", "Layer 2"]
    assert rows[3][0] == "**“not great”, in the paper**"
    assert rows[5] == ["2", "a great", "not compelling"]
    assert markdown_rows(report, "drnn_perturbation")[4][2:] == ["3.500", "7.000", "10.500"]


def test_every_caption_names_vectors_and_seeds(report):
    for table in (report / "tables").glob("*.csv"):
        for suffix in (".tex", ".md"):
            text = table.with_suffix(suffix).read_text(encoding="utf-8")
            seeds = r"([Ss]eeds? \d|One seed|\d seeds)"
            if table.stem in ("answers", "verdicts"):
                seeds = ""
            assert re.search(rf"Our vectors: \w.*{seeds}", text), table


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (AWKWARD_CLASS, r"50\% \& \_up\_"),
        ("[a] --b\n\nc", "{[}a{]} -{}-b c"),
        (r"\x{$#}", r"\textbackslash{}x\{\$\#\}"),
        (
            "cafe\u0301 “好”",
            r"caf\'{e} \textquotedblleft{}\sentitreechar{597D}\textquotedblright{}",
        ),
    ],
)
def test_text_is_escaped(text, latex):
    assert escaped(text) == latex


@pytest.mark.latex
@pytest.mark.parametrize("article", ARTICLES)
@pytest.mark.parametrize("name", ["report", "awkward_report"])
def test_every_table_compiles_unedited_and_fits(request, typeset, name, article):
    folder = request.getfixturevalue(name)
    text = typeset(sorted(folder.rglob("*.tex")), ARTICLES[article])
    captions = re.findall(r"^Table \d+: [A-Z]", text.replace("\f", "\n"), re.MULTILINE)
    assert len(captions) == len(list(folder.rglob("*.csv")))
    assert all(row["run"] in text for row in read_table(folder, "runs"))


@pytest.mark.latex
def test_a_users_class_is_printed_as_it_was_written(awkward_report, typeset):
    # In LaTeX's default encoding an underscore is a drawn rule, which pdftotext cannot see.
    text = typeset([awkward_report / "tables/runs.tex"], ARTICLES["ACL's page"])
    assert f"Classes: {AWKWARD_CLASS}," in " ".join(text.split())


@pytest.mark.latex
def test_tables_of_any_length_and_any_text_fit_and_lose_no_row(typeset, tmp_path):
    rng = random.Random(0)
    letters = string.printable + "MW    éßñ好🙂ą«"

    def words(most):
        return "".join(rng.choices(letters, k=rng.randint(1, most)))

    files, marks = [], []
    for number, (rows, longest) in enumerate([(3000, 6), (150, 40), (60, 300), *[(20, 25)] * 8]):
        headers = [("", name) for name in ("name", "mark", "text")]
        footnotes = [words(200) for _ in range(3)]
        text = TextTable(TABLES["scores"], headers, [False, True, False], [], footnotes, words(150))
        for _ in range(rows):
            marks.append(str(7_000_000 + len(marks)))
            notes = sorted(rng.sample([1, 2, 3], rng.randint(0, 2)))
            heading = words(longest) if rng.random() < 0.1 else ""
            text.rows.append(TextRow([words(longest), marks[-1], words(longest)], notes, heading))
        files.append(tmp_path / f"{number}.tex")
        files[-1].write_text(latex_file(text), encoding="ascii")
    assert sorted(re.findall(r"700\d{4}", typeset(files))) == marks
