import copy
import functools
import json
import pickle
import shutil

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import calibrate
from calibrate.runner import batches
from tests.calling.labs import (
    number_of,
    pair_samples,
    perfect,
    right_label,
    single_samples,
    write_study,
)
from tests.calling.scripted_server import Reply, ScriptedServer, error, verdict


class Lab:
    def __init__(self, folder, server, samples=160, policy=None, **settings):
        self.folder, self.server = folder, server
        self.judge = {"name": "j", "model": "openai/m", "base_url": server.openai_url} | settings
        self.study = write_study(folder, [self.judge], samples, policy=policy or {})
        self.result = calibrate.run(self.study, out=folder / "result")
        self.certifying_request = server.asked[0].body
        server.asked.clear()

    def score(self, rows, **options):
        new = pd.DataFrame(rows).drop(columns="label")
        options = {"study": self.study, "judge": "j", "out": self.folder / "scored"} | options
        return calibrate.score(self.result, new, **options)

    def table(self, name):
        return pd.read_csv(self.folder / "scored" / f"{name}.csv")


@pytest.fixture(scope="module")
def certified_once(tmp_path_factory):
    """A function, so that it first runs inside a test, where real keys are hidden."""
    with ScriptedServer(perfect) as server:
        yield functools.cache(lambda: Lab(tmp_path_factory.mktemp("certified"), server))


@pytest.fixture
def lab(certified_once, tmp_path):
    """The test's own copy of a certified lab."""
    lab = copy.copy(certified_once())
    lab.folder = shutil.copytree(lab.folder, tmp_path / "lab")
    lab.study = lab.folder / lab.study.name
    lab.server.script = perfect
    lab.server.asked.clear()
    return lab


NEW = single_samples(120, start=1000)


def test_each_item_gets_a_verdict_asked_as_certified_and_a_blind_spot_check(lab):
    summary = lab.score(NEW, spot_check=20)

    assert lab.table("verdicts")["verdict"].tolist() == [row["label"] for row in NEW]
    assert (summary["certified"], summary["items"], summary["warnings"]) == (True, 120, [])
    asked = lab.server.asked[0].body
    assert asked["messages"][0] == lab.certifying_request["messages"][0]
    assert asked | {"messages": 0} == lab.certifying_request | {"messages": 0}
    queue = lab.table("queue")
    assert (len(queue), set(queue["split"])) == (20, {"test"})
    assert not {"verdict", "explanation"} & set(queue)


def test_it_refuses_a_changed_expired_or_uncertified_judge_unless_told_and_then_marks_it(
    lab, cli, days_later
):
    new = lab.folder / "new.jsonl"
    pd.DataFrame(NEW).to_json(new, orient="records", lines=True)
    command = ["score", lab.folder / "result", new, "--judge", "j", "--study", lab.study]
    command += ["--out", lab.folder / "scored"]

    write_study(lab.folder, [lab.judge | {"temperature": 1}], 160)
    changed = cli(*command)
    write_study(lab.folder, [lab.judge], 160)
    days_later(91)
    expired = cli(*command)
    assert (changed.status, expired.status, lab.server.asked) == (1, 1, [])
    assert "temperature" in changed.said
    assert "expired" in expired.said

    forced = cli(*command, "--allow-uncertified", "--json")
    assert (forced.status, json.loads(forced.out)["certified"]) == (0, False)
    assert not lab.table("verdicts")["certified"].any()


def test_a_rejected_judge_is_refused(tmp_path, server):
    server.script = lambda asked: verdict("pass")
    with pytest.raises(calibrate.NotCertifiedError, match="rejected"):
        Lab(tmp_path, server).score(NEW)


def test_another_model_behind_the_same_name_stops_it(lab):
    lab.server.script = lambda asked: Reply(perfect(asked), model="m-2027")
    with pytest.raises(calibrate.NotCertifiedError, match=r"answered by m-2027.*new folder"):
        lab.score(NEW)


def test_an_unreadable_reply_is_escalated_never_guessed(lab):
    lab.server.script = lambda asked: "Hmm." if number_of(asked) == 1003 else perfect(asked)
    summary = lab.score(NEW, spot_check=0)
    assert (summary["escalated"], summary["failures"]) == (1, {"unreadable": 1})
    assert lab.table("queue")[["id", "split"]].to_numpy().tolist() == [["s1003", "dev"]]


