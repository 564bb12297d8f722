"""What pandas, Arrow and annotation tools export, and labels that are no single class."""

import json
import random
import tracemalloc

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sentitree.core.errors import InputError
from sentitree.core.settings.data import FileSettings
from sentitree.inputs.files import read_bytes
from sentitree.inputs.rows.labelled import read_training_rows
from sentitree.inputs.rows.reader import RowFile

TEXTS = ["Cold soup", "Kind staff", "Loud room"]
NAMES = ["food", "price", "kind staff"]


def read(path):
    return list(RowFile(path, FileSettings(), ()))


@pytest.fixture(params=[".csv", ".jsonl", ".parquet"])
def training(request, tmp_path):
    def labels_read(labels, name="label", classes=None):
        frame = pd.DataFrame({"text": [f"Meal {n}" for n in range(len(labels))], name: labels})
        path = tmp_path / f"a{request.param}"
        if request.param == ".jsonl":
            frame.to_json(path, orient="records", lines=True)
        else:
            (frame.to_csv if request.param == ".csv" else frame.to_parquet)(path, index=False)
        return [row.label for row in read_training_rows(path, FileSettings(), classes)[0]]

    return labels_read


def test_a_list_of_one_label_is_that_label(training):
    assert training([["bad"], [], ["it's, ok"], ["café"]]) == ["bad", "it's, ok", "café"]
    assert training([[0], [1], []]) == ["0", "1"]


@pytest.mark.parametrize("kind", [float, bool, int])
def test_the_class_at_1_is_the_label(training, kind):
    cats = [{name: kind(name == own) for name in NAMES} for own in [*NAMES, None]]
    assert training(cats, "cats") == NAMES


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([["a"], ["b", "a"]], r"[23]: the row has 2 labels \('b', 'a'\)"),
        (["['a']", "['b' 'a']"], "the row has 2 labels"),
        (["{'a'}", "{'b', 'a'}"], "the row has 2 labels"),
        ([{"a": 1, "b": 0}, {"a": 1, "b": 1}], "the row has 2 labels"),
        ([[[0, 4]], [[1, 2]]], "is no label, list of one label"),
        ([{"name": "a"}, {"name": "b"}], "is no label, list of one label"),
        (["food|price", "price|food", "tea"], r"'price\|food' looks like 2 labels"),
        (["food", "tea", "food;price"], "looks like 2 labels"),
        (["[food]", "[tea]", "[food, tea]"], "looks like 2 labels"),
        (["1", "2", "1,2"], "looks like 2 labels"),
        ([n / 10 for n in range(8, 52)] * 3, "44 different numbers from 0.8 to 5.1"),
        ([f"{n // 10},{n % 10}" for n in range(8, 52)] + ["unrated"], "measurement"),
    ],
)
def test_labels_that_are_not_one_class_are_refused(training, labels, message):
    with pytest.raises(InputError, match=message):
        training(labels)


def test_joined_labels_are_refused_whatever_joins_them(training):
    rng = random.Random(1)
    for mark in ["|", " | ", ";", ", ", "#", "/", "+", " & ", " and "]:
        joined = mark.join(rng.sample(NAMES, rng.randint(2, 3)))
        with pytest.raises(InputError, match=r"looks like \d labels.*--classes"):
            training(labels := rng.sample([*NAMES, joined], 4))
        assert training(labels, classes=labels) == labels


@pytest.mark.parametrize(
    "labels",
    [
        ["R&D", "Sales", "Q&A"],
        ["good", "very good", "not good"],
        ["C", "C#", "C++"],
        ["food#quality", "food#price", "drinks#price"],
        ["1", "1,5", "5"],
        ["1/5", "2/5", "5/5"],
        ["[none]", "[1-3]", "{x}"],
    ],
)
def test_a_name_whose_parts_are_no_classes_is_a_class(training, labels):
    assert training(labels) == labels


@pytest.mark.parametrize("name", ["text", "said"])
@pytest.mark.parametrize("options", [{}, {"indent": 2}, {"orient": "index"}])
@pytest.mark.parametrize("index", [[0, 1, 2], [7, 3, 12]])
def test_pandas_json_is_read_by_columns_or_by_index(tmp_path, name, options, index):
    pd.DataFrame({name: TEXTS, "label": [1, 0, 1]}, index).to_json(tmp_path / "a.json", **options)
    rows = read(tmp_path / "a.json")
    assert [row.text for row in rows] == TEXTS
    assert index == [0, 1, 2] or [int(row.cells[0]) for row in rows] == index


@pytest.mark.parametrize("header", ["text", "id,text"])
def test_a_nul_byte_stays_in_its_cell(tmp_path, header):
    start = "1," if "," in header else ""
    (tmp_path / "a.csv").write_text(f"{header}\n{start}Hot\0tea\n{start}Cold\0\0\n")
    assert [row.text for row in read(tmp_path / "a.csv")] == ["Hot\0tea", "Cold\0\0"]


def test_a_second_column_of_prose_is_named(tmp_path, capsys):
    others = {"hypothesis": "A man makes music.", "by": "Ann Lee", "day": "2024-01-02 09:30"}
    rows = [{"text": text} | others | {"label": "not at all"} for text in TEXTS]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    read(tmp_path / "a.json")
    assert "the text in `hypothesis` is not read, only that in `text`" in capsys.readouterr().err


def test_parquets_values_come_back_as_pandas_shows_them(tmp_path):
    columns = {
        "text": TEXTS[:2],
        "month": pd.PeriodIndex(["2024-01", None], freq="M"),
        "age": pd.IntervalIndex.from_breaks([0, 5, 10]),
        "count": pd.array([2**60 + 1, None], "Int64"),
        "stars": pd.Categorical([5, 1]),
        "city": pd.Categorical(["Oslo", None]),
        "share": pd.array([0.1, None], "float32"),
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    assert [row.cells[1:] for row in read(tmp_path / "a.parquet")] == [
        ["2024-01", "(0, 5]", str(2**60 + 1), "5", "Oslo", "0.1"],
        ["", "(5, 10]", "", "1", "", ""],
    ]


@pytest.mark.parametrize("form", ["dictionary", "categorical", "list", "prefixes", "compressed"])
def test_the_limit_holds_for_what_parquet_unpacks_to(tmp_path, monkeypatch, form):
    long, path = ["tea " * 250] * 1000, tmp_path / "a.parquet"
    other = {"categorical": pa.array(long).dictionary_encode(), "list": [[own] for own in long]}
    options = {"use_dictionary": form not in ("prefixes", "compressed")}
    if form == "prefixes":
        options["column_encoding"] = "DELTA_BYTE_ARRAY"
    table = pa.table({"text": ["Tea"] * 1000, "other": other.get(form, long)})
    pq.write_table(table, path, compression="zstd", **options)
    assert path.stat().st_size < 10_000 and len(read(path)) == 1000
    monkeypatch.setattr("sentitree.inputs.rows.formats.binary.MAX_UNPACKED_BYTES", 500_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 500,000 bytes"):
        read(path)


def test_a_small_file_does_not_reserve_the_memory_of_the_largest(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"a small file")
    tracemalloc.start()
    try:
        assert read_bytes(tmp_path / "a.xlsx") == b"a small file"
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
