import numpy as np
import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.data.formats.write import write_table
from calibrate.data.options import ReadOptions
from calibrate.data.schema.samples import find_column, iter_samples, read_samples


@pytest.mark.parametrize(
    ("cell", "passages"),
    [
        ("['甲，乙', '丙']", ["甲，乙", "丙"]),
        ('["a\u00a0b",\u00a0"c",\u3000"d"]', ["a\u00a0b", "c", "d"]),
        ('["a\\nb", "c"]', ["a\nb", "c"]),
        ("['a b' \"it's\"\n 'c']", ["a b", "it's", "c"]),
        ("[{'title': 'T', 'text': 'x'}, {'page_content': 'y'}]", ["T\nx", "y"]),
        ("[1] 退货政策", ["[1] 退货政策"]),
        ("[1, 2]", ["[1, 2]"]),
        ("['a', __import__('os').getcwd()]", ["['a', __import__('os').getcwd()]"]),
        (np.array(["a", "b"]), ["a", "b"]),
        ("[]", []),
        (None, []),
    ],
)
def test_a_contexts_cell_becomes_its_passages(cell, passages):
    samples = read_samples(pd.DataFrame({"id": ["1"], "contexts": [cell]}))
    assert samples["contexts"][0] == passages


def test_a_list_that_was_cut_off_is_reported():
    samples = read_samples(pd.DataFrame({"contexts": ["['one', 'tw"]}))
    assert "opens like a list" in samples.attrs["warnings"][0]


def test_a_column_for_each_passage_makes_the_contexts(saved):
    samples = read_samples(saved("id,context_10,Context 2,context_1\n1,c,,a\n"))
    assert samples["contexts"][0] == ["a", "c"]


@pytest.mark.parametrize(
    "header",
    [
        "question,contexts,answer,ground_truth",
        "user_input,retrieved_contexts,response,reference",
        "input,retrieval_context,actual_output,expected_output",
        "Input,retrievalContext,Actual Output,expectedOutput",
        "问题,上下文,回答,参考答案",
    ],
)
def test_other_tools_column_names_are_understood(saved, header):
    samples = read_samples(saved(header + "\nq,c,a,r\n"))
    assert samples.to_dict("records") == [
        {"id": "1", "question": "q", "contexts": ["c"], "answer": "a", "reference": ["r"]}
    ]


def test_a_named_column_takes_the_place_of_ours(saved):
    options = ReadOptions(columns={"answer": "prediction", "group": "Chat"})
    samples = read_samples(saved("answer,prediction,chat,Language\ngold,said,c,zh\n"), options)
    assert list(samples.iloc[0].items())[1:3] == [("answer (original)", "gold"), ("answer", "said")]
    assert [find_column(samples, name, options) for name in ("chat", "language")] == [
        "group",
        "Language",
    ]


def test_a_named_column_that_is_absent_is_an_error(saved):
    with pytest.raises(InputError, match="Did you mean 'chat'"):
        read_samples(saved("id,chat\n1,c\n"), ReadOptions(columns={"group": "chatt"}))


def test_a_blank_group_is_a_group_of_its_own(saved):
    groups = read_samples(saved("id,group\n1,2\n2,\n3, \n4,2\n"))["group"]
    assert pd.factorize(groups)[0].tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,split\n1,dev\n2,\n", "row 3: 'split' is blank"),
        ("id,split\n1,holdout\n", "row 2: 'holdout' is not a split"),
        ("id,answer\n1,a\n2,b\n1,c\n", "row 4: the id '1' is also in row 2"),
        ("id,answer\n,a\n", "row 2: 'id' is blank"),
        ("id,answer_a\n1,a\n", "no 'answer_b' column"),
    ],
)
def test_a_bad_row_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_samples(saved(text))


def test_a_dataframe_is_left_as_it_was():
    frame = pd.DataFrame(
        {" Response": [" x ", None], "turn": [1.0, None]}, pd.Index([7, 8], name="id")
    )
    before = frame.copy()
    samples = read_samples(frame)
    assert samples.iloc[0].to_dict() == {"id": "7", "answer": " x ", "turn": "1"}
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_samples_read_in_parts_equal_the_whole(tmp_path, suffix):
    path = tmp_path / f"samples.{suffix}"
    write_table(pd.DataFrame({"answer": list("abcde"), "contexts": [["甲", "乙"]] * 5}), path)
    parts = list(iter_samples(path, rows=2))
    assert [len(part) for part in parts] == [2, 2, 1]
    pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), read_samples(path))


def test_an_id_repeated_in_a_later_part_is_an_error(saved):
    with pytest.raises(InputError, match="row 5: the id 'a' is used earlier"):
        list(iter_samples(saved("id\na\nb\nc\na\n"), rows=2))
