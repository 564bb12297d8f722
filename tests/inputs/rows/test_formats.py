"""Files as people bring them, through the commands that share the reader."""

import csv
import io
import json
import re
import zipfile

import pandas as pd
import pytest
from support import STORED_MODEL, invoke

from sentitree.classify.train.binarize import build_splits
from sentitree.core.errors import InputError
from sentitree.core.settings.data import DataSettings
from sentitree.inputs.trees.splits import load_splits

TEXTS = ["The tea was superb.", "Thin soup, and no bread.", "A (very) loud room :("]
LABELS = ["4", "1", "0"]


def rows(template):
    pairs = enumerate(zip(TEXTS, LABELS, strict=True), 901)
    return "".join(
        template.format(id=i, text=text, label=label) + "\n" for i, (text, label) in pairs
    )


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return stream.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(stream := io.BytesIO()) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=1, startcol=1)
    return stream.getvalue()


FRAME = pd.DataFrame({"id": [901, 902, 903], "text": TEXTS, "label": list(map(int, LABELS))})
TABLE = "id,text,label\n" + rows('{id},"{text}",{label}')
BARE = rows('{label},{id},"{text}"')
JSON_LINES = rows('{{"id": {id}, "text": "{text}", "label": {label}}}')
BY_NUMBER = "--no-header --column 3 --label-column 1"
FILES = {
    "title with a comma": ("a.csv", "Tea room, day 3\n\nid,text\n" + rows('{id},"{text}"'), ""),
    "title as wide as the header": ("a.csv", "Notes,day 3\nid,text\n" + rows('{id},"{text}"'), ""),
    "title that names a column": (
        "a.csv",
        "Review, day 3\n\nid,said\n" + rows('{id},"{text}"'),
        "",
    ),
    "pasted from Markdown": ("a.csv", f"```csv\n{TABLE}```\n", ""),
    "columns that pandas numbered": ("a.csv", "0,1,2\n" + BARE, "--column 2"),
    "column by number": ("a.csv", TABLE, "--column 2 --label-column 3"),
    "no header": ("a.csv", BARE, BY_NUMBER),
    "no header, tabs": ("a.txt", rows("{label}\t{id}\t{text}"), f"--format table {BY_NUMBER}"),
    "JSON Lines": ("a.jsonl", JSON_LINES, "--label-column label"),
    "JSON Lines by content": ("a.txt", JSON_LINES, "--label-column label"),
    "fastText": ("a.txt", rows("__label__{label} {text}"), "--label-column label"),
    "fastText, label last": ("a.csv", rows("{text}\t__label__{label}"), "--label-column label"),
    "JSON array": ("a.json", FRAME.to_json(orient="records"), "--label-column label"),
    "JSON array by content": ("a", FRAME.to_json(orient="records", indent=1), ""),
    "Parquet": ("a.parquet", FRAME.set_index("id").to_parquet(), "--label-column label"),
    "Excel": ("a.xlsx", workbook(notes=FRAME[["id"]], rows=FRAME), "--label-column label"),
    "label first": ("a.txt", rows("{label} {text}"), "--format label-first --label-column label"),
    "fastText's labels in a table": (
        "a.tsv",
        rows('__label__{label}\t"{text}"'),
        "--no-header --label-column 1",
    ),
    "zip": ("a.zip", zipped(a_csv=TABLE), "--label-column label"),
}
LABELLED = [name for name, (_, _, options) in FILES.items() if "--label-column" in options]


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return written


def predicted(*arguments, stdin=None):
    output = invoke("predict", STORED_MODEL, "--json", *arguments, stdin=stdin).stdout
    return [json.loads(line) for line in output.splitlines()]


def texts(*arguments, stdin=None):
    return [row["text"] for row in predicted(*arguments, stdin=stdin)]


@pytest.mark.parametrize("case", FILES)
def test_predict_finds_the_same_texts_in_every_format(write, case):
    name, content, options = FILES[case]
    assert texts(write(name, content), *options.partition("--label-column")[0].split()) == TEXTS


@pytest.mark.parametrize("case", LABELLED)
def test_train_and_evaluate_find_the_same_rows_in_every_format(write, tmp_path, case):
    name, content, options = FILES[case]
    file, model = write(name, content), tmp_path / "model"
    data = ["--train", file, "--dev", file, *options.split()]
    invoke("train", *data, "--model", "binb", "--parser", STORED_MODEL, "-o", model)
    assert json.loads((model / "model.json").read_bytes())["classes"] == ["0", "1", "4"]
    for arguments in ([write("clean.csv", TABLE)], [file, *options.split()]):
        assert json.loads(invoke("evaluate", model, "--json", *arguments).stdout)["root"] == 100


