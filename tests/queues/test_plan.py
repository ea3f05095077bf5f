"""`plan` for a given number of labels. Few studies are simulated, so only wide gaps are tested."""

import json
from pathlib import Path

import numpy as np
import pytest

import calibrate
from calibrate._plan.from_study import study_setting
from calibrate._plan.pools import ImaginedPool, WithRivals
from calibrate.core.scales import BINARY
from tests.calling.scripted_server import verdict
from tests.queues.pools import pool

SAMPLES, VERDICTS, TRUTH = pool(400)
ONE_GATE = {"min_kappa": None, "min_recall": None, "max_length_bias": None}
STUDY = {
    "samples": "logs.csv",
    "labels": "labels.csv",
    "judges": [{"recorded": "verdicts.csv"}],
    "sampling": {"size": 60, "pool": 300},
    "policy": ONE_GATE,
}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr("calibrate._plan.label_plan._STUDIES", 12)
    monkeypatch.setattr("calibrate._plan.label_plan._SCOUTING_STUDIES", 4)
    monkeypatch.chdir(tmp_path)
    SAMPLES.assign(split=["dev"] * 50 + ["test"] * 350).to_csv("logs.csv", index=False)
    VERDICTS.to_csv("verdicts.csv", index=False)


def study(**changes):
    Path("study.yaml").write_text(json.dumps(STUDY | changes))
    return "study.yaml"


def test_too_few_labels_get_the_changes_that_help():
    found = calibrate.plan(labels=80, policy=ONE_GATE)
    assert (found.dev, found.test, found.last_look) == (0, 80, 160)
    assert found.binding_gate == "agreement"
    assert found.chance <= found.chance_by_last_look < 0.8
    helps = {each.change: each for each in found.improvements}
    assert {"accuracy", "limit", "labels"} <= helps.keys()
    assert (helps["limit"].key, helps["limit"].to) == ("min_agreement", 0.85)
    assert min(each.chance for each in found.improvements) > found.chance


def test_more_labels_are_no_help_to_a_judge_under_the_bar():
    found = calibrate.plan(0.7, labels=100, policy=ONE_GATE)
    assert found.chance_by_last_look == 0
    assert [(each.change, each.to) for each in found.improvements] == [("accuracy", 0.95)]


def test_a_gate_that_a_probe_holds_is_not_in_the_way():
    found = calibrate.plan(1, labels=150, policy={"decide_by_probe": ["length_bias"]})
    assert (found.chance, found.improvements) == (1, [])


def test_judges_in_no_order_take_dev_labels(cli):
    said = cli("plan", "--labels", "150", "--accuracy", "1", "--study", study()).out
    assert "Label 20 dev items" in said
    assert "sampling: {size: 130, pool: 300}" in said
    assert "real verdicts on the pool of 300" in said
    assert not Path("study.queue.json").exists()


def test_dev_labels_so_far_count():
    TRUTH[:15].rename_axis("id").to_frame("label").to_csv("labels.csv")
    assert calibrate.plan(1, labels=150, study=study()).dev == 5


def test_the_plan_is_for_the_first_candidates_real_verdicts(cli):
    path = study(policy=ONE_GATE | {"candidates": ["b"]})
    found = json.loads(cli("plan", "--labels=150", "--accuracy=1", "--study", path, "--json").out)
    assert (found["candidate"], found["dev"], found["judges"], found["chance"]) == ("b", 0, 4, 1)
    candidate = study_setting(path, 0.95, 0.5).pools.pool.candidate
    said = VERDICTS[VERDICTS["judge"] == "b"]["verdict"].to_numpy()[candidate.items.rows]
    assert candidate.calls.codes[:, 0].tolist() == (said == "pass").tolist()


def test_stored_replies_are_used_and_no_call_is_made(server, cli):
    judge = {"name": "gpt", "model": "openai/m", "base_url": server.openai_url}
    path = study(judges=[judge], sampling={"size": 50, "pool": 60})
    before = cli("plan", "--labels=60", "--accuracy=1", "--study", path).out
    assert "not been judged yet by gpt" in " ".join(before.split())
    assert not Path("replies.sqlite").exists()
    server.script = lambda asked: verdict("pass")
    calibrate.run(path)
    asked = []
    server.script = asked.append
    after = calibrate.plan(1, labels=60, study=path)
    assert (after.candidate, after.unjudged, after.drawn_size, asked) == ("gpt", [], 50, [])


def test_added_rivals_are_like_imagined_ones():
    def errors(pools):
        drawn = pools(np.random.default_rng(0))
        wrong = drawn.rivals[0] != drawn.candidate.items.human.argmax(axis=1)
        return wrong.mean(), wrong[drawn.candidate.agreement < 1].mean()

    added = WithRivals(ImaginedPool(BINARY, 0.95, items=50_000), 1)
    both = ImaginedPool(BINARY, 0.95, judges=2, items=50_000)
    assert errors(added) == pytest.approx(errors(both), rel=0.12)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"labels": 0}, "Give 10 or more"),
        ({"study": "study.yaml"}, "how many labels"),
        ({"study": "study.yaml", "labels": 150, "judges": 2}, "leave those out"),
        ({"study": "study.yaml", "labels": 500}, "300 test samples, too few for 480"),
    ],
)
def test_what_cannot_be_planned_is_refused(given, said):
    study()
    with pytest.raises(calibrate.InputError, match=said):
        calibrate.plan(**given)
