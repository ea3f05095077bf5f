import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import calibrate
from calibrate._certify.analysis import analyse
from calibrate._certify.preflight import check_design
from calibrate.core.records import History, JudgeProfile
from calibrate.core.scales import BINARY
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts
from tests.analysis.studies import (
    balanced,
    entry,
    estimates,
    result,
    samples,
    verdicts,
    wrong_on_every,
)

LABELS = balanced(200)


def analysed(history, **policy):
    dataset = read_dataset(samples(LABELS))
    rows = read_verdicts(verdicts(wrong_on_every(LABELS, 25)), dataset)
    return analyse(dataset, rows, calibrate.Policy(**policy), history=history).result.to_dict()


@pytest.mark.parametrize(
    ("step", "decision"), [(41, "certified"), (13, "inconclusive"), (5, "rejected")]
)
def test_the_interval_decides(step, decision):
    judge = entry(samples(LABELS), verdicts(wrong_on_every(LABELS, step)))
    assert judge["decision"] == decision
    assert "greement" in judge["reasons"][0]


def test_the_error_budget_is_divided_over_judges_earlier_tries_and_looks():
    rows = pd.concat([verdicts(wrong_on_every(LABELS, 25), name) for name in "jkl"])
    judge = entry(samples(LABELS), rows, also_tried=2, policy={"looks": 4})
    assert judge["metrics"]["agreement"]["low"] == pytest.approx(beta.ppf(0.05 / 20, 192, 9))


def test_more_looks_than_planned_are_flagged_and_counted():
    assert analysed(History(looks=2), looks=2)["warnings"] == []
    beyond = analysed(History(looks=3), looks=2)
    assert beyond["error_budget"]["looks"] == 3
    assert "look 3" in beyond["warnings"][0]


def test_dev_items_alone_certify_nothing():
    assert analysed(History())["judges"]["j"]["decision"] == "certified"
    assert analysed(History(dev_only=True))["judges"]["j"]["decision"] == "inconclusive"


def test_a_waived_gate_is_outside_the_scope():
    judge = entry(
        samples(LABELS).drop(columns="answer"), verdicts(LABELS), policy={"max_length_bias": None}
    )
    assert (judge["decision"], judge["gates"]["length_bias"]) == ("certified", "waived")
    assert "Length bias was not checked: the policy waives it." in judge["outside_scope"]


def test_labels_needed_is_enough_at_the_next_look_and_not_much_more():
    labels = balanced(100)
    judged = wrong_on_every(labels, 17)
    judge = entry(samples(labels), verdicts(judged))
    times = 1 + judge["labels_needed"] / 100

    def decision_with(copies):
        return entry(samples(labels * copies), verdicts(judged * copies), policy={"looks": 2})[
            "decision"
        ]

    assert decision_with(int(times) + 1) == "certified"
    assert decision_with(int(times)) == "inconclusive"


def test_labels_needed_names_the_gate_that_binds():
    labels = ["pass"] * 192 + ["fail"] * 8
    judge = entry(samples(labels), verdicts(labels[:-2] + ["pass"] * 2))
    assert (judge["gates"]["agreement"], judge["binding_gate"]) == ("passed", "recall_fail")
    assert judge["labels_needed"] > 1000


def test_labels_needed_is_null_when_the_estimate_misses():
    judge = entry(samples(LABELS), verdicts(wrong_on_every(LABELS, 9)))
    assert (judge["decision"], judge["labels_needed"]) == ("inconclusive", None)


def test_decisions_come_from_test_and_the_cut_off_from_dev():
    is_dev = np.arange(200) % 5 == 0
    passed = np.array(LABELS) == "pass"
    table = samples(LABELS, split=np.where(is_dev, "dev", "test"))
    found = result(table, verdicts(score=np.where(is_dev, 0.1 + 0.2 * passed, passed)))
    judge = found["judges"]["j"]
    assert (found["items"], found["dev_items"], estimates(judge)["agreement"]) == (160, 40, 1)
    assert estimates(judge)["auroc"] == 1
    assert judge["suggested_cut_off"] == {
        "threshold": 0.2,
        "kappa": 1,
        "agreement": 1,
        "n": 40,
        "tuned_on": "dev",
        "recall_pass": 1,
        "recall_fail": 1,
    }
    assert not any("dev split" in condition for condition in found["conditions"])


