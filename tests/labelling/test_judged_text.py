"""Labels know which question they answer, and which text they judged."""

import json
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import calibrate
from calibrate import InputError
from calibrate.core.records import Dataset, JudgeProfile
from calibrate.core.scales import BINARY
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.labels import read_labels
from calibrate.data.schema.samples import read_samples
from calibrate.labelling import page
from calibrate.labelling.blind import blind_items
from calibrate.labelling.form import Criterion, make_form
from calibrate.rubrics.questions import other_question_warnings
from calibrate.rubrics.rubric import load_rubric
from tests.labelling.tasks import TASKS, labels_by_rater
from tests.labelling.test_sheet import fill, item_rows

SINGLE, _, PAIRS = TASKS
FIRST = pd.DataFrame(SINGLE.rows).drop(columns=["label", "verdict", "generator"])
SECOND = FIRST.assign(answer=FIRST["answer"].mask(FIRST.index < 3, "Another answer."))
VERDICTS = pd.DataFrame({"id": FIRST["id"], "verdict": list(SINGLE.right_labels.values())})
OTHER_TEXT = r"given on other text .* the answer differs for 3 items"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def labelled(samples=FIRST, rubric="faithfulness", name="sheet.xlsx", answer=None, **options):
    calibrate.labels_sheet(samples, rubric, out=name, **options)
    fill(name, answer or (lambda shown: "pass" if "SOUND" in shown else "fail"))
    return name


@pytest.fixture
def labels():
    return calibrate.labels_import(labelled(), out="labels.csv", rater="ann").path


def test_labels_of_another_version_are_refused_wherever_they_meet_text(labels):
    calibrate.certify(FIRST, labels, VERDICTS)
    for call in (
        lambda: calibrate.certify(SECOND, labels, VERDICTS),
        lambda: calibrate.certify(SECOND, "sheet.xlsx", VERDICTS),
        lambda: calibrate.certify(SECOND.merge(pd.read_csv(labels)), verdicts=VERDICTS),
        lambda: calibrate.certify(SECOND[["id"]], labels, VERDICTS.merge(SECOND)),
        lambda: calibrate.labels_next(SECOND, labels=labels),
        lambda: calibrate.labels_review(SECOND, labels=labels),
        lambda: calibrate.estimate(labels, VERDICTS, samples=SECOND),
        lambda: calibrate.estimate(labels, VERDICTS.merge(SECOND)),
    ):
        with pytest.raises(InputError, match=OTHER_TEXT):
            call()


def test_run_check_and_the_output_of_score_refuse_them_too(labels, cli):
    FIRST.to_json("samples.jsonl", orient="records", lines=True)
    study = {"samples": "samples.jsonl", "labels": "labels.csv"}
    study["judges"] = [{"name": "overlap", "model": "builtin/word-overlap"}]
    Path("study.yaml").write_text(json.dumps(study), encoding="utf-8")
    result = calibrate.run("study.yaml", out="result")
    for name, samples in (("first", FIRST), ("second", SECOND)):
        calibrate.score(
            result, samples, study="study.yaml", judge="overlap", out=name, allow_uncertified=True
        )
    first, second = "first/verdicts.csv", "second/verdicts.csv"
    new = labelled(SECOND, name="new.xlsx")
    assert (
        calibrate.estimate(
            new, second, samples=SECOND, baseline=first, baseline_labels=labels
        ).baseline.labelled
        == 12
    )
    for call in (
        lambda: calibrate.estimate(labels, second),
        lambda: calibrate.estimate(new, "result/verdicts.csv"),
        lambda: calibrate.estimate(new, second, baseline=first, baseline_labels=new),
        lambda: calibrate.certify(FIRST, pd.read_csv(labels)[["id", "label"]], second),
    ):
        with pytest.raises(InputError, match=OTHER_TEXT):
            call()
    SECOND.to_json("samples.jsonl", orient="records", lines=True)
    for command in (
        ["run", "study.yaml"],
        ["check", "result", "--judge", "overlap", "--study", "study.yaml"],
    ):
        outcome = cli(*command)
        assert (outcome.status, "other text" in outcome.said) == (2, True)


