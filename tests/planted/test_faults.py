import re

import pytest

from calibrate.rubrics.planted.faults import Fault, as_passed
from calibrate.rubrics.sentences import sentences_of

STRANGER = {
    "id": "other",
    "question": "Why is the sky blue?",
    "contexts": ["Air scatters blue light most."],
    "answer": "Air scatters blue light most [1].",
}


def damaged(kind, answer, passage=None, others=(), **columns):
    sample = {"id": "1", "answer": answer, "contexts": [passage or answer], **columns}
    found = as_passed([sample, *others])[0].damaged(kind, "contexts")
    return found and found[1]


def every_number(answer, passage=None):
    """What the one number becomes, over many seeds."""
    samples = (damaged("number", answer, passage, question=str(n) + "?") for n in range(900, 930))
    return {float(re.search(r"\d[\d,.]*", each["answer"])[0].replace(",", "")) for each in samples}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It contains vitamin C. It cures cancer.", 2),
        ("Take vitamin D. Patients recover.", 2),
        ("Dr. J. K. Lee paid $3.50, e.g. on Fig. 3. Then she left.", 2),
        ("利率为3.5%。他说：“可以还款。”不收手续费！[1]", 3),
        ("1. Open the page.\n2. Click Save.", 2),
        ("Half an emoji \ud83d.\n- A list", 2),
    ],
)
def test_sentences(text, count):
    assert len(sentences_of(text)) == count


def test_a_changed_number_is_in_no_passage():
    passage = "The warranty lasts 10 years. Others last 4, 6, 15, 17 or 20."
    assert every_number("The warranty lasts 10 years.", passage) == {30}


@pytest.mark.parametrize(
    ("answer", "is_fault"),
    [
        ("The hall seats over 100 people", lambda new: new > 100),
        ("The trip costs less than $100 each", lambda new: new < 100),
        ("大厅可以容纳100多人", lambda new: new > 100),
        ("运费不超过100元整", lambda new: new < 100),
        ("您的还款还不满12个月", lambda new: new < 12),
        ("超过30天的会被永久清除", lambda new: new < 30),
        ("Files are erased if they are over 30 days old", lambda new: new < 30),
        ("The pass rate reached 80% there", lambda new: new < 80),
        ("The bridge opened in 1,200 days", lambda new: abs(new - 1200) >= 400),
    ],
)
def test_a_changed_number_is_not_also_true(answer, is_fault):
    assert all(map(is_fault, every_number(answer)))


@pytest.mark.parametrize(
    ("kind", "answer", "expected"),
    [
        ("negation", "Shipping is free for members.", "Shipping is not free for members."),
        ("negation", "Members can also return goods.", "Members cannot return goods."),
        ("negation", "The plan includes dental care.", "The plan does not include dental care."),
        ("negation", "Members can't return opened goods.", "Members can return opened goods."),
        ("negation", "但是会员可以退货。", "但是会员不可以退货。"),
        ("negation", "会员不需要支付运费。", "会员需要支付运费。"),
        ("number", "保修期为两年整。", "保修期为[三四五六七八九十]年整。"),
        ("number", "Cover lasts two years [1].", r"Cover lasts (?!two)\w+ years \[1\]."),
        ("entity", "The office opens on Monday.", r"The office opens on (?!Mon)\w+day."),
        ("entity", "Ships cross the Hudson daily.", r"Ships cross the (?!Hudson)[A-Z]\w+ daily."),
        ("entity", "公司总部位于杭州。", "公司总部位于(?!杭州)..。"),
    ],
)
def test_the_damage(kind, answer, expected):
    assert re.fullmatch(expected, damaged(kind, answer)["answer"])


@pytest.mark.parametrize(
    ("kind", "answer", "passage"),
    [
        ("number", "The warranty lasts 24 months.", "The warranty lasts two years, or months."),
        ("number", "1. Install release v2.1 of COVID-19 tools [3].", None),
        ("number", "Run the command `sleep 30` first.", None),
        ("number", "```\nset the retry limit 30 here\n```", None),
        ("negation", "Is shipping free, or is postage charged?", None),
        ("negation", "Some parcels are heavy items.", None),
        ("negation", "If parcels are late, call support.", None),
        ("negation", "Shipping is free today.", "Shipping is free today. It is not free today."),
        ("negation", "如果会员可以退货就好。", None),
        ("negation", "I am sorry, the price is missing here.", None),
        ("entity", "Open the Billing page now.", "Open the Billing page now for billing."),
        ("addition", "Shipping is free for members.", None),
        ("passages", "Shipping is free for members.", None),
    ],
)
def test_nothing_is_planted_where_it_might_be_no_fault(kind, answer, passage):
    assert damaged(kind, answer, passage) is None


def test_only_an_unrelated_item_in_the_same_language_lends_text():
    answer = "Shipping is free for members."
    added = damaged("addition", answer, others=[STRANGER])
    assert added["answer"] == f"{answer} Air scatters blue light most."
    assert damaged("passages", answer, others=[STRANGER])["contexts"] == STRANGER["contexts"]
    for kind in ("addition", "passages"):
        assert not damaged(kind, answer, others=[STRANGER], question=STRANGER["question"])
        assert not damaged(kind, "会员购物免收运费。", others=[STRANGER])
        assert not damaged(kind, STRANGER["answer"], others=[STRANGER])
    assert not damaged("passages", "I do not know the price.", others=[STRANGER])


def test_the_faults_of_this_format_stay_as_they_are():
    """A change here must raise PLANTED_FORMAT."""
    answer = "The Hudson ferry in Boston is 40 years old."
    found = [damaged(kind, answer)["answer"] for kind in ("number", "entity")]
    assert Fault().format == 2
    assert found == [answer.replace("40", "60"), answer.replace("Boston", "Toronto")]