def test_without_a_clean_split_the_condition_is_stated():
    leaky = samples(LABELS, split=["dev", "test"] * 100, group=[row // 2 for row in range(200)])
    for table in (samples(LABELS), leaky):
        assert any("dev split" in each for each in result(table, verdicts(LABELS))["conditions"])
    assert "both dev and test" in result(leaky, verdicts(LABELS))["warnings"][0]


def test_repeated_questions_warn_unless_grouped():
    questions = [f"q{row // 2}" for row in range(200)]
    loose = result(samples(LABELS, question=questions), verdicts(LABELS))
    grouped = result(samples(LABELS, question=questions, group=questions), verdicts(LABELS))
    assert "200 test items share their question" in loose["warnings"][0]
    assert (grouped["warnings"], grouped["groups"]) == ([], 100)


def test_the_worst_slice_is_named_and_a_required_one_must_pass():
    labels = balanced(1000)
    language = ["zh" if row % 25 == 0 else "en" for row in range(1000)]
    study = samples(labels, language=language), verdicts(wrong_on_every(labels, 75))
    shown = entry(*study, slices=["Language"])
    assert shown["decision"] == "certified"
    assert (shown["worst_slice"]["value"], shown["worst_slice"]["estimate"]) == ("zh", 0.65)
    assert estimates(shown["slices"]["language"]["en"])["kappa"] == 1
    required = entry(*study, policy={"required_slices": {"language": ["zh"]}})
    assert (required["decision"], required["gates"]["agreement[language=zh]"]) == (
        "rejected",
        "failed",
    )
    assert required["reasons"][0].startswith("Where language=zh, agreement is 65.0%")
    with pytest.raises(calibrate.InputError, match="language=fr"):
        entry(*study, policy={"required_slices": {"language": ["fr"]}})


def test_a_policy_above_the_human_ceiling_is_said_plainly():
    raters = {"x": LABELS, "y": wrong_on_every(LABELS, 5)}
    labels = pd.concat(
        verdicts(given).assign(rater=name, label=given)[["id", "rater", "label"]]
        for name, given in raters.items()
    )
    found = result(samples(LABELS).drop(columns="label"), verdicts(LABELS), labels)
    assert found["humans"]["each_rater"]["y"]["agreement"]["estimate"] == 0.8
    assert "asks more of a judge than the raters reach" in found["warnings"][0]


def test_too_few_labels_for_even_a_perfect_judge_is_known_before_any_call():
    def warnings(items):
        dataset = read_dataset(samples(balanced(items)))
        return check_design(dataset, [JudgeProfile("j", BINARY)], calibrate.Policy())

    assert "Even a perfect judge could not be certified on these 24 items" in warnings(24)[0]
    assert warnings(100) == []
    # Only length bias is open here, and a judge with a few errors can have a narrower range.
    assert "probably too few: for length bias" in warnings(40)[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_agreemnt: 0.9", "Did you mean 'min_agreement'"),
        ("min_agreement: 90", "less than or equal to 1"),
        ("min_kappa: 0.9\nmin_kappa: 0.1", "line 2.*given twice"),
        ("min_agreement:\n", "null"),
        ("min_agreement: no", "min_agreement"),
        ("- 0.9", "key: value"),
    ],
)
def test_a_mistyped_policy_is_refused(tmp_path, text, message):
    (tmp_path / "policy.yaml").write_text(text)
    with pytest.raises(calibrate.InputError, match=message):
        entry(samples(LABELS), verdicts(LABELS), policy=tmp_path / "policy.yaml")
