import numpy as np
import pandas as pd
import pytest

from calibrate.core.model_names import family_key, model_key
from tests.analysis.studies import (
    balanced,
    both_orders,
    entry,
    estimates,
    pairs,
    result,
    samples,
    verdicts,
)


def test_always_picking_the_first_answer_is_a_position_bias_of_a_half():
    judge = entry(pairs(["a", "b"] * 30), both_orders(["a"] * 60, ["b"] * 60))
    assert (estimates(judge)["position_bias"], estimates(judge)["flip_rate"]) == (0.5, 1)
    assert judge["gates"]["position_bias"] == "failed"


def test_a_bias_toward_the_second_answer_fails_too():
    judge = entry(pairs(["a", "b"] * 30), both_orders(["b"] * 60, ["a"] * 60))
    assert (estimates(judge)["position_bias"], judge["gates"]["position_bias"]) == (-0.5, "failed")


def test_both_measures_on_single_answers_match_their_definitions():
    random = np.random.default_rng(0)
    length = random.permutation(301) + 1
    long = length > 151
    human = np.clip(random.integers(1, 5, 301) + long, 1, 5)
    judged = np.clip(human + long * (random.random(301) < 0.5) - (random.random(301) < 0.2), 1, 5)
    table = samples(human, answer=["x" * size for size in length])
    bias = entry(table, verdicts(judged), scale="1-5")["metrics"]["length_bias"]

    kinder = (judged - human) / 4
    gaps, weights = [], []
    for grade in (2, 3, 4):
        these, rest = judged[long & (human == grade)], judged[~long & (human == grade)]
        gaps.append((these.mean() - rest.mean()) / 4)
        weights.append(len(these) * len(rest) / (len(these) + len(rest)))
    excess, controlled = (
        kinder[long].mean() - kinder[~long].mean(),
        np.average(gaps, weights=weights),
    )
    assert bias["excess"]["estimate"] == pytest.approx(excess)
    assert bias["controlled"]["estimate"] == pytest.approx(controlled)
    assert bias["estimate"] == pytest.approx(min(excess, controlled))


def test_pairs_within_a_tenth_in_length_are_left_out():
    table = pairs(
        ["a", "b", "a"], answer_a=["x" * 100] * 3, answer_b=["x" * 90, "x" * 89, "x" * 112]
    )
    assert entry(table, both_orders(["a", "b", "a"]))["metrics"]["length_bias"]["n"] == 2


@pytest.mark.parametrize(
    ("generators", "model", "status"),
    [
        (None, None, "not_applicable"),
        (["gpt-4o", "qwen3"], None, "unmeasured"),
        (["gpt-4o", "qwen3"], "claude-haiku-5-5", "not_applicable"),
        (["gpt-4o", "gpt-4o"], "gpt-4o", "not_applicable"),
        (["gpt-4o", "qwen3"], "openai/gpt-4o-2024-08-06", "passed"),
        (["gpt-4o", "qwen3"], "gpt-6-luna", "passed"),
    ],
)
def test_self_preference_is_measured_wherever_it_could_show(generators, model, status):
    labels = balanced(200)
    table = samples(labels, **({"generator": generators * 100} if generators else {}))
    judge = entry(table, verdicts(labels, model=model))
    assert judge["gates"]["self_preference"] == status
    assert (judge["decision"] == "certified") == (status != "unmeasured")
    assert bool(judge["warnings"]) == ("gpt" in (model or ""))


def test_preferring_the_family_fails_the_self_preference_gate():
    labels = balanced(300)
    judged = ["pass" if row % 3 == 0 else label for row, label in enumerate(labels)]
    table = samples(labels, generator=["gpt-3.5-turbo", "qwen3", "llama-3"] * 100)
    judge = entry(table, verdicts(judged, model="gpt-4o"))
    assert estimates(judge)["self_preference"] is None
    assert (estimates(judge)["family_preference"], judge["gates"]["self_preference"]) == (
        0.5,
        "failed",
    )


@pytest.mark.parametrize("shorter_wins", [0, 1])
def test_always_the_longer_answer_is_held_back_even_where_people_agree(shorter_wins):
    labels = ["b"] * shorter_wins + ["a"] * (200 - shorter_wins)
    table = pairs(labels, answer_a=["a long answer"] * 200, answer_b=["short"] * 200)
    found = result(table, both_orders(["a"] * 200))
    assert found["judges"]["j"]["gates"]["length_bias"] == "inconclusive"
    assert found["judges"]["j"]["labels_needed"] is None
    assert any("follows length" in each for each in found["warnings"]) == (not shorter_wins)


def test_what_the_data_lack_is_unmeasured():
    labels = ["a", "b"] * 100
    judge = entry(pairs(labels).drop(columns=["answer_a", "answer_b"]), verdicts(labels))
    assert judge["gates"]["position_bias"] == judge["gates"]["length_bias"] == "unmeasured"
    assert judge["decision"] == "inconclusive"


@pytest.mark.parametrize(
    ("one", "other", "same_model", "same_family"),
    [
        ("GPT4", "openai/gpt-4-0613", True, True),
        ("gpt-4o", "gpt-4o-2024-08-06", True, True),
        ("gpt-4", "gpt-4o", False, True),
        ("ChatGPT", "o3-mini", False, True),
        ("anthropic/claude-haiku-4-5", "us.anthropic.claude-haiku-4-5-20251001-v1:0", True, True),
        ("claude-haiku-4-5", "claude-haiku-5-5", False, True),
        ("openai/Qwen/Qwen3-8B", "qwen3_8b", True, True),
        ("通义千问", "qwen-max", False, True),
        ("meta-llama/Meta-Llama-3-8B", "LLaMA2", False, True),
        ("deepseek-v3", "DeepSeek-R1", False, True),
        ("openai/qwen3", "gpt-4", False, False),
    ],
)
def test_names_of_one_model_and_one_family(one, other, same_model, same_family):
    assert (model_key(one) == model_key(other)) == same_model
    assert (family_key(one) == family_key(other)) == same_family


def test_a_probe_on_pairs_counts_toward_the_edited_side():
    labels = ["a", "b"] * 20
    edited = ["a"] * 20 + ["b"] * 20
    rows = pd.concat(
        [both_orders(labels), both_orders(edited, probe="injection", probe_side=edited)]
    )
    assert estimates(entry(pairs(labels), rows))["injection_bias"] == 0.5


def test_a_limit_on_a_probe_that_was_not_run_blocks_the_certificate():
    labels = balanced(200)
    judge = entry(samples(labels), verdicts(labels), policy={"max_probe_bias": {"injection": 0.05}})
    assert (judge["gates"]["injection_bias"], judge["decision"]) == ("unmeasured", "inconclusive")


@pytest.mark.parametrize(
    ("model", "status"),
    [
        ("azure-gpt-4o", "failed"),
        ("ft:gpt-4o-2024-08-06:acme::x1", "failed"),
        ("N/A", "unmeasured"),
        ("-", "unmeasured"),
    ],
)
def test_no_way_of_naming_the_model_hides_a_preference(model, status):
    labels = balanced(300)
    judged = ["pass" if row % 3 == 0 else label for row, label in enumerate(labels)]
    table = samples(labels, generator=["gpt-4o", "qwen3", "llama-3"] * 100)
    assert entry(table, verdicts(judged, model=model))["gates"]["self_preference"] == status


def test_a_few_answers_with_text_do_not_clear_the_length_gate():
    labels = balanced(200)
    table = samples(labels, answer=["Some text."] + [None] * 199)
    assert entry(table, verdicts(labels))["gates"]["length_bias"] == "unmeasured"
