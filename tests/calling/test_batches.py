from functools import partial

import pytest

from calibrate import StoppedError
from calibrate.judges.chat.anthropic_api import AnthropicClient
from calibrate.judges.chat.openai_api import OpenAIClient
from calibrate.runner.store import Store
from tests.calling.labs import NO_GATES, judged, number_of, perfect, write_study
from tests.calling.scripted_server import EXPIRED, Batch, error

RIGHT = ["pass", "fail"] * 3
CLIENTS = {"openai": OpenAIClient, "anthropic": AnthropicClient}


@pytest.fixture(params=CLIENTS)
def api(request):
    return request.param


@pytest.fixture
def run(api, server, tmp_path):
    judge = server.judge(api, prices={"input": 0, "output": 1000})
    return partial(judged, judge, samples=6, store=tmp_path / "store", batch=True)


def verdicts(outcome):
    return [row["verdict"] or row["failure"] for row in outcome[0]]


def sizes(server):
    return [len(batch.requests) for batch in server.batches.values()]


def test_unordered_lines_find_their_items_at_half_price_and_serve_ordinary_runs(run, server):
    outcome = run()
    assert verdicts(outcome) == verdicts(run(batch=False)) == RIGHT
    assert outcome[1].usage.cost == pytest.approx(6 * 0.02 / 2)
    assert [asked.batch for asked in server.asked] == [True] * 6


@pytest.mark.parametrize(("limit", "value"), [("requests", 2), ("bytes", 5000)])
def test_batches_are_split_at_the_services_limits(limit, value, api, run, server, monkeypatch):
    monkeypatch.setattr(CLIENTS[api], f"max_batch_{limit}", value)
    assert verdicts(run()) == RIGHT
    assert sizes(server) == [2, 2, 2]


@pytest.mark.parametrize("resumed_in_batch_mode", [True, False])
def test_a_batch_outlives_the_run_and_is_never_paid_for_twice(resumed_in_batch_mode, run, server):
    server.batches_end = False
    for _ in range(2):
        with pytest.raises(StoppedError, match="still at work"):
            run(wait=False)
    server.batches_end = True
    assert verdicts(run(batch=resumed_in_batch_mode)) == RIGHT
    assert (sizes(server), len(server.asked)) == ([6], 6)


def test_a_run_waits_for_its_batch(run, server):
    server.polls_before_end = 2
    assert verdicts(run()) == RIGHT
    assert sum(path.endswith("batch-0") for path in server.paths) == 3


def test_a_batch_that_was_made_despite_a_500_is_found_and_not_submitted_again(run, server):
    server.create_errors = [(error(500, "Oops."), True)]
    assert verdicts(run()) == RIGHT
    assert sizes(server) == [6]


def test_a_batch_that_was_not_made_is_submitted_by_the_next_run_only(run, server):
    server.create_errors = [(error(500, "Oops."), False)]
    with pytest.raises(StoppedError, match="may or may not"):
        run()
    assert sizes(server) == []
    assert verdicts(run()) == RIGHT


def test_a_throttled_submission_is_retried(run, server):
    server.create_errors = [(error(429, "Slow down."), False)]
    assert verdicts(run()) == RIGHT


def test_dying_between_submitting_and_noting_the_id_loses_nothing(api, run, server, monkeypatch):
    def die(*_):
        raise MemoryError

    body = {"model": "m", "system": [], "messages": [{"content": "x"}]}
    server.batches["theirs"] = Batch(api, "theirs", [(f"other-{n}", body) for n in range(6)])
    with monkeypatch.context() as patch:
        patch.setattr(Store, "set_provider_id", die)
        with pytest.raises(MemoryError):
            run()
    assert verdicts(run()) == RIGHT
    assert sizes(server) == [6, 6]


def test_a_failed_line_is_an_error_and_only_it_is_submitted_again(run, server):
    server.script = lambda asked: error(500, "Oops.") if number_of(asked) == 1 else perfect(asked)
    assert verdicts(run()) == ["pass", "error", *RIGHT[2:]]
    server.script = perfect
    assert verdicts(run()) == RIGHT
    assert sizes(server) == [6, 1]


def test_expired_lines_give_no_result_and_only_they_are_submitted_again(run, server):
    server.script = lambda asked: EXPIRED if number_of(asked) < 2 else perfect(asked)
    with pytest.raises(StoppedError, match="did not get to 2 requests"):
        run()
    server.script = perfect
    assert verdicts(run()) == RIGHT
    assert sizes(server) == [6, 2]


def test_a_parameter_that_every_line_rejects_stops_the_judge(run, server):
    server.script = lambda asked: error(400, "No such effort.", type="invalid_request_error")
    with pytest.raises(StoppedError, match="No such effort"):
        run()


def test_a_batch_that_fails_validation_gives_the_services_words(server):
    server.batch_failure = "Line 1 is not valid."
    with pytest.raises(StoppedError, match="Line 1 is not valid"):
        judged(server.judge(), batch=True)


def test_a_budget_limits_what_is_submitted(run, server):
    with pytest.raises(StoppedError, match="budget"):
        run(budget=0.07)
    assert sizes(server) == []
    assert verdicts(run(budget=0.08)) == RIGHT
    assert sizes(server) == [1, 4, 1]


def test_the_command_batches_what_it_can_and_runs_the_rest(server, tmp_path, cli):
    judges = [server.judge(reasoning_first=[True, False]), {"model": "builtin/always-pass"}]
    study = write_study(tmp_path, judges, policy=NO_GATES)
    server.batches_end = False
    assert cli("run", study, "--batch", "--no-wait").status == 3
    server.batches_end = True
    assert cli("run", study, "--batch", "--no-wait").status == 0
    assert sizes(server) == [4, 4]
