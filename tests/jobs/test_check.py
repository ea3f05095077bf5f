import json
import shutil
from datetime import date, timedelta

import pandas as pd
import pytest
import yaml

import calibrate
from calibrate.rubrics import rubric as rubrics
from tests.analysis import studies
from tests.calling.labs import single_samples, write_study

ITEMS = 160


class Lab:
    """A certified judge, and ways to change its study afterwards."""

    def __init__(self, folder, server):
        self.folder, self.out = folder, folder / "out"
        self.rubric = folder / "rubric.yaml"
        shutil.copy(rubrics.BUILT_IN / "faithfulness.yaml", self.rubric)
        self.judge = {
            "name": "j",
            "model": "openai/judge-1",
            "base_url": server.openai_url,
            "rubric": "rubric.yaml",
        }
        self.study = self.rewrite()
        assert calibrate.run(self.study, out=self.out).certified == ["j"]

    def rewrite(self, judge=None, samples=ITEMS, **keys):
        return write_study(self.folder, [self.judge | (judge or {})], samples, **keys)

    def check(self):
        return calibrate.check(self.out, "j", study=self.study)


@pytest.fixture
def lab(tmp_path, server):
    return Lab(tmp_path, server)


def test_a_certified_unchanged_judge_passes_and_no_model_is_called(lab, server, cli):
    calls = len(server.asked)
    outcome = cli("check", lab.out, "--judge", "j", "--study", lab.study, "--json")

    assert (outcome.status, len(server.asked)) == (0, calls)
    certificate = json.loads(outcome.out)["certificate"]
    assert certificate["configuration"]["model"] == "openai/judge-1"
    assert server.openai_url in json.dumps(certificate["configuration"])
    assert certificate["answered_by"] == ["judge-1"]
    assert certificate["tested"]["items"] == ITEMS
    assert certificate["policy"]["min_agreement"] == 0.9
    issued, expires = (date.fromisoformat(certificate[key]) for key in ("issued_on", "expires_on"))
    assert expires - issued == timedelta(90)
    assert calibrate.assert_certified(lab.out, "j", study=lab.study).passed


def test_one_changed_word_in_the_rubric_fails_and_is_quoted(lab, cli):
    rubric = yaml.safe_load(lab.rubric.read_text(encoding="utf-8"))
    changed = json.loads(json.dumps(rubric).replace("passages", "extracts", 2))
    lab.rubric.write_text(yaml.safe_dump(changed), encoding="utf-8")

    outcome = cli("check", lab.out, "--judge", "j", "--study", lab.study)

    assert outcome.status == 1
    assert "rubric" in outcome.said
    assert "extracts" in outcome.said


def test_each_setting_that_could_change_a_verdict_fails_by_name(lab):
    changes = {
        "model": "openai/judge-2",
        "base_url": "http://127.0.0.1:1/v1",
        "temperature": 0.7,
        "reasoning_first": False,
        "language": "zh",
        "max_tokens": 64,
        "structured_output": False,
        "extra_body": {"enable_thinking": False},
    }
    for setting, value in changes.items():
        lab.rewrite({setting: value})
        reasons = " ".join(lab.check().reasons)
        named = {"base_url": "127.0.0.1:1", "language": "rubric"}.get(setting, setting)
        assert named in reasons, setting


def test_what_cannot_change_a_verdict_does_not_void_it(lab):
    lab.rubric.write_text("# A comment.\n" + lab.rubric.read_text(encoding="utf-8"), "utf-8")
    settings = {
        "concurrency": 2,
        "retries": 0,
        "timeout": 5,
        "requests_per_minute": 10,
        "api_key_env": "ANOTHER_KEY",
        "prices": {"input": 1, "output": 2},
    }
    lab.rewrite(settings, samples=single_samples(ITEMS)[::-1])
    assert lab.check().reasons == ()


