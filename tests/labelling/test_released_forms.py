"""Sheets and Label Studio projects that the release made. A translation must not break them."""

import pandas as pd
import pytest
from openpyxl import Workbook

import calibrate
from calibrate.labelling import page
from calibrate.labelling.form import Criterion, make_form
from calibrate.rubrics.rubric import load_rubric

SINGLE = pd.DataFrame({"id": ["a"], "question": "q", "contexts": "c", "answer": "x"})
PAIR = pd.DataFrame({"id": ["a"], "question": "q", "answer_a": "x", "answer_b": "y"})


@pytest.mark.parametrize(
    ("language", "rubric", "scale", "stamp"),
    [
        ("en", "faithfulness", None, "calibrate1_binary_26461750a1f9"),
        ("en", "faithfulness", "1-5", "calibrate1_1-5_54a35894f6c8"),
        ("en", "pairwise", None, "calibrate1_pairwise_704b4ced4b05"),
        ("zh", "faithfulness", None, "calibrate1_binary_a9de67a29413"),
        ("zh", "faithfulness", "1-5", "calibrate1_1-5_88fa25bc96f7"),
        ("zh", "pairwise", None, "calibrate1_pairwise_9f9188311253"),
    ],
)
def test_a_released_project_still_takes_new_items(language, rubric, scale, stamp):
    criterion = Criterion(rubric, load_rubric(rubric, language), scale)
    form = make_form([criterion], PAIR if rubric == "pairwise" else SINGLE)
    assert page.read_stamp(page.label_config(form))[0] == stamp


@pytest.mark.parametrize(
    ("headings", "label"),
    [
        ("label Question Passages Answer rater id", "fail"),
        ("人工标注 问题 段落 回答 标注员 编号", "不通过"),
    ],
)
def test_a_released_sheet_still_imports(headings, label, tmp_path):
    book = Workbook()
    code = "blind1-waw2mg2xtynrulkxwa7mqqj7de"
    for row in (["Is it supported?"], headings.split(), [label, "q", "[1] c", "x", "ann", code]):
        book.active.append(row)
    book.save(tmp_path / "old.xlsx")
    merged = calibrate.labels_import(tmp_path / "old.xlsx", out=tmp_path / "labels.csv")
    assert pd.read_csv(merged.path).to_numpy().tolist() == [["a", "ann", "fail"]]
