"""Calls that got no reply never decide on a judge, and give it no free try."""

import pytest

import calibrate
from calibrate.ledger.entries import Try
from calibrate.ledger.file import ledger_in, read_ledger
from tests.calling.labs import (
    NO_GATES,
    number_of,
    pair_samples,
    perfect,
    right_label,
    single_samples,
    write_study,
)
from tests.calling.scripted_server import Reply, error, verdict

POLICY = NO_GATES | {"min_agreement": 0.8}
DOWN = error(500, "Down.")


def failing(items, answer=DOWN, otherwise=perfect):
    return lambda asked: answer if number_of(asked) in items else otherwise(asked)


def contrary(asked):
    return verdict("fail" if right_label(asked) == "pass" else "pass")


@pytest.fixture
def study(server, tmp_path):
    def write(samples=60, **settings):
        judge = server.judge(retries=0, concurrency=1, **settings)
        return write_study(tmp_path, [judge], samples, policy=POLICY)

    return write


def decision(study):
    return calibrate.run(study).to_dict()["judges"]["openai"]["decision"]


@pytest.mark.parametrize(
    ("answer", "batch"),
    [
        (DOWN, False),
        (DOWN, True),
        (error(400, "Budget has been exceeded! Current cost: 11, Max budget: 10"), False),
        (error(400, "Words that no table knows."), False),
        (Reply("", stop="network_error"), False),
    ],
)
def test_an_outage_on_the_last_calls_decides_nothing(answer, batch, study, server, tmp_path):
    server.script = lambda asked: answer if len(server.asked) > 30 else perfect(asked)
    with pytest.raises(calibrate.StoppedError, match="the same command resumes"):
        calibrate.run(study(), out=tmp_path / "out", batch=batch)
    assert not ledger_in(tmp_path).exists()
    assert not (tmp_path / "out/result.json").exists()

    server.script = perfect
    result = calibrate.run(study(seed=1))
    assert (result.certified, result.to_dict()["error_budget"]["judges"]) == (["openai"], 1)


def test_the_command_exits_3_and_names_the_items(study, server, cli):
    server.script = failing(range(50, 60))
    outcome = cli("run", study())
    assert outcome.status == 3
    assert "no reply to 10 of its calls (s50, s51" in " ".join(outcome.err.split())


@pytest.mark.parametrize(("script", "decided"), [(perfect, "certified"), (contrary, "rejected")])
def test_a_missing_reply_that_cannot_matter_stops_nothing(script, decided, study, server):
    server.script = failing([7], otherwise=script)
    assert decision(study()) == decided


def test_a_judge_with_no_reply_at_all_gets_no_decision(study, server):
    server.script = lambda asked: DOWN
    with pytest.raises(calibrate.StoppedError):
        decision(study(2))


@pytest.mark.parametrize("words", ["This exceeds the context length.", "Odd input."])
def test_items_that_a_working_server_turns_away_are_failures(words, study, server):
    server.script = failing(range(30, 60), error(400, words))
    assert [decision(study()) for _ in range(2)] == ["rejected"] * 2


@pytest.mark.parametrize(("resumed", "judges"), [({}, 1), ({"seed": 1}, 2)])
def test_a_near_miss_counts_once_whether_it_is_resumed_or_dropped(
    resumed, judges, study, server, tmp_path
):
    # Without the missing replies, a flawless judge would have passed. This one has five faults.
    server.script = failing(
        [57, 58, 59], otherwise=lambda asked: (perfect if number_of(asked) > 4 else contrary)(asked)
    )
    with pytest.raises(calibrate.StoppedError, match="could change the decision"):
        decision(study())
    assert not ledger_in(tmp_path).exists()
    server.script = perfect
    budget = calibrate.run(study(**resumed)).to_dict()["error_budget"]
    assert (budget["judges"], budget["looks"]) == (judges, 1)
    assert len(read_ledger(ledger_in(tmp_path)).all(Try)) == judges


def test_pairs_are_held_to_the_same_rule(study, server):
    server.script = failing(range(15, 30))
    with pytest.raises(calibrate.StoppedError, match="30 of its calls"):
        decision(study(pair_samples(30)))


def test_so_is_a_judge_that_grades(study, server):
    server.script = failing(
        range(30, 60), otherwise=lambda asked: verdict(5 if right_label(asked) == "pass" else 1)
    )
    with pytest.raises(calibrate.StoppedError, match="could change"):
        decision(study(scale="1-5", pass_at=4))


@pytest.mark.parametrize(("raised", "stops"), [("ConnectionError", True), ("KeyError", False)])
def test_a_functions_network_error_is_an_outage_and_its_bug_is_not(raised, stops, tmp_path):
    (tmp_path / f"with_{raised}.py").write_text(
        "def judge(sample):\n"
        f"    if int(sample['id'][1:]) >= 30: raise RuntimeError() from {raised}()\n"
        "    return 'SOUND' in sample['answer']\n"
    )
    judge = {"name": "openai", "model": f"python/with_{raised}:judge"}
    study = write_study(tmp_path, [judge], single_samples(60), policy=POLICY)
    if stops:
        with pytest.raises(calibrate.StoppedError, match="could change"):
            decision(study)
    else:
        assert decision(study) == "rejected"
