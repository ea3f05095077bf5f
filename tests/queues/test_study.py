"""A study with `sampling`, from no label to a certificate."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import calibrate
from calibrate.core.scales import BINARY
from calibrate.data.schema.blind_codes import Hidden, seal, unseal
from tests.calling.scripted_server import verdict
from tests.judges.helpers import blocks_of
from tests.labelling.tasks import labels_from_tasks
from tests.queues.pools import pool

SAMPLES, VERDICTS, TRUTH = pool(700, errors=0)
STUDY = """
samples: logs.csv
labels: labels.csv
judges: [{recorded: verdicts.csv}]
sampling: {size: 100, pool: 500}
policy: {candidates: [good], min_agreement: 0.8, max_length_bias: null, min_recall: 0.5}
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAMPLES.assign(split=["dev"] * 100 + ["test"] * 600).to_csv("logs.csv", index=False)
    VERDICTS[VERDICTS["judge"].isin(["good", "b"])].to_csv("verdicts.csv", index=False)
    Path("study.yaml").write_text(STUDY)


def label_next(**options):
    batch = calibrate.labels_next(study="study.yaml", **options).samples
    answers = batch[["id", "queue"]].assign(label=TRUTH[batch["id"]].array)
    calibrate.labels_import(answers, out="labels.csv")
    return batch


def edit(old, new):
    Path("study.yaml").write_text(STUDY.replace(old, new))


def test_run_says_what_remains_and_the_next_command(cli):
    said = " ".join(cli("run", "study.yaml").out.split())
    assert "No decision yet" in said
    assert "Label 50 more items" in said
    assert said.endswith("calibrate labels next --study study.yaml --out batch-50.jsonl")
    queue = calibrate.LabelQueue.load("study.queue.json")
    assert len(queue.pool) == 500
    assert set(queue.pool).isdisjoint(SAMPLES["id"][:100])
    assert not Path("calibrate-ledger.jsonl").exists()


def test_a_count_may_go_past_the_next_look():
    assert len(label_next(count=60)) == 60
    chosen = calibrate.labels_next(study="study.yaml", count=40)
    queue = calibrate.LabelQueue.load("study.queue.json")
    assert sorted(chosen.samples["id"]) == sorted(queue.ids[60:100])
    assert chosen.summary.startswith("Chose 40 of the 40 items that the decision at 100 labels")
    assert len(label_next(count=9999)) == 140


def test_sheets_are_checked_before_a_queue_is_drawn():
    for options, fault in [
        ({"out": "batch.jsonl", "raters": "ann"}, "Name it .xlsx"),
        ({"out": "batch.xlsx", "raters": "ann", "overlap": 5}, "two or more raters"),
        ({"raters": "ann"}, "need --out"),
    ]:
        with pytest.raises(calibrate.InputError, match=fault):
            calibrate.labels_next(study="study.yaml", **options)
    assert not Path("study.queue.json").exists()


def test_planned_looks_are_one_look_and_a_certificate_outlasts_them():
    batch = label_next()
    queue = calibrate.LabelQueue.load("study.queue.json")
    assert sorted(batch["id"]) == sorted(queue.ids[:50])
    assert batch["id"].tolist() != queue.ids[:50]
    first = calibrate.run("study.yaml")
    assert first.certified == ["good"]
    assert len(label_next()) == 25
    second = calibrate.run("study.yaml").to_dict()
    assert (second["items"], second["error_budget"]["looks"]) == (75, 1)
    assert not second["judges"]["good"]["certificate"]["unplanned_look"]
    assert calibrate.check(first, "good", study="study.yaml")

    labels = pd.read_csv("labels.csv")
    labels.loc[0, "label"] = {"pass": "fail", "fail": "pass"}[labels["label"][0]]
    labels.to_csv("labels.csv", index=False)
    assert "labels changed" in calibrate.check(first, "good", study="study.yaml").reasons[0]
    assert calibrate.run("study.yaml").to_dict()["error_budget"]["looks"] > 1


def test_a_combined_judge_of_recorded_ones_is_the_same_judge_at_every_look():
    VERDICTS.to_csv("verdicts.csv", index=False)
    study = STUDY.replace("[good]", "[jury]")
    panel = "verdicts.csv}, {name: jury, panel: [good, b, c]}"
    Path("study.yaml").write_text(study.replace("verdicts.csv}", panel))
    TRUTH[100:].rename_axis("id").to_frame("label").to_csv("labels.csv")
    assert calibrate.check(calibrate.run("study.yaml"), "jury", study="study.yaml")
    Path("calibrate-ledger.jsonl").unlink()
    queue = calibrate.LabelQueue.load("study.queue.json")
    labels = TRUTH[queue.ids].rename_axis("id").to_frame("label")
    labels[:100].to_csv("labels.csv")
    passed = calibrate.run("study.yaml")
    assert calibrate.check(passed, "jury", study="study.yaml")

    labels.iloc[100:, 0] = labels["label"][100:].map({"pass": "fail", "fail": "pass"})
    labels.to_csv("labels.csv")
    later = calibrate.run("study.yaml").to_dict()
    assert (later["judges"]["jury"]["decision"], later["error_budget"]["judges"]) == ("rejected", 1)
    assert "withdrawn" in calibrate.check(passed, "jury", study="study.yaml").reasons[0]


