import numpy as np
import pytest

import calibrate
from benchmarks.escalation import World, miss_rate
from tests.analysis.studies import OPPOSITE, both_orders, entry, pairs, samples, verdicts
from tests.calling.labs import AGREEMENT_ONLY

ITEMS = 1000
LABELS = ["pass", "fail"] * (ITEMS // 2)
ESCALATE = AGREEMENT_ONLY | {"escalate": True}
RANK = np.random.default_rng(0).permutation(ITEMS)


def wrong_when(labels, wrong):
    return [OPPOSITE[label] if bad else label for label, bad in zip(labels, wrong, strict=True)]


def unsure_on_two_fifths():
    """Right wherever its confidence is 0.4 or more, and wrong below."""
    return verdicts(wrong_when(LABELS, RANK < 400), confidence=(RANK + 0.5) / ITEMS)


def test_the_largest_share_that_passes_is_certified_and_the_decision_stays_on_all_items():
    judge = entry(samples(LABELS), unsure_on_two_fifths(), policy=ESCALATE)

    assert judge["decision"] == "rejected"
    assert judge["unattended"]["share"] == 0.6
    assert judge["unattended"]["min_confidence"] == pytest.approx(0.4, abs=0.002)
    assert judge["certificate"]["covers"] == "sure_items"
    curve = judge["escalation"]["curve"]
    assert [point["share"] for point in curve] == [tenths / 10 for tenths in range(1, 11)]
    assert [point["estimate"] for point in curve[6:]] == pytest.approx([6 / 7, 6 / 8, 6 / 9, 0.6])


def test_without_escalate_there_is_no_share():
    assert entry(samples(LABELS), unsure_on_two_fifths())["unattended"] is None


def test_a_confidence_that_says_nothing_earns_no_share():
    rows = verdicts(wrong_when(LABELS, RANK % 5 == 0), confidence=RANK / ITEMS)
    assert entry(samples(LABELS), rows, policy=ESCALATE)["unattended"] is None


def test_every_gate_holds_on_the_share_not_agreement_alone():
    sure_passes = [0.9 + row / 1e5 if label == "pass" else 0.5 for row, label in enumerate(LABELS)]
    rows = verdicts(["pass"] * ITEMS, confidence=sure_passes)
    assert entry(samples(LABELS), rows, policy=ESCALATE)["unattended"]["share"] == 0.5
    assert entry(samples(LABELS), rows, policy={"escalate": True})["unattended"] is None


def test_a_scores_distance_from_the_cut_off_is_a_confidence():
    said = np.array(wrong_when(LABELS, RANK < 400))
    rows = verdicts(score=0.5 + np.where(said == "pass", 1, -1) * (RANK + 1) / ITEMS / 2)
    unattended = entry(samples(LABELS), rows, policy=ESCALATE)["unattended"]
    assert (unattended["confidence_from"], unattended["share"]) == ("score", 0.6)


def test_a_flip_between_orders_escalates():
    labels = ["a", "b"] * (ITEMS // 2)
    flips = RANK < 300
    rows = both_orders(np.where(flips, "a", labels), np.where(flips, "b", labels))
    unattended = entry(pairs(labels), rows, policy={"escalate": True})["unattended"]
    assert (unattended["confidence_from"], unattended["share"]) == ("agreement", 0.7)
    assert unattended["calls_per_item"] == 2


def test_check_accepts_a_share_only_when_told_to(tmp_path, cli):
    calibrate.certify(
        samples(LABELS), verdicts=unsure_on_two_fifths(), policy=ESCALATE, out=tmp_path
    )
    refused = cli("check", tmp_path, "--judge", "j")
    assert refused.status == 1
    assert "60%" in refused.said
    assert cli("check", tmp_path, "--judge", "j", "--allow-escalation").status == 0


def test_a_share_that_misses_the_policy_is_seldom_certified():
    assert miss_rate(World(items=200, best=0.899, worst=0.899), studies=40).missed <= 0.05


def test_gpt_4_turbo_runs_unattended_on_45_percent_of_trust_or_escalate(public_data):
    tables = (public_data / "data" / "trust-or-escalate").glob
    waived = AGREEMENT_ONLY | {"max_self_preference": None}
    result = calibrate.certify(
        *(next(tables(f"{name}.*")) for name in ("samples", "labels", "verdicts")),
        policy=waived | {"min_agreement": 0.85, "escalate": True},
    )
    judge = result.to_frame().filter(like="gpt-4-turbo", axis=0).iloc[0]
    assert judge["agreement"] == pytest.approx(0.78, abs=0.005)
    assert judge["unattended_share"] >= 0.45


def test_an_audit_holds_the_judge_to_the_threshold_that_was_certified():
    earlier = calibrate.certify(samples(LABELS), verdicts=unsure_on_two_fifths(), policy=ESCALATE)
    # As many errors as before, but a quarter of them now come with a high confidence.
    wrong = (RANK < 300) | (RANK >= 900)
    rows = verdicts(wrong_when(LABELS, wrong), confidence=(RANK + 0.5) / ITEMS)

    audit = calibrate.audit(
        calibrate.certify(samples(LABELS), verdicts=rows, policy=ESCALATE), earlier
    )

    judge = audit.to_dict()["judges"]["j"]
    assert (audit.outcome, judge["clearly_worse"]) == ("alarm", ["sure_agreement"])
    assert judge["estimates"]["sure_agreement"] == pytest.approx({"earlier": 1, "now": 5 / 6})
    assert "certified share is clearly worse" in " ".join(str(audit).split())
