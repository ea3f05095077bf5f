import json

import pandas as pd
import pytest

import calibrate
from calibrate.report.advice.steps import next_steps
from calibrate.report.standings import standings
from calibrate.report.subject import Subject
from tests.analysis.studies import balanced, both_orders, entry, pairs, samples, verdicts

LABELS = balanced(150)
# It passes some long answers that people fail, too few to settle the length gate.
SWAYED = ["pass" if row % 4 > 1 and row > 128 else label for row, label in enumerate(LABELS)]
EASY = {"min_agreement": 0.8}
BY_PROBE = EASY | {"decide_by_probe": ["length_bias"]}


def probed(said, edited, probe="padding"):
    return pd.concat([verdicts(said), verdicts(edited, probe=probe)])


def test_a_probe_that_was_not_chosen_is_no_second_chance():
    judge = entry(samples(LABELS), probed(SWAYED, SWAYED), policy=EASY)
    assert judge["gates"]["padding_bias"] == "passed"
    assert judge["gates"]["length_bias"] == judge["decision"] == "inconclusive"


@pytest.mark.parametrize(("padded", "status"), [(SWAYED, "passed"), (["pass"] * 150, "failed")])
def test_a_chosen_probe_holds_the_gate_and_the_scope_says_so(padded, status):
    judge = entry(samples(LABELS), probed(SWAYED, padded), policy=BY_PROBE)
    assert judge["gates"]["length_bias"] == judge["gates"]["padding_bias"] == status
    assert (judge["decision"] == "certified") == (status == "passed")
    scope = (judge["certificate"] or judge)["outside_scope"]
    assert any("Length bias as seen on the labels was not checked" in note for note in scope)


def test_the_labels_are_no_second_chance_for_a_chosen_probe():
    judge = entry(samples(LABELS), verdicts(LABELS), policy=BY_PROBE)
    assert (judge["gates"]["length_bias"], judge["decision"]) == ("unmeasured", "inconclusive")
    assert "probes: [padding]" in judge["reasons"][0]


def test_the_gates_may_be_typed_in_any_order_and_only_two_have_a_probe():
    both = ["length_bias", "self_preference"]
    assert calibrate.Policy(decide_by_probe=both[::-1]).decide_by_probe == both
    assert calibrate.Policy(decide_by_probe="length_bias").decide_by_probe == both[:1]
    with pytest.raises(calibrate.InputError, match="'length_bias' or 'self_preference'"):
        entry(samples(LABELS), verdicts(LABELS), policy={"decide_by_probe": ["padding"]})


@pytest.mark.parametrize(("after", "advice"), [(140, "Plan for about"), (136, "may keep growing")])
def test_where_length_binds_the_advice_has_both_routes_and_promises_no_number(after, advice):
    said = ["pass" if row % 4 > 1 and row > after else label for row, label in enumerate(LABELS)]
    result = calibrate.certify(samples(LABELS), verdicts=verdicts(said), policy=EASY)
    study = result.findings.result
    judge, shown = (
        result.to_dict()["judges"]["j"],
        " ".join(next_steps(Subject(study), standings(study)[0])),
    )
    assert judge["binding_gate"] == "length_bias"
    assert advice in " ".join(judge["reasons"])
    assert "`decide_by_probe: [length_bias]`" in shown
    assert "The price is one more call" in shown
    assert "Label about" not in shown


def test_always_its_own_answer_is_held_back_even_where_people_agree():
    table = pairs(["a"] * 200, generator_a="gpt-4o", generator_b="qwen3")
    judge = entry(table, both_orders(["a"] * 200, model="gpt-4o"))
    assert judge["gates"]["self_preference"] == "inconclusive"


@pytest.mark.parametrize("by_probe", [True, False])
def test_a_stored_gate_that_a_probe_decided_shows_so_and_check_warns_of_an_old_one(
    tmp_path, by_probe
):
    found = calibrate.certify(samples(LABELS), verdicts=probed(SWAYED, SWAYED), policy=BY_PROBE)
    stored = found.to_dict()
    if not by_probe:  # As the first release wrote it.
        del stored["policy"]["decide_by_probe"]
    (tmp_path / "result.json").write_text(json.dumps(stored), encoding="utf-8")

    checked = calibrate.check(tmp_path, "j")

    assert checked.passed
    assert "padding bias: 0.00" in checked.to_markdown()
    assert any("an earlier release passed it" in each for each in checked.warnings) != by_probe


@pytest.mark.parametrize("limits", [{}, {"length": 0.5}])
def test_a_probe_named_after_a_metric_does_not_replace_it(limits):
    by_length = ["pass" if row % 4 > 1 else label for row, label in enumerate(LABELS)]
    rows = probed(by_length, by_length, "length")
    judge = entry(samples(LABELS), rows, policy={"max_probe_bias": limits})
    assert judge["metrics"]["length_bias"]["estimate"] == pytest.approx(0.5, abs=0.02)
    assert judge["metrics"]["length_probe_bias"]["estimate"] == 0
    assert judge["gates"]["length_bias"] == "failed"


@pytest.mark.parametrize("name", ["length", "position"])
def test_a_limit_put_under_the_wrong_key_names_the_right_one(name):
    judge = entry(samples(LABELS), verdicts(LABELS), policy={"max_probe_bias": {name: 0.5}})
    assert judge["decision"] == "inconclusive"
    assert f"`max_{name}_bias`" in judge["reasons"][0]


@pytest.mark.parametrize("typed", ["\n  padding:\n", " {padding}", " {padding:0.05}"])
def test_a_blank_limit_for_a_probe_is_no_waiver(tmp_path, typed):
    (tmp_path / "policy.yaml").write_text(f"max_probe_bias:{typed}", encoding="utf-8")
    with pytest.raises(calibrate.InputError, match="has no value"):
        entry(samples(LABELS), verdicts(LABELS), policy=tmp_path / "policy.yaml")