def test_an_estimate_says_when_it_cannot_see_the_text(labels):
    assert "cannot be checked" in calibrate.estimate(labels, VERDICTS).warnings[0]
    assert not calibrate.estimate(labels, VERDICTS, samples=FIRST).warnings


def test_a_table_of_labels_that_holds_the_answers_is_tied_to_them():
    table = FIRST.assign(label=VERDICTS["verdict"])
    for source in (table, calibrate.labels_import(table, out="labels.csv").path):
        with pytest.raises(InputError, match=OTHER_TEXT):
            read_dataset(SECOND, source)
    assert len(read_dataset(SECOND, table.assign(answer="Cut sh...")).labels) == 12


def test_the_fingerprint_survives_a_spreadsheet_and_missing_columns():
    samples = FIRST.assign(answer=FIRST["answer"] + "\n第二行 café")
    sheet = labelled(samples)
    saved = samples.assign(answer=" " + FIRST["answer"] + " \r\n第二行\u00a0cafe\u0301\u200b \t")
    saved["contexts"] = saved["contexts"].map(json.dumps)
    saved.to_excel("saved.xlsx", index=False)
    for same in (saved, "saved.xlsx", saved[["id", "answer"]], saved[["id"]]):
        assert len(read_dataset(same, sheet).judged) == 12


def test_a_pair_is_known_in_either_shown_order_but_not_with_its_sides_exchanged():
    pairs = pd.DataFrame(PAIRS.rows).drop(columns="label")
    sheet = labelled(pairs, "pairwise", answer=PAIRS.label_for)
    read = read_dataset(pairs, sheet).labels
    assert dict(zip(read["id"], read["label"], strict=True)) == PAIRS.right_labels
    with pytest.raises(InputError, match="changed places"):
        read_dataset(pairs.assign(answer_a=pairs["answer_b"], answer_b=pairs["answer_a"]), sheet)


def test_older_sheets_and_columns_of_the_same_names_are_read_as_before():
    book = load_workbook(labelled())
    headers = [cell.value for cell in book.worksheets[1][2]]
    book.worksheets[1].delete_cols(headers.index("comment") + 1, 3)
    book.save("older.xlsx")
    own = VERDICTS.rename(columns={"verdict": "label"}).assign(judged="yes", criterion=FIRST["id"])
    for older in ("older.xlsx", own):
        dataset = read_dataset(SECOND, older)
        assert (len(dataset.labels), dataset.criterion, dataset.judged) == (12, "label", None)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_notes_are_added_to_an_older_file_and_nothing_is_lost(language):
    Path("labels.csv").write_text("id,rater,label,备注\ns0,ann,pass,\nx,bo,fail,旧的\n", "utf-8")
    book = load_workbook(labelled(language=language, answer=lambda _: "pass"))
    for cells in item_rows(book):
        cells[-4].value = "=看不懂"
        cells[-4].data_type = "s"
    book.save("sheet.xlsx")
    merged = calibrate.labels_import("sheet.xlsx", out="labels.csv", rater="ann")
    assert (merged.added, merged.known, merged.total) == (11, 1, 13)
    table = read_labels("labels.csv").table.set_index("id")
    assert table.loc["x"].dropna().tolist() == ["bo", "fail", "旧的"]
    assert set(table.drop("x")["comment"] + table.drop("x")["criterion"]) == {"=看不懂faithfulness"}
    assert table.drop("x")["judged"].notna().all()
    before = Path("labels.csv").read_bytes()
    calibrate.labels_import("sheet.xlsx", out="labels.csv", rater="ann")
    assert Path("labels.csv").read_bytes() == before


def test_one_file_takes_no_other_text(labels):
    before = labels.read_bytes()
    relevance = labelled(rubric="answer-relevance", name="relevance.xlsx")
    second = labelled(SECOND, name="second.xlsx")
    with pytest.raises(InputError, match=OTHER_TEXT):
        calibrate.labels_import(second, out=labels, rater="bo", update=True)
    with pytest.raises(InputError, match=OTHER_TEXT):
        calibrate.labels_import([labels, second], out="both.csv")
    with pytest.raises(InputError, match=OTHER_TEXT):
        calibrate.labels_import(second, out=labels, rater="ann")
    assert labels.read_bytes() == before
    both = pd.concat([pd.read_csv(labels), read_labels(relevance).table])
    with pytest.raises(InputError, match="several questions"):
        read_dataset(FIRST, both)

    merged = calibrate.labels_import(second, out=labels, rater="ann", update=True)
    assert (len(merged.differing), merged.earlier_copy.read_bytes()) == (3, before)
    assert len(read_dataset(SECOND, labels).labels) == len(labels_by_rater(labels)["ann"]) == 12