def test_a_judge_certified_on_a_share_escalates_the_rest(tmp_path, server):
    server.script = lambda asked: verdict("a" if number_of(asked) % 5 == 0 else right_label(asked))
    lab = Lab(tmp_path, server, pair_samples(300), {"escalate": True}, rubric="pairwise")
    new = pair_samples(400)[300:]

    lab.score(new, spot_check=30)

    scored, queue = lab.table("verdicts"), lab.table("queue")
    assert scored["escalated"].tolist() == [number % 5 == 0 for number in range(100)]
    assert scored["verdict"].dropna().tolist() == [r["label"] for n, r in enumerate(new) if n % 5]
    assert set(scored["id"][scored["escalated"]]) <= set(queue["id"])
    assert (queue["split"] == "test").sum() == 30


def test_a_pairwise_judge_certified_on_all_items_is_asked_once_in_a_random_order(tmp_path, server):
    lab = Lab(tmp_path, server, pair_samples(160), rubric="pairwise")
    new = pair_samples(260)[160:]

    lab.score(new)

    assert lab.table("verdicts")["verdict"].tolist() == [row["label"] for row in new]
    as_stored = [
        right_label(asked) == new[number_of(asked) - 160]["label"] for asked in server.asked
    ]
    assert len(as_stored) == 100
    assert 30 < sum(as_stored) < 70


def test_a_stopped_run_resumes_and_pays_for_nothing_twice(lab):
    lab.server.script = lambda asked: (
        error(401, "Key revoked.") if number_of(asked) >= 1060 else perfect(asked)
    )
    with pytest.raises(calibrate.StoppedError, match="Key revoked"):
        lab.score(NEW)
    assert not (lab.folder / "scored" / "verdicts.csv").exists()

    lab.server.script = perfect
    lab.server.asked.clear()
    assert lab.score(NEW)["items"] == 120
    assert 60 <= len(lab.server.asked) <= 68


def test_batch_scores_through_the_batch_service(lab, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_POLL", 0.01)
    lab.score(NEW, batch=True)
    assert [asked.batch for asked in lab.server.asked] == [True] * 120
    assert lab.table("verdicts")["verdict"].tolist() == [row["label"] for row in NEW]


def test_items_unlike_those_tested_are_warned_of(lab):
    longer = [row | {"answer": row["answer"] + " and so on" * 40} for row in NEW]
    [warning] = lab.score(longer)["warnings"]
    assert "unlike those that it was certified on" in warning
    assert "'answer' is typically" in warning


def test_only_the_random_part_of_the_queue_feeds_an_estimate_or_a_certificate(lab):
    lab.server.script = lambda asked: "Hmm." if number_of(asked) % 4 == 1 else perfect(asked)
    lab.score(NEW, spot_check=40)
    truth = {row["id"]: row["label"] for row in NEW}
    labelled = lab.table("queue").assign(label=lambda queue: queue["id"].map(truth))
    assert len(labelled) > 40
    scored = lab.folder / "scored" / "verdicts.csv"

    random_part = labelled[labelled["split"] == "test"]
    rates = [calibrate.estimate(each[["id", "label"]], scored) for each in (labelled, random_part)]

    assert rates[0].estimate == rates[1].estimate
    judged = labelled.assign(again=labelled["label"])
    assert calibrate.certify(judged, judge="again").to_dict()["items"] == 40


def test_the_judge_pickles_without_its_key_and_runs_on_a_dask_cluster(lab, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    judge = calibrate.load_judge(lab.result, study=lab.study, judge="j")
    assert b"sk-secret" not in pickle.dumps(judge)
    new = pd.DataFrame(NEW)

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster):
        parts = dd.from_pandas(new.drop(columns="label"), npartitions=4)
        scored = parts.map_partitions(judge, meta=judge(new[:0])).compute()

    assert scored["verdict"].tolist() == new["label"].tolist()


def test_it_refuses_whatever_check_refuses(lab):
    write_study(lab.folder, [lab.judge], 160, policy={"min_agreement": 0.99})
    with pytest.raises(calibrate.NotCertifiedError, match="min_agreement changed"):
        lab.score(NEW)


def test_the_prompt_has_the_columns_that_it_was_tested_with(lab, tmp_path, server):
    unasked = [
        {name: cell for name, cell in row.items() if name != "question"}
        for row in single_samples(160)
    ]
    with pytest.raises(calibrate.InputError, match="was shown the column 'question'"):
        lab.score(unasked)

    Lab(tmp_path / "without", server, unasked).score(NEW)
    assert not any("What about" in asked.user for asked in server.asked)
