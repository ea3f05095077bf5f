"""What the pages of `compare` and `audit` say."""

import re

import pandas as pd
import pytest

import calibrate
from calibrate._compare.rubric_diff import rubric_diff
from calibrate.core.messages import localize, msg
from calibrate.report.sheets.names import without_shared
from calibrate.report.sheets.sheet import Sheet, as_html, as_markdown
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every
from tests.report.comparisons import NEW, OLD, grid, in_both_orders
from tests.report.results import words


@pytest.fixture(scope="module")
def result():
    return in_both_orders()


@pytest.fixture(scope="module")
def comparison(result):
    return calibrate.compare(result, "old", "new")


def test_an_item_still_wrong_in_one_order_is_only_partly_fixed(comparison):
    found = comparison.to_dict()
    kinds = {
        key: {(int(item["id"][1:]) % 10, item["in_part"]) for item in found[key]}
        for key in ("fixed", "broken")
    }
    assert kinds == {
        "fixed": {(0, False), (1, False), (2, True)},
        "broken": {(3, False), (4, True)},
    }
    [partly] = (item for item in found["fixed"] if item["id"] == "p2")
    assert partly["calls_b"] == [
        {"order": "ab", "verdict": "a", "right": True, "explanation": "PRIVATE reason 1-ab-2."},
        {"order": "ba", "verdict": "b", "right": False, "explanation": "PRIVATE reason 1-ba-2."},
    ]
    counts = re.findall(r"\| ([A-Za-z ]+) \| (\d+) \|", comparison.to_markdown())
    assert counts == [("Broken", "6"), ("Made worse", "6"), ("Fixed", "12"), ("Partly fixed", "6")]


def test_the_page_has_every_call_of_both_unless_text_is_left_out(comparison):
    page, bare = (as_html(comparison.sheet(text=text), "en") for text in (True, False))
    assert all(f"reason {side}-{order}-2." in page for side in "01" for order in ("ab", "ba"))
    assert "PRIVATE" not in bare
    assert words(bare).count("shown first") == 4 * 30


def test_an_improvement_is_a_gain_and_the_json_keeps_its_sign(comparison):
    assert comparison.to_dict()["differences"]["agreement"]["estimate"] == pytest.approx(-0.1)
    assert "| Figure | old | new | Gain |" in comparison.to_markdown()
    assert "| Agreement | 70.0% | 80.0% | \\+10.0 points (" in comparison.to_markdown()


def test_a_change_for_the_worse_gets_no_green_mark():
    labels = balanced(60)
    both = pd.concat([verdicts(labels, "old"), verdicts(wrong_on_every(labels, 3), "new")])
    found = calibrate.compare(calibrate.certify(samples(labels), verdicts=both), "old", "new")
    assert found.to_markdown().startswith("## ❌ old wins: the change makes it worse")


@pytest.mark.parametrize("favoured", [0, 1])
def test_a_bias_gains_by_nearing_zero_from_either_side(favoured):
    labels = balanced(120)
    table = samples(labels, answer=["word " * (5 + 60 * (row % 2)) for row in range(120)])
    swayed = ["pass" if row % 2 == favoured else label for row, label in enumerate(labels)]
    both = pd.concat([verdicts(swayed, "old"), verdicts(labels, "new")])
    summary = calibrate.compare(calibrate.certify(table, verdicts=both), "old", "new").to_markdown()
    [(before, gain)] = re.findall(r"Length bias \| \\(\S+) \| 0.00 \| \\(\S+) .* better", summary)
    assert (float(before) > 0, float(gain)) == (bool(favoured), abs(float(before)))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        (
            "Use the passages, e.g. the first. Check numbers. Leave style aside.",
            "Use the passages,\ne.g. the first. Check dates. Leave style aside.",
            ["-guidance: Check numbers.", "+guidance: Check dates."],
        ),
        (
            "只依据段落判断。请核对数字。不考虑文风。",
            "只依据\n段落判断。请核对日期。不考虑文风。",
            ["-guidance: 请核对数字。", "+guidance: 请核对日期。"],
        ),
        ("One.  Two.", "One. Two.", ["-guidance: One.  Two.", "+guidance: One. Two."]),
    ],
)
def test_rubrics_differ_by_sentence(old, new, changed):
    diff = rubric_diff(*({"rubric": {"guidance": text}} for text in (old, new)))
    assert [line for line in diff if line[0] in "+-"] == changed


def test_two_judges_of_a_grid_are_named_by_what_differs():
    shared = ["model=anthropic/sonnet", "scale=binary"]
    assert without_shared(OLD, NEW) == ("claude[repeats=1]", "claude[repeats=2]", shared)
    for names in (("a[x=1]", "b[x=1]"), ("a[x=1]", "a[x=1,y=2]")):
        assert without_shared(*names) == (*names, [])


def test_each_factor_is_said_plainly_and_drawn_by_model():
    steps = {("m1", "old", False): 5, ("m1", "new", False): 50, ("m1", "new", True): 50}
    found = calibrate.compare(grid(steps | {("m2", "new", False): 50, ("m2", "new", True): 5}))

    english, chinese = found.to_markdown(), found.to_markdown(language="zh")
    assert "Changing the rubric from old to new raises agreement by 18 points" in english
    assert "Reasoning first lowers agreement by 9 points on average" in english
    assert "With m2, rubric=new, reasoning first lowers agreement by 18 points" in english
    assert "改为先推理，一致率平均下降 9 个百分点" in chinese
    [chart] = found.sheet().sections[-1].charts("en")
    assert "Overall -9.0 m1, rubric=new +0.0 m2, rubric=new -18.0" in words(chart)


def test_a_command_is_code_in_markdown_and_a_users_backticks_are_not():
    line = msg("Run `calibrate compare` on this result, with {a} and {b}.", a="*x*", b="y")
    summary = as_markdown(Sheet("", "good", "", [line, "`name`"], []), "en")
    assert "Run `calibrate compare` on this result, with \\*x\\*" in summary
    assert "\\`name\\`" in summary


def test_a_refusal_has_chinese(result):
    with pytest.raises(calibrate.InputError) as refused:
        calibrate.compare(result, "old", "old")
    assert localize("zh", refused.value).endswith(("old、new。", "new、old。"))