def test_changed_labels_samples_or_policy_fail(lab):
    rows = single_samples(ITEMS)
    lab.rewrite(samples=[rows[0] | {"label": "fail"}, *rows[1:]])
    assert lab.check().reasons == ("The human labels changed on 1 item (s0).",)

    lab.rewrite(samples=[*rows[:-1], rows[-1] | {"answer": "Another."}])
    assert lab.check().reasons == (f"The samples' answer changed on 1 item (s{ITEMS - 1}).",)

    lab.rewrite(samples=rows[1:])
    assert "set of labelled items changed" in lab.check().reasons[0]

    lab.rewrite(policy={"min_agreement": 0.99})
    assert lab.check().reasons == ("The policy's min_agreement changed from 0.9 to 0.99.",)

    lab.rewrite({"name": "renamed"})
    assert "no longer has a judge of this name" in lab.check().reasons[0]


def test_it_warns_before_expiry_fails_from_that_day_and_stored_replies_do_not_renew_it(
    lab, days_later
):
    days_later(85)
    assert lab.check()
    assert "expires in" in lab.check().warnings[0]

    days_later(91)
    calibrate.run(lab.study, out=lab.out)
    with pytest.raises(calibrate.NotCertifiedError, match=r"expired.*--round"):
        calibrate.assert_certified(lab.out, "j", study=lab.study)


def test_result_json_alone_is_enough(lab, tmp_path):
    (tmp_path / "bare").mkdir()
    shutil.copy(lab.out / "result.json", tmp_path / "bare")
    assert calibrate.check(tmp_path / "bare", "j", study=lab.study)
    lab.rewrite({"model": "openai/judge-2"})
    assert not calibrate.check(tmp_path / "bare", "j", study=lab.study)


@pytest.mark.parametrize(("step", "decision"), [(3, "rejected"), (13, "inconclusive")])
def test_only_certified_passes(step, decision, tmp_path, cli):
    labels = studies.balanced(200)
    verdicts = studies.verdicts(studies.wrong_on_every(labels, step))
    calibrate.certify(studies.samples(labels), verdicts=verdicts, out=tmp_path)

    outcome = cli("check", tmp_path, "--judge", "j", "--markdown")

    assert outcome.status == 1
    assert f"the decision was {decision}" in outcome.out


def test_an_unknown_judge_or_folder_is_bad_input(lab, cli, tmp_path):
    assert cli("check", lab.out, "--judge", "jj").status == 2
    assert cli("check", tmp_path / "nowhere", "--judge", "j").status == 2


def test_a_recorded_judge_is_known_by_its_verdicts(tmp_path):
    rows = single_samples(ITEMS)
    verdicts = pd.DataFrame(rows)[["id", "label"]].rename(columns={"label": "verdict"})
    verdicts.to_csv(tmp_path / "j.csv", index=False)
    study = write_study(tmp_path, [{"recorded": "j.csv"}], rows)
    result = calibrate.run(study)
    assert calibrate.check(result, "j", study=study)

    verdicts.loc[3, "verdict"] = "pass"
    verdicts.to_csv(tmp_path / "j.csv", index=False)
    assert calibrate.check(result, "j", study=study).reasons == (
        "The recorded verdicts changed on 1 item (s3).",
    )


def test_a_result_opens_again_when_a_probe_has_brackets_in_its_name(tmp_path):
    sheet = pd.DataFrame({"id": range(40), "label": ["pass", "fail"] * 20, "lang": "zh[cn]"})
    policy = {"max_probe_bias": {"attack[1]": 0.05}, "required_slices": {"lang": None}}
    saved = calibrate.certify(
        sheet.assign(j=sheet["label"]), judge="j", policy=policy, out=tmp_path
    )
    loaded = calibrate.Result.load(tmp_path)
    assert "attack[1]_bias[lang=zh[cn]]" in loaded.to_dict()["judges"]["j"]["gates"]
    assert loaded.findings.result.judges["j"].gates == saved.findings.result.judges["j"].gates
    assert not calibrate.check(tmp_path, "j")
