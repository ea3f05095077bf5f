import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.core.records import VERDICT_COLUMNS
from calibrate.core.scales import BINARY, Scale
from calibrate.data.options import ReadOptions
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.judge_columns import verdicts_from_columns
from calibrate.data.schema.verdicts import read_verdicts


def labelled(label="pass", scale=None, pass_at=None, **columns):
    frame = pd.DataFrame({"id": list("12345"), "answer": list("vwxyz"), "label": label, **columns})
    return read_dataset(frame, scale=scale, pass_at=pass_at)


def outcomes(verdicts):
    """What decides each row."""
    table = verdicts.table.astype(object)
    return table["failure"].fillna(table["verdict"]).fillna(table["score"]).tolist()


def test_a_table_without_judges_is_one_judge_named_after_the_file(saved):
    verdicts = read_verdicts(saved("id,verdict\n2,Yes\n", "march.csv"), labelled())
    assert tuple(verdicts.table.columns) == VERDICT_COLUMNS
    assert verdicts.table.iloc[:, :5].to_numpy().tolist() == [["2", "march", "ab", 0, "pass"]]


def test_a_failure_never_becomes_a_verdict(saved):
    text = (
        "id,verdict,score,failure\n1,,,\n2,hmm,0.9,\n3,pass,0.9,Refused\n4,pass,,timeout\n5,no,,\n"
    )
    verdicts = read_verdicts(saved(text), labelled())
    assert outcomes(verdicts) == ["missing", "unreadable", "refused", "error", "fail"]
    assert verdicts.table[["verdict", "score"]][:4].isna().all(axis=None)
    assert "'hmm'" in verdicts.warnings[0]


def test_verdicts_mostly_off_the_scale_hint_at_the_scale_options(saved):
    with pytest.raises(InputError, match="--judge-scale"):
        read_verdicts(saved("id,verdict\n1,4\n2,5\n"), labelled())


def test_scores_may_have_decimal_commas_and_gaps(saved):
    verdicts = read_verdicts(saved("id;score\n1;0,25\n2;80%\n3;NaN\n4;oops\n5;True\n"), labelled())
    assert outcomes(verdicts) == [0.25, 0.8, "missing", "unreadable", 1]


def test_an_infinite_score_is_unreadable(saved):
    verdicts = read_verdicts(saved("id,score\n1,inf\n2,0.5\n"), labelled())
    assert outcomes(verdicts) == ["unreadable", 0.5]


def test_scores_beyond_0_to_1_need_a_threshold_or_a_scale(saved):
    path = saved("id,score\n1,2\n2,5\n")
    with pytest.raises(InputError, match="run from 2 to 5"):
        read_verdicts(path, labelled())
    assert outcomes(read_verdicts(path, labelled(), score_threshold=3)) == [2, 5]
    assert outcomes(read_verdicts(path, labelled(), scale="1-5", pass_at=3)) == ["2", "5"]


