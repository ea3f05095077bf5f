import json
import pickle

import pytest

import calibrate
from benchmarks.jobs import Design, audit_outcomes
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every
from tests.calling.labs import number_of, right_label, write_study
from tests.calling.scripted_server import Reply, verdict

LABELS = balanced(400)


def quarter(said, labels=LABELS, prefix="i", out=None, **columns):
    ids = [f"{prefix}{row}" for row in range(len(labels))]
    table = samples(labels, **columns).assign(id=ids)
    return calibrate.certify(table, verdicts=verdicts(said).assign(id=ids), out=out)


@pytest.fixture(scope="module")
def flawless():
    return quarter(LABELS)


@pytest.fixture(scope="module")
def nearly_flawless():
    return quarter(wrong_on_every(LABELS, 99))


def test_a_judge_that_got_worse_exits_1_with_the_change(tmp_path, cli):
    quarter(wrong_on_every(LABELS, 50), out=tmp_path / "q1")
    quarter(wrong_on_every(LABELS, 5), out=tmp_path / "q2")

    outcome = cli("audit", tmp_path / "q2", "--baseline", tmp_path / "q1", "--json")

    found = json.loads(outcome.out)
    judge = found["judges"]["j"]
    assert (outcome.status, found["outcome"], found["items"]["shared"]) == (1, "alarm", 400)
    assert judge["differences"]["agreement"]["estimate"] == pytest.approx(0.8 - 0.98)
    assert "agreement" in judge["clearly_worse"]
    assert "agreement" in judge["newly_failed"]


def test_a_new_bias_raises_the_alarm(flawless):
    swayed = ["pass" if row % 4 > 1 and row % 3 == 0 else label for row, label in enumerate(LABELS)]
    found = calibrate.audit(quarter(swayed), flawless).to_dict()
    assert "length_bias" in found["judges"]["j"]["clearly_worse"]


def test_steady_needs_enough_data_and_too_few_is_no_all_clear(
    tmp_path, cli, flawless, nearly_flawless
):
    assert calibrate.audit(nearly_flawless, flawless).outcome == "steady"

    few = balanced(20)
    quarter(few, few, out=tmp_path / "q1")
    quarter(wrong_on_every(few, 10), few, out=tmp_path / "q2")
    outcome = cli("audit", tmp_path / "q2", "--baseline", tmp_path / "q1")
    assert outcome.status == 0
    assert "cannot tell" in outcome.said.lower()
    assert calibrate.audit(tmp_path / "q2", tmp_path / "q1").outcome == "inconclusive"


def test_shared_items_are_paired_and_different_ones_are_not():
    before = wrong_on_every(LABELS, 5)
    after = [LABELS[0], *before[1:]]
    earlier, widths = quarter(before), []
    # An id may be a row number, so items are known by their text.
    for changed in ({"prefix": "renamed"}, {"answer": ["new " * (1 + n % 4) for n in range(400)]}):
        found = calibrate.audit(quarter(after, **changed), earlier).to_dict()
        agreement = found["judges"]["j"]["differences"]["agreement"]
        widths.append((found["items"]["shared"], agreement["high"] - agreement["low"]))
    assert [shared for shared, _ in widths] == [400, 0]
    assert widths[0][1] < 0.04 < 0.1 < widths[1][1]


def test_a_new_mix_of_labels_and_longer_answers_are_reported_without_an_alarm(flawless):
    lopsided = ["pass"] * 320 + ["fail"] * 80
    longer = ["word " * (20 + row % 4) for row in range(400)]
    audit = calibrate.audit(quarter(lopsided, lopsided, "new", answer=longer), flawless)
    warnings = " ".join(audit.to_dict()["warnings"])
    assert not audit.alarm
    assert "pass from 50% to 80%" in warnings
    assert "Answer length changed" in warnings


def test_a_certificate_about_to_expire_is_listed(days_later, flawless, nearly_flawless):
    assert calibrate.audit(nearly_flawless, flawless).to_dict()["expiring"] == {}
    days_later(80)
    assert (
        "expires in 10 days"
        in calibrate.audit(nearly_flawless, flawless).to_dict()["expiring"]["j"]
    )


def test_only_a_new_round_sees_the_drift_and_no_result_is_lost(tmp_path, server):
    study = write_study(
        tmp_path, [{"name": "j", "model": "openai/m", "base_url": server.openai_url}], 160
    )
    first = calibrate.run(study, round="q1", out=tmp_path / "q1")
    server.script = lambda asked: Reply(
        verdict("pass" if number_of(asked) % 3 == 0 else right_label(asked)), model="m-2027"
    )

    stale = calibrate.audit(calibrate.run(study, round="q1"), first)
    assert (stale.outcome, len(server.asked)) == ("inconclusive", 160)
    assert "--round" in str(stale)

    found = calibrate.audit(calibrate.run(study, round="q2"), first).to_dict()
    assert (found["outcome"], len(server.asked)) == ("alarm", 320)
    assert found["judges"]["j"]["answered_by"] == {"earlier": ["m"], "now": ["m-2027"]}
    assert calibrate.run(study, round="q1").to_frame().loc["j", "agreement"] == 1
    assert len(server.asked) == 320


def test_several_quarters_draw_a_trend(tmp_path):
    results = [
        quarter(wrong_on_every(LABELS, step), out=tmp_path / f"q{step}") for step in (50, 20, 10)
    ]
    audit = calibrate.audit(results[-1], results[:-1])
    audit.save_html(tmp_path / "audit.html")

    trend = json.dumps(audit.to_dict()["trend"])
    assert trend.index("q50") < trend.index("q20") < trend.index("q10")
    assert pickle.loads(pickle.dumps(audit)).to_dict() == audit.to_dict()
    assert "<svg" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_results_with_no_judge_in_common_are_bad_input(flawless):
    other = calibrate.certify(samples(LABELS), verdicts=verdicts(LABELS, "other"))
    with pytest.raises(calibrate.InputError, match="no judge in common"):
        calibrate.audit(other, flawless)


def test_an_unchanged_judge_seldom_alarms_and_a_fall_of_seven_points_mostly_does():
    assert audit_outcomes(Design(100), 0.95, 0.95, studies=20)["alarm"] <= 0.05
    assert audit_outcomes(Design(500), 0.95, 0.88, studies=10)["alarm"] >= 0.8
