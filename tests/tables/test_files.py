"""The same labels in every form in which people save them."""

import json

import openpyxl
import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.data import sources
from calibrate.data.formats import limits, workbooks
from calibrate.data.options import ReadOptions
from calibrate.data.schema.labels import read_labels
from calibrate.data.schema.samples import read_samples

CLEAN = "id,rater,label\n007,张三,pass\nNA,李四,fail\n"
ROWS = [["007", "张三", "pass"], ["NA", "李四", "fail"]]
FRAME = pd.DataFrame(ROWS, columns=["id", "rater", "label"])


@pytest.fixture
def workbook(tmp_path):
    def save(edit=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Label, second round,\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        " ID ,Rater,LABEL\n 007 ,张三, Pass\nNA,李四,FAIL ",
        "编号,标注员,人工标注\n007,张三,通过\nNA,李四,不通过\n",
        "id,rater,label\n007,张三,pass\nid,rater,label\nNA,李四,fail\n",
    ],
    ids=range(11),
)
def test_a_csv_file_reads_the_same_however_it_was_saved(saved, text, encoding):
    labels = read_labels(saved(text, "labels.txt", encoding))
    assert (labels.table.to_numpy().tolist(), labels.warnings) == (ROWS, ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[
            ("labels.json", FRAME.to_json(orient=orient))
            for orient in ("records", "columns", "split", "table")
        ],
        ("labels.json", json.dumps(FRAME.to_dict("list"))),
        ("labels.json", FRAME.to_json(orient="records", lines=True)),
        ("labels.jsonl", FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n")),
        ("labels.jsonl", FRAME.to_json(orient="records", indent=1)),
    ],
    ids=range(8),
)
def test_json_reads_the_same_in_each_shape(saved, name, text):
    assert read_labels(saved(text, name)).table.to_numpy().tolist() == ROWS


def test_a_long_numeric_id_keeps_its_digits(saved):
    path = saved('{"id": 12345678901234567891, "n": 1}\n{"id": 2.0, "n": null}', "samples.jsonl")
    assert read_samples(path)["id"].tolist() == ["12345678901234567891", "2"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'id,answer\n1,"Hi\n2,two\n3,"x"\n', "row 2: a cell opens with a double quote"),
        ("a.csv", "id,answer\n1,ok\n\n2,yes, it is\n", "row 4: more cells than the header"),
        ("a.csv", "id,answer,answer\n1,a,b\n", "two columns are named 'answer'"),
        ("a.csv", "id,response,actual_output\n1,a,b\n", "could each be 'answer'"),
        ("a.csv", "id,answer\n", "no rows"),
        ("a.csv", "", "is it empty"),
        ("a.csv", "i\0d\0,\0a\0\n\0001\0,\0b\0", "utf-16-le"),
        ("a.csv", "id" + "".join(f",c{n}" for n in range(2000)), "limit of 2,000 columns"),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2', "line 3: not valid JSON"),
        ("a.jsonl", '{"id": 1, "id": 2}', "line 1: the key 'id' is given twice"),
        ("a.jsonl", '{"id": 1}\n7', "line 2: expected an object"),
        ("a.jsonl", '{"id": ' + "[" * 60 + "]" * 60 + "}", "50 levels of nesting"),
        ("a.json", "[" * 100_000, "50 levels of nesting"),
        ("a.json", '{"a": 1}', "expected one list of objects"),
        ("a.xlsx", "id,answer", "not a readable xlsx"),
        ("a.parquet", "id,answer", "not a readable Parquet"),
        ("a.xls", "id,answer", "Save it as"),
    ],
    ids=range(17),
)
def test_a_broken_file_is_refused_with_its_cause(saved, name, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_samples(saved(text, name))
    assert name in str(refusal.value)


def test_an_absent_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        read_samples(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_samples(tmp_path)


@pytest.mark.parametrize(
    ("module", "limit"), [(sources, "MAX_FILE_BYTES"), (limits, "MAX_LINE_CHARACTERS")]
)
def test_text_past_a_size_limit_is_refused(saved, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(InputError, match="over the limit of 10 "):
        read_labels(saved(CLEAN))


def test_a_workbook_is_measured_unpacked(workbook, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 50_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_samples(workbook(one=[["id"], *[["x" * 30_000 + str(n)] for n in range(3)]]))


def test_a_row_that_ends_early_is_reported(saved):
    labels = read_labels(saved(CLEAN + "x,Ann\n"))
    assert "fewer cells than the header, first row 4" in labels.warnings[0]


def test_a_workbook_gives_its_one_table(workbook):
    table = [["Labels"], [], [None, "id", "rater", "label"], *[[None, *row] for row in ROWS]]
    labels = read_labels(workbook(help=[["Fill in each row."]], work=table))
    assert labels.table.to_numpy().tolist() == ROWS


def test_among_several_tables_a_sheet_must_be_named(workbook):
    path = workbook(May=[["id", "label"], [1, True]], June=[["id", "label"], [2.0, False]])
    with pytest.raises(InputError, match="'May', 'June' each hold a table"):
        read_labels(path)
    labels = read_labels(path, options=ReadOptions(sheet="june"))
    assert labels.table.to_numpy().tolist() == [["2", "human", "fail"]]
    with pytest.raises(InputError, match="Did you mean 'June'"):
        read_labels(path, options=ReadOptions(sheet="Jume"))


def test_a_sheet_named_after_the_table_is_chosen(workbook):
    path = workbook(Samples=[["id", "answer"], [1, "x"]], Labels=[["id", "label"], [1, "no"]])
    assert read_samples(path)["answer"].tolist() == ["x"]
    assert read_labels(path).table["label"].tolist() == ["fail"]


def test_cells_are_read_as_the_sheet_shows_them(workbook):
    def edit(sheet):
        sheet.merge_cells("B2:B3")
        sheet["A2"].number_format = "000"

    samples = read_samples(workbook(edit, one=[["id", "group"], [7, "g"], [8, None]]))
    assert samples.to_numpy().tolist() == [["007", "g"], ["8", "g"]]


def test_a_formula_without_a_value_is_not_taken_for_a_blank(workbook):
    with pytest.raises(InputError, match="cell B2 has never been calculated"):
        read_labels(workbook(one=[["id", "label"], [1, '=IF(1,"pass")']]))
