import csv
import gzip
import io
import json
import random
import sys

import pytest

from sentitree.core.errors import InputError
from sentitree.core.settings.data import FileSettings
from sentitree.inputs.rows.reader import RowFile

TEXTS = ["The café felt welcoming.", "Cold soup, sadly; no bread.", "NA"]
CLEAN = f'text,label\n{TEXTS[0]},3\n"{TEXTS[1]}",1\nNA,2\n'
TABS = f"text\tlabel\n{TEXTS[0]}\t3\n{TEXTS[1]}\t1\nNA\t2\n"


@pytest.fixture
def texts(tmp_path):
    def read(content, name="input", column=None, **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        file = RowFile(path, FileSettings(text_column=column, **settings), "01234")
        return [row.text for row in file]

    return read


@pytest.mark.parametrize("name", ["input", "input.csv"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TABS,
        TABS.replace("\t", "|"),
        f'\ufeffText;Label\r\n{TEXTS[0]};3\r\n;\r\n"{TEXTS[1]}";1\r\nNA;2\r\n;\r\n',
        "Reviews\n\n" + CLEAN,
        "Review,\n,\n" + CLEAN,
        "Exported on,2024-01-02\n" + CLEAN,
        '"Best" reviews, by us, for you\n' + CLEAN,
        "sep=,\n" + CLEAN.replace("\n", ",\n"),
        CLEAN.replace("text,label", " TEXT , Label"),
        CLEAN.replace("\nNA", "\ntext,label\nNA"),
        CLEAN.replace("text", "Sentence"),
        CLEAN.replace("label", "Did you like it?"),
        CLEAN.replace("text,label", "feedback,mark"),
        f',text\n0,{TEXTS[0]}\n1,"{TEXTS[1]}"\n2,NA\n',
        f'kind,comment\nreview,{TEXTS[0]}\ntext,"{TEXTS[1]}"\nreview,NA\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(texts, content, name):
    assert texts(content, name) == TEXTS


def test_compressed_and_other_encodings_read_the_same(texts):
    assert texts(gzip.compress(CLEAN.encode()), "input.csv.gz") == TEXTS
    assert texts(TABS.encode("utf-16"), encoding="utf-16") == TEXTS
    with pytest.raises(InputError, match=r"line 2: .*--encoding"):
        texts(CLEAN.encode("latin-1"))


@pytest.mark.parametrize(
    "lines",
    [
        ["Great plot, text, and acting"],
        ["Good, bad", "Nice, ugly"],
        ["Thin, but I loved it.", "Long, and I hated it."],
        ["text", "review"],
        ['"Wow', "is what I said", 'then"'],
        ["(Not bad)"],
        ["(Not bad) (at all)", "(sigh)"],
        ["(It tries (very hard)) and fails", "(really) good"],
    ],
)
def test_prose_stays_one_row_a_line(texts, lines):
    assert texts("\n\n".join(lines)) == lines


def test_a_table_of_one_column_keeps_its_commas(texts):
    assert texts("\n".join(["Text", *TEXTS]), "input.csv") == TEXTS


def test_trees_may_span_and_share_lines(texts):
    assert texts("( (S\n (NP (DT The) (NN oven))\n (VP (VBZ works))))\n(3 tasty) (1 a\\/b)") == [
        "The oven works",
        "tasty",
        "a/b",
    ]


def test_unquoted_tsv_keeps_its_stray_quotes(texts):
    lines = ['"Wow" he said', '"never closed', "plain", '"again', 'a 5" nail']
    assert texts("text\tlabel\n" + "".join(f"{line}\t1\n" for line in lines)) == lines


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_the_csv_module_writes_is_read_back(texts, separator):
    rng, stream = random.Random(1), io.StringIO()
    cells = ["x" + "".join(rng.choices('ab ,;\t"\n|(', k=9)) + "y" for _ in range(300)]
    csv.writer(stream, delimiter=separator).writerows([("id", "text"), *enumerate(cells)])
    assert texts(stream.getvalue()) == cells


def test_a_column_is_named_where_several_can_hold_text(texts):
    content = "title,body\nA very fine film,I liked it a lot\n"
    assert texts(content) == ["I liked it a lot"]
    with pytest.raises(InputError, match=r"line 1: .*'title', 'said'.*--column"):
        texts("id,title,said\n1,A very fine film,Good\n")
    assert texts(content, column="Title") == ["A very fine film"]
    with pytest.raises(InputError, match="no column named 'plot'; it has 'title', 'body'"):
        texts(content, column="plot")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("text,label\nfine,1\nthin, but fine,1\n", "a.csv", "line 3: the row has 3 cells"),
        ('text,label\nfine,1\n"thin,1\nfine,1\n', "a.csv", "line 3: a cell opens with a double"),
        ("A fine film,good\nA very thin plot,bad\n", "a.csv", "line 1: .*no header"),
        ("A fine film.\t1\nA thin plot.\t0\n", "a.txt", "line 1: .*no header"),
        ("text,text\na,b\n", "a.csv", "line 1: .*among 'text', 'text'"),
        ("(2 (2 a) (2 b))\n(2 (2 a) (2 b)\n", "a.txt", "line 2: the tree ends with 1 bracket"),
        ("", "a.csv", "line 1: the file is empty"),
        (
            "id,by,text,label\n1,al,Hot tea,a\n2,Cold tea,b\n",
            "a.csv",
            "line 3: the row has 3 cells",
        ),
        ("id,text,label\n1,Hot tea\nand soup,3\n", "a.csv", "line 2: the row has 2 cells"),
        ("id,title,said\n" + "1,A very fine film,\n" * 300, "a.csv", "'title', 'said'.*--column"),
        ('said\tmood\n"' + "and on\n" * 60 + '"\tbad\nHot tea\tgood\n', "a.txt", "--format table"),
        (
            "id," + ",".join(f"q{n}" for n in range(49)) + "\n1" + ",a" * 49,
            "a.csv",
            "'q48'; name it",
        ),
        ("id," + ",".join(f"q{n}" for n in range(69)) + "\n1" + ",a" * 69, "a.csv", "and 10 more"),
        ("text\nHot tea\n" + "\0" * 512, "a.csv", "line 3: .*NUL bytes"),
        ("text\nHot tea\n".encode("utf-16-le"), "a.csv", "line 1: .*--encoding utf-16"),
        ("\ntext\nHot tea\n".encode("utf-16-be"), "a.csv", "line 2: .*--encoding utf-16"),
        (b"text\n" + "Hot tea\n".encode("utf-16-le"), "a.csv", "line 2: .*--encoding utf-16"),
        ("id,said,comment\n1,Hot tea,\n", "a.csv", "'comment' is blank.*'said'.*--column"),
        ("text\nHot tea\n".encode("utf-16"), "a.csv", "line 1: .*--encoding utf-16"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_unclear_is_refused_with_its_line(texts, content, name, message):
    with pytest.raises(InputError, match=message):
        texts(content, name)


def test_rows_arrive_before_the_file_is_read_to_its_end(tmp_path):
    (tmp_path / "input").write_bytes(b"fine\n" * 10_000 + b"\xff")
    batches = RowFile(tmp_path / "input", FileSettings(), "01234").batches()
    assert 0 < len(next(batches)) < 1000
    with pytest.raises(InputError, match="line 10001"):
        list(batches)


def test_lines_of_prose_with_one_comma_each_stay_lines(texts):
    lines = ["Hello, world", "Honestly, I loved this film.", "Well, it was not bad."]
    assert texts("\n".join(lines)) == lines


@pytest.mark.parametrize("label", ["1", "very good"])
def test_a_quotation_over_several_tsv_rows_does_not_merge_them(texts, label):
    rows = ['"Great film', "bad film", 'or so they say"']
    content = "text\tlabel\n" + "".join(f"{row}\t{label}\n" for row in rows)
    for doubtful in (content, content.replace(f"bad film\t{label}", "bad film")):
        with pytest.raises(InputError, match=r"line 2: lines 2 to 4 .*--format unquoted-tsv"):
            texts(doubtful)
    assert texts(content, format="unquoted-tsv") == rows
    assert texts('label\ttext\n1\t"two\nlines"\n0\tone\n') == ["two\nlines", "one"]


def test_a_tsv_cell_with_a_tab_and_a_line_break_is_one_cell_or_refused(texts):
    header, cell = "text\tlabel\n", '"Hot\ttea\ncold soup"\tbad\n'
    with pytest.raises(InputError, match="line 2: lines 2 to 3 may be several rows, or one"):
        texts(header + cell)
    assert texts(header + '"a 5"" pie"\tbad\n' + cell) == ['a 5" pie', "Hot\ttea\ncold soup"]
    assert texts('"text"\t"label"\n"Tea\t3\nsoup"\t1\n') == ["Tea\t3\nsoup"]
    assert texts(header + cell.replace("cold", '""cold""')) == ['Hot\ttea\n"cold" soup']
    assert texts('id\ttext\tlabel\n1\t"Hot tea\ncold soup"\t3\n') == ["Hot tea\ncold soup"]


@pytest.mark.parametrize("row", ["bad;it cost 1,50", "bad|hot\ttea", "0,tea\t3"])
def test_a_few_rows_without_a_header_do_not_settle_between_two_separators(texts, row):
    with pytest.raises(InputError, match="could separate the columns"):
        texts(row, column="2", no_header=True)


def test_a_separator_with_a_space_after_it_gives_way_to_one_without(texts):
    assert texts("bad|out of 5, 2", column="2", no_header=True) == ["out of 5, 2"]


@pytest.mark.parametrize(
    "content",
    [
        "Nice staff, content, class\nThanks",
        "It's a long review, text\n1,000 words on tea",
        "Good;cheap\nFine;but the soup was cold\nSadly;it was too loud",
        "Good,cheap\n1,000 thanks to the cook",
        "We came at noon\nNice;class\nThe tea was hot; we left",
        "We came\nWe sat\nWe ate\nWe left\ntext|me\nroom|3\nThanks",
    ],
)
def test_prose_with_a_line_like_a_header_is_not_taken_for_a_table(texts, content):
    try:
        assert texts(content) == content.splitlines()
    except InputError as error:
        assert "--format lines" in str(error)


@pytest.mark.parametrize(("title", "column"), [("Our notes, week 3", "2"), ("Review, day 3", None)])
def test_a_title_above_a_header_of_unusual_names_is_not_taken_for_it(texts, title, column):
    content = f"{title}\n\nmood,said\n" + "good,Fine\n" * 3
    with pytest.raises(InputError, match=r"line 1: .*--column NAME"):
        texts(content, "a.csv", column)
    assert texts(content, "a.csv", "said") == ["Fine"] * 3


@pytest.mark.parametrize(
    ("content", "column"),
    [('"0","Tea|review\nhot|and sweet","4"\n', None), ("bad|1,000; review\ngood|hot; tea\n", "2")],
)
def test_a_header_is_not_cut_out_of_a_text(texts, content, column):
    with pytest.raises(InputError, match="--no-header"):
        texts(content, "a.csv", column)


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("id,answer,label\n1,Cold soup,not at all pleased\n", "a.csv", ["Cold soup"]),
        (
            "by,title,review_text\n" + "al,A fine film,\n" * 56 + "bo,x,Hot",
            "a.csv",
            [""] * 56 + ["Hot"],
        ),
        ('Notes\ntext\nHot\n""\n \nCold\n', "a.csv", ["Hot", "", "Cold"]),
        ('text\tmood\n"' + "and on\n" * 60 + '"\tbad\n', "a.txt", ["and on\n" * 60]),
        ("id,day,paid,said\n1,2024-01-02,true,Hot\n2,2024-01-03,false,5\n", "a.csv", ["Hot", "5"]),
    ],
    ids=["long labels", "late text", "empty cell", "long cell", "dates"],
)
def test_the_text_is_the_named_column_or_the_only_one_that_can_be(texts, content, name, expected):
    assert texts(content, name) == expected


def test_text_formats_are_read_without_pandas(texts, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert texts(CLEAN, "a.csv") == texts(json.dumps(TEXTS), "a.json") == TEXTS
    with pytest.raises(ModuleNotFoundError, match="pandas"):  # which the command line explains
        texts(CLEAN, "a.parquet")