@pytest.mark.parametrize(
    ("dataset", "message"), [(("a",), "cannot say which answer"), ((3, "1-5"), "--pass-at")]
)
def test_scores_need_labels_that_pass_or_fail(saved, dataset, message):
    with pytest.raises(InputError, match=message):
        read_verdicts(saved("id,score\n1,0.3\n"), labelled(*dataset))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,verdict\n9,pass\n", "row 2: no sample has the id '9'"),
        ("id,verdict,order\n1,pass,\n1,pass,AB\n", "row 3: a second verdict"),
        ("id,verdict,order\n1,pass,first\n", "row 2: 'order' is 'first'"),
        ("id,verdict,repeat\n1,pass,1.5\n", "row 2: 'repeat' is '1.5'"),
        ("id,verdict,confidence\n1,pass,85\n", "row 2: 'confidence' is '85'"),
        ("id,judge,verdict\n1,j,pass\n2,,pass\n", "row 3: 'judge' is blank"),
        ("id,label\n1,pass\n", "no 'verdict' column"),
        ("verdict\npass\n", "no 'id' column"),
        ("id,verdict,scale\n1,1,1-5\n2,1,1-3\n", "'scale' changes within one judge"),
        ("id,verdict,scale,pass_at\n1,1,1-5,9\n", "does not divide the scale"),
        ("id,verdict,scale\n1,a,pairwise\n", "cannot be compared"),
    ],
)
def test_a_bad_table_is_refused_with_its_row(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_verdicts(saved(text), labelled())


MIXED = """id,judge,verdict,model,scale,pass_at,Reasoning First,latency
1,plain,pass,m-1,binary,,TRUE,3
2,plain,fail,m-2,binary,,TRUE,4
3,plain,fail,m-2,binary,,TRUE,4
1,graded,1,m-3,1-5,4,false,5
"""


def test_each_judges_columns_make_its_profile(saved):
    verdicts = read_verdicts(saved(MIXED), labelled())
    plain, graded = verdicts.judges
    assert outcomes(verdicts) == ["pass", "fail", "fail", "1"]
    assert plain.factors == {"model": "m-2", "scale": "binary", "reasoning_first": True}
    assert "several models" in plain.warnings[0]
    assert graded.configuration == {
        "recorded": True,
        "model": "m-3",
        "scale": "1-5",
        "pass_at": 4,
        "score_threshold": 0.5,
        "factors": {"reasoning_first": False},
    }


def test_a_pass_mark_argument_overrides_the_column_of_judges_that_grade(saved):
    judges = read_verdicts(saved(MIXED), labelled(), pass_at=2).judges
    assert [judge.pass_at for judge in judges] == [None, 2]
    with pytest.raises(InputError, match="a pass mark needs grades"):
        read_verdicts(saved("id,verdict\n1,pass\n"), labelled(), pass_at=2)


def test_results_without_ids_are_matched_by_their_text(saved):
    options = ReadOptions(columns={"score": "faithfulness"})
    verdicts = read_verdicts(
        saved("response,faithfulness\nz,1\nv,0.5\n"), labelled(), options=options
    )
    assert (verdicts.table["id"].tolist(), outcomes(verdicts)) == (["5", "1"], [1, 0.5])
    with pytest.raises(InputError, match="row 2: there is no id"):
        read_verdicts(saved("response,faithfulness\nother,1\n"), labelled(), options=options)


def test_a_nested_metric_is_named_with_dots(saved):
    text = '{"testCases": [{"name": "2", "metricsData": [{"name": "Faithfulness", "score": 0.4}]}]}'
    options = ReadOptions(columns={"id": "name", "score": "Faithfulness.score"})
    assert outcomes(read_verdicts(saved(text, "run.json"), labelled(), options=options)) == [0.4]


def test_spreadsheet_columns_hold_verdicts_or_scores():
    dataset = labelled(4, "1-5", 3, GPT=[5, 1, 7, None, 3.0], ragas=[1, 1, 1, 0.2, None])
    verdicts = verdicts_from_columns(dataset, ["gpt=openai/gpt-4", "ragas"], score_threshold=0.7)
    assert outcomes(verdicts) == ["5", "1", "unreadable", "missing", "3", 1, 1, 1, 0.2, "missing"]
    assert [(judge.name, judge.model, judge.scale) for judge in verdicts.judges] == [
        ("gpt", "openai/gpt-4", Scale.parse("1-5")),
        ("ragas", None, BINARY),
    ]


def test_a_column_read_as_scores_says_so():
    verdicts = verdicts_from_columns(
        labelled(nli=[0, 0.5, 1, 1, 1], flag=[0, 1, 1, 1, 1]), ["nli", "flag"]
    )
    assert outcomes(verdicts)[4:7] == [1, "fail", "pass"]
    assert ["'nli' is read as scores" in warning for warning in verdicts.warnings] == [True]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["stars"], "run from 1 to 5"),
        (["star"], "Did you mean 'stars'"),
        (["label"], "holds the human labels"),
        (["answer"], "not a judge's verdicts"),
        (["stars", "stars=m"], "twice"),
    ],
)
def test_an_unusable_judge_column_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        verdicts_from_columns(labelled(stars=[1, 2, 3, 4, 5]), columns)


@pytest.mark.parametrize(
    ("name", "items", "judges", "failures"), [("llmbar", 419, 12, None), ("pandalm", 999, 2, 25)]
)
def test_public_sets_are_read_whole(public_data, name, items, judges, failures):
    folder = public_data / "data" / name
    dataset = read_dataset(folder / "samples.jsonl", folder / "labels.csv")
    verdicts = read_verdicts(folder / "verdicts.csv", dataset)
    assert (dataset.labels["id"].nunique(), len(verdicts.judges)) == (items, judges)
    assert failures in (None, verdicts.table["failure"].notna().sum())
