"""What an audit may count as evidence of drift, and where it finds the drift."""

import json
import time
from dataclasses import replace

import pytest

import calibrate
from calibrate.results.folder import save_findings
from tests.analysis.studies import samples, verdicts, wrong_on_every
from tests.calling.labs import (
    NO_GATES,
    number_of,
    perfect,
    right_label,
    single_samples,
    write_study,
)
from tests.calling.scripted_server import verdict

LABELS = ["pass", "fail"] * 510
AGREEMENT = NO_GATES | {"min_agreement": 0.9}
LANGUAGES = ["zh" if row % 10 < 2 else "en" for row in range(len(LABELS))]


def quarter(said, policy=NO_GATES, slices=(), **columns):
    size = len(said)
    answers = [f"answer {row:04}" for row in range(size)]
    table = samples(LABELS[:size], answer=answers, lang=LANGUAGES[:size])
    return calibrate.certify(
        table, verdicts=verdicts(said, **columns), policy=policy, slices=slices
    )


def saved(result, folder):
    save_findings(result.findings, "", folder)
    return folder


def judge_in(audit):
    return audit.to_dict()["judges"]["j"]


def lab(folder, server, items=200):
    judge = {"name": "j", "model": "openai/m", "base_url": server.openai_url}
    return write_study(folder, [judge], items, policy=NO_GATES)


def worse(asked):
    return verdict("pass" if number_of(asked) % 3 == 0 else right_label(asked))


@pytest.mark.parametrize(("wrong", "outcome"), [(4, "alarm"), (1, "inconclusive")])
def test_beside_old_verdicts_only_the_new_rows_count_even_with_a_column_added(wrong, outcome):
    old, new = wrong_on_every(LABELS[:1000], 21), wrong_on_every(LABELS[1000:], 20 // wrong)
    earlier = quarter(old)
    judge = judge_in(calibrate.audit(quarter(old + new, explanation=["Fine."] * 1020), earlier))
    assert (judge["outcome"], judge["old_replies"]) == (outcome, 1000)
    assert judge["estimates"]["agreement"]["now"] == pytest.approx(1 - wrong / 20)
    assert "record the judge afresh" in judge["warnings"][0]


def test_a_table_with_only_a_few_rows_asked_again_is_not_steady():
    reasons = [f"Because of point {row}." for row in range(400)]
    earlier = quarter(wrong_on_every(LABELS[:400], 100), explanation=reasons)
    audit = calibrate.audit(quarter(LABELS[:400], explanation=["New.", *reasons[1:]]), earlier)
    assert audit.outcome == "inconclusive"
    assert "399 items are the earlier result's, word for word" in judge_in(audit)["reasons"][0]


def test_old_verdicts_that_fail_a_stricter_policy_raise_no_alarm():
    said = wrong_on_every(LABELS[:400], 5)
    earlier = quarter(said, NO_GATES | {"min_agreement": 0.7})
    audit = calibrate.audit(quarter(said, AGREEMENT), earlier)
    assert audit.outcome == "inconclusive"
    assert "must not run unattended" in " ".join(judge_in(audit)["reasons"])


@pytest.mark.parametrize("steps", [(5, 99), (99, 5)])
def test_saved_results_of_one_day_the_wrong_way_round_neither_alarm_nor_clear(tmp_path, steps):
    first, second = (
        saved(quarter(wrong_on_every(LABELS[:400], step), AGREEMENT), tmp_path / str(step))
        for step in steps
    )
    # To make the first again does not make it the newer.
    saved(quarter(wrong_on_every(LABELS[:400], steps[0]), AGREEMENT), first)
    assert not (first / "earlier").exists()

    audit = calibrate.audit(first, second)

    judge = judge_in(audit)
    assert (audit.outcome, judge["clearly_worse"], judge["newly_failed"]) == (
        "inconclusive",
        [],
        [],
    )
    assert "wrong way round" in judge["reasons"][0]
    assert calibrate.audit(second, first).outcome == ("alarm" if steps[1] == 5 else "steady")
    (first / "evidence" / "made.json").unlink()  # As the first release wrote it.
    assert calibrate.audit(first, second).outcome == "inconclusive"


def test_unsaved_results_may_be_made_in_any_order_but_a_gain_is_then_doubted():
    bad, good = wrong_on_every(LABELS[:400], 5), LABELS[:400]
    assert calibrate.audit(quarter(bad), quarter(good)).alarm
    assert calibrate.audit(quarter(good), quarter(bad)).outcome == "inconclusive"


def test_a_forgotten_round_is_no_evidence_and_run_says_that_it_made_no_call(tmp_path, server):
    study, said = lab(tmp_path, server, 100), []
    server.script = worse
    calibrate.run(study, notify=said.append)
    server.script = perfect
    fixed = saved(calibrate.run(study, round="q1", notify=said.append), tmp_path / "q1")
    assert not any("No call" in each for each in said)

    audit = calibrate.audit(calibrate.run(study, notify=said.append), fixed)

    assert "No call was made" in said[-1]
    assert audit.outcome == "inconclusive"
    assert "older than the baseline's" in judge_in(audit)["reasons"][0]


def test_one_item_asked_again_does_not_make_the_stored_replies_fresh(tmp_path, server):
    first = calibrate.run(lab(tmp_path, server, 100))
    rows = single_samples(100)
    rows[3]["answer"] = rows[3]["answer"].replace(" ", "  ")
    server.script = worse
    audit = calibrate.audit(calibrate.run(lab(tmp_path, server, rows)), first)
    assert (len(server.asked), audit.outcome) == (101, "inconclusive")
    assert judge_in(audit)["old_replies"] == 100


def test_replies_stored_months_ago_with_no_round_are_not_steady(tmp_path, server):
    study = lab(tmp_path, server, 160)
    first, second = calibrate.run(study, round="q1"), calibrate.run(study)
    assert calibrate.audit(second, first).outcome == "steady"
    later = calibrate.Result(replace(second.findings, made_at=time.time() + 90 * 24 * 3600))
    assert "replies stored on" in judge_in(calibrate.audit(later, first))["reasons"][0]


@pytest.mark.parametrize("sliced", ["earlier", "now"])
def test_a_fall_in_one_language_is_named_though_the_other_makes_up_for_it(sliced):
    def said(language, step):
        wrong = wrong_on_every(LABELS, step)
        return [(wrong if each == language else LABELS)[n] for n, each in enumerate(LANGUAGES)]

    earlier = quarter(said("en", 13), slices=["lang"] * (sliced == "earlier"))
    audit = calibrate.audit(quarter(said("zh", 3), slices=["lang"] * (sliced == "now")), earlier)

    judge = json.loads(json.dumps(judge_in(audit)))
    assert (audit.outcome, judge["worse_slices"]) == ("alarm", ["lang=zh"])
    assert "agreement" not in judge["clearly_worse"]
    assert judge["slices"]["lang"]["zh"]["agreement"] == pytest.approx({"earlier": 1, "now": 2 / 3})
    assert "Agreement [lang=zh] is clearly worse" in " ".join(str(audit).split())
    assert "各分组的一致率" in audit.to_markdown(language="zh")
