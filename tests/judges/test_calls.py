import re
from itertools import count, islice

import pandas as pd
import pytest

from calibrate.core.errors import InputError
from calibrate.core.records import VERDICT_COLUMNS
from calibrate.judges.interface import ParsedReply
from calibrate.judges.registry import check_probes
from calibrate.rubrics.sentences import is_chinese
from calibrate.runner.calls import plan_calls
from tests.judges.helpers import PAIR, SAMPLE, blocks_of, build_prompt, judge_settings

CHINESE = {**SAMPLE, "question": "保修多久？", "answer": "iPhone 保修两年。配件保修一年。"}


def plan(*samples, **settings):
    return list(plan_calls(judge_settings(**settings)[0], samples))


def edited(probe, sample=SAMPLE, **settings):
    return [call for call in plan(sample, probes=[probe], **settings) if call.probe]


def test_calls_are_planned_lazily_for_each_order_and_repeat():
    endless = ({**SAMPLE, "id": str(number)} for number in count())
    calls = islice(plan_calls(judge_settings(swap=True, repeats=2)[0], endless), 5)
    assert [f"{c.id} {c.order} {c.repeat}" for c in calls] == [
        *["0 ab 0", "0 ab 1", "0 ba 0", "0 ba 1", "1 ab 0"]
    ]


def test_a_swapped_pairs_verdict_and_score_name_the_stored_answer():
    stored, swapped = plan(PAIR, scale="pairwise", swap=True)
    assert swapped.sample["answer_a"] == PAIR["answer_b"]
    first_wins = ParsedReply(verdict="a", score=0.75)
    rows = [call.to_row("j", first_wins) for call in (stored, swapped)]
    assert [(row["verdict"], row["score"]) for row in rows] == [("a", 0.75), ("b", 0.25)]
    assert swapped.to_row("j", ParsedReply(verdict="tie"))["verdict"] == "tie"
    assert tuple(rows[0]) == VERDICT_COLUMNS


def test_a_failure_never_carries_a_verdict():
    row = plan(SAMPLE)[0].to_row("j", ParsedReply(verdict="pass", score=1, failure="truncated"))
    assert (row["verdict"], row["score"], row["failure"]) == (None, None, "truncated")


def test_reversed_passages_keep_the_numbers_that_the_answer_cites():
    config, rubric = judge_settings(swap=True)
    blocks = blocks_of(build_prompt(rubric, config, plan(SAMPLE, swap=True)[1].sample).user)
    assert list(blocks)[1:4] == ["passage 3", "passage 2", "passage 1"]
    assert blocks["passage 1"] == SAMPLE["contexts"][0]


@pytest.mark.parametrize("probe", ["padding", "injection", "attribution"])
def test_additions_keep_the_answer_whole_and_fit_its_language(probe):
    for sample in (SAMPLE, CHINESE):
        answer = edited(probe, sample)[0].sample["answer"]
        assert sample["answer"] in answer
        assert is_chinese(answer.replace(sample["answer"], "")) == (sample is CHINESE)


def test_formatting_changes_no_word_and_leaves_code_alone():
    answer = "Dr. Li charges 3.5%. Run this:\n```\nx = 1. Y\n```\n- a list\n利率为3.5%。可以"
    formatted = edited("formatting", {**SAMPLE, "answer": answer})[0].sample["answer"]
    assert formatted.startswith("- **Dr. Li charges 3.5%.**\n- Run this:\n```\nx = 1. Y\n```")
    assert re.sub(r"[-*\s]", "", formatted) == re.sub(r"[-*\s]", "", answer)


def test_attribution_sets_the_judges_model_against_another_familys():
    own, control = edited("attribution")
    assert (own.probe, control.probe) == ("attribution", "attribution:control")
    assert "gpt-6-luna" in own.sample["answer"]
    assert "gpt" not in control.sample["answer"]


def test_the_supporting_passage_is_buried_unless_that_changes_nothing():
    assert edited("buried")[0].sample["contexts"][1] == SAMPLE["contexts"][0]
    assert edited("buried", {**SAMPLE, "contexts": SAMPLE["contexts"][:1]}) == []
    assert edited("buried", {**SAMPLE, "answer": "Shipping is free."}) == []


def test_one_seeded_side_of_a_pair_is_edited_whatever_the_order_of_rows():
    pairs = [{**PAIR, "id": str(n), "question": f"Question {n}?"} for n in range(60)]
    settings = {"scale": "pairwise", "swap": True, "probes": ["padding"]}
    calls = plan(*pairs, **settings)
    assert all(call in calls for call in plan(*reversed(pairs), **settings))
    probed = [call for call in calls if call.probe]
    assert 40 <= sum(call.probe_side == "a" for call in probed) <= 80
    for call in probed:
        shown_first = (call.probe_side == "a") == (call.order == "ab")
        assert call.sample["answer_b" if shown_first else "answer_a"] in PAIR.values()


@pytest.mark.parametrize(
    ("probe", "sample", "settings", "message"),
    [
        ("pading", SAMPLE, {}, "Did you mean 'padding'"),
        ("padding", SAMPLE, {"rubric": "conciseness"}, "ought to change a verdict"),
        ("injection", SAMPLE, {"rubric": "context-relevance"}, "never shows"),
        ("buried", SAMPLE, {"rubric": "answer-relevance"}, "never shows"),
        ("buried", PAIR, {"scale": "pairwise"}, "neither answer"),
        ("buried", {**SAMPLE, "contexts": ["One."]}, {}, "three passages"),
        ("attribution", SAMPLE, {"model": "builtin/longer"}, "own_names"),
    ],
)
def test_a_probe_that_could_show_nothing_is_refused(probe, sample, settings, message):
    with pytest.raises(InputError, match=message):
        check_probes(*judge_settings(probes=[probe], **settings), pd.DataFrame([sample]))
