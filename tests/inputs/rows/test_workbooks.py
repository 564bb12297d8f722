"""Workbooks, and tables that were joined, as people save them."""

import random
import re
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
from openpyxl.xml.constants import SHEET_MAIN_NS

from sentitree.core.errors import InputError
from sentitree.core.settings.data import FileSettings
from sentitree.inputs.rows.labelled import read_training_rows
from sentitree.inputs.rows.reader import RowFile

TEXTS = ["Cold soup", "Kind staff", "Loud room", "Good tea"]
HEADER = ["text", "label"]
ROWS = [[text, label] for text, label in zip(TEXTS, ["bad", "good"] * 2, strict=True)]
ANSWERS = [["answer", "label"], *ROWS]


@pytest.fixture
def workbook(tmp_path):
    def saved(hidden=(), **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return saved


def texts(path, **settings):
    return [row.text for row in RowFile(path, FileSettings(**settings), ())]


@pytest.mark.parametrize(
    "other",
    [[["Author", "Comment"], ["Ann", "Checked"]], [["label", "text"], [1, "bad"], [2, "good"]]],
)
def test_a_usual_name_does_not_make_a_sheet_of_notes_the_data(workbook, other):
    path = workbook(data=ANSWERS, notes=other)
    with pytest.raises(InputError, match=r"any of the sheets 'data', 'notes'.*--column"):
        texts(path)
    assert texts(path, text_column="answer") == TEXTS


@pytest.mark.parametrize("header", [HEADER, ANSWERS[0]])
def test_a_hidden_sheet_is_not_read(workbook, header):
    old = [HEADER, *[["An old row", "bad"]] * 9]
    assert texts(workbook(["old"], old=old, new=[header, *ROWS])) == TEXTS


def test_the_sheets_that_are_left_out_are_named(workbook, capsys):
    assert texts(workbook(about=[["Our survey"]], data=[HEADER, *ROWS])) == TEXTS
    assert "sheet 'data' (not 'about')" in capsys.readouterr().err


def test_a_column_past_the_header_is_a_column(workbook):
    path = workbook(data=[["label", "name"], *([label, "Ann", text] for text, label in ROWS)])
    with pytest.raises(InputError, match="which column holds the text"):
        texts(path)
    assert texts(path, text_column="3") == TEXTS
    assert texts(workbook(data=[HEADER, [*ROWS[0], "check"], HEADER, *ROWS[1:]])) == TEXTS
    titled = [["Our survey"], ["text"], [TEXTS[0], "check"], *([text] for text in TEXTS[1:])]
    assert texts(workbook(data=titled)) == TEXTS


def test_a_date_is_one_class_whether_it_is_stored_or_typed(workbook):
    labels = [date(2024, 1, 2), "2024-01-02", datetime(2024, 1, 2), datetime(2024, 1, 2, 9, 30)]
    path = workbook(data=[HEADER, *zip(TEXTS, labels, strict=True)])
    classes = read_training_rows(path, FileSettings(), None)[1]
    assert classes == ("2024-01-02", "2024-01-02 09:30:00")


def test_an_emoji_that_is_saved_in_halves_is_whole(workbook):
    assert texts(workbook(data=[["text"], ["Nice _xD83D__xDE00_"]])) == ["Nice 😀"]


@pytest.mark.parametrize("columns", [["text"], ["text", "label"]])
@pytest.mark.parametrize("row", [0, 3])
def test_text_that_pandas_wrote_as_a_formula_is_refused(tmp_path, columns, row):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame.loc[row, "text"] = "=D what a tart"
    frame[columns].to_excel(tmp_path / "a.xlsx", index=False, engine="openpyxl")
    with pytest.raises(InputError, match=f"line {row + 2}: the cell is a formula with no saved"):
        texts(tmp_path / "a.xlsx")


@pytest.mark.parametrize("value", ["Warm bread", ""])
def test_a_formula_is_read_as_its_saved_value(workbook, tmp_path, value):
    path = workbook(data=[[*HEADER, "length"], ["=D2", "good", "=LEN(A2)"], *ROWS])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            saved = f'<c r="A2" t="str"><f>D2</f><v>{value}</v></c>'.encode()
            new.writestr(name, re.sub(rb'<c r="A2"><f>.*?</c>', saved, old.read(name)))
    assert texts(tmp_path / "b.xlsx") == [value, *TEXTS]


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_a_repeated_header_is_skipped_in_any_case_and_refused_in_another_order(tmp_path, ending):
    def joined(header):
        frame = pd.DataFrame([*ROWS[:2], header, *ROWS[2:]], columns=HEADER)
        (frame.to_csv if ending == ".csv" else frame.to_excel)(path, index=False)
        return path

    path = tmp_path / f"a{ending}"
    assert texts(joined(["Text", "LABEL "])) == TEXTS
    with pytest.raises(InputError, match="line 4: this repeats the header of line 1 in another"):
        texts(joined(["label", "Text"]))


def test_bytes_in_parquet_are_text_only_if_they_are_utf_8(tmp_path):
    pd.DataFrame({"text": ["café".encode()]}).to_parquet(tmp_path / "a.parquet")
    assert texts(tmp_path / "a.parquet") == ["café"]
    pd.DataFrame({"text": [b"tea", "café".encode("latin-1")]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="row 2: 'text' holds bytes that are not UTF-8"):
        texts(tmp_path / "a.parquet")


def edited(path, edit):
    """A copy of a workbook, with `edit` applied to the XML of each part."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_stem("b"), "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name).decode()))
    return path.with_stem("b")


def with_shared_string(path, text):
    """As Excel saves text: once, in a table. It takes the place of each cell that says SHARED."""
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    part = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    inline, shared = 't="inlineStr"><is><t>SHARED</t></is>', 't="s"><v>0</v>'
    path = edited(path, lambda xml: xml.replace("</Types>", part).replace(inline, shared))
    with zipfile.ZipFile(path, "a") as archive:
        table = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{text}</t></si></sst>'
        archive.writestr("xl/strings.xml", table)
    return path


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ("img_x005F_x1920_y1080", "img_x1920_y1080"),
        ("img_x1920_y1080", "img_x1920_y1080"),
        ("a_x000D_b", "a\rb"),
        ("a_x005F_x000D_b", "a_x000D_b"),
        ("box005F_1", "box005F_1"),
    ],
)
def test_text_is_unescaped_once(workbook, saved, text):
    path = with_shared_string(workbook(data=[["text"], ["SHARED"], [saved]]), saved)
    assert texts(path) == [text, text]


def test_the_limit_counts_a_shared_text_each_time(workbook, monkeypatch):
    path = with_shared_string(workbook(data=[["text"], *[["SHARED"]] * 50]), "tea " * 1000)
    assert len(texts(path)) == 50
    monkeypatch.setattr("sentitree.inputs.rows.formats.binary.MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 100,000 bytes"):
        texts(path)


@pytest.mark.parametrize("seed", range(5))
def test_a_merged_label_is_that_of_each_of_its_rows(tmp_path, seed):
    rng, book, labels = random.Random(seed), openpyxl.Workbook(), []
    sheet = book.active
    sheet.append(["Our survey"])
    sheet.merge_cells("A1:B2")
    sheet["A3"], sheet["B3"] = HEADER
    for _ in range(12):
        first, size, label = len(labels) + 4, rng.randint(1, 4), rng.choice(["bad", "good", ""])
        for line in range(first, first + size):
            sheet[f"A{line}"] = f"Meal {line}"
        sheet[f"B{first}"] = label
        sheet.merge_cells(f"B{first}:B{first + size - 1}")
        labels += [label] * size
    book.save(tmp_path / "a.xlsx")
    rows = RowFile(tmp_path / "a.xlsx", FileSettings(), (), labelled=True)
    assert [row.label for row in rows] == labels


def test_a_merged_range_adds_no_rows(workbook):
    merged = '</sheetData><mergeCells><mergeCell ref="B5:XFD1048576"/></mergeCells>'
    path = edited(workbook(data=[HEADER, *ROWS]), lambda xml: xml.replace("</sheetData>", merged))
    assert texts(path) == TEXTS


def test_ids_and_labels_keep_their_number_formats(workbook):
    path = workbook(data=[["id", *HEADER], [123, TEXTS[0], 1.1], [4, TEXTS[1], 1.1]])
    book = openpyxl.load_workbook(path)
    for cell, code in {"A2": "00000", "A3": "00000", "C3": "0.00"}.items():
        book["data"][cell].number_format = code
    book.save(path)
    rows, classes = read_training_rows(path, FileSettings(), None)
    assert [row.id for row in rows] == ["00123", "00004"] and classes == ("1.1", "1.10")


@pytest.mark.parametrize("cell", ["XFD1048576", "A1048576", "XFD3"])
def test_a_far_cell_is_ignored_if_blank_and_else_refused_by_its_name(tmp_path, cell):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.create_sheet("notes")[cell] = "x"
    book.active[cell] = " "
    book.save(path)
    assert texts(path) == TEXTS
    book.active[cell] = "x"
    book.save(path)
    with pytest.raises(InputError, match=rf"sheet 'Sheet': the cell {cell} \('x'\).*delete it"):
        texts(path)


def test_labels_that_are_formulas_without_values_are_refused_as_such(workbook):
    path = workbook(data=[HEADER, *([text, "=C1"] for text in TEXTS)])
    assert texts(path) == TEXTS
    with pytest.raises(InputError, match="line 2: the cell is a formula with no saved value"):
        read_training_rows(path, FileSettings(), None)


def test_a_row_of_formulas_without_values_is_not_skipped_as_empty(workbook):
    with pytest.raises(InputError, match="line 3: the cell is a formula with no saved value"):
        texts(workbook(data=[HEADER, ROWS[0], ["=A2", "=B2"], *ROWS[1:]]))


def test_strict_open_xml_is_refused_by_its_name(workbook):
    usual, strict = "schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/office"
    with pytest.raises(InputError, match=r"Strict Open XML.*save it as"):
        texts(edited(workbook(data=[HEADER, *ROWS]), lambda xml: xml.replace(usual, strict)))
