"""`labels next --study --between`, for two judges and for two rounds."""

import json
from pathlib import Path

import pandas as pd
import pytest

import calibrate
from calibrate import InputError
from tests.calling.scripted_server import verdict
from tests.judges.helpers import blocks_of
from tests.queues.pools import pool

SAMPLES, VERDICTS, TRUTH = pool(400, errors=0)
STUDY = "samples: logs.csv\nlabels: labels.csv\njudges: [{recorded: verdicts.csv}]\n"
EASY = "policy: {min_agreement: 0.6, min_kappa: 0.2, max_length_bias: null, min_recall: 0.3}\n"


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAMPLES.to_csv("logs.csv", index=False)
    VERDICTS.to_csv("verdicts.csv", index=False)
    Path("study.yaml").write_text(STUDY)


def label_next(*between, **options):
    batch = calibrate.labels_next(study="study.yaml", between=between or None, **options).samples
    answers = batch[["id", "queue"]].assign(label=TRUTH[batch["id"]].array)
    calibrate.labels_import(answers, out="labels.csv")
    return batch


def test_two_judges_of_a_study_with_no_labels_yet(cli):
    said = cli(
        "labels", "next", "--study", "study.yaml", "--between", "b", "good", "--out", "n.csv"
    )
    assert "certify nothing" in " ".join(said.said.split())
    assert calibrate.run("study.yaml").to_dict()["queue"]["remaining"] == len(pd.read_csv("n.csv"))
    label_next("good", "b")
    result = calibrate.run("study.yaml")
    assert (list(result.to_frame().index), result.certified) == (["good", "b"], [])
    assert calibrate.compare(result, "b", "good").winner == "good"
    with pytest.raises(InputError, match="none is left to label"):
        label_next("b", "good")


def test_certifying_leaves_such_labels_out():
    TRUTH[:100].rename_axis("id").to_frame("label").to_csv("labels.csv")
    Path("study.yaml").write_text(STUDY + EASY)
    before = calibrate.run("study.yaml")
    label_next("b", "good", count=20)
    assert calibrate.check(before, "good", study="study.yaml")
    Path("study.between.json").unlink()
    after = calibrate.run("study.yaml").to_dict()
    assert after["items"] == 100
    assert any("are left out" in warning for warning in after["warnings"])
    with pytest.raises(InputError, match="Restore their own queue"):
        label_next("b", "good", count=25)


def test_another_pair_keeps_the_earlier_queue():
    label_next("b", "good", count=10)
    first = calibrate.LabelQueue.load("study.between.json")
    label_next("c", "good", count=10)
    assert calibrate.LabelQueue.load(f"study.{first.name}.json") == first
    assert calibrate.compare(calibrate.run("study.yaml"), "c", "good").winner == "good"
    with pytest.raises(InputError, match="no judge named 'god'"):
        label_next("c", "god")
    with pytest.raises(InputError, match="neither a judge nor a round"):
        label_next("q1", "q2")


def test_two_rounds_and_an_alarm_that_withdraws(server):
    truth = dict(zip(SAMPLES["question"], TRUTH, strict=True))
    server.script = lambda asked: verdict(truth[blocks_of(asked.user)["question"]])
    judge = json.dumps({"name": "good", "model": "openai/m", "base_url": server.openai_url})
    study = STUDY.replace("{recorded: verdicts.csv}", judge) + EASY
    Path("study.yaml").write_text(study + "sampling: {size: 40, pool: 90}")
    label_next(count=20)
    label_next()
    label_next()
    earlier = calibrate.run("study.yaml", out="first")
    assert earlier.certified == ["good"]

    server.script = lambda asked: verdict("pass")
    batch = label_next("none", "q2")
    assert set(TRUTH[batch["id"]]) == {"fail"}
    found = calibrate.audit(calibrate.run("study.yaml", round="q2"), "first")
    assert found.alarm
    assert "not the traffic's" in " ".join(str(found).split())
    assert "withdrawn" in calibrate.check("first", "good", study="study.yaml").reasons[0]