@pytest.mark.parametrize("case", LABELLED)
def test_params_find_the_same_rows_in_every_format(write, tmp_path, case):
    name, content, options = FILES[case]
    keys = {"--format": "format", "--column": "text_column", "--label-column": "label_column"}
    words = options.replace("--no-header", "").split()
    data = {keys[option]: value for option, value in zip(words[::2], words[1::2], strict=True)}
    settings, file = DataSettings(no_header="--no-header" in options, **data), write(name, content)
    build_splits(file, file, None, settings, STORED_MODEL / "parser", tmp_path / "trees")
    trees = load_splits(tmp_path / "trees")["train"]
    found = [(tree.words[1], tree.labels[-1]) for tree in map(trees.tree, range(len(trees)))]
    assert found == list(zip(["tea", "soup", "-LRB-"], LABELS, strict=True))


def test_standard_error_says_how_the_file_was_read(write):
    file = write("a.csv", "text\n" + "(_ a)\n" * 1200)
    assert invoke("predict", STORED_MODEL, file).stderr == (
        f"{file}: table, column `text`, 1,200 rows\n"
    )


PROSE = "Nice,cosy\nSure,the tea was a little weak\nStill,we will be back soon\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", PROSE, "", "line 1: .*--format lines"),
        ("a.txt", "Comment, please\nWell, no\nFine, then\n", "", "line 1: .*--format lines"),
        ("a.txt", BARE, "", "line 1: .*--no-header"),
        ("a.txt", rows("{text};{label}"), "", "line 1: .*--no-header"),
        ("a.csv", "2,It was so dull\n4,I loved it all\n", "--column 2", "line 1: .*--no-header"),
        ("a.csv", "bad,Dull\ngood,I loved it all\n", "--column 2", "line 1: .*--no-header"),
        ("a.csv", "It was dull,1\ntext,label\nI loved it,4\n", "", "line 1: .*header.* line 2"),
        (
            "a.csv",
            "dull, long,1\nfine,3\nsuperb,4\n",
            "--no-header --column 1",
            "line 1: .*3 cells",
        ),
        ("a.csv", BARE, "--no-header --column 4", "count from 1 to 3"),
        ("a.tsv", "text\tlabel\n" + rows("{label}\t{text}"), "", "'text', holds numbers.*--column"),
        ("a.txt", json.dumps({"rows": [{"text": "a"}]}, indent=1), "", "line 1: .*one array"),
        ("a.json", '[{"text": "a"},\n{"text": "cut', "", "line 2: this is not JSON"),
        ("a.json", '[{"text": "a"}, {"Body": "b"}]', "", "row 2: the object has no key 'text'"),
        ("a.xlsx", TABLE, "", "cannot be read as Excel.*--format"),
        ("a.parquet", TABLE, "", "cannot be read as Parquet.*--format"),
        ("a.dat", FRAME.to_parquet(), "", "--format parquet"),
        ("a.dat", workbook(rows=FRAME), "", "--format xlsx"),
        ("a.xlsx", workbook(old=FRAME, new=FRAME), "", "any of the sheets 'old', 'new'"),
        ("a.jsonl", JSON_LINES + '{"text": "cut', "", "line 4: this is not one JSON object"),
        ("a.jsonl", JSON_LINES + '{"Body": "a"}', "", "line 4: the object has no key 'text'"),
        ("a.jsonl", '{"text": ["a", "b"]}', "", "line 1: 'text' holds a list"),
        ("a.txt", '__label__1,"a b"\n', "", "line 1: the label is joined"),
        ("a.txt", '__label__1 a\n"__label__1 b"\n', "", "line 2: the label is joined"),
        ("a.csv", "label\n3\n1\n", "", "which column holds the text"),
        ("a.csv", "sentiment\ngood\nbad\n", "", "which column holds the text"),
        ("a.txt", rows("__label__{label}\t{id}\t{text}"), "--column 3", "--format table"),
        ("a.zip", zipped(a_csv=TABLE, b_csv=TABLE), "", r"holds 2 files \(a.csv, b.csv\)"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_with_two_readings_or_none_is_refused(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        texts(write(name, content), *options.split())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PROSE, "--no-header"),
        (rows("{text}"), "holds no labels"),
        (rows("{label} {text}"), "--format label-first"),
        ("id,text\n" + rows('{id},"{text}"'), "holds no labels.*--label-column"),
    ],
)
def test_text_without_labels_is_not_trained_on(write, tmp_path, content, message):
    data = ["--train", write("a.txt", content), "--dev", tmp_path / "a.txt"]
    with pytest.raises(InputError, match=message):
        invoke("train", *data, "--model", "binb", "--parser", STORED_MODEL, "-o", tmp_path / "m")


