"""Placeholders, failed calls and rival columns never decide, and all doubts come in one round."""

import pandas as pd
import pytest

import calibrate
from calibrate.cli import main
from calibrate.core.errors import InputError
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.ids import with_lasting_ids
from calibrate.study.load import load_study
from tests.tables.test_real_sheets import GRADED, TRUTH, agreement, sheet

MIXED = ["pass", "fail"] * 2


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"j": [5, 4, 0, 2]}, {"score_threshold": 3, "score_range": "1-5"}, 0.75),
        ({"j": [5, 4, 0, 2]}, {"score_threshold": 3, "score_range": "0-5"}, 1),
        ({"j": [5, 4, 0, 2], "label": [5, 4, 2, 1]}, {"score_threshold": 4, **GRADED}, 0.75),
        ({"j": [3, 2, 0, 1]}, {"score_threshold": 2}, 1),
        ({"j": [0.9, 0.8, -999.9, 0.1]}, {"score_threshold": 0.5}, 0.75),
        ({"j": [1, 1, 0, 0], "调用状态": ["成功", "成功", "失败", "成功"]}, {}, 0.75),
        ({"j": [1, 1, 0, 0], "status": ["success", "success", "failed", "failed"]}, {}, 1),
        ({"j": [1, 1, 0, 0], "parse_ok": [True, True, False, True]}, {}, 0.75),
        ({"j": [1, 1, 0, 0], "reason": ["", "", "Error: Request timed out", "vague"]}, {}, 0.75),
        ({"j": [1, 1, 0, 0], "reason": ["", "", "Error: the timeout is 5 s", "vague"]}, {}, 1),
        ({"j": [1, 1, 0, 0], "error": ["No error"] * 4}, {}, 1),
        ({"j": ["通过", "通过", "失败", "不通过"]}, {"label_words": {"失败": ""}}, 0.75),
        ({"j": ["Score: 0.9", "0.8 (good)", "得分：0.2", "0.1"]}, {}, 1),
        ({"j": ["√", "√", "x", "NG"]}, {}, 1),
        ({"j": [3.5, 4, 3, 1], "label": [4, 3.5, 1, 3]}, {"label_words": {"3.5": 4}, **GRADED}, 1),
    ],
)
def test_a_judge_is_measured_on_what_it_said(columns, options, expected):
    assert agreement(sheet(**{"label": TRUTH} | columns), judge="j", **options) == expected


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"j": [5, 4, 0, 2]}, {"score_threshold": 3}, "--score-range 1-5"),
        ({"j": [9, 8, 0, 4]}, {"score_threshold": 6}, "--score-range 1-10"),
        ({"j": ["通过", "通过", "失败", "不通过"]}, {}, "--label-word 失败="),
        ({"j": ["正确", "基本正确", "错误", "错误"]}, {}, "基本正确=PASS_OR_FAIL"),
        ({"j": ["✓", "✓", "", ""]}, {}, "only ticks and blanks"),
        ({"j": [9, 8, 3, 2], "label": [5, 4, 2, 1]}, GRADED, "--judge-scale"),
        ({"j": TRUTH, "ground_truth": MIXED}, {}, "label=ground_truth"),
        ({"j": TRUTH, "error_type": ["", "", "vague", ""]}, {}, "failure=error_type"),
        ({"j": [4, 4, 3, 1], "label": [5, 4, 2, 1]}, GRADED | {"pass_at": 3.5}, "3.5=4"),
    ],
)
def test_what_could_be_read_in_two_ways_is_asked(columns, options, message):
    with pytest.raises(InputError, match=message):
        calibrate.certify(sheet(**{"label": TRUTH} | columns), judge="j", **options)


