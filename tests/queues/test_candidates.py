"""Judges tested in an order that was fixed beforehand."""

import pandas as pd
import pytest
import yaml

import calibrate
from calibrate.report.answer import answer
from calibrate.report.standings import standings
from calibrate.report.subject import Subject
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every

LABELS = balanced(200)
SAID = {"good": wrong_on_every(LABELS, 23), "perfect": LABELS, "poor": wrong_on_every(LABELS, 9)}
VERDICTS = pd.concat([verdicts(said, name) for name, said in SAID.items()])


def certify(table=VERDICTS, **policy):
    return calibrate.certify(samples(LABELS), None, table, policy=policy)


def test_the_first_candidate_is_tested_as_if_it_were_alone():
    alone = certify(verdicts(SAID["good"], "good")).to_dict()
    first = certify(candidates="good").to_dict()
    assert first["error_budget"] == alone["error_budget"]
    assert first["judges"]["good"]["metrics"] == alone["judges"]["good"]["metrics"]
    assert first["judges"]["good"]["decision"] == "certified"
    assert first["judges"]["perfect"]["certificate"] is None
    assert "never certified" in first["judges"]["perfect"]["reasons"][0]


def test_a_candidate_is_certified_only_if_all_before_it_are():
    assert certify(candidates=["perfect", "good", "poor"]).certified == ["good", "perfect"]
    assert certify(candidates=["good", "poor", "perfect"]).certified == ["good"]
    study = certify(candidates=["poor", "perfect"]).findings.result
    judges = standings(study)
    assert [judge.status for judge in judges] == ["inconclusive", "measured", "measured"]
    assert "only once poor is" in study.judges["perfect"].reasons[0]
    assert "is a new try" in answer(Subject(study), judges).steps[-1]


def test_a_later_candidate_that_is_rejected_leads_with_what_it_misses():
    table = pd.concat([VERDICTS, verdicts(wrong_on_every(LABELS, 3), "bad")])
    bad = certify(table, candidates=["poor", "bad"]).to_dict()["judges"]["bad"]
    assert "clearly under the required" in bad["reasons"][0]
    assert "only once poor is" in bad["reasons"][-1]


def test_only_the_first_candidate_can_get_a_share():
    sure = [0.99 if a == b else 0.5 for a, b in zip(LABELS, SAID["poor"], strict=True)]
    table = pd.concat([verdicts(SAID["poor"], name, confidence=sure) for name in "ab"])
    judges = certify(table, candidates=["b", "a"], escalate=True).to_dict()["judges"]
    assert judges["b"]["certificate"]["covers"] == "sure_items"
    assert (judges["a"]["unattended"], judges["a"]["certificate"]) == (None, None)


@pytest.mark.parametrize(
    ("names", "said"), [(["god"], "Did you mean 'good'"), (["good", "good"], "listed twice")]
)
def test_a_mistyped_order_is_refused(names, said):
    with pytest.raises(calibrate.InputError, match=said):
        certify(candidates=names)


def test_a_dev_run_ends_in_the_line_to_paste(tmp_path):
    samples(LABELS, split=["dev", "test"] * 100).to_csv(tmp_path / "s.csv", index=False)
    VERDICTS.to_csv(tmp_path / "v.csv", index=False)
    (tmp_path / "study.yaml").write_text("samples: s.csv\njudges: [{recorded: v.csv}]")
    study = calibrate.run(tmp_path / "study.yaml", split="dev").findings.result
    order = answer(Subject(study), standings(study)).steps[-2]
    assert yaml.safe_load(order.split("`")[1]) == {"candidates": ["perfect", "good", "poor"]}


def test_plan_charges_nothing_for_rivals(monkeypatch):
    monkeypatch.setattr("calibrate._plan.simulation._STUDIES", 12)
    assert calibrate.plan(judges=4, policy={"candidates": ["gpt"]}) == calibrate.plan()
