"""An item that is repeated is no further evidence."""

import pandas as pd
import pytest

import calibrate
from calibrate.data.schema.dataset import read_dataset

FORTY = pd.DataFrame(
    {
        "question": [f"Question {number}?" for number in range(40)],
        "answer": "Five days.",
        "label": ["pass", "fail"] * 20,
        "judge": ["fail", "fail", *["pass", "fail"] * 19],
    }
)
REPEATED = pd.concat([FORTY] * 8, ignore_index=True)


def certified(table):
    return calibrate.certify(table, judge="judge").to_dict()


@pytest.mark.parametrize("text", ["question", "a column of my own"])
def test_whole_rows_with_no_id_count_once(text):
    dropped = [] if text == "question" else ["answer"]
    once, again = (
        certified(table.rename(columns={"question": text}).drop(columns=dropped))
        for table in (FORTY, REPEATED)
    )
    assert again["judges"]["judge"]["metrics"] == once["judges"]["judge"]["metrics"]
    assert (again["items"], again["judges"]["judge"]["decision"]) == (40, "inconclusive")
    assert "280 rows repeat" in again["warnings"][0]


def test_rows_with_no_text_are_not_taken_for_repeats():
    assert len(read_dataset(REPEATED[["label", "judge"]].assign(topic="refunds")).samples) == 320


def test_stock_answers_with_no_question_are_kept_with_a_warning():
    dataset = read_dataset(REPEATED.drop(columns="question"))
    assert (len(dataset.samples), "If they are copies" in dataset.warnings[0]) == (320, True)


def test_the_same_question_and_answer_under_other_ids_are_one_group():
    spaced = REPEATED["answer"].mask(REPEATED.index > 99, "Five  days.\r\n")
    result = certified(REPEATED.assign(id=REPEATED.index, answer=spaced))
    assert (result["groups"], result["judges"]["judge"]["decision"]) == (40, "inconclusive")
    assert "320 labelled items have the same" in result["warnings"][0]


def test_repeats_join_the_given_groups_and_a_pair_repeats_in_either_order():
    pairs = pd.DataFrame(
        {"id": list("vwxyz"), "question": "Q", "answer_a": list("abcde"), "label": "a"}
    ).assign(answer_b=list("baxyz"), group=["one", "two", "two", "three", None])
    assert read_dataset(pairs).samples["group"].tolist() == [*["one"] * 3, "three", "(alone) z"]


def test_unlabelled_repeats_leave_the_samples_as_they_are():
    table = REPEATED.assign(id=REPEATED.index, label=REPEATED["label"][:40])
    dataset = read_dataset(table)
    assert ("group" in dataset.samples, dataset.warnings) == (False, ())


def test_one_repeat_does_not_hide_that_other_items_share_a_question():
    table = pd.concat([FORTY, FORTY.assign(answer="Six days."), FORTY[:1]], ignore_index=True)
    warnings = certified(table.assign(id=table.index))["warnings"]
    assert any("81 test items share their question" in warning for warning in warnings)