def test_format_settles_the_reading_whatever_the_name(write):
    assert texts(write("a.csv", PROSE), "--format", "lines") == PROSE.splitlines()
    assert texts("--format", "table", "--column", "cosy", stdin=PROSE)[0].startswith("the tea")
    assert texts("--format", "trees", stdin="(2 stars)") == ["stars"]


@pytest.mark.parametrize("lines", [["(2 stars)"], ["((so dull))", "(1 star)"], ["(a (bit dull))"]])
def test_remarks_in_brackets_keep_every_word(lines):
    for line, row in zip(lines, predicted(stdin="\n".join(lines)), strict=True):
        assert row["text"] == line
        assert all(f" {word})" in row["tree"] for word in line.replace("(", "").strip(")").split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Soup &amp; tea", "Soup & tea"),
        ("Fine :D", "Fine :D"),
        ("See www.a.test?b=1", "See www.a.test?b=1"),
        ("Ask @a_cook", "Ask @a_cook"),
        ("So #good", "So #good"),
        ("3½ stars", "3 1\\/2 stars"),
    ],
)
def test_text_from_the_web_is_not_cut_into_pieces(text, words):
    (row,) = predicted(stdin=text)
    assert re.findall(r" ([^ ()]+)\)", row["tree"]) == words.split()


def test_one_word_is_a_tree_among_real_trees_however_late_they_come():
    assert texts(stdin="(2 stars)\n" * 60 + "(3 (2 a) (4 joy))") == ["stars"] * 60 + ["a joy"]


def test_json_lines_keep_their_other_keys_in_csv_output():
    output = invoke("predict", STORED_MODEL, "--csv", "-", stdin=JSON_LINES).stdout
    found = [row[:3] for row in csv.reader(output.splitlines())]
    assert found == list(csv.reader(TABLE.splitlines()))


def test_a_carriage_return_in_a_text_does_not_end_its_row_in_csv_output():
    output = invoke("predict", STORED_MODEL, "--csv", "-", stdin='{"text": "hot\\rtea"}').stdout
    assert [row[0] for row in csv.reader(io.StringIO(output, newline=""))] == ["text", "hot\rtea"]


def test_a_json_array_may_be_one_long_line(write, monkeypatch):
    monkeypatch.setattr("sentitree.inputs.rows.source.MAX_LINE_CHARACTERS", 50)
    assert texts(write("a.json", FRAME.to_json(orient="records"))) == TEXTS


def test_a_row_with_two_labels_is_refused_for_scoring(write):
    with pytest.raises(InputError, match="line 2: the row has 2 labels"):
        invoke("evaluate", STORED_MODEL, write("a", "__label__1 a\n__label__1 __label__3 b\n"))


def test_minus_one_is_no_label_in_trees_unless_it_is_a_class():
    tree = "(1 (-1 a) (-1 (0 b)))\n"
    assert invoke("binarize", "-", "--classes", "0,1", stdin=tree).stdout == "(1 (_ a) (0 b))\n"
    kept = invoke("binarize", "-", "--classes", "-1,0,1", stdin=tree)
    assert kept.stdout == "(1 (-1 a) (-1 b))\n"
    assert "line 2: -1 counts as no label" in invoke("binarize", "-", stdin=tree + "(-1 c)").stderr


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("at", [0, 1])
def test_a_blank_word_is_left_out_of_a_vector_file_with_a_warning(write, header, at):
    lines = ["tea 1 2 0\n", "7 3 4 0\n"]
    lines.insert(at, "  5 6 0\n")
    vectors, trees = write("a.vec", header + "".join(lines)), write("t", "(2 (2 tea) (2 7))")
    notes = invoke("subset", vectors, "--trees", trees, "-o", trees.with_name("o")).stderr
    assert trees.with_name("o").read_text() == "2 3\ntea 1.0 2.0 0.0\n7 3.0 4.0 0.0\n"
    assert "left out 1 row with a blank word" in notes
