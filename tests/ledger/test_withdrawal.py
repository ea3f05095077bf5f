"""A later rejection or alarm ends a certificate, and only fresh evidence gives a new one."""

import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import calibrate
from tests.calling.labs import AGREEMENT_ONLY, number_of, perfect, single_samples, write_study
from tests.calling.scripted_server import verdict
from tests.ledger.test_ledger import LOW_BAR, certify, sheet
from tests.package.stored_labs import unpack

STUDY = "judges/study.yaml"
TO_HTML = calibrate.Result.to_html


@pytest.fixture
def run_round(tmp_path, server, monkeypatch):
    """Run a round, in which the judge is wrong on its first `wrong` items, into reports/NAME."""
    (tmp_path / "lab").mkdir()
    monkeypatch.chdir(tmp_path / "lab")

    def run(name, wrong=0, items=30, bar=0.5, file="study.yaml"):
        def answer(asked):
            number = number_of(asked)
            return verdict(("fail", "pass")[number % 2]) if number < wrong else perfect(asked)

        server.script = answer
        policy = AGREEMENT_ONLY | {"min_agreement": bar, "looks": 4}
        folder = tmp_path / "lab" / "judges"
        study = write_study(folder, [server.judge(name="j")], items, policy=policy, file=file)
        return calibrate.run(study, round=name, out=f"reports/{name}")

    return run


def reasons(name):
    return " ".join(calibrate.check(f"reports/{name}", "j", study=STUDY).reasons)


def test_a_rejection_reaches_every_gatekeeper_until_a_fresh_certificate(run_round, cli):
    run_round("q1")
    assert not reasons("q1")
    run_round("q2", wrong=28)
    said = f"withdrawn on {date.today()}: the judge was rejected in round q2. Agreement is 6.7%"
    assert said in reasons("q1")
    given = {"study": STUDY, "judge": "j"}
    for call in (calibrate.assert_certified, calibrate.load_judge):
        with pytest.raises(calibrate.NotCertifiedError, match="withdrawn"):
            call("reports/q1", **given)
    with pytest.raises(calibrate.NotCertifiedError, match="withdrawn"):
        calibrate.score("reports/q1", pd.DataFrame(single_samples(2)), out="scored", **given)
    in_chinese = cli("check", "reports/q1", "--judge", "j", "--study", STUDY, "--language", "zh")
    assert (in_chinese.status, "撤销" in in_chinese.said) == (1, True)
    assert "cannot see whether" in calibrate.check("reports/q1", "j").warnings[-1]

    assert "withdrawn" in run_round("q1").to_dict()["judges"]["j"]["warnings"][-1]
    run_round("q3")
    run_round("q2", wrong=28)
    assert "withdrawn" in reasons("q1")
    assert not reasons("q3")


def test_a_saved_result_is_shown_as_withdrawn(run_round, cli, monkeypatch):
    monkeypatch.setattr(calibrate.Result, "to_html", TO_HTML)
    run_round("q1")
    run_round("q2", wrong=28)
    said = cli("report", "reports/q1").out
    assert "No judge may run unattended" in said
    assert said.endswith("--round NEW_NAME\n")
    saved = calibrate.Result.load("reports/q1")
    assert all("was withdrawn" in page for page in (saved.to_html(), saved._repr_html_()))
    assert cli("check", "reports/q1", "--judge", "j", "--study", STUDY).out.endswith("reports/q1\n")


def test_a_new_round_leads_to_the_audit_and_a_changed_study_to_a_run(run_round, cli):
    run_round("study")
    said = cli("run", STUDY, "--round", "q2").out
    assert said.endswith("Next: calibrate audit reports/study-q2 --baseline reports/study\n")
    study = Path(STUDY)
    study.write_text(study.read_text().replace("openai/scripted", "openai/another"))
    said = cli("check", "reports/study", "--judge", "j", "--study", STUDY).out
    assert said.endswith(f"Next: calibrate run {STUDY}\n")


def test_more_labels_on_an_old_rounds_replies_renew_nothing(run_round):
    run_round("q1")
    run_round("q2", wrong=28)
    assert run_round("q1", items=32).certified == ["j"]
    assert "withdrawn" in reasons("q1")


def test_missing_a_stricter_policy_withdraws_only_if_the_certified_bar_is_missed_too(run_round):
    run_round("q1", wrong=5)
    rejected = run_round("q2", wrong=5, bar=0.99, file="strict.yaml")
    assert rejected.to_dict()["judges"]["j"]["decision"] == "rejected"
    assert not reasons("q1")
    run_round("q3", wrong=28, bar=0.99, file="strict.yaml")
    assert "withdrawn" in reasons("q1")


def test_an_alarm_finds_the_ledger_after_the_lab_and_a_result_moved(
    run_round, tmp_path, monkeypatch
):
    run_round("q1")
    run_round("q2", wrong=13)
    assert not reasons("q1")
    monkeypatch.chdir(shutil.copytree(tmp_path / "lab", tmp_path / "clone"))
    shutil.move("reports", "old/reports")
    assert "is withdrawn" in str(calibrate.audit("old/reports/q2", "old/reports/q1").to_dict())
    shutil.copytree("old/reports", "reports", ignore=shutil.ignore_patterns("*.jsonl", "evidence"))
    assert "an audit raised an alarm in round q2" in reasons("q1")
    monkeypatch.chdir(tmp_path / "lab")
    assert not reasons("q1")


def test_results_given_the_wrong_way_round_withdraw_nothing(run_round):
    run_round("q1", wrong=28)
    run_round("q2")
    calibrate.audit("reports/q1", "reports/q2")
    assert not reasons("q2")


def test_a_rejection_on_another_question_withdraws_nothing(tmp_path):
    table = sheet(30).assign(other=lambda t: t["label"].iloc[::-1].to_numpy())
    certify(table, tmp_path)
    certify(table.drop(columns="label"), tmp_path, columns={"label": "other"})
    assert calibrate.check(tmp_path / "earlier" / "001", "j")


def test_certify_withdraws_in_its_folder_and_an_audit_across_folders(tmp_path):
    good = sheet(30)
    bad = good.assign(j=good["j"].iloc[::-1].to_numpy())
    certify(good, tmp_path / "one")
    certify(bad, tmp_path / "two")
    assert calibrate.check(tmp_path / "one", "j")
    assert calibrate.audit(tmp_path / "two", tmp_path / "one").alarm
    assert "alarm" in calibrate.check(tmp_path / "one", "j").reasons[0]

    for table in (good, bad):
        certify(table, tmp_path / "both", LOW_BAR)
    assert "rejected" in calibrate.check(tmp_path / "both" / "earlier" / "001", "j").reasons[0]


def test_a_certificate_older_than_the_ledger_holds_until_an_alarm(tmp_path):
    lab = unpack("1-rounds", tmp_path)
    given = {"result": lab / "first", "study": lab / "study.yaml"}
    assert calibrate.check(judge="slips", **given)
    calibrate.audit(lab / "second", lab / "first")
    assert "withdrawn" in calibrate.check(judge="slips", **given).reasons[0]
    assert calibrate.check(judge="steady", **given)
