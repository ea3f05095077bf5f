import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.core.messages import localize
from calibrate.core.scales import BINARY, PAIRWISE
from calibrate.data.options import ReadOptions
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.labels import read_labels

SAMPLES = pd.DataFrame({"id": ["007", "x", "y"]})


def rows(dataset):
    return dataset.labels.to_numpy().tolist()


def test_one_file_needs_no_ids_and_a_blank_label_is_unlabelled(saved):
    dataset = read_dataset(saved("answer,label\na,yes\nb,\nc,0\n"))
    assert rows(dataset) == [["1", "human", "pass"], ["3", "human", "fail"]]
    assert (len(dataset.samples), dataset.scale) == (3, BINARY)


def test_row_numbers_do_not_join_two_files(saved):
    with pytest.raises(InputError, match="only when one file holds everything"):
        read_dataset(pd.DataFrame({"answer": ["a"]}), saved("id,label\n1,pass\n"))


def test_pairs_are_told_by_their_labels_or_their_columns(saved):
    assert read_dataset(SAMPLES, saved("id,label\nx,A\ny,Tie\n")).scale == PAIRWISE
    with pytest.raises(InputError, match=r"'1' is not a label\. The labels are a, tie, b"):
        read_dataset(saved("answer_a,answer_b,label\np,q,1\n"))


def test_grades_need_a_declared_scale(saved):
    path = saved("id;label\nx;1\ny;4,0\n")
    with pytest.raises(InputError, match=r"row 3: .* need a declared scale"):
        read_dataset(SAMPLES, path)
    dataset = read_dataset(SAMPLES, path, scale="1-5", pass_at=3)
    assert (dataset.labels["label"].tolist(), dataset.pass_at) == (["1", "4"], 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\nx,pass\ny,maybe\n", "row 3: 'maybe' is not a label"),
        ("id,label\nz,pass\n", "row 2: no sample has the id 'z'"),
        ("id,label\n7,pass\n", "The samples have '007': a spreadsheet"),
        ("id,label\nx,pass\nx,fail\n", "row 3: the id 'x' is labelled 'fail', but 'pass' in row 2"),
        ("id,rater,label\nx,Ann,pass\nx,ann,fail\n", "by 'Ann'"),
        ("id,label\nx,\n", "no item has a label yet"),
        ("id,notes\nx,fine\n", "no 'label' column"),
        ("name,label\nx,pass\n", "no 'id' column"),
        ("id,rater,faithful,relevant\nx,Ann,yes,no\n", "could be any of 'faithful', 'relevant'"),
        ("id,rater_1,rater_2\nx,pass,dunno\n", "'dunno' is not a label"),
    ],
)
def test_bad_labels_are_refused_with_their_row(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(SAMPLES, saved(text))


def test_the_same_label_from_the_same_rater_counts_once(saved):
    dataset = read_dataset(SAMPLES, saved("id,rater,label\nx,1,pass\nx,1,YES\nx,2,pass\n"))
    assert rows(dataset) == [["x", "1", "pass"], ["x", "2", "pass"]]
    assert "counted once" in dataset.warnings[0]


def test_a_labels_table_may_have_a_column_for_each_rater(saved):
    dataset = read_dataset(
        SAMPLES, saved("id,Ann,王芳,notes,gpt-4\nx,pass,否,hm,pass\ny,,是,,fail\n")
    )
    assert rows(dataset) == [["x", "Ann", "pass"], ["x", "王芳", "fail"], ["y", "王芳", "pass"]]
    assert "not from 'notes', 'gpt-4'" in dataset.warnings[0]


def test_among_samples_only_a_persons_column_is_a_raters(saved):
    dataset = read_dataset(saved("id,Rater 1,标注员2,label_gpt4,nli\nx,pass,fail,pass,pass\n"))
    assert rows(dataset) == [["x", "Rater 1", "pass"], ["x", "标注员2", "fail"]]


def test_columns_that_may_be_different_questions_are_named_in_a_warning(saved):
    dataset = read_dataset(saved("id,human_faithful,human_relevant\nx,pass,fail\n"))
    assert "'human_faithful', 'human_relevant', a column for each rater" in dataset.warnings[0]


@pytest.mark.parametrize("listed", [["ann", "bo"], "ann,bo"])
def test_raters_columns_and_label_words_can_be_named(saved, listed):
    options = ReadOptions(columns={"label": listed}, label_words={"优": "pass", "unsure": None})
    dataset = read_dataset(saved("id,Ann,Bo\nx,优,Unsure\n"), options=options)
    assert rows(dataset) == [["x", "Ann", "pass"]]


def test_a_pair_shown_in_reverse_is_mapped_back(saved):
    labels = read_labels(saved("id,shown_order,label\n1,ba,a\n2,ab,a\n3,BA,tie\n4,ba,B\n"))
    assert labels.table["label"].tolist() == ["b", "a", "tie", "a"]


@pytest.mark.parametrize("text", ["id,label\n", "id,label\n1,\n"])
def test_a_labels_file_may_have_no_labels_yet(saved, text):
    table = read_labels(saved(text)).table
    assert (list(table.columns), len(table)) == (["id", "rater", "label"], 0)


@pytest.mark.parametrize(
    ("headers", "answer", "warning"),
    [
        ("答案,模型输出,人工标注", "second", "'模型输出' is used as the answer, not '答案'"),
        ("答案,备注,人工标注", "first", "'答案' is used as the answer"),
        ("answer,human,label", "first", "'label' is used as the label, not 'human'"),
        ("answer,model,label", "first", "--column generator=model"),
    ],
)
def test_a_column_that_could_be_mistaken_is_named(headers, answer, warning, saved):
    dataset = read_dataset(saved(f"{headers}\nfirst,second,pass\n"))
    [said] = dataset.warnings
    assert dataset.samples["answer"].tolist() == [answer]
    assert warning in said
    assert "--column" in localize("zh", said)


def test_a_models_column_is_no_raters(saved):
    table = saved("回答,人工智能评分,标注_豆包,标注_Kimi,标注_小王\n甲,通过,通过,通过,不通过\n")
    assert rows(read_dataset(table)) == [["1", "标注_小王", "fail"]]


def test_a_row_for_each_rater_is_not_taken_for_more_items(saved):
    table = saved("question,answer,rater,label\nq,a,Ann,pass\nr,b,Ann,fail\nq,a,Bo,pass\n")
    with pytest.raises(InputError, match="row 4: this item is in an earlier row too"):
        read_dataset(table)
