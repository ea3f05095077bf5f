"""Labs as released versions stored them. Their server is gone, so any call would fail."""

import json

import pandas as pd
import pytest

import calibrate
from tests.package.stored_labs import unpack

RESULTS = ["first", "second", "dev"]


@pytest.fixture
def lab(tmp_path):
    return unpack("1", tmp_path)


@pytest.fixture
def rounds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpack("1-rounds", tmp_path)


def test_a_result_opens_whole_and_its_certificate_still_fits_its_study(lab):
    result = calibrate.Result.load(lab / "result")
    assert result.certified == ["chat"]
    assert "退款要多久" in result.to_html(language="zh")
    assert calibrate.compare(result, "chat", "overlap").to_dict()["items"] == 12
    reasons = calibrate.check(result, "chat", study=lab / "study.yaml").reasons
    assert [reason for reason in reasons if "expired" not in reason] == []


def test_a_store_still_answers_and_remembers_its_trials(lab):
    earlier, again = calibrate.Result.load(lab / "result"), calibrate.run(lab / "study.yaml")
    assert again.to_frame()["agreement"].equals(earlier.to_frame()["agreement"])
    assert again.to_dict()["error_budget"] == earlier.to_dict()["error_budget"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_loaded_result_is_its_result_json(rounds, name):
    stored = json.loads((rounds / name / "result.json").read_bytes())
    result = calibrate.Result.load(name)
    assert json.dumps(result.to_dict()) == json.dumps(stored)
    assert set(result.metrics()["judge"]) == set(stored["judges"])


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("first", "16 次评判中有 1 次没有判定"),
        ("first", "Kappa未检查：策略已豁免"),
        ("second", "明显低于要求的 50%"),
        ("second", "这些样本由模型标注"),
        ("dev", "即使是完美的评判器"),
    ],
)
def test_stored_reasons_still_come_out_in_chinese(rounds, cli, name, sentence):
    said = cli("report", name, "--language", "zh").said
    assert sentence.replace(" ", "") in said.replace(" ", "")


def test_a_stored_warning_that_quotes_a_file_is_left_out_without_text(rounds):
    result = calibrate.Result.load("first")
    whole, bare = result.to_html(), result.to_html(text=False)
    for quoted in ("PRIVATE", "Nine days"):
        assert quoted in whole
        assert quoted not in bare
    assert "model-labelled" in bare


def test_a_stored_dev_result_certifies_nothing_and_says_what_comes_next(rounds, cli):
    assert cli("check", "dev", "--judge", "steady").status == 1
    assert "Without `--split dev`, it decides" in cli("report", "dev").said


def test_a_stored_certificate_holds_until_its_study_changes(rounds):
    assert calibrate.check("second", "steady", study="study.yaml").reasons == ()
    assert not calibrate.check("second", "slips", study="study.yaml")

    replace(rounds / "labels.csv", "s5,model,pass", "s5,model,fail")

    [reason] = calibrate.check("second", "steady", study="study.yaml").reasons
    assert "s5" in reason


@pytest.mark.parametrize("name", ["ids", "rows", "groups"])
def test_a_stored_certificate_on_repeated_items_holds_with_a_warning(tmp_path, name):
    lab = unpack("1-repeats", tmp_path)
    study = lab / f"{name}.yaml"

    found = calibrate.check(lab / name, "exact", study=study)
    assert found.reasons == ()
    assert "counted them as independent" in found.warnings[0]

    replace(lab / f"{name}.csv", "Question 5?", "Another question?")
    changed = calibrate.check(lab / name, "exact", study=study)
    assert changed.reasons == ("The samples' question changed.",)


def test_stored_judges_can_be_compared(rounds):
    comparison = calibrate.compare("second", "steady", "slips")
    assert comparison.winner == "steady"
    assert sorted(comparison.broken["id"]) == ["s0", "s1", "s2", "s3"]
    assert set(comparison.broken["explanation_b"]) == {"Scripted."}


def test_stored_rounds_can_be_audited(rounds):
    audit = calibrate.audit("second", "first").to_dict()
    assert audit["items"]["shared"] == 16
    assert audit["only_earlier"] == ["dropped"]
    assert {name: judge["outcome"] for name, judge in audit["judges"].items()} == {
        "steady": "inconclusive",
        "slips": "alarm",
    }
    assert not audit["judges"]["steady"]["old_replies"]


@pytest.mark.parametrize(("name", "agreement"), [("first", 1), ("second", 0)])
def test_a_store_gives_each_round_its_own_replies(rounds, name, agreement):
    again = calibrate.run("study.yaml", round=name).to_dict()["judges"]
    stored = calibrate.Result.load(name).to_dict()["judges"]
    assert again["slips"]["metrics"]["agreement"]["estimate"] == agreement
    assert again["slips"]["failures"] == stored["slips"]["failures"]
    assert again["steady"]["usage"] == stored["steady"]["usage"]
    then = stored["steady"]["certificate"]
    with_later_keys = calibrate.Policy().model_dump(mode="json") | then["policy"]
    assert again["steady"]["certificate"] == then | {"policy": with_later_keys}


def test_a_store_remembers_a_dropped_judge_and_an_earlier_round(rounds):
    replace(rounds / "study.yaml", "looks: 2", "looks: 1")
    budget = calibrate.run("study.yaml", round="second").to_dict()["error_budget"]
    assert (budget["judges"], budget["looks"]) == (3, 2)


def test_scoring_resumes_from_a_stored_folder(rounds):
    files = [rounds / "scored" / name for name in ("verdicts.csv", "queue.csv")]
    before = [pd.read_csv(path) for path in files]
    stored = json.loads((rounds / "scored" / "score.json").read_bytes())

    summary = calibrate.score(
        "second", "new.jsonl", study="study.yaml", judge="steady", out="scored", spot_check=4
    )

    assert {key: summary[key] for key in stored} == stored
    for path, table in zip(files, before, strict=True):
        assert pd.read_csv(path)[table.columns].equals(table)


def test_stored_scores_give_an_estimate(rounds):
    rate = calibrate.estimate("new-labels.csv", "scored/verdicts.csv")
    assert (rate.metric, rate.items, rate.labelled) == ("faithfulness", 12, 4)
    assert rate.judge_rate == 0.5
    assert rate.low < 0.5 < rate.high


def test_a_stored_blind_sheet_gives_back_its_ids_and_undoes_its_reversals(rounds, cli):
    assert cli("labels", "import", "sheet-model.xlsx", "--out", "pairs.csv").status == 0
    labels = pd.read_csv("pairs.csv").set_index("id")
    assert labels["label"].to_dict() == {"p0": "a", "p1": "b", "p2": "a", "p3": "b", "p4": "tie"}
    assert set(labels["rater"]) == {"model"}


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