def test_scores_that_run_evenly_down_to_zero_are_read_with_a_warning():
    table = sheet(label=["fail"] * 3 + ["pass"] * 3, j=[0, 1, 2, 3, 4, 5])
    result = calibrate.certify(table, judge="j", score_threshold=3).to_dict()
    assert result["judges"]["j"]["metrics"]["agreement"]["estimate"] == 1
    assert any("--score-range 1-5" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("people", "judge"),
    [
        ("true_label", "label"),
        ("人工标注", "标签"),
        ("label", "human_like"),
        ("human_ann", "human_like"),
    ],
)
def test_a_column_named_as_the_judge_has_no_claim_to_the_label(people, judge):
    assert agreement(sheet(**{people: TRUTH, judge: MIXED}), judge=judge) == 0.5


def test_a_fractional_pass_mark_gets_its_fix_on_the_command_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["certify", "sheet.csv", "--judge", "j", "--pass-at", "3.5"])
    assert "3.5=4" in capsys.readouterr().err


@pytest.mark.parametrize(("ids", "problem"), [(["t", "t"], "earlier too"), (["t", ""], "blank")])
def test_no_item_is_sent_out_under_a_row_number_beside_a_trace_id(ids, problem):
    with pytest.raises(InputError, match=f"'trace_id' is .*{problem}"):
        calibrate.labels_next(pd.DataFrame({"trace_id": ids, "answer": ["Yes.", "No."]}))


def test_a_one_sheet_result_sends_its_items_out_under_their_trace_ids(tmp_path):
    table = sheet(label=["pass", "fail", "pass", None], j=TRUTH)
    table = table.assign(trace_id=[f"t{row}" for row in table.index])
    calibrate.certify(table, judge="j", out=tmp_path)
    chosen = calibrate.labels_next(tmp_path).samples
    assert sorted(chosen["id"]) == sorted(table["trace_id"][table["label"].isna()])


def test_ids_of_the_users_own_stay_beside_a_trace_id():
    samples = read_dataset(pd.DataFrame({"id": [1, 2], "trace_id": "t", "label": "pass"})).samples
    assert with_lasting_ids(samples, "the samples")["id"].tolist() == ["1", "2"]


def test_the_code_fence_around_a_copied_table_is_no_item(saved):
    path = saved("```csv\nid,answer,label\na,Yes.,pass\nb,No.,fail\n```\n")
    assert read_dataset(path).samples["id"].tolist() == ["a", "b"]


LABELS = pd.DataFrame({"id": range(20), "label": ["优", "差劲"] * 10})
VERDICTS = pd.DataFrame({"id": range(20), "outcome_label": ["up", "down"] * 10})


@pytest.mark.parametrize(
    "call",
    [
        lambda: calibrate.estimate(LABELS, VERDICTS),
        lambda: calibrate.labels_next(LABELS, verdicts=VERDICTS),
        lambda: calibrate.labels_review(LABELS, verdicts=VERDICTS),
    ],
)
def test_every_doubt_is_listed_at_once(call):
    with pytest.raises(InputError, match=r"(?s)差劲=fail.*outcome_label.*down="):
        call()


def test_every_doubt_about_a_recorded_judge_is_listed_at_once(tmp_path):
    LABELS.assign(label=MIXED * 5).to_csv(tmp_path / "s.csv", index=False)
    VERDICTS.to_csv(tmp_path / "v.csv", index=False)
    (tmp_path / "study.yaml").write_text("samples: s.csv\njudges:\n  - recorded: v.csv\n")
    with pytest.raises(InputError, match=r"(?s)outcome_label.*down="):
        load_study(tmp_path / "study.yaml")


def test_an_estimate_says_which_columns_it_read(tmp_path, capsys):
    labels, verdicts = str(tmp_path / "l.csv"), str(tmp_path / "v.csv")
    pd.DataFrame({"trace_id": range(40), "人工标注": TRUTH * 10}).to_csv(labels, index=False)
    pd.DataFrame({"trace_id": range(80), "得分": [1, 0.9, 0, 0] * 20}).to_csv(verdicts, index=False)
    with pytest.raises(SystemExit, match="0"):
        main(["estimate", labels, verdicts])
    assert "id=trace_id, label=人工标注, score=得分" in capsys.readouterr().out