@pytest.mark.parametrize("export", ["full.json", "min.json", "flat.csv"])
def test_an_export_of_label_studio_carries_the_notes(export):
    samples = read_samples(FIRST)
    form = make_form([Criterion("faithfulness", load_rubric("faithfulness"))], samples)
    tasks, flat = [], []
    for number, item in enumerate(blind_items(form, samples)):
        data, annotations = page.task_data(form, item), []
        for rater in (1, 2):
            comment = f"{item.id} by {rater}"
            result = [
                {"from_name": "verdict", "value": {"choices": ["pass"]}},
                {"from_name": "comment", "value": {"text": [comment]}},
            ]
            annotations.append({"completed_by": rater, "result": result})
            own = {"id": number, "annotator": rater, "annotation_id": len(flat)}
            flat.append(data | own | {"verdict": "pass", "comment": comment})
        tasks.append({"id": number, "data": data, "annotations": annotations})
    Path("full.json").write_text(json.dumps(tasks), encoding="utf-8")
    Path("min.json").write_text(json.dumps(flat), encoding="utf-8")
    pd.DataFrame(flat).to_csv("flat.csv", index=False)

    table = read_labels(export).table
    assert table["comment"].tolist() == (table["id"] + " by " + table["rater"]).tolist()
    assert read_dataset(FIRST, export).criterion == "faithfulness"
    with pytest.raises(InputError, match=OTHER_TEXT):
        read_dataset(SECOND, export)


def test_a_judge_of_another_question_is_pointed_out(labels):
    verdicts = VERDICTS.assign(rubric="answer-relevance")
    for found in (
        calibrate.certify(FIRST, labels, verdicts).to_dict()["warnings"],
        calibrate.estimate(labels, verdicts).warnings,
    ):
        assert any("asked about 'faithfulness'" in warning for warning in found)


@pytest.mark.parametrize(
    ("criterion", "recorded", "rubric", "asks", "warned"),
    [
        ("faithfulness", True, "faithfulness", "faithfulness", False),
        ("faithfulness", True, "strict", "faithfulness", False),
        ("faithfulness", True, "strict", "answer-relevance", True),
        ("tone-v1", True, "tone-v2", "answer-relevance", False),
        ("tone", True, "faithfulness", "faithfulness", True),
        ("context-relevance", True, "answer-relevance", "answer-relevance", True),
        ("relevant", False, "answer-relevance", "answer-relevance", False),
        ("faithful", False, "answer-relevance", "answer-relevance", True),
        ("人工结果", False, "faithfulness", "faithfulness", False),
    ],
)
def test_a_rubric_is_known_by_its_name_or_its_question(criterion, recorded, rubric, asks, warned):
    dataset = Dataset(FIRST, VERDICTS, BINARY, criterion=criterion, criterion_recorded=recorded)
    configuration = {"rubric": load_rubric(asks, "zh").describe()}
    judge = JudgeProfile("judge", BINARY, factors={"rubric": rubric}, configuration=configuration)
    assert bool(list(other_question_warnings(dataset, [judge]))) == warned


def test_a_translation_that_an_edit_left_behind_is_pointed_out():
    text = calibrate.describe_rubric("faithfulness", as_yaml=True)
    Path("copy.yaml").write_text(text, encoding="utf-8")
    Path("edited.yaml").write_text(text.replace("Is everything", "Is most"), encoding="utf-8")

    def warnings(rubric, language):
        out = f"{rubric}-{language}.xlsx"
        return calibrate.labels_sheet(FIRST, rubric, out=out, language=language).warnings

    assert warnings("copy.yaml", "zh") == warnings("edited.yaml", "en") == ()
    assert "the 'zh' text of question is still" in warnings("edited.yaml", "zh")[0]
