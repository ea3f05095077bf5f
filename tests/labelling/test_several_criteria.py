"""Raters answer several criteria at once, and each gets its own labels."""

import json
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest
from openpyxl import load_workbook

import calibrate
from calibrate import InputError
from calibrate.data.schema.samples import read_samples
from calibrate.labelling import page
from calibrate.labelling.blind import blind_items
from calibrate.labelling.form import Criterion, make_form
from calibrate.rubrics.rubric import load_rubric
from calibrate.study.load import load_study
from tests.labelling.tasks import TASKS
from tests.labelling.test_sheet import fill, item_rows

BINARY, GRADED, PAIRS = TASKS
SAMPLES = pd.DataFrame(BINARY.rows).drop(columns=["label", "verdict"])
RIGHT = {"faithful": BINARY.right_labels, "切题": GRADED.right_labels}
QUEUE = "planned-0123456789"
STUDY = """
samples: samples.jsonl
labels: labels.csv
criteria:
  faithful: {rubric: faithfulness}
  切题: {rubric: answer-relevance, scale: 1-4, pass_at: 3}
judges: [{name: overlap, model: builtin/word-overlap}]
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAMPLES.to_json("samples.jsonl", orient="records", lines=True)
    Path("study.yaml").write_text(STUDY, encoding="utf-8")


def answer(path, tasks=(BINARY, GRADED), **edits):
    """Answer rightly. `edits` holds other cells for the first row, as `B=None`."""
    book = load_workbook(path)
    for cells in item_rows(book):
        shown = " ".join(str(cell.value) for cell in cells[len(tasks) :])
        for cell, task in zip(cells, tasks, strict=False):
            cell.value = task.label_for(shown)
    for column, value in edits.items():
        book.worksheets[1][f"{column}3"] = value
    book.save(path)
    return path


def sheet(name="sheet.xlsx", samples=SAMPLES, rater="ann", **edits):
    [path] = calibrate.labels_sheet(samples, study="study.yaml", out=name, raters=rater).paths
    return answer(path, **edits)


def stored(path="labels.csv"):
    return pd.read_csv(path, dtype=str, encoding="utf-8-sig")


def by_criterion(path="labels.csv"):
    groups = stored(path).groupby("criterion")
    return {name: dict(zip(rows["id"], rows["label"], strict=True)) for name, rows in groups}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_one_sheet_gives_each_criterion_its_labels_and_comments(language, cli):
    made = cli(
        *f"labels sheet samples.jsonl --study study.yaml --language {language}".split(),
        "--out",
        "s.xlsx",
    )
    assert "faithful (binary), 切题 (1-4)" in made.out.replace("、", ", ")
    book = load_workbook("s.xlsx")
    assert len(item_rows(book)) == 12
    assert [
        menu.formula1.count(",") for menu in book.worksheets[1].data_validations.dataValidation
    ] == [1, 3]
    guide = [cell.value for cell in book.worksheets[0]["A"]]
    for name in ("faithfulness", "answer-relevance"):
        assert load_rubric(name, language).guidance in guide
    answer("s.xlsx", F="no source", G="太长")

    imported = cli(*made.out.splitlines()[-1].split("calibrate ")[1].split())

    assert "calibrate run" in imported.out.splitlines()[-1]
    assert by_criterion() == RIGHT
    comments = stored().dropna(subset="comment")
    assert comments[["criterion", "comment"]].to_numpy().tolist() == [
        ["faithful", "no source"],
        ["切题", "太长"],
    ]
    for name, right in RIGHT.items():
        labels = load_study("study.yaml", criterion=name).dataset.labels
        assert dict(zip(labels["id"], labels["label"], strict=True)) == right


def test_rubrics_name_their_criteria_and_scales(cli):
    asked = "--rubric faithfulness --rubric answer-relevance --scale answer-relevance=1-4"
    cli("labels", "sheet", "samples.jsonl", *asked.split(), "--out", "s.xlsx")
    cli("labels", "import", answer("s.xlsx"), "--out", "first.csv")
    named = {"faithfulness": RIGHT["faithful"], "answer-relevance": RIGHT["切题"]}
    assert by_criterion("first.csv") == named
    assert "--scale answer-relevance=" in cli("labels", "import", "first.csv", "--out", "b.csv").err
    cli("labels", "import", "first.csv", *asked.split()[-2:], "--out", "labels.csv")
    assert by_criterion() == named
    assert len(load_study("study.yaml", criterion="切题").dataset.labels) == 12


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "either --rubric"),
        ("--rubric faithfulness --study study.yaml", "either --rubric"),
        ("--rubric faithfulness --scale 1-5 --scale 1-4", "--scale takes one value"),
        ("--rubric faithfulness --scale faithful=1-5", "Did you mean 'faithfulness'"),
        ("--study study.yaml --criterion tone", "no criterion 'tone'"),
        ("--rubric faithfulness --rubric answer-correctness", "reference"),
    ],
)
def test_what_cannot_be_asked_is_bad_input(typed, said, cli):
    outcome = cli("labels", "sheet", "samples.jsonl", *typed.split(), "--out", "s.xlsx")
    assert (outcome.status, said in outcome.err, Path("s.xlsx").exists()) == (2, True, False)


def test_a_partly_answered_row_is_drawn_again_and_its_other_label_stands():
    merged = calibrate.labels_import(sheet(B=None, G="unsure"), out="labels.csv")
    assert merged.criteria == {"faithful": 12, "切题": 11}
    assert "1 comment under 'comment: 切题' has no label" in merged.warnings[0]
    [missing] = RIGHT["切题"].keys() - by_criterion()["切题"].keys()
    options = {"labels": "labels.csv", "scale": {"切题": "1-4"}}
    assert calibrate.labels_next(SAMPLES, **options).samples["id"].tolist() == [missing]
    with pytest.raises(InputError, match="no unlabelled item left"):
        calibrate.labels_next(SAMPLES, criteria="faithful", **options)

    merged = calibrate.labels_import(sheet("again.xlsx"), out="labels.csv")
    assert (merged.added, merged.known, merged.earlier_copy, by_criterion()) == (1, 23, None, RIGHT)


def test_an_update_touches_only_the_criterion_that_changed():
    path = sheet()
    calibrate.labels_import(path, out="labels.csv")
    answer(path, B="2")
    kept = calibrate.labels_import(path, out="labels.csv")
    assert (kept.differing["criterion"].tolist(), by_criterion()) == (["切题"], RIGHT)
    calibrate.labels_import(path, out="labels.csv", update=True)
    changed = RIGHT["切题"] | {kept.differing["id"][0]: "2"}
    assert (len(stored()), by_criterion()) == (24, RIGHT | {"切题": changed})


def test_a_skip_and_the_marks_of_queue_and_dev_are_kept_for_each_criterion():
    calibrate.labels_import(sheet(samples=SAMPLES.assign(queue=QUEUE), A="skip"), out="labels.csv")
    assert set(stored()["queue"]) == {QUEUE}
    assert stored().query("label == 'skip'")["criterion"].tolist() == ["faithful"]
    calibrate.labels_import(sheet("dev.xlsx", SAMPLES.assign(split="dev")), out="dev.csv")
    assert stored("dev.csv")["split"].tolist() == ["dev"] * 24


def test_raters_share_the_same_items_on_every_criterion():
    written = calibrate.labels_sheet(
        SAMPLES, study="study.yaml", out="s.xlsx", raters=["a", "b"], overlap=4
    )
    calibrate.labels_import([answer(path) for path in written.paths], out="labels.csv")
    raters = stored().groupby(["id", "criterion"]).size().unstack()
    assert raters["faithful"].equals(raters["切题"])
    assert sorted(raters["faithful"]) == [1] * 8 + [2] * 4


def test_a_third_rater_settles_what_two_split_on(cli):
    calibrate.labels_import([sheet(), sheet(rater="bo", A="skip")], out="labels.csv")
    rows = stored()
    slip = (rows["rater"] == "bo") & (rows["id"] == "s0") & (rows["criterion"] == "切题")
    rows.assign(label=rows["label"].mask(slip, "2")).to_csv("labels.csv", index=False)

    outcome = cli("labels", "review", "--study", "study.yaml", "--out", "again.jsonl")

    assert "faithful: Raters split on 0 items." in outcome.out
    assert "[切题] Raters split:\n  s0  ann: 4, bo: 2" in outcome.out
    cli(
        *outcome.out.splitlines()[-1].split("calibrate ")[1].split(" (or")[0].split(),
        "--rater",
        "cy",
    )
    assert calibrate.labels_import(answer("again-cy.xlsx"), out="labels.csv").added == 2


def test_a_label_is_tied_only_to_the_texts_of_its_own_criterion():
    Path("study.yaml").write_text(STUDY.replace("labels.csv", "sheet-ann.xlsx"), encoding="utf-8")
    sheet()
    SAMPLES.assign(contexts="Other.").to_json("samples.jsonl", orient="records", lines=True)
    assert len(load_study("study.yaml", criterion="切题").dataset.labels) == 12
    with pytest.raises(InputError, match="given on other text"):
        load_study("study.yaml", criterion="faithful")
    with pytest.raises(InputError, match="answered several criteria"):
        calibrate.certify(SAMPLES, "sheet-ann.xlsx", SAMPLES[["id"]].assign(verdict="pass"))


def test_pairs_are_mapped_back_on_every_criterion():
    pairs = pd.DataFrame(PAIRS.rows).drop(columns="label")
    calibrate.labels_sheet(pairs, ["pairwise", "answer-relevance"], out="s.xlsx")
    calibrate.labels_import(answer("s.xlsx", (PAIRS, PAIRS)), out="labels.csv")
    assert list(by_criterion().values()) == [PAIRS.right_labels] * 2


def test_labels_that_name_no_criterion_are_never_guessed_at():
    older = pd.DataFrame({"id": ["s0"], "rater": "old", "label": "fail"})
    older.to_csv("older.csv", index=False)
    with pytest.raises(InputError, match="row 2: this label does not say which"):
        calibrate.labels_import(path := sheet(), out="older.csv")
    calibrate.labels_import(path, out="labels.csv")
    with pytest.raises(InputError, match="--criterion NAME"):
        calibrate.labels_import(older, out="labels.csv")
    merged = calibrate.labels_import(older, out="labels.csv", criterion="faithful")
    assert merged.criteria == {"faithful": 13, "切题": 12}


def test_a_criterion_can_be_labelled_later():
    for name, task in zip(RIGHT, (BINARY, GRADED), strict=True):
        calibrate.labels_sheet(SAMPLES, study="study.yaml", criteria=name, out=f"{name}.xlsx")
        fill(f"{name}.xlsx", task.label_for)
        merged = calibrate.labels_import(f"{name}.xlsx", out="labels.csv")
    assert by_criterion() == RIGHT
    assert "now holds labels for several criteria" in merged.warnings[0]


@pytest.mark.parametrize(
    ("cell", "value", "said"),
    [
        ("A2", "mine", "Head that column 'label: faithful'"),
        ("J3", "s0", "row 3: the code"),
        ("B3", "pass", "'pass' is not a label"),
    ],
)
def test_a_damaged_sheet_says_where(cell, value, said):
    book = load_workbook(path := sheet())
    book.worksheets[1][cell] = value
    book.save(path)
    with pytest.raises(InputError, match=said):
        calibrate.labels_import(path, out="labels.csv")
    assert not Path("labels.csv").exists()


@pytest.mark.parametrize("export", ["full.json", "min.json", "flat.csv"])
@pytest.mark.parametrize("queue", [None, QUEUE])
def test_an_export_of_a_page_of_several_questions(export, queue):
    samples = read_samples(SAMPLES.assign(queue=queue))
    criteria = [
        Criterion("faithful", load_rubric("faithfulness")),
        Criterion("切题", load_rubric("answer-relevance"), "1-4"),
    ]
    form = make_form(criteria, samples)
    controls = [each.get("name") for each in fromstring(page.label_config(form)).iter("Choices")]
    keys = [each.get("hotkey") for each in fromstring(page.label_config(form)).iter("Choice")]
    assert keys == [*"qwetasdf"]  # A digit would be taken for a grade.
    tasks, flat = [], []
    for number, item in enumerate(blind_items(form, samples)):
        data = page.task_data(form, item)
        given = {
            control: RIGHT[name][item.id] for control, name in zip(controls, RIGHT, strict=True)
        }
        given |= {"s0": {"verdict_1": "skip"}, "s1": {"verdict_2": None}}.get(item.id, {})
        result = [
            {"from_name": name, "value": {"choices": [label]}}
            for name, label in given.items()
            if label
        ]
        result.append({"from_name": "comment_2", "value": {"text": [item.id]}})
        tasks.append(
            {"id": number, "data": data, "annotations": [{"completed_by": 1, "result": result}]}
        )
        flat.append(
            data
            | given
            | {"id": number, "annotator": 1, "annotation_id": number, "comment_2": item.id}
        )
    Path("full.json").write_text(json.dumps(tasks), encoding="utf-8")
    Path("min.json").write_text(json.dumps(flat), encoding="utf-8")
    pd.DataFrame(flat).to_csv("flat.csv", index=False)

    calibrate.labels_import(export, out="labels.csv")

    expected = {name: dict(right) for name, right in RIGHT.items()}
    del expected["faithful"]["s0"], expected["切题"]["s1"]
    expected["faithful"] |= {"s0": "skip"} if queue else {}
    assert by_criterion() == expected
    commented = stored().dropna(subset="comment")
    assert (commented["comment"] == commented["id"]).sum() == 11
    assert (set(commented["criterion"]), stored()["judged"].isna().sum()) == ({"切题"}, 0)


def test_a_wrong_grade_on_our_sheet_is_not_blamed_on_the_scale():
    with pytest.raises(calibrate.InputError, match="'about 4' is not a label") as raised:
        calibrate.labels_import(sheet(B="about 4"), out="labels.csv")
    assert "--scale" not in str(raised.value)
