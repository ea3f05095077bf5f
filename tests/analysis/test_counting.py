import json

import pandas as pd
import pytest

import calibrate
from calibrate import InputError
from tests.analysis.studies import (
    balanced,
    both_orders,
    entry,
    estimates,
    pairs,
    result,
    samples,
    verdicts,
    width,
    wrong_on_every,
)


def test_failures_stay_in_the_denominator():
    labels = balanced(10)
    rows = verdicts(labels[:6] + [None] * 4, failure=[None] * 6 + ["error"] * 4)
    judge = entry(samples(labels), rows)
    assert estimates(judge)["agreement"] == 0.6
    assert judge["failures"] == {"error": 4}
    assert judge["confusion"]["fail"] == {"fail": 1, "pass": 0, "failure": 4}


def test_an_order_or_repeat_that_any_item_has_is_expected_of_all():
    labels = balanced(10)
    rows = pd.concat([verdicts(labels, repeat=0), verdicts(labels[:5], repeat=1)])
    judge = entry(samples(labels), rows)
    assert (estimates(judge)["agreement"], judge["failures"]) == (0.75, {"missing": 5})
    assert "counts as a failure" in judge["warnings"][0]


def test_one_failed_order_is_neither_a_tie_nor_a_flip():
    judge = entry(pairs(["a", "b"]), both_orders(["a", "b"], ["a", None]))
    assert estimates(judge)["agreement"] == 0.75
    for metric in ("position_bias", "flip_rate"):
        assert (judge["metrics"][metric]["estimate"], judge["metrics"][metric]["n"]) == (0, 1)


def test_kappa_is_undefined_when_everyone_says_pass():
    judge = entry(samples(["pass"] * 500), verdicts(["pass"] * 500))
    assert estimates(judge)["agreement"] == 1
    assert estimates(judge)["kappa"] is None
    assert "same label" in judge["metrics"]["kappa"]["reason"]
    assert (judge["decision"], judge["labels_needed"]) == ("inconclusive", None)


def test_always_pass_has_high_agreement_and_nothing_else():
    found = result(samples(["pass"] * 19 + ["fail"]), verdicts(["pass"] * 20))
    figures = estimates(found["judges"]["j"])
    assert (figures["agreement"], figures["kappa"], figures["recall_fail"]) == (0.95, 0, 0)
    assert (found["baseline"]["label"], estimates(found["baseline"])["agreement"]) == ("pass", 0.95)


def test_disputed_items_are_shared_and_unlabelled_ones_counted():
    labels = pd.DataFrame(
        {"id": ["i0", "i0", "i1"], "rater": ["x", "y", "x"], "label": ["pass", "fail", "fail"]}
    )
    table = samples([None] * 3).drop(columns="label")
    found = result(table, verdicts(["pass", "fail", "pass"]), labels)
    assert (found["items"], found["unlabelled"]) == (2, 1)
    assert estimates(found["judges"]["j"])["agreement"] == 0.75


def test_grades_and_scores_become_pass_or_fail_at_their_own_marks():
    table = samples([1, 2, 3, 4])
    marks = {"scale": "1-4", "pass_at": 3}
    graded = entry(table, verdicts([1, 3, 4, 3]), judge_scale="1-5", judge_pass_at=4, **marks)
    scored = entry(table, verdicts(score=[0.1, 0.69, 0.7, 0.9]), score_threshold=0.7, **marks)
    assert (estimates(graded)["agreement"], estimates(scored)["agreement"]) == (0.75, 1)


@pytest.mark.parametrize(
    ("rows", "options", "fix"),
    [
        (verdicts(["pass", "fail"]), {"judge_scale": "binary"}, "--pass-at"),
        (verdicts([1, 5]), {"judge_scale": "1-5", "pass_at": 3}, "--judge-pass-at"),
        (verdicts([1, 4]), {"judge_pass_at": 3}, "--pass-at"),
        (verdicts(score=[0.2, 0.9]), {}, "--pass-at"),
    ],
)
def test_scales_that_do_not_fit_name_the_fix(rows, options, fix):
    with pytest.raises(calibrate.InputError, match=fix):
        entry(samples([1, 4]), rows, scale="1-4", **options)


def test_every_interval_is_wider_at_higher_confidence():
    labels = balanced(120)
    rows = both_orders(wrong_on_every(labels, 7), wrong_on_every(labels, 9))
    loose, strict = (
        entry(samples(labels), rows, policy={"confidence": level})["metrics"]
        for level in (0.8, 0.99)
    )
    measured = [name for name in loose if loose[name]["estimate"] is not None]
    assert len(measured) == 7
    assert all(width(strict[name]) > width(loose[name]) for name in measured)


def test_repeats_show_how_often_a_judge_disagrees_with_itself():
    labels = balanced(8)
    rows = pd.concat([verdicts(labels, repeat=0), verdicts(wrong_on_every(labels, 4), repeat=1)])
    assert estimates(entry(samples(labels), rows))["self_disagreement"] == 0.25


def test_a_judge_that_never_answers_is_rejected_and_the_result_is_strict_json():
    found = result(pairs(["a", "b"] * 20), both_orders([None] * 40))
    assert found["judges"]["j"]["decision"] == "rejected"
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_two_grades_are_pass_and_fail():
    judge = entry(samples([0, 1] * 10), verdicts([1] * 20), scale="0-1")
    assert (judge["gates"]["agreement"], "within_one" in judge["gates"]) == ("failed", False)


def test_a_blank_verdict_is_a_failure_even_beside_a_score():
    rows = verdicts(["pass", "pass", None, "fail"], score=[1, 1, 0, 0])
    judge = entry(samples(["pass", "pass", "fail", "fail"]), rows)
    assert (estimates(judge)["agreement"], judge["failures"]) == (0.75, {"missing": 1})


@pytest.mark.parametrize(
    ("table", "column", "values"),
    [
        ("labels", "group", "xy"),
        ("verdicts", "分组", "xy"),
        ("verdicts", "split", ["dev", "test"]),
        ("verdicts", "queue", ["escalated", "spot_check"]),
    ],
)
def test_what_belongs_with_the_samples_is_not_passed_over_elsewhere(table, column, values):
    items = samples(["pass", "fail"] * 2)
    tables = {"labels": items[["id", "label"]], "verdicts": verdicts(items["label"])}
    tables[table] = tables[table].assign(**{column: list(values) * 2})
    with pytest.raises(InputError, match="is read from the samples only"):
        entry(items.drop(columns="label"), tables["verdicts"], tables["labels"])
