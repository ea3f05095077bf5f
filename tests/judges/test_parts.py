import json
from itertools import product

import pytest
from sklearn.metrics import ndcg_score

from calibrate.judges.parsing.ranking import ranking_measures
from calibrate.judges.parsing.replies import read_reply
from calibrate.runner.calls import plan_calls
from tests.judges.helpers import SAMPLE, judge_settings


def read(rubric, reply, sample=SAMPLE, **settings):
    config, rubric = judge_settings(rubric, **settings)
    return read_reply(json.dumps(reply), rubric, config, sample)


def claims(*marks):
    return {"claims": [{"claim": f"Fact {n}.", "verdict": mark} for n, mark in enumerate(marks)]}


def passages(*relevant, numbers=(1, 2, 3)):
    marks = ["relevant" if number in relevant else "not_relevant" for number in numbers]
    return {"passages": [{"passage": n, "verdict": m} for n, m in zip(numbers, marks, strict=True)]}


def test_the_score_is_the_supported_share_and_one_unsupported_claim_fails():
    parsed = read("faithfulness-claims", claims("supported", "Supported", "支持", "not mentioned"))
    assert (parsed.verdict, parsed.score) == ("fail", 0.75)
    assert parsed.details["parts"][3] == {"text": "Fact 3.", "verdict": "not_mentioned"}


def test_a_threshold_that_the_user_sets_decides():
    reply = claims("supported", "contradicted")
    assert read("faithfulness-claims", reply, score_threshold=0.5).verdict == "pass"


def test_no_parts_has_the_outcome_that_the_rubric_states():
    assert read("faithfulness-claims", claims()).verdict == "pass"
    assert read("faithfulness-claims", claims() | {"verdict": 1}, scale="1-5").verdict == "5"
    assert read("citation-quality", {"citations": []}).verdict == "fail"


@pytest.mark.parametrize(
    ("rubric", "reply"),
    [
        ("faithfulness-claims", {"verdict": "pass"}),
        ("faithfulness-claims", {"claims": None}),
        ("faithfulness-claims", claims("supported", "partly supported")),
        ("faithfulness-claims", {"claims": [{"verdict": "supported"}]}),
        ("context-relevance", passages(1, numbers=(1, 2))),
        ("context-relevance", passages(1, numbers=(0, 1, 2))),
        ("context-relevance", passages(1, numbers=(1, 2, 2))),
    ],
)
def test_a_list_with_a_gap_is_unreadable_and_never_a_smaller_list(rubric, reply):
    assert read(rubric, reply).failure == "unreadable"


def test_a_citation_of_a_passage_that_does_not_exist_is_unsupported():
    cited = [{"sentence": "Two years.", "passage": n, "verdict": "supported"} for n in (1, 9)]
    assert read("citation-quality", {"citations": cited}).score == 0.5


def test_ranking_measures_are_on_the_stored_order_whatever_was_shown():
    config, _ = judge_settings("context-relevance", swap=True)
    sample = {**SAMPLE, "relevant_contexts": ["The shop opens  at nine.", "Never retrieved."]}
    stored, reversed_ = plan_calls(config, [sample])
    first = read("context-relevance", passages(2, 3), stored.sample)
    second = read("context-relevance", passages(2, 3, numbers=(3, 2, 1)), reversed_.sample)
    assert first == second
    assert first.verdict == "pass"
    assert first.details["measures"] == pytest.approx(
        {"precision@1": 0, "precision@3": 2 / 3, "mrr": 0.5, "ndcg": 0.6934}
        | {"recall@1": 0, "recall@3": 0.5, "recall@5": 0.5, "recall@10": 0.5},
        abs=1e-4,
    )


def test_ndcg_agrees_with_scikit_learn():
    for relevant in product([False, True], repeat=5):
        expected = ndcg_score([list(map(int, relevant))], [[5, 4, 3, 2, 1]])
        assert ranking_measures(relevant)["ndcg"] == pytest.approx(expected)