def test_a_new_order_keeps_the_queue_and_is_a_new_try():
    label_next()
    edit("[good]", "[b]")
    assert calibrate.run("study.yaml").to_dict()["error_budget"]["judges"] == 2


def test_without_a_study_a_hundred_are_drawn_at_random(cli):
    assert "Chose 100 of 600" in cli("labels", "next", "logs.csv", "--out", "batch.csv").out


def test_random_labels_so_far_count():
    TRUTH[100:120].rename_axis("id").to_frame("label").to_csv("labels.csv")
    assert len(label_next()) == 50 - len(
        set(calibrate.LabelQueue.load("study.queue.json").ids[:50]) & set(TRUTH.index[100:120])
    )
    assert calibrate.run("study.yaml").to_dict()["items"] == 50
    assert set(TRUTH.index[100:120]) <= set(calibrate.LabelQueue.load("study.queue.json").ids[:75])


def test_dev_items_on_which_judges_split_give_the_order():
    batch = calibrate.labels_next(study="study.yaml", disagreements=True, count=5).samples
    said = VERDICTS.pivot(index="id", columns="judge", values="verdict").loc[batch["id"]]
    assert (said["good"] != said["b"]).tolist() == [True] * 5
    assert set(batch["split"]) == {"dev"}
    TRUTH[batch["id"]].rename_axis("id").to_frame("label").to_csv("labels.csv")
    assert calibrate.run("study.yaml", split="dev").to_frame()["agreement"].tolist() == [1, 0]
    assert not Path("study.queue.json").exists()


def test_the_mark_and_a_skip_travel_through_a_blind_sheet():
    calibrate.labels_next(study="study.yaml", out="batch.jsonl")
    calibrate.labels_sheet("batch.jsonl", "faithfulness", out="sheet.xlsx", language="zh")
    book = openpyxl.load_workbook("sheet.xlsx")
    for number, row in enumerate(book.worksheets[1].iter_rows(min_row=3)):
        row[0].value = TRUTH[unseal(row[-1].value).id] if number else "跳过"
    book.save("sheet.xlsx")
    calibrate.labels_import("sheet.xlsx", out="labels.csv")
    assert calibrate.run("study.yaml").to_dict()["queue"]["skipped"] == 1
    for labels in ("sheet.xlsx", "labels.csv"):
        with pytest.raises(calibrate.InputError, match="chosen by the queue"):
            calibrate.certify("logs.csv", labels, "verdicts.csv")
    with pytest.raises(calibrate.InputError, match="no random sample to add to"):
        calibrate.labels_next("logs.csv", labels="labels.csv")


def test_the_mark_and_a_skip_travel_through_label_studio():
    mark, passed = "planned-0123456789", [{"from_name": "verdict", "value": {"choices": ["pass"]}}]
    notes = {"a": {"result": passed}, "b": {"result": [], "was_cancelled": True}}
    tasks = [
        {"data": {"item_id": seal(Hidden(item, BINARY, queue=mark))}, "annotations": [note]}
        for item, note in notes.items()
    ]
    found = labels_from_tasks(tasks).table[["id", "label", "queue"]]
    assert found.to_numpy().tolist() == [["a", "pass", mark], ["b", "skip", mark]]


def test_a_study_that_no_longer_fits_its_queue_is_refused():
    label_next()
    with pytest.raises(calibrate.InputError, match="none can be stopped early"):
        calibrate.run("study.yaml", early_stop=True)
    for old, new in [("size: 100", "size: 50"), ("sampling", "# sampling")]:
        edit(old, new)
        with pytest.raises(calibrate.InputError, match="back"):
            calibrate.run("study.yaml")
    edit("", "")
    Path("study.queue.json").unlink()
    with pytest.raises(calibrate.InputError, match="is missing"):
        calibrate.run("study.yaml")


def test_the_pool_is_priced_and_paid_for_once(server):
    truth = dict(zip(SAMPLES["question"], TRUTH, strict=True))
    server.script = lambda asked: verdict(truth[blocks_of(asked.user)["question"]])
    judge = {"name": "good", "model": "openai/m", "base_url": server.openai_url}
    study = STUDY.replace("{recorded: verdicts.csv}", json.dumps(judge))
    Path("study.yaml").write_text(study.replace("pool: 500", "pool: 100"))
    assert calibrate.dry_run("study.yaml").judges[0].calls == 100
    label_next()
    result = calibrate.run("study.yaml")
    assert calibrate.dry_run("study.yaml").judges[0].calls == 0
    server.script = lambda asked: pytest.fail("The pool was judged already.")
    pooled = SAMPLES[SAMPLES["id"].isin(calibrate.LabelQueue.load("study.queue.json").pool)]
    summary = calibrate.score(
        result, samples=pooled, study="study.yaml", judge="good", out="scored"
    )
    assert summary["certified"]
    scored = pd.read_csv("scored/verdicts.csv").set_index("id")["verdict"]
    assert scored.to_dict() == TRUTH[pooled["id"]].to_dict()


def test_no_queue_is_drawn_during_an_outage(monkeypatch):
    monkeypatch.setattr("calibrate._run.outage.Outage.is_wide", True)
    with pytest.raises(calibrate.StoppedError, match="none was drawn"):
        calibrate.run("study.yaml")
    assert not Path("study.queue.json").exists()
