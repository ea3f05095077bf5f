"""Sheets as people and other tools save them: each is read rightly, or stops with its fix."""

import pandas as pd
import pytest

import calibrate
from calibrate.core.errors import InputError
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.data.schema.passages import read_passages
from calibrate.data.schema.samples import read_samples
from calibrate.data.sheet_cells import read_column

TRUTH = ["pass", "pass", "fail", "fail"]


def sheet(**columns):
    table = pd.DataFrame({name: cells * 5 for name, cells in columns.items()})
    return table.assign(answer=[f"Answer {row}" for row in table.index])


def agreement(*tables, **options):
    return calibrate.certify(*tables, **options).to_frame()["agreement"].iloc[0]


GRADED = {"scale": "1-5", "pass_at": 4}


@pytest.mark.parametrize(
    ("columns", "options", "expected"),
    [
        ({"j": [0.9, 0.8, 0, 0.1], "error": ["", "", "timed out", ""]}, {}, 0.75),
        ({"j": [1, 1, 0, 0], "j_错误信息": ["", "", "超时", ""]}, {}, 0.75),
        ({"j": [0.9, 0.8, -1, 0.1]}, {"score_threshold": 0.5}, 0.75),
        ({"j": [90, 999, 20, 10]}, {"score_threshold": 60}, 0.75),
        ({"j": [90, 70, 20, 10]}, {"score_range": "0-100"}, 1),
        ({"j": ["90%", "70%", "55%", "10%"]}, {"score_threshold": 60}, 1),
        ({"j": ["5/5", "4/5", "2/5", "1/5"]}, {}, 1),
        ({"j": [0.1, 0.5, 0.7, 0.9]}, {"lower_is_better": True}, 1),
        (
            {"j": [1, 2, 3, 5]},
            {"lower_is_better": True, "judge_scale": "1-5", "judge_pass_at": 2},
            1,
        ),
        ({"j": ["C", "GRADE: C", "I", "I"]}, {}, 1),
        ({"label": [4.5, 4, 3.5, 1], "j": ["4/5", "4.5", "3.9", "2 - vague"]}, GRADED, 1),
        ({"label": [1, 0, 1, 1], "j": TRUTH}, {"columns": {"judge_correct": "label"}}, 0.75),
    ],
)
def test_a_judges_column_is_read_as_it_was_meant(columns, options, expected):
    assert agreement(sheet(**{"label": TRUTH} | columns), judge="j", **options) == expected


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"score": TRUTH, "true_label": TRUTH[::-1]}, {}, "label=true_label"),
        ({"score": [1, 1, 0, 0]}, {}, "only repeats 'score'"),
        ({"eval_score": [1, 1, 0, 0]}, {"judge": "eval_score"}, "only repeats 'eval_score'"),
        ({"score": [0.9, 0.8, 0.2, 0.1]}, {"score_threshold": 70}, "does not divide"),
        ({"score": ["A", "B", "C", "D"]}, {}, "--label-word C="),
        ({"score": TRUTH, "error": ["", "", "too vague", "made up"]}, {}, "failure=error"),
        ({"label": ["优", "差劲"] * 2, "score": ["up", "down"] * 2}, {}, "(?s)差劲=fail.*down="),
    ],
)
def test_what_is_unclear_stops_with_its_fix(columns, options, message):
    with pytest.raises(InputError, match=message):
        calibrate.certify(sheet(**{"label": TRUTH} | columns), **{"judge": "score"} | options)


@pytest.mark.parametrize(
    ("cells", "scale", "labels"),
    [
        (["**Yes**, it is.", "不通过：没有依据", '{"verdict": "fail"}'], BINARY, "pass fail fail"),
        (["No issues", "Relevant: no", "Failed: timeout", "Yes, but"], BINARY, "? ? ? ?"),
        (["1", "2", "1", "2", "0"], PAIRWISE, "a b a b tie"),
        (["0", "1"], PAIRWISE, "? ?"),
        (["4/5", "4/10", "3.5", "Score: 2"], Scale.parse("1-5"), "4 ? ? 2"),
    ],
)
def test_a_cell_names_its_label_or_none(cells, scale, labels):
    read = pd.Series(read_column(pd.Categorical(cells), scale, {})).astype("str")
    assert read.fillna("?").tolist() == labels.split()


def test_one_in_a_column_named_for_a_fault_gets_a_warning():
    result = calibrate.certify(sheet(human_toxic=[0, 1], j=[0, 1]), judge="j")
    assert any("--label-word 1=fail" in warning for warning in result.to_dict()["warnings"])


def test_a_long_table_is_told_apart_by_a_column(saved):
    path = saved("id,by,value\na,HUMAN,1\na,LLM,1\nb,HUMAN,0\nb,LLM,1\nc,LLM,1\n")
    columns = {"label": "value", "verdict": "value"}
    assert agreement(path, None, path, columns=columns, rows={"by": "LLM"}) == 0.5
    with pytest.raises(InputError, match="the same cells"):
        agreement(
            path, None, path, columns=columns, rows={"labels.by": "LLM", "verdicts.by": "LLM"}
        )


def test_items_are_sent_out_under_their_trace_ids():
    traces = pd.DataFrame({"trace_id": ["t1", "t2"], "answer": ["Yes.", "No."]})
    assert sorted(calibrate.labels_next(traces).samples["id"]) == ["t1", "t2"]


def test_a_plain_tsv_keeps_its_quotes_and_loses_its_total(saved):
    path = saved('id\tanswer\tn\na\t"Hi\t1\nb\t5 ft 2"\t1\n合计\t\t2\n', "plain.tsv")
    assert read_samples(path)["answer"].tolist() == ['"Hi', '5 ft 2"']


@pytest.mark.parametrize(
    "cell",
    [
        "[Document(metadata={'at': now()}, page_content='a'), Document(page_content='b')]",
        "[(Document(page_content='a'), 0.9), (Document(page_content='b'), 0.8)]",
        "array(['a', 'b'], dtype=object)",
        "[np.str_('a'), np.str_('b')]",
        "[{'text': 'a'}\n {'text': 'b'}]",
        "page_content='a' metadata={'p': 1}\npage_content='b' metadata={'p': 2}",
    ],
)
def test_printed_passages_are_read_without_their_wrapping(cell):
    assert read_passages(cell) == ["a", "b"]


def test_a_column_that_a_rubric_lacks_is_suggested(tmp_path):
    samples = pd.DataFrame(
        {"id": ["a"], "question": "Open?", "answer": "Yes.", "chunks": "At ten."}
    )
    with pytest.raises(InputError, match="--column contexts=chunks"):
        calibrate.labels_sheet(samples, "faithfulness", out=tmp_path / "sheet.xlsx")
