import csv
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.core.errors import InputError
from calibrate.data.formats.write import append_csv, write_table, write_verdicts
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.samples import read_samples
from calibrate.data.schema.verdicts import read_verdicts

SUFFIXES = ["csv", "xlsx", "jsonl", "parquet"]
AWKWARD = [
    *["=1+1", "+86 10", "- a list", "@name", "\t=1", " =1", "'=1", "''-1", "'tis", "-1", "＝1"],
    *[
        "a;=1",
        'say "x", y',
        "line\r\nbreak\rand\n",
        " spaced ",
        "\x1b[0m\x00",
        "_x000D_",
        "_x005F_",
    ],
    *["007", "1e5", "NA", "#N/A", "退货😀", "x\u2028y"],
]


def read_back(texts, path):
    ids = [f"={number}" for number in range(len(texts))]
    write_table(pd.DataFrame({"id": ids, "answer": texts, "contexts": [[t] for t in texts]}), path)
    samples = read_samples(path)
    assert samples["id"].tolist() == ids
    assert samples["contexts"].tolist() == [[text] for text in texts]
    return samples["answer"].tolist()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_text_reads_back_unchanged(tmp_path, suffix):
    assert read_back(AWKWARD, tmp_path / f"table.{suffix}") == AWKWARD


@settings(max_examples=40)
@given(st.lists(st.text("'=-\",;\t\r\n _x0D1是é").filter(str.strip), min_size=1, max_size=8))
def test_any_text_reads_back_unchanged(tmp_path_factory, texts):
    for suffix in ("csv", "xlsx"):
        assert read_back(texts, tmp_path_factory.getbasetemp() / f"any.{suffix}") == texts


def test_text_never_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=header": AWKWARD})
    write_table(frame, tmp_path / "table.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "table.xlsx").active
    assert {cell.data_type for (cell,) in sheet.iter_rows()} == {"s"}
    write_table(frame, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [cell for (cell,) in csv.reader(file) if cell.lstrip()[0] in "=+-@"] == ["-1"]


def test_plain_values_are_written_plainly(tmp_path):
    write_table(pd.DataFrame({"id": ["007"], "label": ["pass"], "x": [-0.25]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"id,label,x\n007,pass,-0.25\n"


def test_a_csv_file_is_marked_for_excel_once_it_holds_chinese(tmp_path):
    for text in ("plain", "是", "否"):
        append_csv(pd.DataFrame({"note": [text]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == "note\nplain\n是\n否\n".encode("utf-8-sig")


def test_a_cell_too_long_for_excel_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(InputError, match="row 2: a cell of 40,000 characters"):
        write_table(pd.DataFrame({"answer": ["x" * 40_000]}), tmp_path / "a.xlsx")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_verdicts_on_mixed_scales_read_back_the_same(saved, tmp_path, suffix):
    dataset = read_dataset(saved("id,label\n1,pass\n2,fail\n"))
    text = """id,judge,verdict,score,scale,pass_at,score_threshold,family,rubric,explanation,probe
1,graded,1,,1-5,4,,gpt,strict,=漏了,
2,graded,9,,1-5,4,,gpt,strict,,
1,graded,5,,1-5,4,,gpt,strict,,padding
1,nli,,0.123456789012345,,,0.7,,,,
"""
    verdicts = read_verdicts(saved(text, "recorded.csv"), dataset)
    judges = (replace(verdicts.judges[0], own_names=("ours, v2",)), verdicts.judges[1])
    write_verdicts(replace(verdicts, judges=judges), tmp_path / f"verdicts.{suffix}")
    again = read_verdicts(tmp_path / f"verdicts.{suffix}", dataset)
    assert again.judges == judges
    pd.testing.assert_frame_equal(again.table, verdicts.table, check_exact=True)


def test_optional_columns_that_are_empty_are_left_out(saved, tmp_path):
    dataset = read_dataset(saved("id,label\n1,pass\n"))
    write_verdicts(
        read_verdicts(saved("id,verdict\n1,yes\n", "j.csv"), dataset), tmp_path / "v.csv"
    )
    assert (tmp_path / "v.csv").read_text() == (
        "id,judge,order,repeat,verdict,scale\n1,j,ab,0,pass,binary\n"
    )
