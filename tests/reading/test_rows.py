import csv
import gzip
import io
import random

import pytest

from sentitree.errors import InputError
from sentitree.reading.reader import RowFile
from sentitree.settings.data import FileSettings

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
        f'id,kind,post\na,review,{TEXTS[0]}\nb,text,"{TEXTS[1]}"\nc,review,NA\n',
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


def test_a_column_is_named_where_several_hold_prose(texts):
    content = "title,body\nA very fine film,I liked it a lot\n"
    with pytest.raises(InputError, match=r"line 1: .*'title', 'body'.*--column"):
        texts(content)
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
        ("text,text\na,b\n", "a.csv", "line 1: the file has several columns"),
        ("(2 (2 a) (2 b))\n(2 (2 a) (2 b)\n", "a.txt", "line 2: the tree ends with 1 bracket"),
        ("", "a.csv", "line 1: the file is empty"),
    ],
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


def test_a_quotation_over_several_tsv_rows_does_not_merge_them(texts):
    rows = ['"Great film', "bad film", 'or so they say"']
    assert texts("text\tlabel\n" + "".join(f"{row}\t1\n" for row in rows)) == rows
    assert texts('label\ttext\n1\t"two\nlines"\n0\tone\n') == ["two\nlines", "one"]
