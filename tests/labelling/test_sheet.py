from collections import Counter

import pandas as pd
import pytest
from openpyxl import load_workbook

import calibrate
from tests.labelling.tasks import TASKS, Task, labels_by_rater

BINARY, _, PAIRWISE = TASKS


def item_rows(book):
    return list(book.worksheets[1].iter_rows(min_row=3))


def fill(path, answer):
    book = load_workbook(path)
    for cells in item_rows(book):
        cells[0].value = answer(" ".join(str(cell.value) for cell in cells[1:]))
    book.save(path)


@pytest.fixture
def sheet(cli, tmp_path):
    def write(task, *options, name="sheet.xlsx"):
        outcome = cli(
            "labels",
            "sheet",
            task.write(tmp_path),
            *task.options,
            *options,
            "--out",
            tmp_path / name,
        )
        assert outcome.status == 0, outcome.err
        return tmp_path / name

    return write


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_a_blind_sheet_goes_out_and_its_labels_come_back(task, language, sheet, cli, tmp_path):
    sheet(task, "--language", language, "--rater", "Ann", "--rater", "小博")
    files = [tmp_path / "sheet-Ann.xlsx", tmp_path / "sheet-小博.xlsx"]
    shown = [str(cell.value) for row in item_rows(load_workbook(files[0])) for cell in row]
    assert not any("secret" in text or text in task.right_labels for text in shown)
    for file in files:
        fill(file, task.label_for)

    assert cli("labels", "import", *files, "--out", tmp_path / "labels.csv").status == 0

    assert labels_by_rater(tmp_path / "labels.csv") == dict.fromkeys(
        ["Ann", "小博"], task.right_labels
    )


def test_half_of_the_pairs_are_reversed_and_a_tie_is_kept(sheet, cli, tmp_path):
    for answer, expected in (("a", ["a"] * 6 + ["b"] * 6), ("tie", ["tie"] * 12)):
        fill(sheet(PAIRWISE, name=f"{answer}.xlsx"), lambda _, answer=answer: answer)
        out = tmp_path / f"{answer}.csv"
        cli("labels", "import", tmp_path / f"{answer}.xlsx", "--out", out, "--rater", "Ann")
        assert sorted(labels_by_rater(out)["Ann"].values()) == expected


def test_a_filled_sheet_is_a_labels_table_as_it_stands(sheet, cli, tmp_path):
    unlabelled = [{**row, "said": row["label"], "label": None} for row in BINARY.rows]
    task = Task("binary", unlabelled, BINARY.options)
    fill(sheet(task), task.label_for)
    options = ["--labels", tmp_path / "sheet.xlsx", "--judge", "said", "--out", tmp_path / "out"]
    assert "100.0%" in cli("certify", tmp_path / "binary.jsonl", *options).out


def test_sample_text_never_becomes_a_formula(sheet):
    rows = [row | {"answer": '=HYPERLINK("x")'} for row in BINARY.rows]
    book = load_workbook(sheet(Task("binary", rows, BINARY.options)))
    cells = [cell for row in item_rows(book) for cell in row if "HYPERLINK" in str(cell.value)]
    assert {(cell.value, cell.data_type) for cell in cells} == {('=HYPERLINK("x")', "s")}


def test_a_sheet_that_may_hold_labels_is_never_overwritten(sheet, cli, tmp_path):
    before = sheet(BINARY).read_bytes()
    outcome = cli(
        "labels",
        "sheet",
        tmp_path / "binary.jsonl",
        *BINARY.options,
        "--out",
        tmp_path / "sheet.xlsx",
    )
    assert (outcome.status, (tmp_path / "sheet.xlsx").read_bytes()) == (2, before)


def test_importing_loses_no_label_on_disk(sheet, cli, tmp_path):
    out = tmp_path / "labels.csv"
    out.write_text("id,rater,label,note\ns0,Ann,fail,sure\nother,Bo,pass,\n", encoding="utf-8")
    fill(sheet(BINARY), BINARY.label_for)
    command = ["labels", "import", tmp_path / "sheet.xlsx", "--out", out, "--rater", "Ann"]

    assert "--update" in cli(*command).said
    kept = out.read_bytes()
    assert labels_by_rater(out) == {
        "Ann": BINARY.right_labels | {"s0": "fail"},
        "Bo": {"other": "pass"},
    }
    assert b"sure" in kept
    cli(*command)
    assert out.read_bytes() == kept

    cli(*command, "--update")
    assert labels_by_rater(out)["Ann"] == BINARY.right_labels
    assert [path.read_bytes() for path in tmp_path.glob("labels.before-*")] == [kept]


def test_raters_share_some_items_and_divide_the_rest(sheet, cli, tmp_path):
    sheet(BINARY, "--rater", "a", "--rater", "b", "--rater", "c", "--overlap", 2)
    files = sorted(tmp_path.glob("sheet-*.xlsx"))
    for file in files:
        fill(file, BINARY.label_for)
    cli("labels", "import", *files, "--out", tmp_path / "labels.csv")
    shares = labels_by_rater(tmp_path / "labels.csv").values()
    assert sorted(map(len, shares)) == [5, 5, 6]
    assert (
        sorted(Counter(item for share in shares for item in share).values()) == [1] * 10 + [3] * 2
    )


@pytest.mark.parametrize(
    ("raters", "overlap", "problem"),
    [("a", 2, "two or more"), ("ab", -1, "cannot be -1"), ("abcd", 0, "3 items")],
)
def test_work_that_cannot_be_divided_is_bad_input(raters, overlap, problem, tmp_path):
    samples, out = pd.DataFrame(BINARY.rows[:3]), tmp_path / "sheet.xlsx"
    with pytest.raises(calibrate.InputError, match=problem):
        calibrate.labels_sheet(samples, "faithfulness", out=out, raters=[*raters], overlap=overlap)
    assert not list(tmp_path.iterdir())
